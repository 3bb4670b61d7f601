/* Where a machine's START cannot size a job, or its own room, in the usual words. */
#ifndef ELBOWROOM_ADS_START_TERMS_H
#define ELBOWROOM_ADS_START_TERMS_H

#include "ads/gpus.h"

/* Returns a machine's start_terms, which is blank on most. `gpus` may be NULL. */
const char *start_terms_of(struct slots *slots, const struct classad *ad, const struct gpus *gpus);

#endif
