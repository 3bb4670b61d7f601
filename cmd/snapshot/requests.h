/* What a job asks for on each machine, and which machines are large enough for that. */
#ifndef ELBOWROOM_SNAPSHOT_REQUESTS_H
#define ELBOWROOM_SNAPSHOT_REQUESTS_H

#include "probe.h"
#include "sorted_values.h"

/* The most shapes that the requests of one job may come to. */
#define SHAPE_LIMIT 1000

struct machine_sizes {
    struct probe *probe;
    const struct classad_expr *requests[RESOURCE_COUNT], *roundings[RESOURCE_COUNT];
    const struct sorted_values *sorted[RESOURCE_COUNT];
};

int sizes_start(struct machine_sizes *sizes, struct probe *probe, const struct pool *pool,
                struct error *error);

/* Takes the machines that are smaller than `shape` out of `set`. */
void sizes_keep_covering(struct machine_sizes *sizes, struct shape shape, uint64_t *set);

/* Returns, in words, what makes every machine too small for `shape`. */
const char *sizes_shortfall(const struct machine_sizes *sizes, struct shape shape);

/* In the probe's scratch memory. */
struct requests {
    struct request {
        struct shape shape;   /* as requested */
        struct shape rounded; /* the slot that those machines make for it */
        uint64_t *machines;
    } * items;
    size_t count;
    bool varies[RESOURCE_COUNT]; /* with the machine, or with the time */
    const char *unknown;         /* why a request could not be worked out */
    const char *not_a_number;    /* a request that is no number on some machine */
};

/* For the probe's job. Incomplete if probe_must_stop afterwards. */
struct requests requests_of_job(struct machine_sizes *sizes);

#endif
