/* Machines in the order of some value, so that one search compares a job's value with them all. */
#ifndef ELBOWROOM_SNAPSHOT_RANKING_H
#define ELBOWROOM_SNAPSHOT_RANKING_H

#include "classad/value.h"

struct ranked {
    const char *string; /* NULL for a number */
    double number;
    size_t machine;
};

/* Returns false for a value that has no place in the order. A string is not copied. */
bool ranked_from(struct classad_value value, size_t machine, struct ranked *ranked);

struct ranking {
    struct ranked *items; /* numbers, then strings without regard to case */
    size_t count, number_count;
    size_t words;
    uint64_t *prefixes; /* the sets of the first 0, 64, 128... items */
};

/* Sorts `items`, which must last. Returns NULL if memory ran out. */
const struct ranking *ranking_new(struct ranked *items, size_t count, size_t words,
                                  struct arena *arena);

/* Set `set` to the machines whose value is of the same kind as this one, and less, or greater. */
void ranking_below(const struct ranking *ranking, const struct ranked *value, uint64_t *set);
void ranking_above(const struct ranking *ranking, const struct ranked *value, uint64_t *set);

#endif
