/* The jobs on a machine. */
#ifndef ELBOWROOM_ADS_OCCUPANTS_H
#define ELBOWROOM_ADS_OCCUPANTS_H

#include "ads/slots.h"

/* Each returns NULL if memory ran out. The first takes the ad of a dynamic or a static slot. */
struct occupant *occupant_of_slot(struct slots *slots, struct slot *slot, const struct classad *ad,
                                  int64_t heard);

/* Returns a partitionable slot's Child lists as text: they are parsed only if they are needed. */
const char **occupants_keep_lists(struct slots *slots, const struct classad *ad);

/* Returns the occupant of that slot Name, or NULL. */
struct occupant *occupant_named(const struct slot *slot, const char *name);

/* Whether it may be the job with that GlobalJobId: its slot may have passed to another since. */
bool occupant_may_be(const struct occupant *occupant, const char *id);

/* Gives the machine jobs that add up to its total less what is free. */
void occupants_settle(struct slots *slots, struct slot *slot, int64_t now);

/* Judges it by the request in a job's ad, as the claim may be older. Does nothing to NULL. */
void occupant_take_request(struct slots *slots, struct occupant *occupant,
                           const struct classad *ad);

#endif
