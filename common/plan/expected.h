/* The room that a request's jobs get without one more clearing. */
#ifndef ELBOWROOM_PLAN_EXPECTED_H
#define ELBOWROOM_PLAN_EXPECTED_H

#include "forecast/supply.h"
#include "plan/machine_plan.h"

struct supply {
    int64_t
        first; /* seconds until the next job should start in room that wide jobs leave, or NEVER */
    int64_t last;     /* and until the last one should, in any room */
    int64_t run_time; /* after which a job's room serves another, or NEVER */
    struct rooms rooms;
};

/* Sets each request's queue: those of one size that suit the same machines wait for the same room.
 */
void form_queues(const struct given *given, const struct machine_plan *machines,
                 struct requests *requests);

/* The queue remembers the answer. */
struct supply expect_supply(const struct given *given, struct request *request);

/* Whether the `first` of the request's supply rests on no history. */
bool first_is_guessed(const struct request *request, int64_t first);

/* For commit: the request's clearings have changed. */
void supply_changed(struct request *request);

#endif
