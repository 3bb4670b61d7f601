#include "orders.h"

#include "classad/value.h"

#include <inttypes.h>
#include <string.h>

/* Linux refuses an argument over 128 KB. Machines past the limit get their turn a cycle later. */
#define LIST_LIMIT ((size_t)48 * 1024)

/* Each machine's own marks say how much room is enough. */
#define HAS_ROOM                                                                                   \
    "((Cpus >= ElbowroomCpus && Memory >= (ElbowroomMemoryMb ?: 0) && "                            \
    "(GPUs ?: 0) >= (ElbowroomGpus ?: 0) && Disk >= (ElbowroomDiskKb ?: 0)) =?= true)"

/* Without the last test it would drain a machine again as soon as the wide job is in. */
#define AWAITS_DRAIN                                                                               \
    "ElbowroomEnded =?= undefined && ElbowroomReady =?= undefined && "                             \
    "(LastDrainStartTime ?: 0) < ElbowroomSince"

static const char *machine_list(const struct applying *applying, const struct action *action)
{
    const char *all = applying->paused ? "" : or_blank(action->machines);
    if (strlen(all) <= LIST_LIMIT)
        return all;
    const char *space = memrchr(all, ' ', LIST_LIMIT);
    return arena_strndup(applying->arena, all, space == NULL ? 0 : (size_t)(space - all));
}

static size_t count_words(const char *list)
{
    size_t count = 0;
    for (const char *at = list; *at != '\0'; at++)
        count += *at != ' ' && (at == list || at[-1] == ' ');
    return count;
}

static const char *protection_test(const struct applying *applying)
{
    if (applying->settings->evict)
        return "";
    return arena_printf(applying->arena,
                        " && (NumDynamicSlots == 0 || min(ChildRetirementTimeRemaining) - "
                        "(MachineMaxVacateTime ?: 600) - (time() - LastHeardFrom) > %" PRId64 ")",
                        applying->settings->lease);
}

struct orders defrag_orders(const struct applying *applying, const struct action *action)
{
    struct arena *arena = applying->arena;
    const char *list = machine_list(applying, action);
    /* Jobs are known to be safe only until the lease ends, and it cancels only when it polls. */
    const char *lapse = arena_printf(arena, "%" PRId64 " - ($(DEFRAG_INTERVAL))",
                                     applying->cycle->time + applying->settings->lease);
    /* The rate is last: if a run is killed half way, a daemon at rest stays at rest. */
    return (struct orders){{
        {"DEFRAG_REQUIREMENTS",
         arena_printf(arena, "time() < %s && stringListMember(Name, %s, \" \") && %s%s", lapse,
                      classad_quote_for_config(arena, list), AWAITS_DRAIN,
                      protection_test(applying))},
        {"DEFRAG_WHOLE_MACHINE_EXPR", HAS_ROOM},
        /* The daemon takes a drain with no reason for its own. */
        {"DEFRAG_CANCEL_REQUIREMENTS",
         arena_printf(arena, "DrainReason =!= undefined && (time() >= %s || %s)", lapse, HAS_ROOM)},
        {"DEFRAG_DRAINING_SCHEDULE", "graceful"},
        {"DEFRAG_DRAINING_START_EXPR", "false"},
        /* The planner has applied the limits, and the list is the only cap that the daemon keeps.
         */
        {"DEFRAG_MAX_CONCURRENT_DRAINING", "-1"},
        {"DEFRAG_MAX_WHOLE_MACHINES", "-1"},
        /* Enough for all of them in one poll, however short DEFRAG_INTERVAL is. */
        {"DEFRAG_DRAINING_MACHINES_PER_HOUR", arena_printf(arena, "%zu", 3600 * count_words(list))},
    }};
}
