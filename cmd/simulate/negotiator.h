/* One negotiation cycle, as negotiator.c and fair_share.c share it. */
#ifndef ELBOWROOM_SIMULATE_NEGOTIATOR_H
#define ELBOWROOM_SIMULATE_NEGOTIATOR_H

#include "world.h"

struct negotiation {
    struct world *world;
    int64_t now;
    struct node **open; /* machines with a core free */
    size_t open_count;
};

/*
 * negotiator.c. Gives the submitter the best machine for the first of its idle jobs that one takes,
 * and lets its schedd fill the rest of that machine. Returns false if no machine takes any.
 */
bool match_submitter(struct negotiation *negotiation, struct submitter *submitter);

/* fair_share.c. Moves each user priority towards the usage, as `seconds` pass. */
void priorities_update(struct world *world, int64_t seconds);

/* Shares the free room among the submitters of these queues, which are in their schedd's order. */
void share_fairly(struct negotiation *negotiation, struct queue **queues, size_t count);

#endif
