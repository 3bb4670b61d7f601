/* What a job asks for on each machine, and what the startd would give it there. */
#ifndef ELBOWROOM_SNAPSHOT_REQUESTS_H
#define ELBOWROOM_SNAPSHOT_REQUESTS_H

#include "probe.h"

/* The most shapes that the requests of one job may come to. */
#define SHAPE_LIMIT 1000

struct request_reader {
    struct probe *probe;
    const struct pool *pool;
    struct resource_attributes {
        const struct classad_expr *request, *free;
        /* These are NULL if no machine has what they read. */
        const struct classad_expr *consumption, *rounding;
        const struct classad_expr *accepted; /* of a kind of GPU: whether the job takes it */
        size_t free_name;
    } of[RESOURCE_LIMIT];
    const struct classad_expr *rank, *must_round;
};

int request_reader_start(struct request_reader *reader, struct probe *probe,
                         const struct pool *pool, struct error *error);

/* In the probe's scratch memory. */
struct requests {
    struct request {
        struct shape asked; /* the least, if the job takes whatever is free */
        struct shape taken; /* from the machine, before any rounding */
        struct shape slot;  /* that those machines make for it */
        double rank;        /* by their RANK */
        uint64_t *machines;
    } * items;
    size_t count;
    bool varies[RESOURCE_LIMIT]; /* with the machine, or with the time */
    const char *unknown;         /* why a request could not be worked out */
    const char *not_a_number;    /* a request that is no number on some machine */
};

/* For the probe's job. Incomplete if probe_must_stop afterwards. */
struct requests requests_of_job(struct request_reader *reader);

#endif
