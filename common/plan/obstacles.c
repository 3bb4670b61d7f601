#include "plan/obstacles.h"

#include "base/text.h"
#include "demand/bracket.h"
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
    BOOKED,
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
    [BOOKED] = {CODE_BOOKED, "that a booking has, or will take before there could be room"},
    [RESTING] = {"resting", "left alone for now after an earlier clearing (see backoff)"},
    [CLOSES] = {"closes-first", "that will close before there could be room"},
    [HAS_ROOM] = {"has-room", "with room that no job has taken yet"},
    [IN_TURN] = {"behind-large-jobs", "held by jobs at least as large"},
};

static bool is_resting(const struct given *given, const struct reservation *marks)
{
    if (rest_until(marks, given->settings) >= given->now)
        return true;
    return marks->ended >= given->now && marks->ending != ENDING_TAKEN;
}

static bool drain_would_disturb(const struct given *given, const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    EACH_SLOT (machine, at) {
        const struct machine_plan *other = plan + (at - machine);
        if (at != machine && at->type != SLOT_BACKFILL &&
            (at->excluded || is_foreign(other) || other->booked.wanted != NULL ||
             clearing_is_open(&other->clearing) || is_resting(given, &other->clearing.marks)))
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

bool closes_first(const struct given *given, const struct machine *machine,
                  const struct demand *demand, struct shape need)
{
    const int64_t seconds = accepted_for(demand, machine, given->now);
    return seconds != NEVER && rough_offer(given->wary, machine, need).due >= seconds;
}

const struct reason *find_obstacle(const struct given *given, const struct machine_plan *plan,
                                   const struct demand *demand, const struct shape *need)
{
    const struct machine *machine = plan->clearing.machine;
    const enum method method = method_on(machine, given->settings);
    const bool reserving = method == METHOD_RESERVE;
    if (machine->service != SERVICE_NORMAL)
        return &obstacles[machine->service == SERVICE_OFFLINE ? OFFLINE : SHUTTING_DOWN];
    if (machine_is_stale(machine, given->now, given->settings))
        return &obstacles[STALE];
    if (plan->booked.wanted != NULL)
        return &obstacles[BOOKED];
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
    if (need != NULL && closes_first(given, machine, demand, *need))
        return &obstacles[CLOSES];
    if (need != NULL && plan->taken_at != 0 &&
        given->now + rough_offer(given->wary, machine, *need).due >= plan->taken_at)
        return &obstacles[BOOKED];
    return NULL;
}

/* Of one bracket. In a plan no obstacle goes away, so only the other machines need another look. */
struct survey {
    int64_t counts[COUNT_OF(obstacles)];
    const struct machine_plan **others;
    size_t other_count;
};

static const struct reason unsuited;

static const struct reason *obstacle_to(const struct given *given, const struct machine_plan *plan,
                                        const struct demand *demand, const struct shape *need)
{
    return need != NULL && shape_covers(plan->clearing.machine->total, *need)
               ? find_obstacle(given, plan, demand, need)
               : &unsuited;
}

static void count_obstacle(int64_t *counts, const struct reason *obstacle)
{
    if (obstacle != NULL && obstacle != &unsuited)
        counts[obstacle - obstacles]++;
}

/* If not, a machine may help a job in the middle of a bracket, and none at its ends. */
static bool same_jobs_stay(const struct bracket *bracket, const struct machine *machine)
{
    return shape_equal(room_without_smaller(machine, bracket->low),
                       room_without_smaller(machine, bracket->high));
}

/* Returns NULL if the demand is in no bracket. */
static const struct survey *survey_for(const struct given *given,
                                       const struct machine_plan *machines, struct surveys *surveys,
                                       const struct demand *demand)
{
    struct bracket bracket;
    bracket_of(demand, &bracket);
    const size_t number = bracket.classes == NULL
                              ? NOT_FOUND
                              : index_add_bytes(&surveys->brackets, &bracket, sizeof bracket);
    if (number != surveys->count ||
        ARENA_PUSH(given->arena, surveys->items, surveys->count) == NULL)
        return number < surveys->count ? &surveys->items[number] : NULL;
    struct survey *survey = &surveys->items[number];
    EACH_MACHINE (given, machines, at) {
        if (!class_set_has(bracket.classes, at->clearing.machine->class_number))
            continue;
        const struct reason *obstacle = obstacle_to(given, at, demand, &bracket.low);
        if (obstacle != NULL && obstacle == obstacle_to(given, at, demand, &bracket.high) &&
            (obstacle != &obstacles[IN_TURN] || same_jobs_stay(&bracket, at->clearing.machine)))
            count_obstacle(survey->counts, obstacle);
        else if (arena_push(given->arena, &survey->others, &survey->other_count, sizeof(void *)) !=
                 NULL)
            survey->others[survey->other_count - 1] = at;
    }
    return survey;
}

bool known_to_be_obstructed(const struct given *given, const struct surveys *surveys,
                            const struct demand *demand)
{
    struct bracket bracket;
    bracket_of(demand, &bracket);
    const size_t number = index_find_bytes(&surveys->brackets, &bracket, sizeof bracket);
    for (size_t i = 0; number < surveys->count && i < surveys->items[number].other_count; i++) {
        if (obstacle_to(given, surveys->items[number].others[i], demand,
                        &demand->matches[0].shape) == NULL)
            return false;
    }
    return number < surveys->count;
}

struct obstructions explain_obstacles(const struct given *given,
                                      const struct machine_plan *machines, struct surveys *surveys,
                                      const struct demand *demand)
{
    const struct survey *survey = survey_for(given, machines, surveys, demand);
    int64_t counts[COUNT_OF(obstacles)] = {0};
    if (survey != NULL)
        memcpy(counts, survey->counts, sizeof counts);
    for (size_t i = 0; i < (survey != NULL ? survey->other_count : given->pool->machine_count);
         i++) {
        const struct machine_plan *at = survey != NULL ? survey->others[i] : &machines[i];
        if (demand_may_clear(demand, at->clearing.machine))
            count_obstacle(
                counts, obstacle_to(given, at, demand, demand_need(demand, at->clearing.machine)));
    }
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
    return (struct obstructions){{obstacles[telling].code, text_string(&text)},
                                 counts[CLEARING] + counts[RESTING] > 0};
}
