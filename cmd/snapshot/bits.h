/* Sets of machines, one bit for each. */
#ifndef ELBOWROOM_SNAPSHOT_BITS_H
#define ELBOWROOM_SNAPSHOT_BITS_H

#include "base/index.h"

#include <string.h>

static inline size_t bits_words(size_t count)
{
    return (count + 63) / 64;
}

static inline void bits_add(uint64_t *set, size_t number)
{
    set[number / 64] |= UINT64_C(1) << (number % 64);
}

static inline void bits_flip(uint64_t *set, size_t number)
{
    set[number / 64] ^= UINT64_C(1) << (number % 64);
}

static inline bool bits_has(const uint64_t *set, size_t number)
{
    return (set[number / 64] >> (number % 64) & 1) != 0;
}

static inline void bits_clear(uint64_t *set, size_t words)
{
    memset(set, 0, words * sizeof *set);
}

static inline void bits_copy(uint64_t *set, const uint64_t *other, size_t words)
{
    memcpy(set, other, words * sizeof *set);
}

static inline void bits_keep(uint64_t *set, const uint64_t *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] &= other[i];
}

static inline void bits_join(uint64_t *set, const uint64_t *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] |= other[i];
}

static inline void bits_remove(uint64_t *set, const uint64_t *other, size_t words)
{
    for (size_t i = 0; i < words; i++)
        set[i] &= ~other[i];
}

/* Returns the first member, which must not lie before `from`; or NOT_FOUND. */
static inline size_t bits_first(const uint64_t *set, size_t from, size_t words)
{
    for (size_t i = from / 64; i < words; i++) {
        if (set[i] != 0)
            return i * 64 + (size_t)__builtin_ctzll(set[i]);
    }
    return NOT_FOUND;
}

static inline bool bits_none(const uint64_t *set, size_t words)
{
    return bits_first(set, 0, words) == NOT_FOUND;
}

static inline bool bits_within(const uint64_t *set, const uint64_t *other, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        if ((set[i] & ~other[i]) != 0)
            return false;
    }
    return true;
}

static inline size_t bits_count(const uint64_t *set, size_t words)
{
    size_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += (size_t)__builtin_popcountll(set[i]);
    return count;
}

/* Returns the set that an index holds under `number`. */
static inline const uint64_t *bits_at(const struct index *sets, size_t number)
{
    return (const uint64_t *)(const void *)sets->entries[number].key;
}

#endif
