/* What stands idle during a clearing besides the slot's own cores. */
#include "forecast/cost.h"

#include "model/startd.h"

#define CASES 16

/* Returns the hours for which one resource of a slot that starts no job is idle, up to `wait`. */
static double idle_hours(const struct forecaster *forecaster, const struct machine *slot,
                         size_t resource, int64_t wait)
{
    double idle = (double)slot->free.of[resource] * hours(wait);
    for (const struct job *job = slot->jobs; job < slot->jobs + slot->job_count; job++) {
        if (job->shape.of[resource] == 0)
            continue;
        const struct runtime_distribution runs =
            job_distribution(forecaster->estimates, job, forecaster->pool->cycle.time);
        for (size_t i = 0; i < CASES; i++)
            idle += (double)job->shape.of[resource] *
                    hours(MAX(wait - seconds_left(&runs, i, CASES), 0)) / CASES;
    }
    return idle;
}

struct offer whole_offer(const struct forecaster *forecaster, enum method method,
                         const struct machine *machine, struct offer offer, int64_t earlier)
{
    EACH_SLOT (machine, at) {
        if (offer.wait == NEVER || at->type == SLOT_BACKFILL ||
            (at != machine && method == METHOD_RESERVE))
            continue;
        if (at != machine)
            offer.idle_core_hours += idle_hours(forecaster, at, RESOURCE_CPUS, offer.wait) -
                                     idle_hours(forecaster, at, RESOURCE_CPUS, earlier);
        if (at->total.gpus > 0)
            offer.idle_gpu_hours += idle_hours(forecaster, at, RESOURCE_GPUS, offer.wait) -
                                    idle_hours(forecaster, at, RESOURCE_GPUS, earlier);
    }
    return offer;
}

struct offer whole_forecast(const struct forecaster *forecaster, enum method method,
                            const struct machine *machine, const struct forecast *forecast,
                            size_t job)
{
    return whole_offer(forecaster, method, machine, forecast->offers[job],
                       job > 0 ? forecast->offers[job - 1].wait : 0);
}
