#include "plan/queue_jump.h"

#include "base/text.h"
#include "forecast/supply.h"
#include "model/startd.h"

#include <inttypes.h>
#include <math.h>

/* Jobs that have yet to come are delayed too, and few can use the whole pool. */
#define DELAY_FACTOR 4
#define BUSY_SHARE 0.95
#define LONGEST_HOLD (7 * DAY)

/* The idle jobs of other owners that could use a machine. */
struct rival_count {
    int64_t all;
    int64_t served; /* those of them that are as wide, and whose like runs */
    double least_priority;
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
    rivals->busy = (double)busy >= BUSY_SHARE * (double)all;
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

static struct rival_count count_rivals(const struct given *given, struct rivals *rivals,
                                       const struct request *request, const struct machine *machine)
{
    const int64_t cpus = request->demand->shape.cpus;
    const int64_t key[] = {machine->class_number, cpus, (intptr_t)request->owner};
    const size_t number = index_add_bytes(&rivals->keys, key, sizeof key);
    if (number < rivals->count)
        return rivals->counts[number];
    struct rival_count count = {.least_priority = INFINITY};
    const struct requests *requests = rivals->requests;
    for (const struct request *at = requests->items; at < requests->items + requests->count; at++) {
        if (at->owner == request->owner || at->backoff_until != 0 || at->from > given->now ||
            demand_match(at->demand, machine) == NULL)
            continue;
        count.all += at->rooms;
        count.least_priority = MIN(count.least_priority, at->demand->priority);
        count.served += at->standing.runs && at->demand->shape.cpus >= cpus ? at->rooms : 0;
    }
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
    if (rivals->requests == NULL || waited >= LONGEST_HOLD)
        return (struct reason){0};
    const int64_t run_time = mean_run_time(given->forecaster->estimates, demand);
    if (run_time == NEVER)
        return (struct reason){0};
    const struct rival_count count = count_rivals(given, rivals, request, machine);
    const double taken = offer.idle_core_hours + hours(run_time) * (double)demand->shape.cpus;
    const double to_all = (double)count.all * taken * rivals->delay_per_core_hour;
    const double to_served = (double)count.served * taken * rivals->delay_per_core_hour;
    /* Narrower wide jobs can starve a job as small ones do. It then yields only to jobs as wide. */
    const int64_t starves = rivals->busy && !request->standing.runs
                                ? starves_at(request, given->settings) - demand->queued
                                : NEVER;
    const double hold = MIN(to_all, MAX(to_served, hours(starves)));
    if (count.all == 0 || demand->priority > count.least_priority || hold <= hours(waited))
        return (struct reason){0};
    const int64_t others = waited >= starves ? count.served : count.all;
    const double delay = waited >= starves ? to_served : to_all;
    const int64_t until = demand->queued + (int64_t)MIN(hold * HOUR, (double)LONGEST_HOLD);
    return REASON(
        given->arena, "delays-others",
        "small jobs do not fill the pool, and a clearing would delay %" PRId64
        " wide job%s of other owners by about %.1f hours in all, so it is put off until about %s",
        others, plural(others), delay, format_utc(given->arena, until));
}
