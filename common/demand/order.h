/* The order in which demands are served. */
#ifndef ELBOWROOM_DEMAND_ORDER_H
#define ELBOWROOM_DEMAND_ORDER_H

#include "demand/quotas.h"
#include "model/pool.h"

/* Sets each wide demand's `turn`: where the negotiator comes to its submitter. */
void find_turns(struct demand *demands, size_t count, const struct books *books,
                const struct group_tree *tree, struct arena *arena);

/* For qsort on struct demand: who gets free room first. */
int by_urgency(const void *left, const void *right);

#endif
