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

#define COLLECTOR_SEPARATORS ", \t\n"

static bool has_several(const char *list, struct arena *arena)
{
    (void)list_next(arena, &list, COLLECTOR_SEPARATORS);
    return list_next(arena, &list, COLLECTOR_SEPARATORS) != NULL;
}

int choose_collector(const char *list, int64_t timeout, struct arena *arena, const char **chosen,
                     struct error *error)
{
    const char *first = list;
    *chosen = or_blank(list_next(arena, &first, COLLECTOR_SEPARATORS));
    if (!has_several(list, arena))
        return 0;
    struct text problems = {.arena = arena};
    for (const char *name; (name = list_next(arena, &list, COLLECTOR_SEPARATORS)) != NULL;) {
        struct command command = pool_tool(arena, "condor_status", name);
        command_add(&command, "-limit", "1", "-constraint", "DynamicSlot =!= true", "-af", "Name");
        const char *machine = NULL;
        struct error problem;
        text_printf(&problems, "%s%s", problems.length > 0 ? "; " : "", name);
        if (command_run(&command, timeout, &machine, &problem) < 0) {
            /* HTCondor's advice goes on for long, and would crowd out the next collector. */
            text_printf(&problems, ": %.120s", problem.message);
        } else if (is_blank(machine)) {
            text_add(&problems, " lists no machine");
        } else {
            *chosen = name;
            return 0;
        }
    }
    return fail(error, "cannot ask the collector: %s", text_string(&problems));
}

int find_collector(const struct settings *settings, struct arena *arena, const char **chosen,
                   struct error *error)
{
    const char *list = settings->collector;
    struct command command = {.arena = arena};
    command_add(&command, "condor_config_val", "COLLECTOR_HOST");
    /* Whatever is wrong with HTCondor's configuration, the first query says it better. */
    if (is_blank(list) &&
        (command_run(&command, settings->timeout, &list, error) < 0 || !has_several(list, arena)))
        list = "";
    return choose_collector(list, settings->timeout, arena, chosen, error);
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
