#include "forecast/forecast.h"

#include "forecast/timeline.h"

#define CASES 8

/* What small jobs and wide ones free on average: of each resource, in each step of the timeline. */
struct rough_forecast {
    struct job least_wide;
    float *wide; /* NULL if none runs */
    float small[];
};

static const struct rough_forecast *average_course(struct forecaster *forecaster,
                                                   const struct machine *machine)
{
    const size_t cells = TIMELINE_STEPS * resource_count;
    struct rough_forecast *rough =
        arena_alloc(forecaster->arena, 1, sizeof *rough + cells * sizeof(float));
    for (size_t at = 0; rough != NULL && at < machine->job_count; at++) {
        const struct job *job = &machine->jobs[at];
        if (job->wide && (rough->wide == NULL || job->shape.cpus < rough->least_wide.shape.cpus))
            rough->least_wide = *job;
        if (job->wide && rough->wide == NULL)
            rough->wide = arena_alloc(forecaster->arena, cells, sizeof *rough->wide);
        float *steps = job->wide ? rough->wide : rough->small;
        if (steps == NULL)
            return NULL;
        const struct outlook outlook = outlook_of(forecaster, machine, job);
        for (size_t i = 0; i < CASES; i++) {
            float *step = &steps[timeline_step(outlook_left(&outlook, i, CASES)) * resource_count];
            for (size_t part = 0; part < resource_count; part++)
                step[part] += (float)job->shape.of[part] / CASES;
        }
    }
    return rough;
}

struct offer rough_offer(struct forecaster *forecaster, const struct machine *machine,
                         struct shape need)
{
    struct machine_forecast *known = &forecaster->machines[machine - forecaster->pool->machines];
    if (known->rough == NULL)
        known->rough = average_course(forecaster, machine);
    const struct rough_forecast *rough = known->rough;
    float room[RESOURCE_LIMIT] = {0};
    struct offer offer = {0};
    for (size_t part = 0; part < resource_count; part++)
        room[part] = (float)machine->free.of[part];
    const bool wide_leave =
        rough != NULL && rough->wide != NULL && !is_as_large(&rough->least_wide, machine, need);
    for (size_t step = 0; rough != NULL && step < TIMELINE_STEPS; step++) {
        const int64_t time = timeline_middle(step);
        bool enough = true;
        offer.idle_core_hours += room[RESOURCE_CPUS] * (double)(time - offer.wait) / (double)HOUR;
        offer.wait = offer.due = time;
        for (size_t part = 0; part < resource_count; part++) {
            room[part] += rough->small[step * resource_count + part];
            room[part] += wide_leave ? rough->wide[step * resource_count + part] : 0;
            /* A little short of it, for sums of fractions. */
            enough = enough && room[part] >= (float)need.of[part] * 0.999F;
        }
        if (enough)
            return offer;
    }
    offer.wait = offer.due = NEVER;
    return offer;
}
