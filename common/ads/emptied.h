/* A machine's ad without any drain or reservation: as if empty, and with the jobs that it has. */
#ifndef ELBOWROOM_ADS_EMPTIED_H
#define ELBOWROOM_ADS_EMPTIED_H

#include "ads/slots.h"

/*
 * Sets the slot's `ad` and `present_ad`, in the store of `slots`. Their Requirements is all that
 * the machine would then ask of a job. Returns false if memory ran out.
 */
bool keep_ads(struct slots *slots, struct slot *slot, const struct classad *ad);

#endif
