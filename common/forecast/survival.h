/* Run times from jobs that have ended and jobs that still run, by Kaplan and Meier's estimate. */
#ifndef ELBOWROOM_FORECAST_SURVIVAL_H
#define ELBOWROOM_FORECAST_SURVIVAL_H

#include "base/arena.h"

#include <stdbool.h>

/* A job that was watched from one age to another. */
struct watched {
    float from, to;
    float weight; /* for how many jobs it stands */
    bool ended;
};

/* Returns `count` equally likely run times, ascending, or NULL if memory runs out. Sorts `jobs`. */
float *likely_runs(struct watched *jobs, size_t count, struct arena *arena);

#endif
