/*
 * The slots of one startd. Each is a `struct machine` with its own room and marks, but a drain
 * covers them all, and a backfill slot offers the cores of the others a second time.
 */
#ifndef ELBOWROOM_MODEL_STARTD_H
#define ELBOWROOM_MODEL_STARTD_H

#include "model/pool.h"

/* Sets each machine's first_slot and next_slot. Running out of memory sticks to the arena. */
void link_slots(struct pool *pool, struct arena *scratch);

static inline const struct machine *first_slot(const struct machine *machine)
{
    return machine->first_slot != NULL ? machine->first_slot : machine;
}

/* Every slot of the machine's startd, itself included. */
#define EACH_SLOT(machine, at)                                                                     \
    for (const struct machine *(at) = first_slot(machine); (at) != NULL; (at) = (at)->next_slot)

/* Whether it is partitionable, and no backfill slot. */
static inline bool slot_can_be_cleared(const struct machine *machine)
{
    return machine->type == SLOT_PARTITIONABLE || machine->type == SLOT_SHARED;
}

/* Returns the part of what the slot has free on which jobs of a backfill slot run. */
struct shape slot_backfilled(const struct machine *machine);

/* Returns the rest: what no job uses. A backfill slot has nothing of its own. */
struct shape slot_idle(const struct machine *machine);

#endif
