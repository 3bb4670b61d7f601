/* Machines that answer every demand alike form a class. */
#ifndef ELBOWROOM_SNAPSHOT_CLASSES_H
#define ELBOWROOM_SNAPSHOT_CLASSES_H

#include "model/pool.h"

/*
 * Gives each machine its class, such that each of the sets is a union of classes, and turns each
 * from a set of machines into a set of classes. The old words are left alone.
 */
int assign_classes(struct pool *pool, struct class_set *const sets[], size_t count,
                   struct arena *arena, struct error *error);

#endif
