/*
 * Both sides' Requirements, taken apart into checks. Each check reads little of a job, so its
 * answer for the whole pool serves every later job that agrees in that little.
 */
#ifndef ELBOWROOM_SNAPSHOT_REQUIREMENTS_CACHE_H
#define ELBOWROOM_SNAPSHOT_REQUIREMENTS_CACHE_H

#include "clause.h"

/* One clause of a job's; or all the machines' clauses that refer to the same things in a job. */
struct check {
    struct clause *clauses;
    size_t clause_count;
    bool ignores_job;
};

/* Sets in the probe's keeping. */
struct check_result {
    const uint64_t *refused, *unknown;
    const char *why;
    bool timed; /* it depends on the clock, and on the job too */
};

/* A later time at which checks are asked. Start from `{.ahead = seconds}`. */
struct moment {
    int64_t ahead;
    /* Machines may be in another order then, so it sorts them for itself. */
    struct clause_evaluator evaluator;
    struct index numbers; /* of the checks that have been asked */
    struct check *checks;
    size_t check_count;
};

struct numbers {
    size_t *items;
    size_t count;
};

/* Leaves NOT_FOUND out. Failure sticks to the arena. */
void add_number(struct arena *arena, struct numbers *numbers, size_t number);

struct requirements_cache {
    struct probe *probe;
    struct clause_evaluator evaluator;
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
    struct check_result *results; /* numbered as `keys` */
    size_t result_count;
};

void requirements_cache_start(struct requirements_cache *cache, struct probe *probe);

/* Makes this the probe's job. Its definitions must last, and be shared where they are equal. */
void requirements_cache_set_job(struct requirements_cache *cache, const struct classad *job);

/* Returns the checks that an expression of a job's stands for. */
struct numbers checks_of_job(struct requirements_cache *cache,
                             struct classad_definition *definition);

/* `moment` is NULL for now. Returns false if the probe had to stop first. */
bool check_evaluate(struct requirements_cache *cache, size_t check, struct moment *moment,
                    struct check_result *result);

/* Returns the clause that refuses the job on that machine, as text. */
const char *check_refusing_clause(struct requirements_cache *cache, size_t check, size_t machine);

#endif
