#include "policy/forecast.h"

#include "base/units.h"
#include "policy/room.h"
#include "policy/timeline.h"

#define CASES 16

struct freed {
    float cpus, memory_mb, gpus, disk_kb;
};

struct sketch {
    const struct machine *machine;
    const struct job *least_wide; /* NULL if none runs */
    struct freed small[TIMELINE_STEPS];
    struct freed *wide;
};

static struct freed share_of(struct shape shape, float share)
{
    return (struct freed){(float)shape.cpus * share, (float)shape.memory_mb * share,
                          (float)shape.gpus * share, (float)shape.disk_kb * share};
}

static void add(struct freed *sum, struct freed more)
{
    sum->cpus += more.cpus;
    sum->memory_mb += more.memory_mb;
    sum->gpus += more.gpus;
    sum->disk_kb += more.disk_kb;
}

const struct sketch *sketch_machine(const struct forecaster *forecaster,
                                    const struct machine *machine)
{
    struct sketch *sketch = arena_alloc(forecaster->arena, 1, sizeof *sketch);
    if (sketch == NULL)
        return NULL;
    sketch->machine = machine;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (job->wide && sketch->wide == NULL)
            sketch->wide = arena_alloc(forecaster->arena, TIMELINE_STEPS, sizeof *sketch->wide);
        struct freed *steps = job->wide ? sketch->wide : sketch->small;
        if (steps == NULL)
            return NULL;
        if (job->wide &&
            (sketch->least_wide == NULL || job->shape.cpus < sketch->least_wide->shape.cpus))
            sketch->least_wide = job;
        const struct outlook outlook = job_outlook(forecaster->estimates, job, forecaster->now);
        const struct freed part = share_of(job->shape, 1.0F / CASES);
        for (size_t i = 0; i < CASES; i++)
            add(&steps[timeline_step(outlook_remaining(&outlook, i, CASES))], part);
    }
    return sketch;
}

struct offer sketch_offer(const struct sketch *sketch, struct shape need)
{
    const bool wide_leave =
        sketch->least_wide != NULL && !is_as_large(sketch->least_wide, sketch->machine, need);
    /* A little short of it, for sums of fractions. */
    const struct freed wanted = share_of(need, 0.999F);
    struct freed room = share_of(sketch->machine->free, 1);
    struct offer offer = {0};
    for (size_t step = 0; step < TIMELINE_STEPS; step++) {
        const int64_t time = timeline_middle(step);
        offer.idle_core_hours += room.cpus * (double)(time - offer.wait) / (double)HOUR;
        offer.wait = offer.due = time;
        add(&room, sketch->small[step]);
        if (wide_leave)
            add(&room, sketch->wide[step]);
        if (room.cpus >= wanted.cpus && room.memory_mb >= wanted.memory_mb &&
            room.gpus >= wanted.gpus && room.disk_kb >= wanted.disk_kb)
            return offer;
    }
    offer.wait = offer.due = NEVER;
    return offer;
}
