/* What was asked about, and what is found out about it, step by step. */
#ifndef ELBOWROOM_WHY_QUESTION_H
#define ELBOWROOM_WHY_QUESTION_H

#include "answer.h"
#include "schedds.h"

/* The job as one schedd has it. */
struct found_job {
    const char *schedd;
    const struct classad *ad;
};

/* The job with smaller requests. */
struct variant {
    int64_t cpus, memory_mb; /* 0 for a request that stays as it is */
    size_t trial;
};

/* About one job. */
struct question {
    size_t operand;        /* that led to it */
    int64_t cluster, proc; /* proc is -1 for a cluster's first idle job */
    int64_t dag_jobs;      /* the idle jobs of a DAG's node that it is the first of; or 0 */
    bool silent;           /* a listing answers in its place */
    struct found_job *found;
    size_t found_count;
    bool unmaterialized; /* a factory has yet to make it */
    int64_t like_ahead;  /* like jobs that its schedd offers before it */
    size_t trial;        /* its number among the ads given to snapshot --try; 0 if it is not idle */
    struct variant *variants; /* the least changed first */
    size_t variant_count;
    struct answer answer;
};

struct headcount {
    int64_t idle, running, held;
    int64_t slotless;               /* idle or running, in a universe that takes no slot */
    const char *held_job, *held_at; /* one of the held ones, and its schedd */
};

enum subject { SUBJECT_USER, SUBJECT_GROUP, SUBJECT_DAG, SUBJECT_WIDE };

/* About many jobs. */
struct listing {
    size_t operand;
    enum subject subject;
    const char *name;
    const char *schedd; /* these two are a DAG's */
    int64_t sub_dags;
    struct headcount jobs;
    struct answer *kinds; /* of its idle jobs */
    size_t kind_count;
    struct group_use *quotas;
    size_t quota_count;
};

struct inquiry {
    const struct invocation *call;
    struct ad_rules rules;
    struct schedds schedds;
    struct classad_store store;
    struct question *questions;
    size_t count;
    struct listing *listings;
    size_t listing_count;
};

#define EACH_QUESTION(inquiry, at)                                                                 \
    for (struct question * (at) = (inquiry)->questions;                                            \
         (at) < (inquiry)->questions + (inquiry)->count; (at)++)

#define EACH_LISTING(inquiry, at)                                                                  \
    for (struct listing * (at) = (inquiry)->listings;                                              \
         (at) < (inquiry)->listings + (inquiry)->listing_count; (at)++)

static inline int64_t ad_number(struct inquiry *inquiry, const struct classad *ad, const char *name)
{
    return classad_integer(&inquiry->rules.evaluator, ad, name, 0);
}

#endif
