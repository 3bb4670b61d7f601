#include "classes.h"

#include "bits.h"

#include <stdlib.h>

/* The sets that a machine is in. The first set is the highest bit of the first word. */
struct membership {
    uint64_t *sets;
    size_t words, machine;
};

/* Bit j of word i changes places with bit 63 - i of word 63 - j. */
static void transpose(uint64_t square[64])
{
    uint64_t mask = UINT32_MAX;
    for (size_t step = 32; step > 0; step /= 2, mask ^= mask << step) {
        for (size_t i = 0; i < 64; i = (i + step + 1) & ~step) {
            const uint64_t differing = (square[i] ^ square[i + step] >> step) & mask;
            square[i] ^= differing;
            square[i + step] ^= differing << step;
        }
    }
}

static void find_memberships(struct membership *machines, size_t machine_count,
                             struct class_set *const sets[], size_t count)
{
    for (size_t set = 0; set < count; set += 64) {
        for (size_t machine = 0; machine < machine_count; machine += 64) {
            uint64_t square[64] = {0};
            for (size_t i = 0; i < 64 && set + i < count; i++)
                square[i] = sets[set + i]->words[machine / 64];
            transpose(square);
            for (size_t i = 0; i < 64 && machine + i < machine_count; i++)
                machines[machine + i].sets[set / 64] = square[63 - i];
        }
    }
}

/* This order keeps the earlier sets in few ranges. */
static int by_sets(const void *a, const void *b)
{
    const struct membership *first = a;
    const struct membership *second = b;
    for (size_t i = 0; i < first->words; i++) {
        if (first->sets[i] != second->sets[i])
            return first->sets[i] < second->sets[i] ? -1 : 1;
    }
    return 0;
}

int assign_classes(struct pool *pool, struct class_set *const sets[], size_t count,
                   struct arena *arena, struct error *error)
{
    const size_t width = bits_words(count);
    struct membership *machines = arena_alloc(arena, pool->machine_count, sizeof *machines);
    uint64_t *bits = arena_alloc(arena, pool->machine_count, width * sizeof *bits);
    size_t *example = arena_alloc(arena, pool->machine_count, sizeof *example);
    if (machines == NULL || bits == NULL || example == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < pool->machine_count; i++)
        machines[i] = (struct membership){bits + i * width, width, i};
    find_memberships(machines, pool->machine_count, sets, count);
    qsort(machines, pool->machine_count, sizeof *machines, by_sets);
    size_t class_count = 0;
    for (size_t i = 0; i < pool->machine_count; i++) {
        if (i == 0 || by_sets(&machines[i - 1], &machines[i]) != 0)
            example[class_count++] = machines[i].machine;
        pool->machines[machines[i].machine].class_number = (int64_t)class_count - 1;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t *words = arena_alloc(arena, bits_words(class_count), sizeof *words);
        if (words == NULL)
            return fail_memory(error);
        for (size_t number = 0; number < class_count; number++)
            words[number / 64] |= (uint64_t)bits_has(sets[i]->words, example[number])
                                  << number % 64;
        *sets[i] = (struct class_set){words, bits_words(class_count)};
    }
    return 0;
}
