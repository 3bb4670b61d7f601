/* In a pool that is not full, a clearing takes its cores from other wide jobs. */
#ifndef ELBOWROOM_PLAN_QUEUE_JUMP_H
#define ELBOWROOM_PLAN_QUEUE_JUMP_H

#include "plan/machine_plan.h"

/* The wide jobs that a clearing could delay: none if the pool is full. */
struct rivals {
    const struct requests *requests; /* NULL for none */
    double delay_per_core_hour;      /* in hours, to each of them */
    struct index keys;               /* of the counts that have been asked for */
    struct rival_count *counts;
    size_t count;
};

struct rivals find_rivals(const struct given *given, const struct requests *requests);

/* Returns why the request should not yet go ahead of the others, or no reason. */
struct reason queue_jump_refusal(const struct given *given, struct rivals *rivals,
                                 const struct request *request, const struct machine *machine,
                                 struct offer offer);

#endif
