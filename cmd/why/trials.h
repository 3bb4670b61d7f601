/* Has `snapshot` read the pool, and match the idle jobs and their variants as trials. */
#ifndef ELBOWROOM_WHY_TRIALS_H
#define ELBOWROOM_WHY_TRIALS_H

#include "question.h"

#include "base/child.h"

/* Numbers the trials of the questions that need them. Returns their ads, or "" if none does. */
const char *list_trials(struct inquiry *inquiry);

/* `snapshot` is its command line so far. */
int take_snapshot(const struct inquiry *inquiry, struct command snapshot, const char *trials,
                  struct pool *pool, struct error *error);

/* Returns that trial among the demands of a pool that has not been analysed, or NULL. */
struct demand *trial_in(const struct pool *pool, size_t number, struct arena *arena);

#endif
