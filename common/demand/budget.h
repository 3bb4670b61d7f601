/* How many machines may clear, how often one may begin, and how much room wide jobs may have. */
#ifndef ELBOWROOM_DEMAND_BUDGET_H
#define ELBOWROOM_DEMAND_BUDGET_H

#include "demand/demand_plan.h"

/* The limits of the settings, and what is left of them. */
struct budget {
    const struct settings *settings;
    const struct cycle *cycle;
    struct arena *arena;
    int64_t machine_limit, machines_left;
    int64_t starts_left, next_start;
    int64_t job_target, jobs_left;
    int64_t core_limit, cores_left;
    int64_t widest_running; /* in cores */
};

/* Before any clearing is counted. */
struct budget budget_of(const struct pool *pool, const struct demand_plans *demands,
                        const struct settings *settings, struct arena *arena);

/* Counts a clearing, as its marks stand, towards a demand and against the limits; or no more. */
void clearing_count(struct budget *budget, struct assignment *assignment,
                    struct demand_plan *demand);
void clearing_uncount(struct budget *budget, struct assignment *assignment);

/* Returns why no machine may begin, if none may. */
struct reason start_refusal(const struct budget *budget);

/* Returns why no room may be made for one more of the demand's jobs, if none may. */
struct reason share_refusal(const struct budget *budget, const struct demand_plan *demand);

/* Returns the machine's starts that will still count against per_hour under new marks. */
const char *starts_to_carry(const struct machine *machine, const struct settings *settings,
                            int64_t now, struct arena *arena);

#endif
