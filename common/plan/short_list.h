/* Orders the machines roughly, once for each size of job, so that few need a full forecast. */
#ifndef ELBOWROOM_PLAN_SHORT_LIST_H
#define ELBOWROOM_PLAN_SHORT_LIST_H

#include "plan/machine_plan.h"

#define SHORT_LIST 10

/* A machine of a later choice is taken only if none of an earlier one will do. */
enum preference {
    FIRST_CHOICE,
    AS_GUEST,    /* it has owners, whose jobs may take the room */
    LAST_RESORT, /* it is promised */
    PREFERENCES
};

struct rankings {
    bool any[PREFERENCES]; /* whether a machine may be of that choice */
    struct index sizes;
    struct ranking *items;
    size_t count;
    /* In step with the machines: */
    bool *promised; /* a waiting wide job fits its free cores now */
    bool *barred;   /* it could begin for no job when the first ranking was made */
};

struct rankings rankings_new(const struct given *given, const struct requests *requests);

/* Machines that could begin for a demand, the most promising first. */
struct short_list {
    const struct clearing *items[SHORT_LIST];
    size_t count;
};

struct short_list short_list(const struct given *given, const struct machine_plan *machines,
                             struct rankings *rankings, const struct demand *demand,
                             enum preference preference);

#endif
