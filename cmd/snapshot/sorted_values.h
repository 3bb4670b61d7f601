/* Machines in the order of some value, so that one search compares a job's value with them all. */
#ifndef ELBOWROOM_SNAPSHOT_SORTED_VALUES_H
#define ELBOWROOM_SNAPSHOT_SORTED_VALUES_H

#include "classad/value.h"

struct machine_value {
    const char *string; /* NULL for a number; in lower case among sorted values */
    double number;
    size_t machine;
};

/* Returns false for a value that has no place in the order. A string is not copied. */
bool machine_value_from(struct classad_value value, size_t machine, struct machine_value *item);

struct sorted_values {
    struct machine_value *items; /* numbers, then strings without regard to case */
    size_t count, number_count, distinct_strings;
    size_t words;
    uint64_t *prefixes; /* the sets of the first 0, 64, 128... items */
    bool timed;         /* for the caller: the values depend on the clock */
};

/* Sorts `items`, which must last. Returns NULL if memory ran out. */
struct sorted_values *sorted_values_new(struct machine_value *items, size_t count, size_t words,
                                        struct arena *arena);

/* Set `set` to the machines whose value is of the same kind as this one, and less, or greater. */
void sorted_values_below(const struct sorted_values *sorted, const struct machine_value *value,
                         uint64_t *set);
void sorted_values_above(const struct sorted_values *sorted, const struct machine_value *value,
                         uint64_t *set);

/* Sets `set` to the machines whose value is a string. */
void sorted_values_strings(const struct sorted_values *sorted, uint64_t *set);

/* Adds the machines that have this string, in any letter case. */
void sorted_values_add_equal(const struct sorted_values *sorted, const char *string, uint64_t *set);

#endif
