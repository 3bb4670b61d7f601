/* Puts one clause of a job's or a machine's Requirements to many machines. */
#ifndef ELBOWROOM_SNAPSHOT_CLAUSE_H
#define ELBOWROOM_SNAPSHOT_CLAUSE_H

#include "probe.h"
#include "sorted_values.h"

struct clause {
    const struct classad_expr *expr;
    enum side side;
    const uint64_t *holders; /* the machines that it is asked of */

    bool examined;
    bool few_holders;
    /* For a comparison between something of the machine's and anything else: */
    const struct sorted_values *sorted; /* by the former, or NULL */
    uint32_t other;                     /* which operand is the latter */
};

/* What some clauses say to one job. */
struct answers {
    uint64_t *refused, *unknown;
    const char *why; /* of the first that was unknown */
    bool timed;      /* some depend on the clock */
};

struct clause_evaluator {
    struct probe *probe;
    struct index sorted_names;
    const struct sorted_values **sorted; /* by machine attribute, numbered as `sorted_names` */
    size_t sorted_count;
    uint64_t *left, *pending, *cell, *range; /* room to work in */
};

void clause_evaluator_start(struct clause_evaluator *evaluator, struct probe *probe);

/* Returns all the machines in the order of an attribute, or NULL if too few have a value. */
const struct sorted_values *machines_sorted_by(struct clause_evaluator *evaluator,
                                               const struct classad_name *attribute);

/* Adds to `answers`, for the probe's job. They are incomplete if probe_must_stop afterwards. */
void clause_evaluate(struct clause_evaluator *evaluator, struct clause *clause,
                     struct answers *answers);

#endif
