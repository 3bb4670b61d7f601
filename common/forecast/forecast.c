#include "forecast/forecast.h"

#include "base/random.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define CASES 32

/* An end holds the seconds left above the job's position, so that ends sort as plain numbers. */
#define POSITION_BITS 24
#define POSITION_MASK ((UINT64_C(1) << POSITION_BITS) - 1)
#define LONGEST (400 * DAY)

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The simulator spends its time here, on short lists, where qsort is several times slower. */
static void sort(uint64_t *values, size_t count)
{
    if (count > 128) {
        qsort(values, count, sizeof *values, ascending);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const uint64_t value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

/* Gives each job's possible ends to the cases, one each, so that like machines get like forecasts.
 */
static const uint64_t *sample_end_times(const struct forecaster *forecaster,
                                        const struct machine *machine)
{
    const size_t stride = machine->job_count;
    uint64_t *ends = arena_alloc(forecaster->arena, stride * CASES + 1, sizeof *ends);
    if (ends == NULL)
        return NULL;
    for (size_t position = 0; position < stride; position++) {
        const struct runtime_distribution runs = job_distribution(
            forecaster->estimates, &machine->jobs[position], forecaster->pool->cycle.time);
        uint64_t *column = ends + position;
        struct random random = {position};
        for (size_t step = 0; step < CASES; step++) {
            const int64_t left = seconds_left(&runs, step, CASES);
            const size_t other = (size_t)(((random_next(&random) >> 32) * (step + 1)) >> 32);
            column[step * stride] = column[other * stride];
            column[other * stride] = (uint64_t)MIN(left, LONGEST) << POSITION_BITS | position;
        }
    }
    for (size_t i = 0; i < CASES; i++)
        sort(ends + i * stride, stride);
    return ends;
}

/* One case: when each job's room comes, and the idle core-seconds since the one before. */
struct course {
    size_t count;
    int64_t ready[FORECAST_JOBS];
    double idle[FORECAST_JOBS];
};

/* Until `filled`, backfill keeps the free cores busy. */
static void play(const struct machine *machine, struct shape need, const uint64_t *ends,
                 int64_t filled, struct course *course)
{
    struct shape room = machine->free;
    int64_t time = 0;
    double idle = 0;
    course->count = 0;
    for (size_t next = 0; course->count < FORECAST_JOBS;) {
        if (shape_covers(room, need)) {
            room = shape_minus(room, need);
            course->idle[course->count] = idle;
            course->ready[course->count++] = time;
            idle = 0;
            continue;
        }
        if (next == machine->job_count)
            break;
        const int64_t end = (int64_t)(ends[next] >> POSITION_BITS);
        const struct job *job = &machine->jobs[ends[next++] & POSITION_MASK];
        if (is_as_large(job, machine, need))
            continue;
        idle += (double)room.cpus * (double)MAX(end - MAX(time, filled), 0);
        room = shape_plus(room, job->shape);
        time = end;
    }
}

static void sum_up(const struct course courses[CASES], struct forecast *forecast)
{
    forecast->count = courses[0].count;
    for (size_t job = 0; job < forecast->count; job++) {
        uint64_t times[CASES];
        struct offer offer = {0};
        for (size_t i = 0; i < CASES; i++) {
            times[i] = (uint64_t)courses[i].ready[job];
            offer.wait += courses[i].ready[job];
            offer.idle_core_hours += courses[i].idle[job] / (CASES * (double)HOUR);
        }
        sort(times, CASES);
        offer.wait /= CASES;
        offer.due = (int64_t)times[CASES / 2];
        forecast->offers[job] = offer;
    }
}

static void play_cases(const struct forecaster *forecaster, const struct machine *machine,
                       const uint64_t *ends, struct shape need, struct forecast *forecast)
{
    const size_t stride = machine->job_count;
    struct course courses[CASES];
    *forecast = (struct forecast){.need = need};
    for (size_t i = 0; i < CASES; i++)
        play(machine, need, ends + i * stride, 0, &courses[i]);
    sum_up(courses, forecast);
    const int64_t filled = forecast->offers[0].due - forecaster->backfill;
    if (forecaster->backfill == 0 || filled <= 0)
        return;
    for (size_t i = 0; i < CASES; i++)
        play(machine, need, ends + i * stride, filled, &courses[i]);
    sum_up(courses, forecast);
}

struct forecaster forecaster_new(const struct pool *pool, const struct estimates *estimates,
                                 int64_t backfill, struct arena *arena)
{
    return (struct forecaster){
        pool, estimates, backfill, arena,
        arena_alloc(arena, pool->machine_count, sizeof(struct machine_forecast))};
}

const struct forecast *forecast_room(const struct forecaster *forecaster,
                                     const struct machine *machine, struct shape need)
{
    static const struct forecast none;
    struct machine_forecast *known = &forecaster->machines[machine - forecaster->pool->machines];
    if (known->last != NULL && memcmp(known->last->need.of, need.of, sizeof need.of) == 0)
        return known->last;
    if (known->ends == NULL)
        known->ends = sample_end_times(forecaster, machine);
    if (known->ends != NULL && known->last == NULL)
        known->last = arena_alloc(forecaster->arena, 1, sizeof *known->last);
    if (known->last == NULL)
        return &none;
    play_cases(forecaster, machine, known->ends, need, known->last);
    return known->last;
}

int64_t due_without_newcomers(const struct forecaster *forecaster, const struct machine *machine,
                              struct shape need, int64_t since)
{
    struct machine without = *machine;
    without.jobs = arena_alloc(forecaster->arena, machine->job_count, sizeof *without.jobs);
    without.job_count = 0;
    for (size_t i = 0; without.jobs != NULL && i < machine->job_count; i++) {
        const struct job *job = &machine->jobs[i];
        if (job->started > since && !is_as_large(job, machine, need))
            without.free = shape_plus(without.free, job->shape);
        else
            without.jobs[without.job_count++] = *job;
    }
    struct forecast forecast = *forecast_room(forecaster, machine, need);
    const uint64_t *ends =
        without.job_count < machine->job_count ? sample_end_times(forecaster, &without) : NULL;
    if (ends != NULL)
        play_cases(forecaster, &without, ends, need, &forecast);
    return forecast.count > 0 ? forecast.offers[0].due : 0;
}
