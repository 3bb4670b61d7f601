/* Which small jobs may run in the cores that a reservation gathers, until the room is due. */
#ifndef ELBOWROOM_PLAN_BACKFILL_H
#define ELBOWROOM_PLAN_BACKFILL_H

#include "config/settings.h"
#include "forecast/estimates.h"

struct backfill {
    struct backfill_owner *owners; /* the shortest first */
    size_t count;
    int64_t shortest; /* the run of the briefest idle small job, declared or learned; or 0 */
};

struct backfill find_backfill(const struct pool *pool, const struct settings *settings,
                              const struct estimates *estimates, struct arena *arena);

/* Returns the owners whose undeclared small jobs should end before the room is due. */
const char *backfill_owners(const struct backfill *backfill, const struct marks *marks, int64_t now,
                            struct arena *arena);

#endif
