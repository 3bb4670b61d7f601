/* The room that a demand's jobs get without one more clearing. */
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

/* Demands of one size that match the same machines queue for the same room. NULL without memory. */
const struct demand_queues *form_queues(const struct given *given,
                                        const struct machine_plan *machines,
                                        const struct demand_plans *demands);

struct supply expect_supply(const struct given *given, const struct demand_queues *queues,
                            const struct demand_plan *demand);

/* The supply is remembered, so call this when the demand's clearings change. */
void supply_changed(const struct given *given, const struct demand_queues *queues,
                    const struct demand_plan *demand);

#endif
