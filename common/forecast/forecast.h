/* When a machine that takes no new jobs will have room, and how many cores stand idle meanwhile. */
#ifndef ELBOWROOM_FORECAST_FORECAST_H
#define ELBOWROOM_FORECAST_FORECAST_H

#include "forecast/estimates.h"

#define FORECAST_CASES 32
#define FORECAST_JOBS 16 /* the most jobs that one clearing is for */

/* The room for one job, each earlier one having started as soon as it fitted. */
struct offer {
    int64_t wait;           /* seconds from now, on average */
    int64_t early;          /* one time in four it comes by then */
    int64_t due;            /* as likely sooner as later */
    int64_t late;           /* nine times in ten it comes by then */
    double idle_core_hours; /* beyond what the earlier ones cost */
    double idle_gpu_hours;  /* likewise; see whole_offer */
};

struct forecast {
    struct shape need;
    size_t asked; /* for how many jobs */
    size_t count; /* 0 if smaller jobs' leaving makes no room */
    struct offer offers[FORECAST_JOBS];
    struct forecast *next; /* of that machine, for another size */
};

/* Forecasts for the machines of one pool, which it remembers. */
struct forecaster {
    const struct pool *pool;
    const struct estimates *estimates;
    int64_t backfill; /* the shortest run of the small jobs that could backfill, or 0 */
    /* If not 0, a job whose like has no history ends at once up to this age, and then goes by it.
     */
    int64_t hope;
    struct arena *arena;
    struct machine_forecast *machines;
};

/* Running out of memory sticks to the arena; check it before the first forecast. */
struct forecaster forecaster_new(const struct pool *pool, const struct estimates *estimates,
                                 int64_t backfill, int64_t hope, struct arena *arena);

/* Returns the run times that the forecaster reckons with. */
struct runtime_distribution forecast_runs(const struct forecaster *forecaster,
                                          const struct job *job);

/* Looks at least `jobs` ahead. The result is good until the next forecast for that machine. */
const struct forecast *forecast_room(struct forecaster *forecaster, const struct machine *machine,
                                     struct shape need, size_t jobs);

/* Returns when the room is due if the smaller jobs that started after `since` had not, or 0. */
int64_t due_without_newcomers(struct forecaster *forecaster, const struct machine *machine,
                              struct shape need, int64_t since);

/* Returns the mean seconds until the first job's room, or NEVER. */
static inline int64_t forecast_wait(const struct forecast *forecast)
{
    return forecast->count > 0 ? forecast->offers[0].wait : NEVER;
}

/* From the average course of the machine's emptying: quick, and good enough for a short list. */
struct offer rough_offer(struct forecaster *forecaster, const struct machine *machine,
                         struct shape need);

/* What the forecaster remembers of a machine. */
struct machine_forecast {
    const struct end *ends;
    struct forecast *forecasts;
    const struct rough_forecast *rough;
};

#endif
