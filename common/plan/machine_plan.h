/* What one plan does with each machine. docs/planner.md tells the rules. */
#ifndef ELBOWROOM_PLAN_MACHINE_PLAN_H
#define ELBOWROOM_PLAN_MACHINE_PLAN_H

#include "forecast/cost.h"
#include "request/budget.h"

#define CODE_TOO_EARLY "too-early"

/* What every step reads. Only the forecasters change: they remember what they have worked out. */
struct given {
    const struct pool *pool;
    const struct settings *settings;
    int64_t now;
    struct forecaster *forecaster; /* says whether room is in time, and gives every figure shown */
    struct forecaster
        *wary; /* gives no job the benefit of the doubt; only for comparing machines */
    cost_function cost;
    struct arena *arena;
};

/* What becomes of the machine's reservation for a booking. */
struct booked_plan {
    const struct booking *booking;
    struct booked *wanted; /* NULL unless it has one after this plan */
    enum verb verb;
    struct reason reason;
};

struct machine_plan {
    struct clearing clearing;
    struct assignment assignment;
    struct reservation *kept; /* NULL, or one for each place; see action_writes */
    struct booked_plan booked;
    int64_t taken_at; /* when a booking will begin to empty its host; or 0 */
    enum verb verb;
    struct reason reason;
    struct reason unseen; /* why it goes on although no job of its demand can be seen */
    bool counted;         /* against the budget */
    bool begins;          /* the clearing is new in this plan */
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
    return forecast_room(given->forecaster, clearing->machine, clearing->marks.shape,
                         (size_t)MAX(clearing->marks.jobs, 1));
}

/* Whether somebody else drains or reserves it. */
bool is_foreign(const struct machine_plan *machine);

/*
 * Makes `draft` the machine's plan, and keeps the budget and the requests in step. Once a plan is
 * counted, this is the only way to change whom its clearing is for, or for how many jobs.
 */
void commit(struct budget *budget, struct machine_plan *machine, struct machine_plan draft);

/* These change a draft. */
void give_clearing(struct machine_plan *draft, struct request *request);
void begin_clearing(const struct given *given, struct machine_plan *draft, struct request *request);
void end_clearing(const struct given *given, struct machine_plan *draft, enum ending ending,
                  struct reason reason);

/* Returns the first schedd that did not answer, or NULL. */
const char *first_silent_schedd(const struct pool *pool);

#endif
