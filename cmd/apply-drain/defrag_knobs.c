#include "defrag_knobs.h"

#include "classad/value.h"
#include "reservation/clearing.h"

#include <inttypes.h>
#include <string.h>

static const char *machine_list(const struct applying *applying, const struct action *action)
{
    const char *all = applying->paused ? "" : or_blank(action->machines);
    if (strlen(all) <= DEFRAG_LIST_BYTES)
        return all;
    const char *space = memrchr(all, ' ', DEFRAG_LIST_BYTES);
    return arena_strndup(applying->arena, all, space == NULL ? 0 : (size_t)(space - all));
}

struct defrag_knobs defrag_knobs_for(const struct applying *applying, const struct action *action)
{
    struct arena *arena = applying->arena;
    const char *list = machine_list(applying, action);
    size_t count = 0;
    for (const char *rest = list; list_next(arena, &rest, " ") != NULL;)
        count++;
    /* The rate is last: if a run is killed half way, a daemon at rest stays at rest. */
    return (struct defrag_knobs){{
        {"DEFRAG_REQUIREMENTS",
         arena_printf(arena,
                      "time() < %" PRId64 " && stringListMember(Name, %s, \" \") && "
                      "ElbowroomDrainComing =?= true%s",
                      applying->cycle->time + applying->settings->lease,
                      classad_quote_for_config(arena, list),
                      applying->settings->evict ? "" : " && " JOBS_PROTECTED)},
        {"DEFRAG_WHOLE_MACHINE_EXPR", "(ElbowroomHasRoom =?= true)"},
        /* The daemon takes a drain with no reason for its own, and cancels only when it polls. */
        {"DEFRAG_CANCEL_REQUIREMENTS", "DrainReason =!= undefined && (ElbowroomHasRoom =?= true || "
                                       "time() >= (ElbowroomLease ?: 0) - ($(DEFRAG_INTERVAL)))"},
        {"DEFRAG_DRAINING_SCHEDULE", "graceful"},
        {"DEFRAG_DRAINING_START_EXPR", "false"},
        /* The planner has applied the limits, and the daemon keeps no cap but the list. */
        {"DEFRAG_MAX_CONCURRENT_DRAINING", "-1"},
        {"DEFRAG_MAX_WHOLE_MACHINES", "-1"},
        /* Enough for all of them in one poll, however short DEFRAG_INTERVAL is. */
        {"DEFRAG_DRAINING_MACHINES_PER_HOUR", arena_printf(arena, "%zu", 3600 * count)},
    }};
}
