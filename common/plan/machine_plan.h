/* What one plan does with each machine. docs/planner.md tells the rules. */
#ifndef ELBOWROOM_PLAN_MACHINE_PLAN_H
#define ELBOWROOM_PLAN_MACHINE_PLAN_H

#include "demand/budget.h"
#include "forecast/cost.h"

/* What every step reads, and none changes. */
struct given {
    const struct pool *pool;
    const struct settings *settings;
    int64_t now;
    struct forecaster forecaster;
    /* For in_time.h: before a clearing, and during it, when the jobs are up to max_duration older.
     */
    struct forecaster hopeful, still_hopeful;
    cost_function cost;
    struct arena *arena;
};

struct machine_plan {
    struct clearing clearing;
    struct assignment assignment;
    struct keep keep; /* to be written, unless its `until` is 0 */
    enum verb verb;
    struct reason reason;
    struct reason unseen;   /* why it goes on although no job of its demand can be seen */
    bool start_would_evict; /* worked out once, since every demand asks */
    bool begins;            /* the clearing is new in this plan */
    double expected_idle_core_hours;
    struct clearing_record record; /* of the one that the ads show; no machine if there is none */
};

/* The plans are an array in step with the pool's machines. */
#define EACH_MACHINE(given, machines, at)                                                          \
    for (__typeof__((machines)[0]) *(at) = (machines);                                             \
         (at) < (machines) + (given)->pool->machine_count; (at)++)

static inline const struct forecast *clearing_forecast(const struct given *given,
                                                       const struct clearing *clearing)
{
    return forecast_room(&given->forecaster, clearing->machine, clearing->marks.shape,
                         (size_t)MAX(clearing->marks.jobs, 1));
}

/* Whether somebody else drains or reserves it. */
bool is_foreign(const struct machine_plan *machine);

void begin_clearing(const struct given *given, struct machine_plan *machine,
                    struct demand_plan *demand, struct budget *budget);
void end_clearing(const struct given *given, struct machine_plan *machine, enum ending ending,
                  struct reason reason);

/* Returns the first schedd that did not answer, or NULL. */
const char *first_silent_schedd(const struct pool *pool);

#endif
