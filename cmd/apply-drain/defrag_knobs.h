/* The knobs that have condor_defrag drain the planner's machines and no others. */
#ifndef ELBOWROOM_APPLY_DEFRAG_KNOBS_H
#define ELBOWROOM_APPLY_DEFRAG_KNOBS_H

#include "model/plan.h"
#include "tool.h"

/* etc/condor/central-manager.conf lists the same knobs as settable. */
#define KNOB_COUNT 8

struct defrag_knobs {
    struct knob {
        const char *name;
        const char *value;
    } items[KNOB_COUNT];
};

struct defrag_knobs defrag_knobs_for(const struct applying *applying, const struct action *action);

#endif
