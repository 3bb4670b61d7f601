/* What stands between a job and the cores that are free now, and what its owner could change. */
#ifndef ELBOWROOM_WHY_ADVICE_H
#define ELBOWROOM_WHY_ADVICE_H

#include "stages.h"

/* After answer_from. Gives small jobs, which the analysis leaves alone, their causes too. */
int explain_free_room(const struct stages *stages, struct answer *const answers[], size_t count,
                      struct error *error);

/* After that: a smaller request with which the job would fit. */
int advise_size(const struct stages *stages, struct question *question, struct error *error);

#endif
