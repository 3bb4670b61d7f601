/* Numbers distinct keys 0, 1, 2... in the order first seen. Start from `{.arena = arena}`. */
#ifndef ELBOWROOM_BASE_INDEX_H
#define ELBOWROOM_BASE_INDEX_H

#include "base/arena.h"

#include <stdint.h>

#define NOT_FOUND SIZE_MAX

struct index_entry {
    const char *key; /* a copy in the arena, with a NUL after it */
    size_t length;
    uint64_t hash;
};

struct index {
    struct arena *arena;
    struct index_entry *entries; /* by number */
    size_t count;
    uint32_t *slots;
    size_t slot_count;
};

/* Return the key's number, which is the old `count` if it is new; NOT_FOUND if memory ran out. */
size_t index_add_bytes(struct index *index, const void *key, size_t length);
size_t index_add(struct index *index, const char *key);

/* Return the key's number, or NOT_FOUND. */
size_t index_find_bytes(const struct index *index, const void *key, size_t length);
size_t index_find(const struct index *index, const char *key);

/* Returns the one shared copy of `key`; "" if memory ran out. */
const char *index_intern(struct index *index, const char *key);

/* The same in every run and release: demands are named by it. */
uint64_t hash_bytes(const void *bytes, size_t length);

#endif
