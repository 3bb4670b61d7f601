/* Finds the demands of a list that could use some room, without a look at each of the others. */
#ifndef ELBOWROOM_REQUEST_SIEVE_H
#define ELBOWROOM_REQUEST_SIEVE_H

#include "base/index.h"
#include "model/pool.h"

struct sieve {
    struct sieve_node *nodes; /* a binary tree, from 1; NULL if memory ran out */
    size_t leaves, count;
};

/* For a list of so many places, which start empty. */
struct sieve sieve_new(size_t count, struct arena *arena);
void sieve_add(struct sieve *sieve, size_t place, const struct demand *demand);

/* Returns the first place from `from` on that is not ruled out for that room on the machine, or
 * NOT_FOUND. The place may be empty, or its demand may not fit after all. */
size_t sieve_next(const struct sieve *sieve, size_t from, const struct machine *machine,
                  const struct shape *room);

#define EACH_SIFTED(sieve, machine, room, place)                                                   \
    for (size_t(place) = sieve_next((sieve), 0, (machine), (room)); (place) != NOT_FOUND;          \
         (place) = sieve_next((sieve), (place) + 1, (machine), (room)))

/* Of the pool's demands, or of its wide ones. The second takes the same `only_wide`. */
struct sieve sieve_of_demands(const struct pool *pool, bool only_wide, struct arena *arena);
bool some_demand_fits(const struct pool *pool, const struct sieve *sieve,
                      const struct machine *machine, struct shape room, bool only_wide);

#endif
