#include "defrag_knobs.h"

#include "classad/value.h"
#include "clearing/clearing.h"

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

/*
 * A claim between two jobs shows a retirement time of 0, and has nothing to lose. ClassAds cannot
 * pair two lists, so the zeros are dropped, and a time has to be left for each claim that is not
 * idle. central-manager.conf does the same.
 */
#define JOB_TIMES                                                                                  \
    "replaceAll(\" 0\", strcat(\" \", join(\" \", ChildRetirementTimeRemaining)), \"\")"
#define JOB_COUNT "stringListSize(replaceAll(\"Idle\", join(\" \", ChildActivity), \"\"))"

static const char *retirement_test(const struct applying *applying)
{
    if (applying->settings->evict)
        return "";
    return arena_printf(applying->arena,
                        " && (NumDynamicSlots == 0 || " JOB_COUNT
                        " == 0 || (stringListSize(" JOB_TIMES ") >= " JOB_COUNT
                        " && stringListMin(" JOB_TIMES ") - "
                        "(MachineMaxVacateTime ?: 600) - (time() - LastHeardFrom) > %" PRId64 "))",
                        applying->settings->lease);
}

struct defrag_knobs defrag_knobs_for(const struct applying *applying, const struct action *action)
{
    struct arena *arena = applying->arena;
    const char *list = machine_list(applying, action);
    size_t count = 0;
    for (const char *rest = list; list_next(arena, &rest, " ") != NULL;)
        count++;
    /* Jobs are known to be safe only until the lease ends, and it cancels only when it polls. */
    const char *lapse = arena_printf(arena, "%" PRId64 " - ($(DEFRAG_INTERVAL))",
                                     applying->cycle->time + applying->settings->lease);
    /* The rate is last: if a run is killed half way, a daemon at rest stays at rest. */
    return (struct defrag_knobs){{
        {"DEFRAG_REQUIREMENTS",
         arena_printf(arena, "time() < %s && stringListMember(Name, %s, \" \") && %s%s", lapse,
                      classad_quote_for_config(arena, list), defrag_awaits_drain,
                      retirement_test(applying))},
        {"DEFRAG_WHOLE_MACHINE_EXPR", defrag_has_room},
        /* The daemon takes a drain with no reason for its own. Another slot of the startd may have
           the room of a clearing that has ended. */
        {"DEFRAG_CANCEL_REQUIREMENTS",
         arena_printf(
             arena,
             "DrainReason =!= undefined && (time() >= %s || (ElbowroomEnded =?= undefined && %s))",
             lapse, defrag_has_room)},
        {"DEFRAG_DRAINING_SCHEDULE", "graceful"},
        {"DEFRAG_DRAINING_START_EXPR", "false"},
        /* The planner has applied the limits, and the daemon keeps no cap but the list. */
        {"DEFRAG_MAX_CONCURRENT_DRAINING", "-1"},
        {"DEFRAG_MAX_WHOLE_MACHINES", "-1"},
        /* Enough for all of them in one poll, however short DEFRAG_INTERVAL is. */
        {"DEFRAG_DRAINING_MACHINES_PER_HOUR", arena_printf(arena, "%zu", 3600 * count)},
    }};
}
