/* How many machines may clear, how often one may begin, and how much room wide jobs may have. */
#ifndef ELBOWROOM_REQUEST_BUDGET_H
#define ELBOWROOM_REQUEST_BUDGET_H

#include "request/request.h"

/* The limits of the settings, and what is left of them. */
struct budget {
    const struct settings *settings;
    const struct cycle *cycle;
    struct arena *arena;
    int64_t machine_limit, machines_left;
    int64_t starts_left, next_start;
    int64_t job_target, jobs_left;
    int64_t core_limit, cores_left;
    struct shape total;               /* of the pool */
    int64_t starving[RESOURCE_LIMIT]; /* clearings for starving requests, by their main_resource */
};

/* Before any clearing is counted. It tells the requests their part of the share. */
struct budget budget_of(const struct pool *pool, struct requests *requests,
                        const struct settings *settings, struct arena *arena);

/* Counts a clearing, as its marks stand, towards its request and against the limits; or, with a
 * `sign` of -1, no more. It is for commit in plan/machine_plan.h. */
void budget_count(struct budget *budget, struct assignment *assignment, int64_t sign);

/* Returns why no machine may begin, if none may. */
struct reason start_refusal(const struct budget *budget);

/* Returns why no room may be made for one more of the request's jobs, on whatever machine. */
struct reason request_refusal(const struct budget *budget, const struct request *request);

/* Returns the machine's starts that will still count against per_hour under new marks. */
const char *starts_to_carry(const struct machine *machine, const struct settings *settings,
                            int64_t now, struct arena *arena);

/* Starving requests are served one at a time for each resource. */
bool may_serve_starving(const struct budget *budget, const struct request *request);

#endif
