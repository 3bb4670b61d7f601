/* The names of attributes. They ignore letter case. */
#ifndef ELBOWROOM_CLASSAD_NAME_H
#define ELBOWROOM_CLASSAD_NAME_H

#include <stdint.h>
#include <string.h>

struct classad_name {
    const char *text;
    uint32_t length;
    uint32_t hash;
};

/* For what takes a name as text, so that the compiler hashes the names that are written out. */
#define HASHES_NAME static inline __attribute__((always_inline))

/* Here and below, the text is not copied. */
HASHES_NAME struct classad_name classad_name_of(const char *text, size_t length)
{
    /* Eight bytes at a time, each with the bit set that tells a from A. */
    const uint64_t lower = 0x2020202020202020U, odd = 0x9E3779B97F4A7C15U;
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)text[i];
    } else {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
            memcpy(&word, text + at, sizeof word);
            hash = (hash ^ (word | lower)) * odd;
            hash ^= hash >> 32;
        }
        memcpy(&word, text + length - sizeof word, sizeof word);
    }
    hash = (hash ^ (word | lower)) * odd;
    hash = (hash ^ hash >> 32) * odd;
    return (struct classad_name){text, (uint32_t)length, (uint32_t)(hash >> 32)};
}

HASHES_NAME struct classad_name classad_name(const char *text)
{
    return classad_name_of(text, strlen(text));
}

#endif
