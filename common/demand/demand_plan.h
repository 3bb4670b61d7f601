/* What each wide demand, and each owner, wants and is getting in one plan. */
#ifndef ELBOWROOM_DEMAND_DEMAND_PLAN_H
#define ELBOWROOM_DEMAND_DEMAND_PLAN_H

#include "base/index.h"
#include "clearing/clearing.h"

struct owner_plan {
    int64_t machines;    /* being cleared for them */
    int64_t last_served; /* when their latest clearing began */
    uint64_t widths;     /* a bit for each size of job that those machines are for */
};

/* How the wide jobs of one submitter, under the same concurrency limits, have fared. */
struct track_record {
    const char *name; /* in the marks */
    struct demand_plan **demands;
    size_t demand_count;
    int64_t kinds;            /* demands with different ids */
    int64_t failures, losses; /* rooms that went unused, and to others */
    int64_t rooms;            /* jobs that clearings are for */
    bool proven;              /* wide jobs of the submitter run, or did lately */
};

/* A clearing, and the demand that it is counted towards: none if that cannot be seen. */
struct assignment {
    const struct clearing *clearing;
    struct demand_plan *demand;
    struct assignment *next; /* of the same demand */
};

/* A wide demand that could run or has a clearing, with the parts that the analysis split joined. */
struct demand_plan {
    const struct demand *demand;
    struct demand_plan *same_id; /* the next with this id, which matches other machines */
    struct owner_plan *owner;
    int64_t idle, fitting, blocked, in_turn; /* jobs */
    const char *reserved; /* says where room for it is kept for another job, or is NULL */

    int64_t held;   /* jobs that clearings are for */
    int64_t coming; /* those of them whose room is not free for the taking yet */
    struct assignment *clearings;
    struct track_record *record;
    const char *size; /* as a backoff names it */
    bool runs;        /* a job of its submitter and size does */
    int64_t backoff_until;

    struct reason refusal; /* why the rest get nothing */
};

struct demand_plans {
    struct demand_plan *items; /* most urgent first */
    size_t count;
    struct index ids;
    struct demand_plan **first_with_id;
};

struct demand_plans list_demand_plans(const struct pool *pool, struct arena *arena);
struct demand_plan *first_with_id(const struct demand_plans *plans, const char *id);

/* Returns the blocked jobs that no clearing is for. */
int64_t unserved(const struct demand_plan *plan);
uint64_t width_bit(struct shape shape);

#endif
