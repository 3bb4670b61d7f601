/* Parallel jobs, which start only when they have room for all their hosts at once. */
#ifndef ELBOWROOM_DEMAND_PARALLEL_H
#define ELBOWROOM_DEMAND_PARALLEL_H

#include "model/pool.h"

/* How many hosts of a demand the pool has room for. */
struct host_rooms {
    int64_t claimed;   /* now, in claims that the dedicated scheduler holds for it */
    int64_t clearable; /* once smaller jobs have left, those claims included */
    int64_t ever;
};

struct host_rooms count_host_rooms(const struct pool *pool, const struct demand *demand);

#endif
