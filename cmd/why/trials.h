/* The idle jobs and their variants, as trials for `snapshot` to match. */
#ifndef ELBOWROOM_WHY_TRIALS_H
#define ELBOWROOM_WHY_TRIALS_H

#include "question.h"

/* Numbers the trials of the questions that need them. Returns their ads, or "" if none does. */
const char *list_trials(struct inquiry *inquiry);

#endif
