/*
 * Memory that is freed all at once. Start from `struct arena arena = {0}`.
 *
 * Running out of memory is sticky: it sets `failed`. The functions that make strings then return
 * "", so that callers need not test each one; call arena_check before acting on the results.
 */
#ifndef ELBOWROOM_BASE_ARENA_H
#define ELBOWROOM_BASE_ARENA_H

#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t held; /* bytes, in all its blocks */
    bool failed;
};

/* Returns `count` zeroed items, or NULL when memory runs out. A count of 0 is not a failure. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/*
 * Appends a zeroed item to an array and returns it, or NULL. The array must start as NULL with a
 * count of 0 and grow by this call alone. It may move, so hold indexes into it, not pointers.
 */
#define ARENA_PUSH(arena, items, count)                                                            \
    ((__typeof__(items))arena_push((arena), &(items), &(count), sizeof(__typeof__(*(items)))))
void *arena_push(struct arena *arena, void *items_address, size_t *count, size_t size);

/* The same, and frees what a large array has outgrown: nothing else may point into the array. */
void *arena_push_moving(struct arena *arena, void *items_address, size_t *count, size_t size);

const char *arena_strdup(struct arena *arena, const char *text);
const char *arena_strndup(struct arena *arena, const char *text, size_t length);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

/* Fails if any allocation has. */
int arena_check(const struct arena *arena, struct error *error);

/* Discards everything, but keeps one block for reuse: for an arena that a loop refills. */
void arena_reset(struct arena *arena);

void arena_free(struct arena *arena);

#endif
