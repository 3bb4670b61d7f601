/* One plan. Pure functions: no clock, no files, and the same result from the same input. */
#ifndef ELBOWROOM_PLAN_PLANNER_H
#define ELBOWROOM_PLAN_PLANNER_H

#include "forecast/cost.h"
#include "forecast/supply.h"
#include "model/plan.h"

/* What lies behind the note on a demand that could run, for a question about any one of its jobs.
 */
struct prospects {
    const struct demand *demand; /* several that suit other machines may have its id */
    bool guessed;                /* the note's `expected` rests on no history */
    int64_t held;                /* jobs that clearings are for */
    struct reason refusal;       /* why the rest get none */
    struct rooms rooms;          /* these two are for time_of_job */
    int64_t run_time;
};

/* Fills in the cycle, the schedds, the actions, the notes and the clearings of an analysed pool. */
int plan_drain(const struct pool *pool, const struct settings *settings,
               const struct estimates *estimates, cost_function cost, struct plan *plan,
               struct arena *arena, struct error *error);

/* Fills in the rest of the plan, which only the ledger needs. */
int plan_account(const struct pool *pool, const struct settings *settings, struct plan *plan,
                 struct arena *arena, struct error *error);

#endif
