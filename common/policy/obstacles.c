/* What keeps a machine from beginning a clearing, and how to say so. */
#include "policy/planner.h"

#include "base/text.h"
#include "policy/room.h"

#include <inttypes.h>

static const char *const words[OBSTACLE_COUNT] = {
    [OBSTACLE_CLEARING] = "clearing already",
    [OBSTACLE_KILLS] = ("where a drain would kill jobs for lack of retirement time (raise "
                        "MAXJOBRETIREMENTTIME, or set method = reserve or evict = yes)"),
    [OBSTACLE_NO_CLAUSE] = "without execute.conf, which method = reserve needs (no HasElbowroom)",
    [OBSTACLE_EXCLUDED] = "left out by the machines setting",
    [OBSTACLE_SHARED] = "sharing a startd with other slots",
    [OBSTACLE_FOREIGN] = "being drained or reserved by somebody else",
    [OBSTACLE_STALE] = "whose ad is older than stale_after",
    [OBSTACLE_RESTING] = "resting after a clearing",
    [OBSTACLE_HAS_ROOM] = "with room that waits to be taken",
    [OBSTACLE_IN_TURN] = "held by jobs at least as large",
};

/* Without a rest, a machine that ran out of time would begin again at once. */
static bool is_resting(const struct planner *planner, const struct marks *marks)
{
    const bool reserved = marks->until != 0;
    if (marks->ending == ENDING_TIMED_OUT || (marks->ending == ENDING_FAILED && !reserved))
        return planner->now - marks->ended <= planner->settings->backoff;
    return marks->ended >= planner->now && marks->ending != ENDING_TAKEN;
}

enum obstacle find_obstacle(const struct planner *planner, const struct site *site)
{
    const struct machine *machine = site->machine;
    const bool reserving = planner->settings->method == METHOD_RESERVE;
    if (site->stale)
        return OBSTACLE_STALE;
    if (site->foreign)
        return OBSTACLE_FOREIGN;
    if (site->live)
        return OBSTACLE_CLEARING;
    if (machine->type != SLOT_PARTITIONABLE)
        return machine->type == SLOT_SHARED ? OBSTACLE_SHARED : OBSTACLE_IN_TURN;
    if (machine->excluded)
        return OBSTACLE_EXCLUDED;
    if (reserving && !machine->has_elbowroom)
        return OBSTACLE_NO_CLAUSE;
    if (!reserving && protection(planner, machine) <= 0)
        return OBSTACLE_KILLS;
    return machine->draining || is_resting(planner, &site->marks) ? OBSTACLE_RESTING
                                                                  : OBSTACLE_NONE;
}

enum obstacle obstacle_for(const struct site *site, struct shape need)
{
    if (site->obstacle != OBSTACLE_NONE)
        return site->obstacle;
    if (shape_covers(site->machine->free, need))
        return OBSTACLE_HAS_ROOM;
    return shape_covers(room_without_smaller(site->machine, need), need) ? OBSTACLE_NONE
                                                                         : OBSTACLE_IN_TURN;
}

const char *explain_obstacles(const struct planner *planner, const struct want *want)
{
    int64_t counts[OBSTACLE_COUNT] = {0};
    for (const struct site *site = planner->sites; site < planner->sites + planner->site_count;
         site++) {
        const struct shape *need = demand_need(want->demand, site->machine);
        if (need != NULL && shape_covers(site->machine->total, *need))
            counts[obstacle_for(site, *need)]++;
    }
    struct text text = {.arena = planner->arena};
    const char *separator = ": ";
    text_add(&text, "no machine that suits it can begin");
    for (size_t i = OBSTACLE_NONE + 1; i < OBSTACLE_COUNT; i++) {
        if (counts[i] > 0) {
            text_printf(&text, "%s%" PRId64 " %s", separator, counts[i], words[i]);
            separator = "; ";
        }
    }
    return text_string(&text);
}
