/* How much of each resource a slot's ad shows. */
#ifndef ELBOWROOM_ADS_AMOUNTS_H
#define ELBOWROOM_ADS_AMOUNTS_H

#include "ads/slots.h"

/* Returns the number of a custom resource. If it cannot be added, it is `uncounted`: NOT_FOUND. */
size_t count_resource(struct slots *slots, const char *name);

/* Does so for each of which the slot has any. */
void add_custom_resources(struct slots *slots, const struct classad *ad);

/* Returns the value of `attribute` less the slot's devices of that kind that are offline. */
int64_t amount_in_service(struct slots *slots, const struct classad *ad, size_t resource,
                          const char *attribute, int64_t otherwise);

/* Returns the ids of the offline devices, as a list for DEVICE_SEPARATORS. */
const char *offline_devices(struct slots *slots, const struct classad *ad, size_t resource);
#define DEVICE_SEPARATORS ", "

/* Returns what amount_in_service needs of a dynamic slot, with a comma before each name. */
const char *amount_attributes(struct arena *arena);

#endif
