/* A listing as text: a title, the quotas, and a line for each kind of idle jobs. */
#ifndef ELBOWROOM_WHY_PRINT_LISTING_H
#define ELBOWROOM_WHY_PRINT_LISTING_H

#include "question.h"

void print_listing(const struct inquiry *inquiry, const struct listing *listing,
                   const struct pool *pool);

#endif
