/*
 * Both sides' Requirements, taken apart into checks. Each check reads little of a job, so its
 * answer for the whole pool serves every later job that agrees in that little.
 */
#ifndef ELBOWROOM_SNAPSHOT_CHECKS_H
#define ELBOWROOM_SNAPSHOT_CHECKS_H

#include "clause.h"

/* One clause of a job's; or all the machines' clauses that refer to the same things in a job. */
struct check {
    struct clause *clauses;
    size_t clause_count;
};

/* Sets in the probe's keeping. */
struct verdicts {
    const uint64_t *refused, *unknown;
    const char *why;
};

struct numbers {
    size_t *items;
    size_t count;
};

struct checks {
    struct probe *probe;
    struct asker asker;
    struct check *items; /* the machines' first */
    size_t count, machine_count;

    struct index clause_texts; /* of jobs, numbered as the items after the machines' */
    struct index definitions;  /* of jobs' Requirements */
    struct numbers *by_definition;
    size_t definition_count;

    size_t *job_names;  /* of the attributes of the probe's job */
    size_t asking;      /* which check */
    struct index reads; /* pairs of a check and a name that it has ever sought in a job */
    struct text key;
    struct index keys;
    struct verdicts *verdicts; /* numbered as `keys` */
    size_t verdict_count;
};

void checks_start(struct checks *checks, struct probe *probe);

/* Makes this the probe's job. Its definitions must last, and be shared where they are equal. */
void checks_choose_job(struct checks *checks, const struct classad *job);

/* Returns the checks that an expression of a job's stands for. */
struct numbers checks_of_job(struct checks *checks, struct classad_definition *definition);

/* Returns false if the probe had to stop first. */
bool check_ask(struct checks *checks, size_t check, struct verdicts *verdicts);

/* Returns the clause that refuses the job on that machine, as text. */
const char *check_blame(struct checks *checks, size_t check, size_t machine);

#endif
