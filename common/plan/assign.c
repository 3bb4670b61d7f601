/* Which demand each clearing that goes on is for. */
#include "plan/steps.h"

#include "base/text.h"
#include "plan/in_time.h"

#include <stdlib.h>

/* A clearing of this age has cost so much that one more cycle adds little. */
#define LONG_CLEARING HOUR

/* Returns the schedd whose silence hides the demand of these marks, or NULL. */
static const char *silent_schedd(const struct pool *pool, const struct marks *marks)
{
    if (is_blank(marks->schedd))
        return first_silent_schedd(pool);
    for (size_t i = 0; i < pool->schedd_count; i++) {
        if (same_text(pool->schedds[i].name, marks->schedd))
            return pool->schedds[i].answered ? NULL : marks->schedd;
    }
    return pool->cycle.saved ? NULL : marks->schedd;
}

static bool needs_more(const struct demand_plan *demand, int64_t now)
{
    return demand->held < demand->idle && demand->backoff_until <= now;
}

/* Returns the demand that the marks name, if it has a job that no other clearing is for. */
static struct demand_plan *own_demand(const struct demand_plans *demands,
                                      const struct clearing *clearing, int64_t now)
{
    struct demand_plan *found = NULL;
    for (struct demand_plan *at = first_with_id(demands, clearing->marks.demand); at != NULL;
         at = at->same_id) {
        if (needs_more(at, now) &&
            (found == NULL || (demand_need(found->demand, clearing->machine) == NULL &&
                               demand_need(at->demand, clearing->machine) != NULL)))
            found = at;
    }
    return found;
}

static bool could_serve(const struct given *given, struct rivals *rivals,
                        const struct clearing *clearing, const struct demand_plan *demand,
                        const struct budget *budget)
{
    const struct machine *machine = clearing->machine;
    const struct shape *need = demand_need(demand->demand, machine);
    /* One machine is of no use to a parallel job, and would stand long for a deferred one. */
    if (demand->demand->hosts > 1 || demand->demand->not_before > budget->cycle->time)
        return false;
    if (need == NULL || !needs_more(demand, budget->cycle->time))
        return false;
    if (!machine->draining && shape_covers(machine->free, *need))
        return demand->fitting > demand->held - demand->coming;
    return unserved(demand) > 0 && demand_may_clear(demand->demand, machine) &&
           clearing->phase != PHASE_DRAINED && share_refusal(budget, demand).code == NULL &&
           shape_covers(room_without_smaller(machine, *need), *need) &&
           room_is_in_time(given, machine, demand->demand, clearing_time_left(given, clearing)) &&
           queue_jump_refusal(given, rivals, demand, machine,
                              forecast_room(&given->forecaster, machine, *need, 1)->offers[0])
                   .code == NULL;
}

static const struct demand *limited_part(const struct pool *pool, const char *id)
{
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->verdict == VERDICT_LIMITED && same_text(at->id, id))
            return at;
    }
    return NULL;
}

static struct reason why_unneeded(const struct given *given, const struct demand_plans *demands,
                                  const char *id)
{
    const struct demand_plan *demand = first_with_id(demands, id);
    if (is_blank(id))
        return REASON(given->arena, "no-demand", "no waiting wide job could use the machine");
    const struct demand *limited = limited_part(given->pool, id);
    if (limited != NULL && (demand == NULL || demand->backoff_until <= given->now))
        return REASON(given->arena, "limited", "the negotiator would not start its job: %s",
                      or_blank(limited->reason));
    if (demand == NULL)
        return REASON(given->arena, "no-demand", "no job of %s waits for room any more", id);
    if (demand->backoff_until > given->now)
        return REASON(given->arena, "backed-off", "%s left other room unused, and is backed off",
                      id);
    return REASON(given->arena, "sooner-elsewhere",
                  "other machines will have room for all of %s sooner", id);
}

/* The cores that it has gathered are paid for, so another demand gets them if one can. */
static void hand_over(const struct given *given, struct rivals *rivals,
                      struct machine_plan *machine, struct demand_plans *demands,
                      struct budget *budget)
{
    struct clearing *clearing = &machine->clearing;
    const bool unmarked = is_blank(clearing->marks.demand);
    const bool may = clearing->taken == 0 && (unmarked || !given->pool->cycle.paused);
    const struct reason why = why_unneeded(given, demands, clearing->marks.demand);
    for (struct demand_plan *at = demands->items; may && at < demands->items + demands->count;
         at++) {
        if (could_serve(given, rivals, clearing, at, budget)) {
            machine->reason = REASON(given->arena, "passed-on", "%s; the room is now for %s",
                                     unmarked ? "it had no marks" : why.text, at->demand->id);
            clearing_give(clearing, at->demand, given->now);
            clearing_count(budget, &machine->assignment, at);
            return;
        }
    }
    end_clearing(given, machine, clearing->taken > 0 ? ENDING_TAKEN : ENDING_UNNEEDED, why);
}

/* The queue is seen for a moment only. Returns why a clearing that seems unneeded goes on, if it
 * does. */
static struct reason doubt(const struct given *given, const struct demand_plans *demands,
                           struct clearing *clearing)
{
    const struct pool *pool = given->pool;
    struct marks *marks = &clearing->marks;
    const struct demand_plan *demand = first_with_id(demands, marks->demand);
    if (clearing->taken > 0 || is_blank(marks->demand) ||
        (demand != NULL && demand->backoff_until > given->now))
        return (struct reason){0};
    for (size_t i = 0; i < pool->starting_count; i++) {
        if (same_text(pool->starting[i].owner, marks->owner) &&
            given->now - pool->starting[i].started <= STARTING_SECONDS)
            return (struct reason){"job-starting",
                                   "its job shows as running, but on no slot yet, so it goes on"};
    }
    if (demand != NULL || given->now - marks->since < LONG_CLEARING ||
        (marks->unseen != 0 && given->now - marks->unseen >= STARTING_SECONDS / 2))
        return (struct reason){0};
    marks->unseen = marks->unseen != 0 ? MIN(marks->unseen, given->now) : given->now;
    return (struct reason){"demand-unseen",
                           "no job waits for it now; it ends if the next cycle finds none either"};
}

static void keep_for(struct machine_plan *machine, struct demand_plan *demand,
                     struct budget *budget)
{
    struct clearing *clearing = &machine->clearing;
    if (clearing->marks.shape.cpus == 0)
        clearing_give(clearing, demand->demand, budget->cycle->time);
    clearing->marks.unseen = 0;
    /* A job leaves the queue before its slot shows, so room that looks free may be taken. */
    const int64_t unseen = clearing_has_room(clearing) ? 1 : 0;
    clearing->marks.jobs =
        clearing->taken + MIN(clearing_pending(clearing), demand->idle - demand->held + unseen);
    clearing_count(budget, &machine->assignment, demand);
}

struct open_clearing {
    struct machine_plan *machine;
    int64_t wait;
};

static int soonest_first(const void *left, const void *right)
{
    const struct open_clearing *a = left;
    const struct open_clearing *b = right;
    if (a->wait != b->wait)
        return a->wait < b->wait ? -1 : 1;
    return (a->machine > b->machine) - (a->machine < b->machine);
}

const char *assign_clearings(const struct given *given, struct rivals *rivals,
                             struct machine_plan *machines, struct demand_plans *demands,
                             struct budget *budget)
{
    struct open_clearing *open = NULL;
    size_t count = 0;
    EACH_MACHINE (given, machines, at) {
        if (at->clearing.whose == OTHERS)
            clearing_count(budget, &at->assignment,
                           first_with_id(demands, at->clearing.marks.demand));
        if (clearing_is_open(&at->clearing) && ARENA_PUSH(given->arena, open, count) != NULL)
            open[count - 1] =
                (struct open_clearing){at, forecast_wait(clearing_forecast(given, &at->clearing))};
    }
    if (open == NULL)
        return NULL;
    qsort(open, count, sizeof *open, soonest_first);
    const char *awaited_schedd = NULL;
    size_t spare = 0;
    for (size_t i = 0; i < count; i++) {
        struct machine_plan *machine = open[i].machine;
        const struct marks *marks = &machine->clearing.marks;
        struct demand_plan *demand = own_demand(demands, &machine->clearing, given->now);
        const char *silent = silent_schedd(given->pool, marks);
        if (demand != NULL) {
            keep_for(machine, demand, budget);
            continue;
        }
        if (silent != NULL && first_with_id(demands, marks->demand) == NULL) {
            awaited_schedd = silent;
            machine->unseen =
                (struct reason){"silent-schedd", "its demand's schedd is silent, so it goes on"};
        } else {
            machine->unseen = doubt(given, demands, &machine->clearing);
        }
        if (machine->unseen.code != NULL)
            clearing_count(budget, &machine->assignment, NULL);
        else
            open[spare++] = open[i];
    }
    for (size_t i = 0; i < spare; i++)
        hand_over(given, rivals, open[i].machine, demands, budget);
    return awaited_schedd;
}
