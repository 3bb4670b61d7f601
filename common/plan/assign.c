/* Which request each clearing that goes on is for. */
#include "plan/steps.h"

#include "plan/in_time.h"
#include "plan/obstacles.h"

#include <stdlib.h>

/* A clearing of this age has cost so much that one more cycle adds little. */
#define LONG_CLEARING HOUR

/* Returns the schedd whose silence hides the demand of these marks, or NULL. */
static const char *silent_schedd(const struct pool *pool, const struct reservation *marks)
{
    if (is_blank(marks->schedd))
        return first_silent_schedd(pool);
    for (size_t i = 0; i < pool->schedd_count; i++) {
        if (same_text(pool->schedds[i].name, marks->schedd))
            return pool->schedds[i].answered ? NULL : marks->schedd;
    }
    return pool->cycle.saved ? NULL : marks->schedd;
}

static bool needs_more(const struct request *request)
{
    return request->held < request->rooms && request->backoff_until == 0;
}

/* Returns the request that the marks name, if it has a job that no other clearing is for. */
static struct request *own_request(const struct requests *requests, const struct clearing *clearing)
{
    struct request *at = first_with_id(requests, clearing->marks.demand);
    while (at != NULL && !(needs_more(at) && request_may_use(at, clearing->machine)))
        at = at->same_id;
    return at;
}

static bool could_serve(const struct given *given, struct rivals *rivals,
                        const struct clearing *clearing, const struct request *request,
                        const struct budget *budget)
{
    const struct machine *machine = clearing->machine;
    const struct shape *need = demand_need(request->demand, machine);
    if (need == NULL || !needs_more(request) || !takes_any_room(request, given->now))
        return false;
    if (!machine->draining && shape_covers(machine->free, *need))
        return request->fitting > request->held - request->coming;
    return unserved(request) > 0 && demand_may_clear(request->demand, machine) &&
           (machine->has_elbowroom || machine->draining ||
            drain_is_coming(machine, &clearing->marks)) &&
           request_refusal(budget, request).code == NULL &&
           shape_covers(room_without_smaller(machine, *need), *need) &&
           !closes_first(given, machine, request->demand, *need) &&
           room_is_in_time(given, machine, *need,
                           clearing->marks.since + given->settings->max_duration - given->now) &&
           queue_jump_refusal(given, rivals, request, machine,
                              forecast_room(given->forecaster, machine, *need, 1)->offers[0])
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

static struct reason why_unneeded(const struct given *given, const struct requests *requests,
                                  const struct clearing *clearing)
{
    const char *id = clearing->marks.demand;
    const struct request *request = first_with_id(requests, id);
    if (is_blank(id))
        return REASON(given->arena, "no-demand", "no waiting wide job could use the machine");
    const struct demand *limited = limited_part(given->pool, id);
    if (limited != NULL && (request == NULL || request->backoff_until == 0))
        return REASON(given->arena, "limited", "the negotiator would not start its job: %s",
                      or_blank(limited->reason));
    if (request == NULL)
        return REASON(given->arena, "no-demand", "no job of %s waits for room any more", id);
    if (first_on_machine(requests, id, clearing->machine) == NULL)
        return REASON(given->arena, "no-longer-matches", "the machine no longer matches %s", id);
    if (request->backoff_until != 0)
        return REASON(given->arena, "backed-off", "%s left other room unused, and is backed off",
                      id);
    return REASON(given->arena, "sooner-elsewhere",
                  "other machines will have room for all of %s sooner", id);
}

/* The cores that it has gathered are paid for, so another request gets them if one can. */
static void hand_over(const struct given *given, struct rivals *rivals,
                      struct machine_plan *machine, struct requests *requests,
                      struct budget *budget)
{
    struct machine_plan draft = *machine;
    const struct clearing *clearing = &machine->clearing;
    const bool unmarked = is_blank(clearing->marks.demand);
    const bool may = clearing->taken == 0 && (unmarked || !given->pool->cycle.paused);
    const struct reason why = why_unneeded(given, requests, clearing);
    for (struct request *at = requests->items; may && at < requests->items + requests->count;
         at++) {
        if (could_serve(given, rivals, clearing, at, budget)) {
            draft.reason = REASON(given->arena, "passed-on", "%s; the room is now for %s",
                                  unmarked ? "it had no marks" : why.text, at->demand->id);
            give_clearing(&draft, at);
            commit(budget, machine, draft);
            return;
        }
    }
    end_clearing(given, machine, clearing->taken > 0 ? ENDING_TAKEN : ENDING_UNNEEDED, why);
}

/* The queue is seen for a moment only. Returns why a clearing that seems unneeded goes on, if it
 * does. */
static struct reason doubt(const struct given *given, const struct requests *requests,
                           struct clearing *clearing)
{
    const struct pool *pool = given->pool;
    struct reservation *marks = &clearing->marks;
    const struct request *request = first_with_id(requests, marks->demand);
    if (clearing->taken > 0 || is_blank(marks->demand) ||
        (request != NULL && request->backoff_until != 0))
        return (struct reason){0};
    for (size_t i = 0; i < pool->starting_count; i++) {
        if (same_text(pool->starting[i].owner, marks->owner) &&
            given->now - pool->starting[i].started <= STARTING_SECONDS)
            return (struct reason){"job-starting",
                                   "its job shows as running, but on no slot yet, so it goes on"};
    }
    if (request != NULL || given->now - marks->since < LONG_CLEARING ||
        (marks->unseen != 0 && given->now - marks->unseen >= STARTING_SECONDS / 2))
        return (struct reason){0};
    marks->unseen = marks->unseen != 0 ? MIN(marks->unseen, given->now) : given->now;
    return (struct reason){"demand-unseen",
                           "no job waits for it now; it ends if the next cycle finds none either"};
}

static void keep_for(struct machine_plan *machine, struct request *request, struct budget *budget)
{
    struct machine_plan draft = *machine;
    struct clearing *clearing = &draft.clearing;
    if (clearing->marks.shape.cpus == 0 ||
        !shape_covers(clearing->marks.lead, request->demand->lead))
        give_clearing(&draft, request);
    draft.assignment.request = request;
    clearing->marks.unseen = 0;
    /* A job leaves the queue before its slot shows, so room that looks free may be taken. */
    const int64_t unseen = clearing_has_room(clearing) ? 1 : 0;
    clearing->marks.jobs =
        clearing->taken + MIN(clearing_pending(clearing), request->rooms - request->held + unseen);
    commit(budget, machine, draft);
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
                             struct machine_plan *machines, struct requests *requests,
                             struct budget *budget)
{
    struct open_clearing *open = NULL;
    size_t count = 0;
    EACH_MACHINE (given, machines, at) {
        if (at->clearing.whose == OTHERS) {
            at->assignment.request = first_with_id(requests, at->clearing.marks.demand);
            commit(budget, at, *at);
        }
        if (clearing_is_open(&at->clearing) && ARENA_PUSH(given->arena, open, count) != NULL)
            open[count - 1] =
                (struct open_clearing){at, forecast_due(clearing_forecast(given, &at->clearing))};
    }
    if (open == NULL)
        return NULL;
    qsort(open, count, sizeof *open, soonest_first);
    const char *awaited_schedd = NULL;
    size_t spare = 0;
    for (size_t i = 0; i < count; i++) {
        struct machine_plan *machine = open[i].machine;
        struct reservation *marks = &machine->clearing.marks;
        struct request *request = own_request(requests, &machine->clearing);
        const char *silent = silent_schedd(given->pool, marks);
        if (request != NULL) {
            keep_for(machine, request, budget);
            continue;
        }
        if (silent != NULL && first_with_id(requests, marks->demand) == NULL) {
            awaited_schedd = silent;
            /* From now on it has max_duration at most. */
            if (marks->starved > 0 && marks->unseen == 0)
                marks->unseen = given->now;
            machine->unseen =
                (struct reason){"silent-schedd", "its demand's schedd is silent, so it goes on"};
        } else {
            machine->unseen = doubt(given, requests, &machine->clearing);
        }
        if (machine->unseen.code != NULL)
            commit(budget, machine, *machine);
        else
            open[spare++] = open[i];
    }
    for (size_t i = 0; i < spare; i++)
        hand_over(given, rivals, open[i].machine, requests, budget);
    return awaited_schedd;
}
