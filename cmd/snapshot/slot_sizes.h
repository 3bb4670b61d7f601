/* Which slots are large enough for a shape. */
#ifndef ELBOWROOM_SNAPSHOT_SLOT_SIZES_H
#define ELBOWROOM_SNAPSHOT_SLOT_SIZES_H

#include "probe.h"
#include "sorted_values.h"

struct slot_sizes {
    struct probe *probe;
    const struct sorted_values *sorted[RESOURCE_LIMIT];
};

/* Failure sticks to the probe's arena. */
void slot_sizes_start(struct slot_sizes *sizes, struct probe *probe, const struct pool *pool);

/* Takes the slots that are smaller than `shape` out of `set`. */
void slot_sizes_keep_covering(struct slot_sizes *sizes, struct shape shape, uint64_t *set);

/* Returns, in words, what makes every slot too small for `shape`. */
const char *slot_sizes_shortfall(const struct slot_sizes *sizes, struct shape shape);

#endif
