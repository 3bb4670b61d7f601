#include "plan/obstacles.h"

#include "base/text.h"
#include "model/startd.h"

#include <inttypes.h>

enum {
    CLEARING,
    NO_CLAUSE,
    NO_TERM,
    EXCLUDED,
    SHARED,
    FOREIGN,
    STALE,
    OFFLINE,
    SHUTTING_DOWN,
    RESTING,
    CLOSES,
    HAS_ROOM,
    IN_TURN
};
static const struct reason obstacles[] = {
    [CLEARING] = {"clearing-already", "already being cleared"},
    [NO_CLAUSE] = {CODE_NO_EXECUTE_CONF,
                   "without this release's execute.conf (the package elbowroom-execute)"},
    [NO_TERM] = {"start-replaced", "whose START lacks the ElbowroomRefuses term of execute.conf"},
    [EXCLUDED] = {"excluded", "left out by the machines setting"},
    [SHARED] = {"shared-startd", "on a startd with another slot that is clearing, resting or left "
                                 "out (a drain covers them all)"},
    [FOREIGN] = {"other-drain", "being drained or reserved by somebody else"},
    [STALE] = {"stale", "whose ad is older than stale_after"},
    [OFFLINE] = {"offline", "offline"},
    [SHUTTING_DOWN] = {"shutting-down", "shutting down"},
    [RESTING] = {"resting", "left alone for now after an earlier clearing (see backoff)"},
    [CLOSES] = {"closes-first", "that will close before there could be room"},
    [HAS_ROOM] = {"has-room", "with room that no job has taken yet"},
    [IN_TURN] = {"behind-large-jobs", "held by jobs at least as large"},
};

/* Without a rest, a machine that ran out of time would begin again at once. */
static bool is_resting(const struct given *given, const struct reservation *marks)
{
    if (marks->ending == ENDING_TIMED_OUT || same_text(marks->cause, CODE_NOT_HOLDING) ||
        same_text(marks->cause, CODE_REFUSED) ||
        (marks->ending == ENDING_FAILED && marks->method != METHOD_RESERVE &&
         !same_text(marks->cause, "lapsed")))
        return given->now - marks->ended <= given->settings->backoff;
    return marks->ended >= given->now && marks->ending != ENDING_TAKEN;
}

static bool drain_would_disturb(const struct given *given, const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    EACH_SLOT (machine, at) {
        const struct machine_plan *other = plan + (at - machine);
        if (at != machine && at->type != SLOT_BACKFILL &&
            (at->excluded || is_foreign(other) || clearing_is_open(&other->clearing) ||
             is_resting(given, &other->clearing.marks)))
            return true;
    }
    return false;
}

/* A drain would reach jobs that a stale ad does not show. */
static bool has_stale_slot(const struct given *given, const struct machine *machine)
{
    EACH_SLOT (machine, at) {
        if (at->type != SLOT_BACKFILL && machine_is_stale(at, given->now, given->settings))
            return true;
    }
    return false;
}

const struct reason *find_obstacle(const struct given *given, const struct machine_plan *plan,
                                   const struct shape *need)
{
    const struct machine *machine = plan->clearing.machine;
    const enum method method = method_on(machine, given->settings);
    const bool reserving = method == METHOD_RESERVE;
    if (machine->service != SERVICE_NORMAL)
        return &obstacles[machine->service == SERVICE_OFFLINE ? OFFLINE : SHUTTING_DOWN];
    if (machine_is_stale(machine, given->now, given->settings))
        return &obstacles[STALE];
    if (is_foreign(plan))
        return &obstacles[FOREIGN];
    if (clearing_is_open(&plan->clearing))
        return &obstacles[CLEARING];
    if (!slot_can_be_cleared(machine))
        return &obstacles[IN_TURN];
    if (machine->excluded)
        return &obstacles[EXCLUDED];
    if (reservation_ignored(machine, method, given->settings).code != NULL)
        return &obstacles[machine->conf_version == CONF_VERSION ? NO_TERM : NO_CLAUSE];
    if (!reserving && has_stale_slot(given, machine))
        return &obstacles[STALE];
    if ((!reserving || machine->draining) && drain_would_disturb(given, plan))
        return &obstacles[SHARED];
    if (machine->draining || is_resting(given, &plan->clearing.marks))
        return &obstacles[RESTING];
    if (need != NULL && shape_covers(machine->free, *need))
        return &obstacles[HAS_ROOM];
    if (need != NULL && !shape_covers(room_without_smaller(machine, *need), *need))
        return &obstacles[IN_TURN];
    if (need != NULL && machine->accepts_until != 0 &&
        !accepts_after(machine, given->now, rough_offer(given->wary, machine, *need).due))
        return &obstacles[CLOSES];
    return NULL;
}

static void count_obstacles(const struct given *given, const struct machine_plan *machines,
                            const struct demand *demand, int64_t counts[COUNT_OF(obstacles)])
{
    EACH_MACHINE (given, machines, at) {
        const struct shape *need = demand_need(demand, at->clearing.machine);
        const struct reason *obstacle = need != NULL &&
                                                shape_covers(at->clearing.machine->total, *need) &&
                                                demand_may_clear(demand, at->clearing.machine)
                                            ? find_obstacle(given, at, need)
                                            : NULL;
        if (obstacle != NULL)
            counts[obstacle - obstacles]++;
    }
}

bool obstacle_will_pass(const struct given *given, const struct machine_plan *machines,
                        const struct demand *demand)
{
    int64_t counts[COUNT_OF(obstacles)] = {0};
    count_obstacles(given, machines, demand, counts);
    return counts[CLEARING] + counts[RESTING] > 0;
}

struct reason explain_obstacles(const struct given *given, const struct machine_plan *machines,
                                const struct demand *demand)
{
    int64_t counts[COUNT_OF(obstacles)] = {0};
    count_obstacles(given, machines, demand, counts);
    struct text text = {.arena = given->arena};
    size_t telling = CLEARING;
    const char *separator = ": ";
    text_add(&text, "no suitable slot can be cleared now");
    for (size_t i = 0; i < COUNT_OF(obstacles); i++) {
        if (counts[i] > 0) {
            text_printf(&text, "%s%" PRId64 " %s", separator, counts[i], obstacles[i].text);
            separator = "; ";
            telling = telling == CLEARING ? i : telling;
        }
    }
    return (struct reason){obstacles[telling].code, text_string(&text)};
}
