/* Calling HTCondor's tools, and what they mean by their complaints. */
#ifndef ELBOWROOM_ADS_TOOLS_H
#define ELBOWROOM_ADS_TOOLS_H

#include "base/child.h"
#include "model/pool.h"

/* Starts the command line of a tool. A blank `collector` is the one in HTCondor's configuration. */
struct command pool_tool(struct arena *arena, const char *name, const char *collector);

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
