/*
 * Demands that differ only in memory and disk, by less than a factor of two. What holds of a
 * machine at both ends of their bracket holds for each of them, so they need not each look at every
 * machine.
 */
#ifndef ELBOWROOM_DEMAND_BRACKET_H
#define ELBOWROOM_DEMAND_BRACKET_H

#include "model/pool.h"

/* It may be the key of an index. */
struct bracket {
    struct shape low, high;
    const struct class_set *classes; /* NULL if the demand is in none */
    uint64_t closings;
};

void bracket_of(const struct demand *demand, struct bracket *bracket);

#endif
