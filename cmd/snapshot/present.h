/* Finds the machines that, as they are now, answer a job otherwise than they would if empty. */
#ifndef ELBOWROOM_SNAPSHOT_PRESENT_H
#define ELBOWROOM_SNAPSHOT_PRESENT_H

#include "match.h"

/* Sets of one probe's, as sets of the other's. */
struct translations {
    struct index known;
    size_t *results;
    size_t count;
};

struct present {
    struct probe *emptied;
    /* The machines with a free core whose ads are not as if empty, each as large as its room. */
    struct pool pool;
    size_t *machine_of; /* in the whole pool */
    struct matcher matcher;
    struct translations to_present, to_emptied;
};

/* After matcher_start. Call present_end whether or not it succeeds. */
int present_start(struct present *present, struct matcher *emptied, const struct slots *slots,
                  struct error *error);
void present_end(struct present *present);

/* Adds the exceptions to what match_job has found for the same job. */
void match_present(struct present *present, const struct classad *job, uint64_t budget,
                   const char *exhausted, struct matching *matching);

#endif
