#include "plan/queue_jump.h"

#include "forecast/supply.h"
#include "model/startd.h"

#include <inttypes.h>

bool pool_is_full(const struct pool *pool)
{
    int64_t spare = 0;
    for (size_t i = 0; i < pool->machine_count; i++)
        spare += slot_idle(&pool->machines[i]).cpus;
    for (size_t i = 0; i < pool->demand_count && spare >= 0; i++)
        spare -= pool->demands[i].wide ? 0 : pool->demands[i].count;
    return spare < 0;
}

struct reason queue_jump_refusal(const struct given *given, const struct demand_plans *demands,
                                 const struct demand *demand, struct offer offer)
{
    const int64_t run_time = mean_run_time(given->forecaster.estimates, demand);
    const int64_t waited = given->now - demand->queued;
    if (run_time == NEVER || waited >= given->settings->max_duration)
        return (struct reason){0};
    int64_t narrower = 0;
    for (const struct demand_plan *at = demands->items; at < demands->items + demands->count;
         at++) {
        if (at->demand->shape.cpus < demand->shape.cpus &&
            at->demand->priority >= demand->priority && at->backoff_until <= given->now)
            narrower += at->idle;
    }
    double cpus = 0;
    for (size_t i = 0; i < given->pool->machine_count && narrower > 0; i++) {
        const struct machine *machine = &given->pool->machines[i];
        cpus += machine->type == SLOT_BACKFILL ? 0 : (double)machine->total.cpus;
    }
    /* Each of them waits as much longer as the pool needs to make up the core-hours. */
    const double taken = offer.idle_core_hours + hours(run_time) * (double)demand->shape.cpus;
    const double delay = narrower > 0 ? (double)narrower * taken / cpus : 0;
    if (narrower == 0 || delay <= hours(waited))
        return (struct reason){0};
    return REASON(given->arena, "delays-others",
                  "the pool is not full, and a clearing would delay %" PRId64
                  " narrower wide jobs by %.1f hours in all, which is longer than it has waited",
                  narrower, delay);
}
