/* Finds the machines where a group's jobs could run, going by one ad of each. */
#ifndef ELBOWROOM_SNAPSHOT_MATCH_H
#define ELBOWROOM_SNAPSHOT_MATCH_H

#include "requests.h"
#include "requirements_cache.h"
#include "slot_sizes.h"

struct matcher {
    const struct pool *pool;
    struct probe probe;
    struct requirements_cache cache;
    struct request_reader request_reader;
    struct slot_sizes sizes;
    struct classad_definition gpu_clause;
    const struct index *gpu_models;
};

/* After slots_finish. Call matcher_end whether or not it succeeds. */
int matcher_start(struct matcher *matcher, const struct slots *slots,
                  const struct classad *const *ads, const struct pool *pool, struct names *names,
                  struct error *error);
void matcher_end(struct matcher *matcher);

/* Good until the next call of match_job. */
struct matching {
    struct shape shape; /* as requested; the least, if that varies */
    bool varies[RESOURCE_LIMIT];
    struct placing {
        struct shape shape; /* of the slot */
        size_t machines;    /* the number of a set in the probe's keeping */
        double rank;
        uint64_t rounded;    /* as in struct match */
    } * places, *exceptions; /* see present.h for the latter */
    size_t place_count, exception_count;
    const uint64_t *large_enough; /* NULL if the search was not finished */
    struct numbers timed;         /* the checks that may answer this job otherwise later */
    struct closed {
        int64_t until;
        size_t machines;
    } * closings; /* see closings.h */
    size_t closing_count;
    bool unknown;
    const char *reason; /* if there is no place */
};

/* Gives up, with `exhausted` as the reason, after `budget` steps. Failure sticks to the arenas. */
struct matching match_job(struct matcher *matcher, const struct classad *job, uint64_t budget,
                          const char *exhausted);

#endif
