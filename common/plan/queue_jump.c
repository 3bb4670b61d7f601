/*
 * A job is put off until it has waited for as long as it would delay its rivals in all:
 * DELAY_FACTOR x rivals x core-hours of clearing and running x wide jobs' share of the busy cores /
 * cores. Its rivals are other owners' idle wide jobs that could start on the chosen machine.
 */
#include "plan/queue_jump.h"

#include "base/text.h"
#include "forecast/supply.h"
#include "model/startd.h"
#include "request/starving.h"

#include <inttypes.h>
#include <math.h>

/* Jobs that have yet to come are delayed too, and few can use the whole pool. */
#define DELAY_FACTOR 4

/* The idle jobs that could use a machine: everybody's, or one owner's. */
struct rival_count {
    int64_t jobs;
    const struct owner_plan *least_urgent;
    double least_priority, least_of_others; /* the second leaves that owner out */
};

/* Whether the idle small jobs that match somewhere are enough to take every free core. */
static bool pool_is_full(const struct pool *pool)
{
    int64_t spare = 0;
    for (size_t i = 0; i < pool->machine_count; i++)
        spare += slot_idle(&pool->machines[i]).cpus;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++)
        spare -= at->wide || at->match_count == 0 ? 0 : at->count;
    return spare < 0;
}

/* The pool has to make up the core-hours that a clearing takes, as far as wide jobs use it. */
static void weigh_use(const struct pool *pool, struct rivals *rivals)
{
    int64_t all = 0;
    int64_t busy = 0;
    int64_t wide = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->type == SLOT_BACKFILL)
            continue;
        all += at->total.cpus;
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            busy += job->shape.cpus;
            wide += job->wide ? job->shape.cpus : 0;
        }
    }
    rivals->delay_per_core_hour =
        wide > 0 ? DELAY_FACTOR * (double)wide / (double)busy / (double)MAX(all, 1) : 0;
}

struct rivals find_rivals(const struct given *given, const struct requests *requests)
{
    struct rivals rivals = {.keys = {.arena = given->arena}};
    if (requests->count == 0 || !planner_chooses_machines(given->settings) ||
        pool_is_full(given->pool))
        return rivals;
    rivals.requests = requests;
    weigh_use(given->pool, &rivals);
    return rivals;
}

static void count_rival(const struct given *given, const struct request *request,
                        const struct machine *machine, struct rival_count *count)
{
    if (request->backoff_until != 0 || request->from > given->now ||
        demand_match(request->demand, machine) == NULL)
        return;
    const double priority = request->demand->priority;
    count->jobs += request->rooms;
    if (request->owner != count->least_urgent)
        count->least_of_others = MIN(count->least_of_others, MAX(priority, count->least_priority));
    if (priority < count->least_priority) {
        count->least_priority = priority;
        count->least_urgent = request->owner;
    }
}

/* Counts everybody's if `owner` is NULL. */
static struct rival_count count_rivals(const struct given *given, struct rivals *rivals,
                                       const struct owner_plan *owner,
                                       const struct machine *machine)
{
    const int64_t key[] = {machine->class_number, (intptr_t)owner};
    const size_t number = index_add_bytes(&rivals->keys, key, sizeof key);
    if (number < rivals->count)
        return rivals->counts[number];
    struct rival_count count = {.least_priority = INFINITY, .least_of_others = INFINITY};
    for (size_t i = 0; owner == NULL && i < rivals->requests->count; i++)
        count_rival(given, &rivals->requests->items[i], machine, &count);
    for (const struct request *at = owner != NULL ? owner->requests : NULL; at != NULL;
         at = at->same_owner)
        count_rival(given, at, machine, &count);
    if (number == rivals->count && ARENA_PUSH(given->arena, rivals->counts, rivals->count) != NULL)
        rivals->counts[number] = count;
    return count;
}

struct reason queue_jump_refusal(const struct given *given, struct rivals *rivals,
                                 const struct request *request, const struct machine *machine,
                                 struct offer offer)
{
    const struct demand *demand = request->demand;
    const int64_t waited = given->now - demand->queued;
    if (rivals->requests == NULL)
        return (struct reason){0};
    const int64_t run_time = mean_run_time(given->forecaster->estimates, demand);
    if (run_time == NEVER)
        return (struct reason){0};
    const struct rival_count all = count_rivals(given, rivals, NULL, machine);
    const int64_t others = all.jobs - count_rivals(given, rivals, request->owner, machine).jobs;
    const double least =
        all.least_urgent == request->owner ? all.least_of_others : all.least_priority;
    const double taken = offer.idle_core_hours + hours(run_time) * (double)demand->shape.cpus;
    const double delay = (double)others * taken * rivals->delay_per_core_hour;
    if (others == 0 || demand->priority > least || delay <= hours(waited))
        return (struct reason){0};
    const int64_t until = MIN(demand->queued + (int64_t)MIN(delay * HOUR, (double)(365 * DAY)),
                              MAX(starves_at(request, given->settings), given->now));
    return REASON(
        given->arena, "delays-others",
        "small jobs do not fill the pool, and a clearing would delay %" PRId64
        " wide job%s of other owners by about %.1f hours in all, so it is put off until about %s",
        others, plural(others), delay, format_utc(given->arena, until));
}
