/* Which small jobs may run in the cores that a reservation gathers, until the room is due. */
#ifndef ELBOWROOM_PLAN_BACKFILL_H
#define ELBOWROOM_PLAN_BACKFILL_H

#include "config/settings.h"
#include "forecast/estimates.h"

struct backfill {
    struct backfill_set *sets; /* the shortest first */
    size_t count;
    const char *overrun_owners; /* with commas; NULL if they are too many to name */
    int64_t shortest; /* the run of the briefest idle small job, declared or learned; or 0 */
};

struct backfill find_backfill(const struct pool *pool, const struct settings *settings,
                              const struct estimates *estimates, struct arena *arena);

/* Sets the marks that let jobs in which should end before `due`. */
void backfill_mark(const struct backfill *backfill, int64_t due, int64_t now,
                   struct reservation *marks, struct arena *arena);

/* Whether `fresh` lets others in than `marks` do, so that a renewal cannot wait. */
bool backfill_differs(const struct reservation *fresh, const struct reservation *marks,
                      int64_t now);

#endif
