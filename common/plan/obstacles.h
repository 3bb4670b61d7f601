/* What keeps a machine from beginning a clearing, and how to say so. */
#ifndef ELBOWROOM_PLAN_OBSTACLES_H
#define ELBOWROOM_PLAN_OBSTACLES_H

#include "plan/machine_plan.h"

/* Returns NULL if nothing does. `need` may be NULL, for what holds whatever the job. */
const struct reason *find_obstacle(const struct given *given, const struct machine_plan *plan,
                                   const struct shape *need);

/* Counts the obstacles on the machines that suit the demand. The code is the most telling one's. */
struct reason explain_obstacles(const struct given *given, const struct machine_plan *machines,
                                const struct demand *demand);

/* Whether one of them only has to finish a clearing, or the rest after one. */
bool obstacle_will_pass(const struct given *given, const struct machine_plan *machines,
                        const struct demand *demand);

#endif
