#include "base/index.h"

#include "base/random.h"
#include "base/text.h"

#include <endian.h>
#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const char *at = bytes;
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; at += sizeof word, length -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash ^ le64toh(word)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)at[length - 1];
    return scramble(hash ^ word);
}

/* Returns the slot that holds the key, or the empty one where it belongs. Slots hold number + 1. */
static uint32_t *find_slot(const struct index *index, const struct index_entry *wanted)
{
    for (size_t probe = (size_t)wanted->hash;; probe++) {
        uint32_t *slot = &index->slots[probe & (index->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const struct index_entry *entry = &index->entries[*slot - 1];
        if (entry->hash == wanted->hash && entry->length == wanted->length &&
            memcmp(entry->key, wanted->key, wanted->length) == 0)
            return slot;
    }
}

static bool grow(struct index *index)
{
    const size_t slot_count = index->slot_count == 0 ? 16 : 2 * index->slot_count;
    uint32_t *slots = arena_alloc(index->arena, slot_count, sizeof *slots);
    if (slots == NULL)
        return false;
    index->slots = slots;
    index->slot_count = slot_count;
    for (size_t i = 0; i < index->count; i++) {
        size_t probe = (size_t)index->entries[i].hash;
        while (slots[probe & (slot_count - 1)] != 0)
            probe++;
        slots[probe & (slot_count - 1)] = (uint32_t)i + 1;
    }
    return true;
}

size_t index_add_bytes(struct index *index, const void *key, size_t length)
{
    if (2 * index->count >= index->slot_count && !grow(index))
        return NOT_FOUND;
    struct index_entry wanted = {key, length, hash_bytes(key, length)};
    uint32_t *slot = find_slot(index, &wanted);
    if (*slot == 0) {
        wanted.key = arena_strndup(index->arena, key, length);
        if (index->arena->failed || ARENA_PUSH(index->arena, index->entries, index->count) == NULL)
            return NOT_FOUND;
        index->entries[index->count - 1] = wanted;
        *slot = (uint32_t)index->count;
    }
    return *slot - 1;
}

size_t index_add(struct index *index, const char *key)
{
    return index_add_bytes(index, or_blank(key), strlen(or_blank(key)));
}

size_t index_find_bytes(const struct index *index, const void *key, size_t length)
{
    if (index->count == 0)
        return NOT_FOUND;
    const struct index_entry wanted = {key, length, hash_bytes(key, length)};
    const uint32_t slot = *find_slot(index, &wanted);
    return slot == 0 ? NOT_FOUND : slot - 1;
}

size_t index_find(const struct index *index, const char *key)
{
    return index_find_bytes(index, or_blank(key), strlen(or_blank(key)));
}

const char *index_intern(struct index *index, const char *key)
{
    const size_t number = index_add(index, key);
    return number == NOT_FOUND ? "" : index->entries[number].key;
}
