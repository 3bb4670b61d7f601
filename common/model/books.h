/* The negotiator's books: what decides whether it would start a job that has room. */
#ifndef ELBOWROOM_MODEL_BOOKS_H
#define ELBOWROOM_MODEL_BOOKS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* The group above all others, and of the jobs that name none. */
#define ROOT_GROUP "<none>"

/* A group's SurplusPolicy. "regroup" hides whether the group also accepts surplus. */
enum surplus { SURPLUS_NO, SURPLUS_BY_QUOTA, SURPLUS_REGROUP };
extern const char *const surplus_words[];

/* An accounting group, in units of SlotWeight, which are taken for cores. */
struct group_quota {
    const char *name;     /* "a.b" is a subgroup of "a"; letter case does not count */
    double quota;         /* EffectiveQuota: for its own jobs */
    double subtree_quota; /* for those of its subgroups too */
    double config_quota;  /* as configured: cores, or a share of its parent's */
    double used;          /* by its own jobs */
    double requested;     /* the same, with the idle ones; 0 to go by the pool's demands alone */
    double sort_key;      /* the group with the least negotiates first */
    enum surplus surplus;
};

/* HTCondor adds a domain to a user's or submitter's name, which may have an @ of its own. */
static inline size_t length_without_domain(const char *name)
{
    const char *at = strrchr(name, '@');
    return at == NULL ? strlen(name) : (size_t)(at - name);
}

struct submitter_rank {
    const char *name; /* as submitter_name gives it */
    double priority;  /* the least goes first */
    bool below_floor;
};

enum limit_type {
    LIMIT_CEILING,     /* a submitter's, in cores */
    LIMIT_CONCURRENCY, /* its name is in lower case */
    LIMIT_SCHEDD       /* MAX_JOBS_RUNNING */
};
extern const char *const limit_type_words[];

struct limit {
    enum limit_type type;
    const char *name;
    double used, maximum;
};

/* Any part may be empty, and then holds no job back. */
struct books {
    struct group_quota *groups; /* with ROOT_GROUP, if there is any other */
    size_t group_count;
    struct submitter_rank *submitters;
    size_t submitter_count;
    struct limit *limits;
    size_t limit_count;
};

#endif
