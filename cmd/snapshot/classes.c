#include "classes.h"

#include "bits.h"

/*
 * Splits each class that the set cuts through. The halves get neighbouring numbers, which keeps
 * the earlier sets in few ranges. `halves` has two entries for each class. Returns the new count.
 */
static size_t split(uint32_t *class_of, size_t machine_count, size_t class_count,
                    const uint64_t *set, uint32_t *halves)
{
    memset(halves, 0, 2 * class_count * sizeof *halves);
    for (size_t i = 0; i < machine_count; i++) {
        class_of[i] = 2 * class_of[i] + bits_has(set, i);
        halves[class_of[i]] = 1;
    }
    uint32_t next = 0;
    for (size_t i = 0; i < 2 * class_count; i++) {
        const uint32_t used = halves[i];
        halves[i] = next;
        next += used;
    }
    for (size_t i = 0; i < machine_count; i++)
        class_of[i] = halves[class_of[i]];
    return next;
}

int assign_classes(struct pool *pool, struct class_set *const sets[], size_t count,
                   struct arena *arena, struct error *error)
{
    uint32_t *class_of = arena_alloc(arena, pool->machine_count, sizeof *class_of);
    uint32_t *halves = arena_alloc(arena, 2 * pool->machine_count, sizeof *halves);
    size_t *example = arena_alloc(arena, pool->machine_count, sizeof *example);
    if (class_of == NULL || halves == NULL || example == NULL)
        return fail_memory(error);
    size_t class_count = 1;
    for (size_t i = 0; i < count && class_count < pool->machine_count; i++)
        class_count = split(class_of, pool->machine_count, class_count, sets[i]->words, halves);
    for (size_t i = 0; i < pool->machine_count; i++) {
        pool->machines[i].class_number = class_of[i];
        example[class_of[i]] = i;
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
