/* Finds the machines where a group's jobs could run if those machines were empty. */
#ifndef ELBOWROOM_SNAPSHOT_MATCH_H
#define ELBOWROOM_SNAPSHOT_MATCH_H

#include "requests.h"
#include "requirements_cache.h"

struct matcher {
    const struct pool *pool;
    struct probe probe;
    struct requirements_cache cache;
    struct machine_sizes sizes;
    struct classad_definition gpu_clause;
};

/* After slots_finish. Call matcher_end whether or not it succeeds. */
int matcher_start(struct matcher *matcher, const struct slots *slots, const struct pool *pool,
                  struct names *names, struct error *error);
void matcher_end(struct matcher *matcher);

/* Good until the next call of match_job. */
struct matching {
    struct shape shape; /* as requested; the least, if that varies */
    bool varies[RESOURCE_COUNT];
    struct place {
        struct shape shape; /* of the slot */
        size_t machines;    /* the number of a set in the probe's keeping */
    } * places;
    size_t place_count;
    bool unknown;
    const char *reason; /* if there is no place */
};

/* Gives up, with `exhausted` as the reason, after `budget` steps. Failure sticks to the arenas. */
struct matching match_job(struct matcher *matcher, const struct classad *job, uint64_t budget,
                          const char *exhausted);

#endif
