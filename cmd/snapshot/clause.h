/* Puts one clause of a job's or a machine's Requirements to many machines. */
#ifndef ELBOWROOM_SNAPSHOT_CLAUSE_H
#define ELBOWROOM_SNAPSHOT_CLAUSE_H

#include "probe.h"
#include "ranking.h"

struct clause {
    const struct classad_expr *expr;
    enum side side;
    const uint64_t *holders; /* the machines that it is asked of */

    /* For a comparison between something of the machine's and anything else: */
    bool examined;
    const struct ranking *ranking; /* by the former, or NULL */
    uint32_t other;                /* which operand is the latter */
};

/* What some clauses say to one job. */
struct answers {
    uint64_t *refused, *unknown;
    const char *why; /* of the first that was unknown */
};

struct asker {
    struct probe *probe;
    struct index ranked_names;
    const struct ranking **rankings; /* by machine attribute, numbered as `ranked_names` */
    size_t ranking_count;
    uint64_t *left, *pending, *cell, *range; /* room to work in */
};

void asker_start(struct asker *asker, struct probe *probe);

/* Adds to `answers`, for the probe's job. They are incomplete if probe_must_stop afterwards. */
void clause_ask(struct asker *asker, struct clause *clause, struct answers *answers);

#endif
