/*
 * Remembers, in the marks of the machine concerned, whose room went unused. A failure is of a
 * submitter under some concurrency limits, since whatever holds one request back holds the next.
 */
#ifndef ELBOWROOM_DEMAND_BACKOFF_H
#define ELBOWROOM_DEMAND_BACKOFF_H

#include "demand/demand_plan.h"
#include "forecast/estimates.h"

enum failure {
    FAILURE_NONE,
    FAILURE_UNUSED, /* no job came for the room */
    FAILURE_LOST    /* another submitter's did */
};

/* Sets each demand's `record` and `backoff_until`. */
void backoffs_read(struct demand_plans *plans, const struct pool *pool,
                   const struct settings *settings, const struct estimates *estimates,
                   struct arena *arena);

/* Returns the ids of the wide demands that are backed off, whatever their verdicts. */
struct index backed_off_demands(const struct pool *pool, const struct settings *settings,
                                struct arena *arena);

/* Notes a failure of the demand that the marks name. Returns the machine's backoffs with it. */
const char *backoff_extend(struct demand_plans *plans, const struct marks *marks,
                           enum failure failure, const struct settings *settings, int64_t now,
                           struct arena *arena);

/* Where it is in doubt that a demand's jobs would start, one clearing finds out. Returns why no
 * other may begin. */
struct reason doubt_refusal(const struct demand_plan *demand, struct arena *arena);

/* Returns the backoffs without those that are forgotten. */
const char *backoffs_to_carry(const char *backoffs, int64_t now, struct arena *arena);

#endif
