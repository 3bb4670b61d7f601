/* What stands idle during a clearing besides the slot's own cores. */
#include "forecast/cost.h"

#include "model/startd.h"

#include <stdlib.h>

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

/* From `seconds` on so much is idle on a startd, and so many hours of it have been by then. */
struct idling {
    int64_t seconds;
    double cpus, gpus;
    double core_hours, gpu_hours;
};

struct emptying {
    struct idling *steps; /* in the order of time, from now */
    size_t count;
};

static int soonest_first(const void *left, const void *right)
{
    const struct idling *a = left;
    const struct idling *b = right;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static struct idling idling_at(struct idling step, int64_t seconds)
{
    step.core_hours += step.cpus * hours(seconds - step.seconds);
    step.gpu_hours += step.gpus * hours(seconds - step.seconds);
    step.seconds = seconds;
    return step;
}

static void add_step(struct emptying *emptying, int64_t seconds, struct shape freed, double share)
{
    emptying->steps[emptying->count++] = (struct idling){
        .seconds = seconds, .cpus = (double)freed.cpus * share, .gpus = (double)freed.gpus * share};
}

/* It is worked out once for all the slots of a startd. Returns NULL when memory runs out. */
static const struct emptying *emptying_of(struct forecaster *forecaster,
                                          const struct machine *machine)
{
    struct machine_forecast *known =
        &forecaster->machines[first_slot(machine) - forecaster->pool->machines];
    if (known->emptying != NULL)
        return known->emptying;
    size_t most = 0;
    EACH_SLOT (machine, at)
        most += 1 + CASES * at->job_count;
    struct emptying *emptying = arena_alloc(forecaster->arena, 1, sizeof *emptying);
    struct idling *steps = arena_alloc(forecaster->arena, most, sizeof *steps);
    if (emptying == NULL || steps == NULL)
        return NULL;
    emptying->steps = steps;
    EACH_SLOT (machine, at) {
        add_step(emptying, 0, at->free, at->type != SLOT_BACKFILL);
        for (size_t i = 0; i < at->job_count && at->type != SLOT_BACKFILL; i++) {
            const struct runtime_distribution runs =
                job_distribution(forecaster->estimates, &at->jobs[i], forecaster->pool->cycle.time);
            for (size_t step = 0; step < CASES; step++)
                add_step(emptying, seconds_left(&runs, step, CASES), at->jobs[i].shape,
                         1.0 / CASES);
        }
    }
    qsort(steps, emptying->count, sizeof *steps, soonest_first);
    for (size_t i = 1; i < emptying->count; i++) {
        struct idling step = idling_at(steps[i - 1], steps[i].seconds);
        step.cpus += steps[i].cpus;
        step.gpus += steps[i].gpus;
        steps[i] = step;
    }
    return known->emptying = emptying;
}

static struct idling idle_until(const struct emptying *emptying, int64_t seconds)
{
    const struct idling *low = emptying->steps;
    for (size_t count = emptying->count; count > 1; count -= count / 2)
        low += low[count / 2].seconds <= seconds ? count / 2 : 0;
    return idling_at(*low, seconds);
}

struct offer whole_offer(struct forecaster *forecaster, enum method method,
                         const struct machine *machine, struct offer offer, int64_t earlier)
{
    if (offer.wait == NEVER)
        return offer;
    const struct emptying *all = method != METHOD_RESERVE && machine->first_slot != NULL
                                     ? emptying_of(forecaster, machine)
                                     : NULL;
    if (all != NULL) {
        const struct idling from = idle_until(all, earlier);
        const struct idling to = idle_until(all, offer.wait);
        offer.idle_gpu_hours += to.gpu_hours - from.gpu_hours;
        offer.idle_core_hours += to.core_hours - from.core_hours -
                                 idle_hours(forecaster, machine, RESOURCE_CPUS, offer.wait) +
                                 idle_hours(forecaster, machine, RESOURCE_CPUS, earlier);
    } else if (machine->total.gpus > 0) {
        offer.idle_gpu_hours += idle_hours(forecaster, machine, RESOURCE_GPUS, offer.wait) -
                                idle_hours(forecaster, machine, RESOURCE_GPUS, earlier);
    }
    return offer;
}

struct offer whole_forecast(struct forecaster *forecaster, enum method method,
                            const struct machine *machine, const struct forecast *forecast,
                            size_t job)
{
    return whole_offer(forecaster, method, machine, forecast->offers[job],
                       job > 0 ? forecast->offers[job - 1].wait : 0);
}
