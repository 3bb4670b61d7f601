/* The decisions. Pure functions: no clock, no files, and the same result from the same input. */
#ifndef ELBOWROOM_POLICY_POLICY_H
#define ELBOWROOM_POLICY_POLICY_H

#include "config/settings.h"
#include "model/plan.h"

/* Replaces the pool's demands by an array in `arena`: most urgent first, each with a verdict. */
int analyze_demand(struct pool *pool, const struct settings *settings, struct arena *arena,
                   struct error *error);

/* What is known of run times, in the form that the planner looks them up. */
struct estimates;

/* Returns NULL when memory runs out. The result may serve many plans. */
struct estimates *estimates_learn(const struct runtime *runtimes, size_t count,
                                  struct arena *arena);

/* Fills in the cycle, the schedds, the actions, the notes and the clearings of an analysed pool. */
int plan_drain(const struct pool *pool, const struct settings *settings,
               const struct estimates *estimates, struct plan *plan, struct arena *arena,
               struct error *error);

/* Fills in the rest of the plan, which only the ledger needs. */
int plan_account(const struct pool *pool, const struct settings *settings, struct plan *plan,
                 struct arena *arena, struct error *error);

#endif
