/* What stands between a job and the cores that are free now, and what its owner could change. */
#ifndef ELBOWROOM_WHY_ADVICE_H
#define ELBOWROOM_WHY_ADVICE_H

#include "stages.h"

/* After place_job. Gives a small job, which the analysis leaves alone, its cause too. */
int advise_owner(const struct stages *stages, const struct demand *trial, struct question *question,
                 struct error *error);

#endif
