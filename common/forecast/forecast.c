/*
 * Plays FORECAST_CASES equally likely ways in which a machine's smaller jobs may end. Costs are the
 * mean of the cases. Backfilled jobs do not move the time when the room is due, or they could keep
 * the machine full for ever.
 */
#include "forecast/forecast.h"

#include "base/random.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define CASES FORECAST_CASES

/* So many sizes of job are remembered for each machine. */
#define REMEMBERED 16

#define LONGEST (400 * DAY)

/* When a job ends, in one case. A machine's cases follow each other, each in the order of time. */
struct end {
    int32_t seconds;
    uint32_t job : 31;
    uint32_t guessed : 1;
};

static int soonest_first(const void *left, const void *right)
{
    const struct end *a = left;
    const struct end *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

void forecaster_set_clearing(struct forecaster *forecaster, const struct machine *machine,
                             int64_t age, int64_t left)
{
    forecaster->machines[machine - forecaster->pool->machines] =
        (struct machine_forecast){.age = age, .spent = forecaster->max_duration - MAX(left, 0)};
}

struct outlook outlook_of(const struct forecaster *forecaster, const struct machine *machine,
                          const struct job *job)
{
    const struct machine_forecast *known =
        &forecaster->machines[machine - forecaster->pool->machines];
    const struct runtime_distribution runs =
        job_distribution(forecaster->estimates, job, forecaster->pool->cycle.time);
    if (has_history(&runs))
        return (struct outlook){runs, NEVER, false};
    return (struct outlook){runs, forecaster->max_duration - known->spent,
                            runs.age - known->age >= forecaster->max_duration};
}

/* Gives each job's possible ends to the cases, one each, so that like machines get like forecasts.
 */
static const struct end *sample_end_times(struct forecaster *forecaster,
                                          const struct machine *machine, const struct job *jobs,
                                          size_t count)
{
    struct end *ends = arena_alloc(forecaster->arena, CASES * count + 1, sizeof *ends);
    bool *hopeful = &forecaster->machines[machine - forecaster->pool->machines].hopeful;
    if (ends == NULL)
        return NULL;
    for (size_t position = 0; position < count; position++) {
        const struct outlook outlook = outlook_of(forecaster, machine, &jobs[position]);
        struct random random = {position};
        for (size_t step = 0; step < CASES; step++) {
            const int64_t left = outlook_left(&outlook, step, CASES);
            *hopeful = *hopeful ||
                       (left >= outlook.most && left < seconds_left(&outlook.runs, step, CASES));
            const size_t other = (size_t)(((random_next(&random) >> 32) * (step + 1)) >> 32);
            ends[step * count + position] = ends[other * count + position];
            ends[other * count + position] = (struct end){
                (int32_t)MIN(left, LONGEST), position & INT32_MAX, !has_history(&outlook.runs)};
        }
    }
    for (size_t i = 0; i < CASES; i++)
        qsort(ends + i * count, count, sizeof *ends, soonest_first);
    return ends;
}

/* One case: when each job's room comes, and the idle core-seconds since the one before. */
struct course {
    size_t count;
    int64_t ready[FORECAST_JOBS];
    double idle[FORECAST_JOBS];
    bool guessed[FORECAST_JOBS];
};

/* Until `filled`, backfill keeps the free cores busy. */
static void play(const struct machine *machine, const struct forecast *forecast,
                 const struct end *ends, size_t which, int64_t filled, struct course *course)
{
    const struct shape *need = &forecast->need;
    /* Cores decide most steps, so they are tested first, and in a register. */
    int64_t cpus = machine->free.cpus;
    struct shape room = machine->free;
    int64_t time = 0;
    double idle = 0;
    bool guessed = false;
    course->count = 0;
    for (size_t next = 0; course->count < forecast->asked;) {
        if (cpus >= need->cpus && shape_covers(room, *need)) {
            room = shape_minus(room, *need);
            cpus = room.cpus;
            course->idle[course->count] = idle;
            course->guessed[course->count] = guessed;
            course->ready[course->count++] = time;
            idle = 0;
            continue;
        }
        if (next == machine->job_count)
            break;
        const struct end *ending = &ends[which * machine->job_count + next++];
        const int64_t end = ending->seconds;
        const struct job *job = &machine->jobs[ending->job];
        if (is_as_large(job, machine, *need))
            continue;
        idle += (double)cpus * (double)MAX(end - MAX(time, filled), 0);
        cpus += job->shape.cpus;
        for (size_t i = 0; i < resource_count; i++)
            room.of[i] += job->shape.of[i];
        time = end;
        guessed = guessed || ending->guessed;
    }
}

static void sum_up(const struct course courses[CASES], struct forecast *forecast)
{
    forecast->count = courses[0].count;
    for (size_t job = 0; job < forecast->count; job++) {
        int64_t times[CASES];
        struct offer offer = {0};
        size_t guesses = 0;
        for (size_t i = 0; i < CASES; i++) {
            const int64_t ready = courses[i].ready[job];
            size_t at = i;
            for (; at > 0 && times[at - 1] > ready; at--)
                times[at] = times[at - 1];
            times[at] = ready;
            offer.wait += ready;
            guesses += courses[i].guessed[job];
            offer.idle_core_hours += courses[i].idle[job] / (CASES * (double)HOUR);
        }
        offer.wait /= CASES;
        offer.guessed = guesses >= CASES / 2;
        offer.early = times[CASES / 4];
        offer.due = times[CASES / 2];
        offer.late = times[CASES * 9 / 10];
        forecast->offers[job] = offer;
    }
}

/* Fills in a forecast that has its `need` and `asked`. */
static void play_cases(struct forecaster *forecaster, const struct machine *machine,
                       const struct end *ends, struct forecast *forecast)
{
    struct course courses[CASES];
    for (size_t i = 0; i < CASES; i++)
        play(machine, forecast, ends, i, 0, &courses[i]);
    sum_up(courses, forecast);
    const int64_t filled = forecast->offers[0].due - forecaster->backfill;
    if (forecaster->backfill == 0 || filled <= 0)
        return;
    for (size_t i = 0; i < CASES; i++)
        play(machine, forecast, ends, i, filled, &courses[i]);
    sum_up(courses, forecast);
}

struct forecaster forecaster_new(const struct pool *pool, const struct estimates *estimates,
                                 int64_t backfill, int64_t max_duration, struct arena *arena)
{
    return (struct forecaster){
        pool,     estimates,
        backfill, max_duration,
        arena,    arena_alloc(arena, pool->machine_count, sizeof(struct machine_forecast))};
}

const struct forecast *forecast_room(struct forecaster *forecaster, const struct machine *machine,
                                     struct shape need, size_t jobs)
{
    static const struct forecast none;
    struct machine_forecast *known = &forecaster->machines[machine - forecaster->pool->machines];
    struct forecast **place = &known->forecasts;
    bool same = false;
    for (size_t i = 1; *place != NULL; i++, place = &(*place)->next) {
        same = memcmp((*place)->need.of, need.of, sizeof need.of) == 0;
        if (same || i == REMEMBERED)
            break;
    }
    jobs = MIN(jobs, FORECAST_JOBS);
    if (known->ends == NULL)
        known->ends = sample_end_times(forecaster, machine, machine->jobs, machine->job_count);
    if (known->ends != NULL && *place == NULL)
        *place = arena_alloc(forecaster->arena, 1, sizeof **place);
    struct forecast *forecast = *place;
    if (forecast == NULL)
        return &none;
    if (!same || forecast->asked < jobs) {
        *forecast = (struct forecast){
            .need = need, .asked = jobs, .hopeful = known->hopeful, .next = forecast->next};
        play_cases(forecaster, machine, known->ends, forecast);
    }
    /* The same size is usually asked for again next. */
    *place = forecast->next;
    forecast->next = known->forecasts;
    return known->forecasts = forecast;
}

struct offer forecast_free(struct forecaster *forecaster, const struct machine *machine,
                           struct shape need, const char *booking, int64_t since)
{
    struct machine_forecast *known = &forecaster->machines[machine - forecaster->pool->machines];
    const struct job *jobs = machine->jobs;
    struct course courses[CASES];
    struct forecast forecast = {0};
    struct shape at_once = machine->free;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (jobs[i].started > since && !same_text(jobs[i].bookings, booking))
            at_once = shape_plus(at_once, jobs[i].shape);
    }
    if (shape_covers(at_once, need))
        return (struct offer){0};
    if (known->ends == NULL)
        known->ends = sample_end_times(forecaster, machine, jobs, machine->job_count);
    for (size_t which = 0; which < CASES; which++) {
        struct shape room = at_once;
        int64_t ready = NEVER;
        bool guessed = false;
        for (size_t i = 0; known->ends != NULL && i < machine->job_count && ready == NEVER; i++) {
            const struct end *ending = &known->ends[which * machine->job_count + i];
            const struct job *job = &jobs[ending->job];
            if (job->started > since ||
                (job->bookings != NULL && same_text(job->bookings, booking)))
                continue;
            room = shape_plus(room, job->shape);
            guessed = guessed || ending->guessed;
            ready = shape_covers(room, need) ? MAX(ending->seconds, 1) : NEVER;
        }
        if (ready == NEVER)
            return (struct offer){.wait = NEVER, .early = NEVER, .due = NEVER, .late = NEVER};
        courses[which].count = 1;
        courses[which].ready[0] = ready;
        courses[which].idle[0] = 0;
        courses[which].guessed[0] = guessed;
    }
    sum_up(courses, &forecast);
    return forecast.offers[0];
}

int64_t due_without_newcomers(struct forecaster *forecaster, const struct machine *machine,
                              struct shape need, int64_t since)
{
    struct machine without = *machine;
    without.jobs = arena_alloc(forecaster->arena, machine->job_count, sizeof *without.jobs);
    without.job_count = 0;
    /* Among newcomers, a slot that shows no start is one more of them. */
    int64_t latest = 0;
    for (size_t i = 0; i < machine->job_count; i++)
        latest = MAX(latest, machine->jobs[i].started);
    for (size_t i = 0; without.jobs != NULL && i < machine->job_count; i++) {
        const struct job *job = &machine->jobs[i];
        if ((job->started != 0 ? job->started : latest) > since && !is_as_large(job, machine, need))
            without.free = shape_plus(without.free, job->shape);
        else
            without.jobs[without.job_count++] = *job;
    }
    struct forecast forecast = *forecast_room(forecaster, machine, need, 1);
    const struct end *ends =
        without.job_count < machine->job_count
            ? sample_end_times(forecaster, machine, without.jobs, without.job_count)
            : NULL;
    if (ends != NULL)
        play_cases(forecaster, &without, ends, &forecast);
    return forecast.count > 0 ? forecast.offers[0].due : 0;
}
