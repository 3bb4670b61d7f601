/* Parallel jobs, which start only when they have room for all their hosts at once. */
#ifndef ELBOWROOM_DEMAND_PARALLEL_H
#define ELBOWROOM_DEMAND_PARALLEL_H

#include "base/index.h"
#include "model/pool.h"

/* How many hosts of a demand the pool has room for. */
struct host_rooms {
    int64_t claimed;   /* now, in claims that the dedicated scheduler holds for it */
    int64_t clearable; /* once smaller jobs have left, those claims included */
    int64_t ever;
};

/* Remembers what holds for like demands. Start from `{.brackets = {.arena = arena}}`. */
struct host_counts {
    struct index brackets;
    struct host_bounds *bounds;
    size_t count;
    struct index claimants;     /* the owners of claims that run nothing */
    struct claim_host **claims; /* a list for each, once they have been looked for */
};

/* Where there is room for more than all of its jobs, the figures may be too low. */
struct host_rooms count_host_rooms(struct host_counts *counts, const struct pool *pool,
                                   const struct demand *demand);

#endif
