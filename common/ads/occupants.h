/* The jobs on a machine. */
#ifndef ELBOWROOM_ADS_OCCUPANTS_H
#define ELBOWROOM_ADS_OCCUPANTS_H

#include "ads/slots.h"

/* Each returns NULL if memory ran out. The first takes the ad of a dynamic or a static slot. */
struct occupant *occupant_of_slot(struct slots *slots, const struct classad *ad, int64_t heard);

/* Returns those in a partitionable slot's Child lists, if it has any. */
struct occupant *occupants_listed(struct slots *slots, const struct classad *ad, int64_t heard);

/* Gives the machine jobs that add up to its total less what is free. */
void occupants_settle(struct slots *slots, struct slot *slot, int64_t now);

#endif
