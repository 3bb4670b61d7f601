#include "ads/tools.h"

#include "base/text.h"

#include <string.h>

struct command pool_tool(struct arena *arena, const char *name, const char *collector)
{
    struct command command = {.arena = arena};
    command_add(&command, name);
    if (!is_blank(collector))
        command_add(&command, "-pool", collector);
    return command;
}

enum denial tool_denial(const char *complaint)
{
    if (strstr(complaint, "SECMAN:2010") != NULL)
        return DENIAL_AUTHORISATION;
    return strstr(complaint, "AUTHENTICATE:") != NULL ? DENIAL_AUTHENTICATION : DENIAL_NONE;
}

/* Without -debug the tool does not say that it was refused, or that it gave up waiting. */
struct command defrag_probe(struct arena *arena, const char *address)
{
    struct command command = {.arena = arena};
    command_add(&command, "condor_config_val", "-debug", "-address", address, "DEFRAG_INTERVAL");
    return command;
}

/* A stopped daemon's port is closed or, under shared port, hangs up at one of several points. */
enum daemon_state defrag_probe_state(const struct child *probe)
{
    if (probe->status == 0)
        return DAEMON_ON;
    const bool gave_up = strstr(probe->errors, "timeout reading") != NULL ||
                         strstr(probe->errors, "timed out") != NULL;
    return probe->status != 1 || gave_up || tool_denial(probe->errors) != DENIAL_NONE
               ? DAEMON_UNKNOWN
               : DAEMON_OFF;
}
