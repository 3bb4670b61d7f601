/* An amount of a machine: what a job asks for, what is free, or all of it. */
#ifndef ELBOWROOM_MODEL_SHAPE_H
#define ELBOWROOM_MODEL_SHAPE_H

#include "base/resources.h"

#include <stdint.h>
#include <string.h>

/* A rule that holds for every resource goes through `of`. */
struct shape {
    union {
        int64_t of[RESOURCE_LIMIT];
        struct {
            int64_t cpus, memory_mb, gpus, disk_kb;
        };
    };
};

static inline bool shape_covers(struct shape room, struct shape need)
{
    for (size_t i = 0; i < resource_count; i++) {
        if (room.of[i] < need.of[i])
            return false;
    }
    return true;
}

static inline bool shape_equal(struct shape a, struct shape b)
{
    return memcmp(a.of, b.of, sizeof a.of) == 0;
}

/* Stands for all the custom amounts in a key that does not outlast the process. */
static inline int64_t shape_custom_key(struct shape shape)
{
    return (int64_t)hash_bytes(shape.of + RESOURCE_FIRST_CUSTOM,
                               CUSTOM_RESOURCE_LIMIT * sizeof *shape.of);
}

/* Sizes within a factor of two in cores share a bit. */
static inline uint64_t width_bit(struct shape shape)
{
    return UINT64_C(1) << (63 - __builtin_clzll((uint64_t)shape.cpus | 1));
}

/* Returns `a` and `count` times `b` together. */
static inline struct shape shape_add(struct shape a, int64_t count, struct shape b)
{
    for (size_t i = 0; i < RESOURCE_LIMIT; i++)
        a.of[i] += count * b.of[i];
    return a;
}

#define shape_plus(a, b) shape_add((a), 1, (b))
#define shape_minus(a, b) shape_add((a), -1, (b))
#define shape_times(a, count) shape_add((struct shape){0}, (count), (a))

/* Returns how many jobs of shape `need` fit in `room`, up to JOBS_PER_MACHINE_LIMIT. */
#define JOBS_PER_MACHINE_LIMIT INT64_C(65536)
int64_t shape_count(struct shape room, struct shape need);

/* Returns the resource of which `need` is the largest part of `total`. */
size_t main_resource(struct shape need, struct shape total);

/* "8 cores, 16 GB", and any GPUs and custom resources, as in "2 GPUs, 1 fpga". */
const char *shape_text(struct arena *arena, struct shape shape);
const char *shape_text_with_disk(struct arena *arena, struct shape shape);
/* "512 MB of disk" */
const char *disk_text(struct arena *arena, int64_t disk_kb);

#endif
