/* One plan. Pure functions: no clock, no files, and the same result from the same input. */
#ifndef ELBOWROOM_PLAN_PLANNER_H
#define ELBOWROOM_PLAN_PLANNER_H

#include "forecast/cost.h"
#include "model/plan.h"

/* Fills in the cycle, the schedds, the actions, the notes and the clearings of an analysed pool. */
int plan_drain(const struct pool *pool, const struct settings *settings,
               const struct estimates *estimates, cost_function cost, struct plan *plan,
               struct arena *arena, struct error *error);

/* Fills in the rest of the plan, which only the ledger needs. */
int plan_account(const struct pool *pool, const struct settings *settings, struct plan *plan,
                 struct arena *arena, struct error *error);

#endif
