/* Calling HTCondor's tools, and what they mean by their complaints. */
#ifndef ELBOWROOM_ADS_TOOLS_H
#define ELBOWROOM_ADS_TOOLS_H

#include "base/child.h"
#include "config/settings.h"
#include "model/pool.h"

/* Starts the command line of a tool. A blank `collector` is the one in HTCondor's configuration. */
struct command pool_tool(struct arena *arena, const char *name, const char *collector);

/*
 * Sets `chosen` to the first collector of `list` that has machines, or fails with what each said
 * and leaves the first. A list of one, or a blank one, costs no query and cannot fail.
 */
int choose_collector(const char *list, int64_t timeout, struct arena *arena, const char **chosen,
                     struct error *error);

/*
 * Likewise from the setting, or else from COLLECTOR_HOST. Left to itself, each call of a tool picks
 * one at random, and may pick one that has just restarted.
 */
int find_collector(const struct settings *settings, struct arena *arena, const char **chosen,
                   struct error *error);

enum denial {
    DENIAL_NONE,
    DENIAL_AUTHENTICATION, /* the daemon cannot tell who asks, so no ALLOW_ list would help */
    DENIAL_AUTHORISATION
};

enum denial tool_denial(const char *complaint);

/* condor_defrag's ad outlives it, so only an answer shows that it runs: its DEFRAG_INTERVAL. */
struct command defrag_probe(struct arena *arena, const char *address);

/* One that hangs or refuses us is DAEMON_UNKNOWN. */
enum daemon_state defrag_probe_state(const struct child *probe);

#endif
