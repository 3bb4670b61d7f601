/* How long jobs will run, from declared limits, recent history and age. */
#ifndef ELBOWROOM_POLICY_ESTIMATES_H
#define ELBOWROOM_POLICY_ESTIMATES_H

#include "base/units.h"
#include "policy/policy.h"

#include <sys/param.h>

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

/* Returns the run time that 95% of such jobs stay within, or NEVER if too few have run. */
int64_t usual_longest(const struct estimates *estimates, const char *owner, int64_t cpus);

/* Returns the seconds left in the middle of the `step`th of `steps` equally likely cases. */
static inline int64_t outlook_remaining(const struct outlook *outlook, size_t step, size_t steps)
{
    if (outlook->runs != NULL) {
        const float run = outlook->runs[(2 * step + 1) * outlook->count / (2 * steps)];
        const float most = (float)(outlook->limit != 0 ? outlook->limit : QUANTITY_MAX);
        return MAX((int64_t)MIN(run * outlook->scale, most) - outlook->age, 0);
    }
    if (outlook->limit != 0)
        return outlook->limit - outlook->age;
    /* With nothing else to go by, a job is as likely as not to last its age and an hour more. */
    const int64_t before = (int64_t)(2 * step + 1);
    return (outlook->age + HOUR) * before / MAX((int64_t)(2 * steps) - before, before / 4);
}

#endif
