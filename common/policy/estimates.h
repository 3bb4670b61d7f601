/* How long jobs will run, from declared limits, recent history and age. */
#ifndef ELBOWROOM_POLICY_ESTIMATES_H
#define ELBOWROOM_POLICY_ESTIMATES_H

#include "policy/policy.h"

/* The run times that a job may still turn out to have. */
struct outlook {
    const float *runs; /* ascending; NULL if there is no history to go by */
    size_t count;
    float scale; /* turns them into seconds */
    int64_t age;
    int64_t limit; /* 0 if it has none, or has outlived it */
    bool known;    /* from its own limit or from jobs like it, not from others' or its age alone */
};

struct outlook outlook_of(const struct estimates *estimates, const char *owner, int64_t cpus,
                          int64_t limit, int64_t age);

struct outlook job_outlook(const struct estimates *estimates, const struct job *job, int64_t now);

/* Returns the seconds left in the middle of the `step`th of `steps` equally likely cases. */
int64_t outlook_remaining(const struct outlook *outlook, size_t step, size_t steps);

#endif
