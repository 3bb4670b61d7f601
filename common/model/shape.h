/* An amount of a machine: what a job asks for, what is free, or all of it. */
#ifndef ELBOWROOM_MODEL_SHAPE_H
#define ELBOWROOM_MODEL_SHAPE_H

#include "base/arena.h"

#include <stdint.h>

struct shape {
    int64_t cpus;
    int64_t memory_mb;
    int64_t gpus;
    int64_t disk_kb;
};

static inline bool shape_covers(struct shape room, struct shape need)
{
    return room.cpus >= need.cpus && room.memory_mb >= need.memory_mb && room.gpus >= need.gpus &&
           room.disk_kb >= need.disk_kb;
}

static inline struct shape shape_plus(struct shape a, struct shape b)
{
    return (struct shape){a.cpus + b.cpus, a.memory_mb + b.memory_mb, a.gpus + b.gpus,
                          a.disk_kb + b.disk_kb};
}

static inline struct shape shape_times(struct shape a, int64_t count)
{
    return (struct shape){a.cpus * count, a.memory_mb * count, a.gpus * count, a.disk_kb * count};
}

static inline struct shape shape_minus(struct shape a, struct shape b)
{
    return shape_plus(a, shape_times(b, -1));
}

/* Returns how many jobs of shape `need` fit in `room`, up to JOBS_PER_MACHINE_LIMIT. */
#define JOBS_PER_MACHINE_LIMIT INT64_C(65536)
int64_t shape_count(struct shape room, struct shape need);

/* "8 cores, 16 GB", and the GPUs if there are any. */
const char *shape_text(struct arena *arena, struct shape shape);

#endif
