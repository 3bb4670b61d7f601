/* Remembers, in the marks of the machine concerned, which demands left their room unused. */
#ifndef ELBOWROOM_DEMAND_BACKOFF_H
#define ELBOWROOM_DEMAND_BACKOFF_H

#include "demand/demand_plan.h"

/* Sets each demand's `failures` and `backoff_until`. */
void backoffs_read(struct demand_plans *plans, const struct pool *pool,
                   const struct settings *settings, struct arena *arena);

/* Backs off the demand that the marks name. Returns the machine's backoffs with that one. */
const char *backoff_extend(struct demand_plans *plans, const struct marks *marks,
                           const struct settings *settings, int64_t now, struct arena *arena);

/* Returns the backoffs without those that are forgotten. */
const char *backoffs_to_carry(const char *backoffs, int64_t now, struct arena *arena);

#endif
