/* Orders the machines roughly, once for each size of job, so that few need a full forecast. */
#ifndef ELBOWROOM_PLAN_SHORT_LIST_H
#define ELBOWROOM_PLAN_SHORT_LIST_H

#include "plan/machine_plan.h"

#define SHORT_LIST 10

/* Start from `{.sizes = {.arena = arena}}`. */
struct rankings {
    struct index sizes;
    struct ranking *items;
    size_t count;
};

/* Lists machines that could begin for the demand, the most promising first. Returns how many. */
size_t short_list(const struct given *given, const struct machine_plan *machines,
                  struct rankings *rankings, const struct demand *demand,
                  const struct clearing *list[SHORT_LIST]);

#endif
