/* The knobs that have condor_defrag drain the planner's machines and no others. */
#ifndef ELBOWROOM_APPLY_ORDERS_H
#define ELBOWROOM_APPLY_ORDERS_H

#include "model/plan.h"
#include "tool.h"

/* etc/condor/central-manager.conf lists the same knobs as settable. */
#define KNOB_COUNT 8

struct orders {
    struct knob {
        const char *name;
        const char *value;
    } knobs[KNOB_COUNT];
};

struct orders defrag_orders(const struct applying *applying, const struct action *action);

#endif
