/* Reads a plan and checks all of it, so that a bad row is found before any is acted on. */
#ifndef ELBOWROOM_APPLY_CHECK_H
#define ELBOWROOM_APPLY_CHECK_H

#include "config/settings.h"
#include "model/plan.h"

/* Reads standard input. Afterwards each machine's action names its startd. */
int read_checked_plan(struct plan *plan, const struct settings *settings, struct arena *arena,
                      struct error *error);

/* Fails if the pool may have changed too much since the plan was made. */
int check_plan_age(const struct plan *plan, const struct settings *settings, struct arena *arena,
                   struct error *error);

bool is_for_daemon(const struct action *action);

#endif
