/* In a pool that is not full, a clearing takes its cores from other wide jobs. */
#ifndef ELBOWROOM_PLAN_QUEUE_JUMP_H
#define ELBOWROOM_PLAN_QUEUE_JUMP_H

#include "plan/machine_plan.h"

/* Returns whether the idle small jobs are enough to take every free core. */
bool pool_is_full(const struct pool *pool);

/* For a pool that is not full: returns why the demand should not yet go ahead of narrower ones. */
struct reason queue_jump_refusal(const struct given *given, const struct demand_plans *demands,
                                 const struct demand *demand, struct offer offer);

#endif
