/* Saved `-long` output as the model's structs. A path of "-" is standard input. */
#ifndef ELBOWROOM_ADS_ADS_H
#define ELBOWROOM_ADS_ADS_H

#include "config/settings.h"

/*
 * Reads the output of `condor_status -long` into the pool's machines, with their jobs and marks,
 * all in class 0. If cycle.time is 0, it becomes that of the newest ad. No machine is an error.
 */
int ads_read_machines(const char *path, const struct settings *settings, struct pool *pool,
                      struct arena *arena, struct error *error);

/* A job that ran to its end. */
struct past_job {
    const char *owner;
    const char *accounting_group;
    struct shape shape; /* as requested */
    int64_t queued;     /* 0 if the ad lacks QDate */
    int64_t limit;
    int64_t seconds; /* of its last run; at least 1 */
    int64_t ended;
    struct origin origin;
};

struct past_jobs {
    struct past_job *items;
    size_t count;
};

/* Appends the completed jobs in the output of `condor_history -long`, in the file's order. */
int ads_read_history(const char *path, const struct settings *settings, struct past_jobs *jobs,
                     struct arena *arena, struct error *error);

#endif
