/* Why the free cores that no clearing or booking holds are idle. Each gets one cause. */
#ifndef ELBOWROOM_PLAN_IDLE_CORES_H
#define ELBOWROOM_PLAN_IDLE_CORES_H

#include "demand/accounts.h"
#include "model/plan.h"

struct free_room {
    const struct machine *machine;
    struct shape room;
};

/* Adds to the totals, and uses up the rooms and the accounts. Failure sticks to their arena. */
void explain_idle_cores(struct free_room *rooms, size_t count, struct accounts *accounts,
                        struct totals *totals);

#endif
