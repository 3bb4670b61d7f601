/* Finds the jobs that stand too far back for their schedd to offer them to the negotiator. */
#ifndef ELBOWROOM_SNAPSHOT_OFFER_ORDER_H
#define ELBOWROOM_SNAPSHOT_OFFER_ORDER_H

#include "queue.h"

/* Returns how many of a submitter's jobs a schedd with these OFFER_KNOBS offers, or 0 for all.
 * It takes a line off `values` for each. */
int64_t offer_limit(const char **values, struct ad_rules *rules, struct arena *arena);

/* Sets `ahead` in the tallies of the groups whose schedd has an offer_limit that hides them. */
void find_hidden(struct queue *queue);

#endif
