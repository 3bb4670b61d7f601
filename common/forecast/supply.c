#include "forecast/supply.h"

#include <stdlib.h>
#include <sys/param.h>

#define CASES 8
#define ENDING_LIMIT 2048 /* the soonest; counting on fewer only errs towards clearing */

struct ending_wide_job {
    const struct machine *machine;
    const struct job *job;
    int64_t class_number, cpus; /* of those two, which lie far apart in memory */
    uint8_t steps[CASES];
    int64_t claimants; /* idle jobs that could use its room */
};

static int soonest_first(const void *left, const void *right)
{
    const struct ending_wide_job *a = left;
    const struct ending_wide_job *b = right;
    if (a->steps[CASES / 2] != b->steps[CASES / 2])
        return a->steps[CASES / 2] - b->steps[CASES / 2];
    if (a->machine != b->machine)
        return a->machine < b->machine ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

void ending_jobs_add(struct ending_wide_jobs *jobs, const struct forecaster *forecaster,
                     const struct machine *machine)
{
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!job->wide)
            continue;
        const struct runtime_distribution runs =
            job_distribution(forecaster->estimates, job, forecaster->pool->cycle.time);
        struct ending_wide_job *ending =
            runs.known ? ARENA_PUSH(forecaster->arena, jobs->items, jobs->count) : NULL;
        if (ending == NULL)
            continue;
        *ending = (struct ending_wide_job){.machine = machine,
                                           .job = job,
                                           .class_number = machine->class_number,
                                           .cpus = job->shape.cpus};
        for (size_t step = 0; step < CASES; step++)
            ending->steps[step] = (uint8_t)timeline_step(seconds_left(&runs, step, CASES));
    }
}

void ending_jobs_trim(struct ending_wide_jobs *jobs)
{
    if (jobs->count > ENDING_LIMIT) {
        qsort(jobs->items, jobs->count, sizeof *jobs->items, soonest_first);
        jobs->count = ENDING_LIMIT;
    }
}

/* Returns what one of the demand's jobs would take of the room that it leaves, or NULL. */
static const struct shape *need_served(const struct ending_wide_job *ending,
                                       const struct demand *demand)
{
    for (const struct match *at = demand->matches; at < demand->matches + demand->match_count;
         at++) {
        if (class_set_has(at->classes, ending->class_number))
            return ending->cpus >= at->shape.cpus &&
                           is_as_large(ending->job, ending->machine, at->shape)
                       ? &at->shape
                       : NULL;
    }
    return NULL;
}

void ending_jobs_claim(struct ending_wide_jobs *jobs, const struct demand *demand, int64_t idle)
{
    for (size_t i = 0; i < jobs->count; i++)
        jobs->items[i].claimants += need_served(&jobs->items[i], demand) != NULL ? idle : 0;
}

struct rooms ending_jobs_rooms(const struct ending_wide_jobs *jobs, const struct demand *demand,
                               int64_t idle)
{
    struct rooms rooms = {{0}};
    for (const struct ending_wide_job *at = jobs->items; at < jobs->items + jobs->count; at++) {
        const struct shape *need = need_served(at, demand);
        const float left = need == NULL ? 0 : (float)MAX(shape_count(at->job->shape, *need), 1);
        for (size_t i = 0; i < CASES && left > 0; i++)
            rooms.in_step[at->steps[i]] += left * (float)idle / (float)at->claimants / CASES;
    }
    return rooms;
}

int64_t mean_run_time(const struct estimates *estimates, const struct demand *demand)
{
    const struct runtime_distribution runs =
        runtime_distribution(estimates, demand->owner, demand->shape.cpus, demand->limit, 0);
    int64_t sum = 0;
    for (size_t i = 0; i < CASES; i++)
        sum += seconds_left(&runs, i, CASES);
    return runs.known ? MAX(sum / CASES, 1) : NEVER;
}

static double started_by(const float *rooms, int64_t run_time, int64_t time)
{
    double jobs = 0;
    for (size_t step = 0; step < TIMELINE_STEPS && timeline_middle(step) <= time; step++) {
        const int64_t turns = rooms[step] > 0 ? 1 + (time - timeline_middle(step)) / run_time : 0;
        jobs += rooms[step] * (double)turns;
    }
    return jobs;
}

int64_t time_of_job(const struct rooms *rooms, int64_t run_time, int64_t number)
{
    const double wanted = (double)number - 0.5;
    int64_t low = 0;
    int64_t high = 365 * DAY;
    if (started_by(rooms->in_step, run_time, high) < wanted)
        return NEVER;
    while (high - low > MINUTE) {
        const int64_t middle = (low + high) / 2;
        if (started_by(rooms->in_step, run_time, middle) >= wanted)
            high = middle;
        else
            low = middle;
    }
    return high;
}
