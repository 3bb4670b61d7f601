#include "plan/queue_jump.h"

#include "base/text.h"
#include "forecast/supply.h"
#include "model/startd.h"

#include <inttypes.h>

/* Jobs that have yet to come are delayed too, and few can use the whole pool. */
#define DELAY_FACTOR 4
#define LONGEST_HOLD (7 * DAY)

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
static double delay_per_core_hour(const struct pool *pool)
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
    return wide > 0 ? DELAY_FACTOR * (double)wide / (double)busy / (double)MAX(all, 1) : 0;
}

struct rivals find_rivals(const struct given *given, const struct demand_plans *demands)
{
    struct rivals rivals = {0};
    if (demands->count == 0 || pool_is_full(given->pool))
        return rivals;
    rivals.delay_per_core_hour = delay_per_core_hour(given->pool);
    for (const struct demand_plan *at = demands->items; at < demands->items + demands->count;
         at++) {
        if (at->backoff_until > given->now)
            continue;
        if (rivals.idle == 0 || at->demand->priority < rivals.least_priority)
            rivals.least_priority = at->demand->priority;
        rivals.idle += at->idle;
    }
    return rivals;
}

struct reason queue_jump_refusal(const struct given *given, const struct rivals *rivals,
                                 const struct demand_plan *plan, struct offer offer)
{
    const struct demand *demand = plan->demand;
    const int64_t waited = given->now - demand->queued;
    const int64_t others = rivals->idle - plan->idle;
    if (others <= 0 || demand->priority > rivals->least_priority || waited >= LONGEST_HOLD)
        return (struct reason){0};
    const int64_t run_time = mean_run_time(given->forecaster.estimates, demand);
    const double taken = offer.idle_core_hours + hours(run_time) * (double)demand->shape.cpus;
    const double delay = (double)others * taken * rivals->delay_per_core_hour;
    if (run_time == NEVER || delay <= hours(waited))
        return (struct reason){0};
    return REASON(
        given->arena, "delays-others",
        "the pool is not full, and a clearing would delay %" PRId64
        " other wide job%s by about %.1f hours in all, which is longer than it has waited",
        others, plural(others), delay);
}
