/* The kinds of idle jobs of a user, a group or a DAG; or those of all wide jobs. */
#ifndef ELBOWROOM_WHY_LISTING_H
#define ELBOWROOM_WHY_LISTING_H

#include "stages.h"

/* Gives it an answer for each kind, as answer_from makes it, and the quotas that bear on it. */
void fill_listing(const struct inquiry *inquiry, const struct stages *stages,
                  struct listing *listing);

/* By expected start. Then come the others that wait for room, and the rest, as elbowroom would
 * serve them. */
void sort_listing(struct listing *listing);

#endif
