/* A machine's ad as it would be with no job, drain or reservation on it. */
#ifndef ELBOWROOM_ADS_EMPTIED_H
#define ELBOWROOM_ADS_EMPTIED_H

#include "ads/slots.h"

/*
 * Returns the ad in the store of `slots`, or NULL if memory ran out. Its Requirements is all that
 * the machine would then ask of a job.
 */
const struct classad *keep_emptied(struct slots *slots, const struct classad *ad,
                                   const struct machine *machine);

#endif
