/* Carries out the actions on machines. */
#ifndef ELBOWROOM_APPLY_MACHINES_H
#define ELBOWROOM_APPLY_MACHINES_H

#include "model/plan.h"
#include "tool.h"

/* Gives an outcome to each machine's action that has none. An action's failure is no error. */
int apply_to_machines(const struct applying *applying, struct plan *plan, struct error *error);

/* Returns the commands that would change the machine. */
const char *machine_script(const struct applying *applying, const struct action *action);

#endif
