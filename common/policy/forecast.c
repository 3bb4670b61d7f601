#include "policy/forecast.h"

#include "base/random.h"
#include "base/units.h"
#include "policy/room.h"

#include <stdlib.h>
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

/* Deals each smaller job's possible ends to the cases, one each. Returns the number of jobs. */
static size_t deal(struct forecaster *forecaster, const struct machine *machine, struct shape need)
{
    const size_t stride = machine->job_count;
    size_t count = 0;
    for (size_t position = 0; position < stride; position++) {
        const struct job *job = &machine->jobs[position];
        if (is_as_large(job, machine, need))
            continue;
        const struct outlook outlook = job_outlook(forecaster->estimates, job, forecaster->now);
        uint64_t *column = forecaster->ends + count;
        struct random random = {count++};
        for (size_t step = 0; step < CASES; step++) {
            const int64_t left = outlook_remaining(&outlook, step, CASES);
            const size_t other = (size_t)(((random_next(&random) >> 32) * (step + 1)) >> 32);
            column[step * stride] = column[other * stride];
            column[other * stride] = (uint64_t)MIN(left, LONGEST) << POSITION_BITS | position;
        }
    }
    return count;
}

/* One case: when each job's room comes, and the idle core-seconds since the one before. */
struct course {
    size_t count;
    int64_t ready[FORECAST_JOBS];
    double idle[FORECAST_JOBS];
};

/* Until `filled`, backfill keeps the free cores busy. */
static struct course play(const struct machine *machine, struct shape need, const uint64_t *ends,
                          size_t end_count, int64_t filled)
{
    struct course course = {0};
    struct shape room = machine->free;
    int64_t time = 0;
    for (size_t next = 0; course.count < FORECAST_JOBS;) {
        if (shape_covers(room, need)) {
            room = shape_minus(room, need);
            course.ready[course.count++] = time;
            continue;
        }
        if (next == end_count)
            break;
        const int64_t end = (int64_t)(ends[next] >> POSITION_BITS);
        course.idle[course.count] += (double)room.cpus * (double)MAX(end - MAX(time, filled), 0);
        room = shape_plus(room, machine->jobs[ends[next++] & POSITION_MASK].shape);
        time = end;
    }
    return course;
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

void forecast_room(struct forecaster *forecaster, const struct machine *machine, struct shape need,
                   struct forecast *forecast)
{
    const size_t stride = machine->job_count;
    *forecast = (struct forecast){.need = need};
    if (forecaster->end_capacity <= stride) {
        forecaster->end_capacity = 2 * stride + 1;
        forecaster->ends =
            arena_alloc(forecaster->arena, forecaster->end_capacity * CASES, sizeof(uint64_t));
    }
    if (forecaster->ends == NULL)
        return;
    const size_t count = deal(forecaster, machine, need);
    struct course courses[CASES];
    for (size_t i = 0; i < CASES; i++) {
        sort(forecaster->ends + i * stride, count);
        courses[i] = play(machine, need, forecaster->ends + i * stride, count, 0);
    }
    sum_up(courses, forecast);
    const int64_t filled = forecast->offers[0].due - forecaster->backfill;
    if (forecaster->backfill == 0 || filled <= 0)
        return;
    for (size_t i = 0; i < CASES; i++)
        courses[i] = play(machine, need, forecaster->ends + i * stride, count, filled);
    sum_up(courses, forecast);
}
