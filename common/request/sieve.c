#include "request/sieve.h"

#include <sys/param.h>

#define LEAF 8  /* places */
#define WORDS 8 /* classes whose numbers differ by a multiple of their bits count as one */

/* Of all the demands below it. */
struct sieve_node {
    struct shape least;
    uint64_t classes[WORDS];
    bool any;
};

struct sieve sieve_new(size_t count, struct arena *arena)
{
    size_t leaves = 1;
    while (leaves * LEAF < count)
        leaves *= 2;
    return (struct sieve){arena_alloc(arena, 2 * leaves, sizeof(struct sieve_node)), leaves, count};
}

void sieve_add(struct sieve *sieve, size_t place, const struct demand *demand)
{
    for (size_t i = 0; i < demand->match_count && sieve->nodes != NULL; i++) {
        const struct match *match = &demand->matches[i];
        uint64_t classes[WORDS] = {0};
        for (size_t word = 0; match->classes != NULL && word < match->classes->word_count; word++)
            classes[word % WORDS] |= match->classes->words[word];
        for (size_t at = sieve->leaves + place / LEAF; at > 0; at /= 2) {
            struct sieve_node *node = &sieve->nodes[at];
            if (!node->any)
                node->least = match->shape;
            for (size_t part = 0; part < resource_count; part++)
                node->least.of[part] = MIN(node->least.of[part], match->shape.of[part]);
            for (size_t word = 0; word < WORDS; word++)
                node->classes[word] |= classes[word];
            node->any = true;
        }
    }
}

size_t sieve_next(const struct sieve *sieve, size_t from, const struct machine *machine,
                  const struct shape *room)
{
    const size_t class = (size_t)machine->class_number;
    if (sieve->nodes == NULL || from >= sieve->count)
        return NOT_FOUND;
    for (size_t at = sieve->leaves + from / LEAF;;) {
        const struct sieve_node *node = &sieve->nodes[at];
        if ((node->classes[class / 64 % WORDS] >> class % 64 & 1) != 0 &&
            shape_covers(*room, node->least)) {
            if (at >= sieve->leaves)
                return MAX((at - sieve->leaves) * LEAF, from);
            at *= 2;
            continue;
        }
        /* On to the largest subtree that begins where this one ends. */
        at = (at + 1) >> __builtin_ctzll(at + 1);
        if (at == 1)
            return NOT_FOUND;
    }
}

struct sieve sieve_of_demands(const struct pool *pool, bool only_wide, struct arena *arena)
{
    struct sieve sieve = sieve_new(pool->demand_count, arena);
    for (size_t i = 0; i < pool->demand_count; i++) {
        if (pool->demands[i].wide || !only_wide)
            sieve_add(&sieve, i, &pool->demands[i]);
    }
    return sieve;
}

bool some_demand_fits(const struct pool *pool, const struct sieve *sieve,
                      const struct machine *machine, struct shape room, bool only_wide)
{
    EACH_SIFTED (sieve, machine, &room, i) {
        const struct shape *need = demand_need(&pool->demands[i], machine);
        if ((pool->demands[i].wide || !only_wide) && need != NULL && shape_covers(room, *need))
            return true;
    }
    return false;
}
