/* Switches condor_defrag and hands it its orders. */
#ifndef ELBOWROOM_APPLY_DEFRAG_H
#define ELBOWROOM_APPLY_DEFRAG_H

#include "model/plan.h"
#include "tool.h"

/* Gives a defrag-on or defrag-off its outcome. */
void apply_to_daemon(const struct applying *applying, struct action *action);

/* Returns the commands that would switch and steer the daemon. */
const char *daemon_script(const struct applying *applying, const struct action *action);

#endif
