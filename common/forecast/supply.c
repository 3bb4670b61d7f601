#include "forecast/supply.h"

#include <stdlib.h>
#include <sys/param.h>

#define CASES 8
#define ENDING_LIMIT 2048 /* the soonest; counting on fewer only errs towards clearing */

struct ending_wide_job {
    size_t number; /* in the order in which they were added */
    int64_t class_number;
    struct shape shape, left; /* its own, and the room that it leaves */
    uint8_t steps[CASES];
    bool guessed;
    int64_t claimants; /* idle jobs that could use its room */
};

static int soonest_first(const void *left, const void *right)
{
    const struct ending_wide_job *a = left;
    const struct ending_wide_job *b = right;
    if (a->steps[CASES / 2] != b->steps[CASES / 2])
        return a->steps[CASES / 2] - b->steps[CASES / 2];
    return (a->number > b->number) - (a->number < b->number);
}

void ending_jobs_add(struct ending_wide_jobs *jobs, const struct forecaster *forecaster,
                     const struct machine *machine)
{
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!job->wide || job->on_wide_claim)
            continue;
        const struct runtime_distribution runs =
            job_distribution(forecaster->estimates, job, forecaster->pool->cycle.time);
        struct ending_wide_job *ending =
            runs.known ? ARENA_PUSH(forecaster->arena, jobs->items, jobs->count) : NULL;
        if (ending == NULL)
            continue;
        *ending = (struct ending_wide_job){.number = jobs->count,
                                           .shape = job->shape,
                                           .guessed = !has_history(&runs),
                                           .class_number = machine->class_number,
                                           .left = room_left_by(job, machine)};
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
static inline const struct shape *need_served(const struct ending_wide_job *ending,
                                              const struct demand *demand)
{
    const struct match *match = demand_match_in(demand, ending->class_number);
    return match != NULL && shape_covers(ending->left, match->shape) ? &match->shape : NULL;
}

void ending_jobs_claim(struct ending_wide_jobs *jobs, const struct demand *demand, int64_t idle)
{
    for (size_t i = 0; i < jobs->count; i++)
        jobs->items[i].claimants += need_served(&jobs->items[i], demand) != NULL ? idle : 0;
}

struct rooms ending_jobs_rooms(const struct ending_wide_jobs *jobs, const struct demand *demand,
                               int64_t idle)
{
    struct rooms rooms = {.in_step = {0}};
    for (const struct ending_wide_job *at = jobs->items; at < jobs->items + jobs->count; at++) {
        const struct shape *need = need_served(at, demand);
        if (need == NULL)
            continue;
        const int64_t left =
            at->shape.cpus < 2 * need->cpus ? 1 : MAX(shape_count(at->shape, *need), 1);
        const float share = (float)left * (float)idle / (float)at->claimants / CASES;
        for (size_t i = 0; i < CASES; i++) {
            rooms.in_step[at->steps[i]] += share;
            rooms.guessed[at->steps[i]] += at->guessed ? share : 0;
        }
    }
    return rooms;
}

int64_t mean_run_time(const struct estimates *estimates, const struct demand *demand)
{
    const struct runtime_distribution runs = demand_distribution(estimates, demand);
    int64_t sum = 0;
    for (size_t i = 0; i < CASES; i++)
        sum += seconds_left(&runs, i, CASES);
    return runs.known ? MAX(sum / CASES, 1) : NEVER;
}

/* The steps that have rooms. */
struct arrivals {
    int64_t time[TIMELINE_STEPS];
    float rooms[TIMELINE_STEPS];
    size_t count;
};

static double started_by(const struct arrivals *arrivals, int64_t run_time, int64_t time)
{
    double jobs = 0;
    for (size_t i = 0; i < arrivals->count && arrivals->time[i] <= time; i++) {
        const int64_t since = time - arrivals->time[i];
        jobs += arrivals->rooms[i] * (double)(since < run_time ? 1 : 1 + since / run_time);
    }
    return jobs;
}

int64_t time_of_job(const struct rooms *rooms, int64_t run_time, int64_t number)
{
    const double wanted = (double)number - 0.5;
    struct arrivals arrivals;
    arrivals.count = 0;
    for (size_t step = 0; step < TIMELINE_STEPS; step++) {
        arrivals.time[arrivals.count] = timeline_middle(step);
        arrivals.rooms[arrivals.count] = rooms->in_step[step];
        arrivals.count += rooms->in_step[step] > 0;
    }
    int64_t low = 0;
    int64_t high = 365 * DAY;
    if (started_by(&arrivals, run_time, high) < wanted)
        return NEVER;
    while (high - low > MINUTE) {
        const int64_t middle = (low + high) / 2;
        if (started_by(&arrivals, run_time, middle) >= wanted)
            high = middle;
        else
            low = middle;
    }
    return high;
}

bool time_is_guessed(const struct rooms *rooms, bool run_time_guessed, int64_t number, int64_t wait)
{
    double all = 0;
    double guessed = 0;
    for (size_t step = 0; step < TIMELINE_STEPS && timeline_middle(step) <= wait; step++) {
        all += rooms->in_step[step];
        guessed += rooms->guessed[step];
    }
    return (guessed > 0 && 2 * guessed >= all) || (run_time_guessed && all < (double)number - 0.5);
}
