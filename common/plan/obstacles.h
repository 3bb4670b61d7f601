/* What keeps a machine from beginning a clearing, and how to say so. */
#ifndef ELBOWROOM_PLAN_OBSTACLES_H
#define ELBOWROOM_PLAN_OBSTACLES_H

#include "plan/machine_plan.h"

/* Whether the machine will stop accepting the demand's jobs before it has room for one. */
bool closes_first(const struct given *given, const struct machine *machine,
                  const struct demand *demand, struct shape need);

/* Returns NULL if nothing does. The last two may be NULL, for what holds whatever the job. */
const struct reason *find_obstacle(const struct given *given, const struct machine_plan *plan,
                                   const struct demand *demand, const struct shape *need);

/* Remembers obstacles that hold for like demands. Start from `{.brackets = {.arena = arena}}`. */
struct surveys {
    struct index brackets;
    struct survey *items;
    size_t count;
};

/* Of the machines that suit a demand. */
struct obstructions {
    struct reason reason; /* counts the obstacles; the code is the most telling one's */
    bool will_pass;       /* a machine only has to finish a clearing, or the rest after one */
};

/* For a demand that no machine can begin for. */
struct obstructions explain_obstacles(const struct given *given,
                                      const struct machine_plan *machines, struct surveys *surveys,
                                      const struct demand *demand);

/* Whether what was learned from like demands shows that no machine can begin for this one. */
bool known_to_be_obstructed(const struct given *given, const struct surveys *surveys,
                            const struct demand *demand);

#endif
