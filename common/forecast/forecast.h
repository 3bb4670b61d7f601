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
    bool guessed;           /* as likely as not, it waits for a job that has no history */
};

struct forecast {
    struct shape need;
    size_t asked; /* for how many jobs */
    size_t count; /* 0 if smaller jobs' leaving makes no room */
    bool hopeful; /* a job there has had the benefit of the doubt; see struct outlook */
    struct offer offers[FORECAST_JOBS];
    struct forecast *next; /* of that machine, for another size */
};

/* Forecasts for the machines of one pool, which it remembers. */
struct forecaster {
    const struct pool *pool;
    const struct estimates *estimates;
    int64_t backfill;     /* the shortest run of the small jobs that could backfill, or 0 */
    int64_t max_duration; /* NEVER to take every job at its word */
    struct arena *arena;
    struct machine_forecast *machines;
};

/* Running out of memory sticks to the arena; check it before the first forecast. */
struct forecaster forecaster_new(const struct pool *pool, const struct estimates *estimates,
                                 int64_t backfill, int64_t max_duration, struct arena *arena);

/* Says that the machine's clearing is `age` seconds old, and may last for `left` more. */
void forecaster_set_clearing(struct forecaster *forecaster, const struct machine *machine,
                             int64_t age, int64_t left);

/*
 * What the forecaster expects of a job. Only evidence lets it outlast a clearing: the history of
 * its like, or an age of max_duration when the clearing began. Declared limits are often far too
 * long.
 */
struct outlook {
    struct runtime_distribution runs;
    int64_t most; /* the seconds that it has left; NEVER if it has such a history */
    bool old;     /* its age may say more */
};

struct outlook outlook_of(const struct forecaster *forecaster, const struct machine *machine,
                          const struct job *job);

/* As seconds_left. */
static inline int64_t outlook_left(const struct outlook *outlook, size_t step, size_t steps)
{
    const int64_t left = seconds_left(&outlook->runs, step, steps);
    const int64_t by_age = outlook->old ? seconds_left_by_age(outlook->runs.age, step, steps) : 0;
    return MIN(left, MAX(outlook->most, by_age));
}

/* Looks at least `jobs` ahead. The result is good until the next forecast for that machine. */
const struct forecast *forecast_room(struct forecaster *forecaster, const struct machine *machine,
                                     struct shape need, size_t jobs);

/* Returns when the room is due if the smaller jobs that started after `since` had not, or 0. */
int64_t due_without_newcomers(struct forecaster *forecaster, const struct machine *machine,
                              struct shape need, int64_t since);

/*
 * Says when `need` will be free, as all jobs leave but the booking's own; at NEVER if it will not.
 * Those that started after `since` count as gone.
 */
struct offer forecast_free(struct forecaster *forecaster, const struct machine *machine,
                           struct shape need, const char *booking, int64_t since);

/* Returns the seconds until the first job's room is due, or NEVER: the figure that decides whether
 * it is in time, and that messages give. */
static inline int64_t forecast_due(const struct forecast *forecast)
{
    return forecast->count > 0 ? forecast->offers[0].due : NEVER;
}

/* From the average course of the machine's emptying: quick, and good enough for a short list. */
struct offer rough_offer(struct forecaster *forecaster, const struct machine *machine,
                         struct shape need);

/* What the forecaster remembers of a machine. */
struct machine_forecast {
    int64_t age, spent; /* of its clearing; and by how much less than max_duration is left */
    const struct end *ends;
    bool hopeful;
    struct forecast *forecasts;
    const struct rough_forecast *rough;
    const struct emptying *emptying; /* of its whole startd, if it is the first slot */
};

#endif
