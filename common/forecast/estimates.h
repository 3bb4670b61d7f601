/* How long jobs will run, from declared limits, recent history and age. */
#ifndef ELBOWROOM_FORECAST_ESTIMATES_H
#define ELBOWROOM_FORECAST_ESTIMATES_H

#include "base/units.h"
#include "model/pool.h"

#include <sys/param.h>

/* What is known of run times, in the form that the planner looks them up. */
struct estimates;

/* Learns from the finished jobs and the running ones' ages. Returns NULL when memory runs out. The
 * result may serve many plans. */
struct estimates *estimates_learn(const struct pool *pool, struct arena *arena);

/* The run times that a job may still turn out to have. */
struct runtime_distribution {
    const float *values; /* ascending; NULL if there is no history to go by */
    size_t count;
    size_t ended; /* from how many jobs that ended they were learned */
    float scale;  /* turns them into seconds */
    int64_t age;
    int64_t limit; /* 0 if it has none, or has outlived it */
    bool known;    /* from its own limit or from jobs like it, not from others' or its age alone */
};

/* Whether jobs like it have ended. Without that, a time that rests on it is a guess. */
static inline bool has_history(const struct runtime_distribution *runs)
{
    return runs->values != NULL && runs->known;
}

struct runtime_distribution demand_distribution(const struct estimates *estimates,
                                                const struct demand *demand);

struct runtime_distribution job_distribution(const struct estimates *estimates,
                                             const struct job *job, int64_t now);

/* A job has overrun its declared limit once it has run for this many times as long. */
#define OVERRUN 1.1F

/* Counts the owner's recent jobs that declared a limit, and those of them that overran it. */
struct declared_runs {
    size_t all, overrun;
};
struct declared_runs declared_runs(const struct estimates *estimates, const char *owner);

/* Returns the run time that 95% of the demand's jobs of that origin stay within, whatever limit
 * they declare; or NEVER if too few have run. */
int64_t usual_longest(const struct estimates *estimates, const struct demand *demand,
                      struct origin origin);

/* With nothing else to go by, a job is as likely as not to last its age and an hour more. */
static inline int64_t seconds_left_by_age(int64_t age, size_t step, size_t steps)
{
    const int64_t before = (int64_t)(2 * step + 1);
    return (age + HOUR) * before / MAX((int64_t)(2 * steps) - before, before / 4);
}

/* Returns the seconds left in the middle of the `step`th of `steps` equally likely cases. */
static inline int64_t seconds_left(const struct runtime_distribution *runs, size_t step,
                                   size_t steps)
{
    if (runs->values != NULL) {
        const float run = runs->values[(2 * step + 1) * runs->count / (2 * steps)];
        const float most = (float)(runs->limit != 0 ? runs->limit : QUANTITY_MAX);
        return MAX((int64_t)MIN(run * runs->scale, most) - runs->age, 0);
    }
    if (runs->limit != 0)
        return runs->limit - runs->age;
    return seconds_left_by_age(runs->age, step, steps);
}

#endif
