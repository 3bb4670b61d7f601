#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A sanitizer sees an overrun only when each allocation is a block of its own. */
#ifdef ARENA_UNPOOLED
#define POOLED_LIMIT ((size_t)0)
#else
#define POOLED_LIMIT ((size_t)16 * 1024)
#endif
#define BLOCK_SIZE ((size_t)120 * 1024)
#define ALIGNMENT alignof(int64_t)
#define FIRST_CAPACITY ((size_t)4)

struct arena_block {
    struct arena_block *older;
    bool pooled;
    alignas(max_align_t) char bytes[];
};

static void *exhausted(struct arena *arena)
{
    arena->failed = true;
    return NULL;
}

static char *add_block(struct arena *arena, size_t size, bool pooled)
{
    const size_t total = sizeof(struct arena_block) + size;
    struct arena_block *block = pooled ? malloc(total) : calloc(1, total);
    if (block == NULL)
        return exhausted(arena);
    block->older = arena->blocks;
    block->pooled = pooled;
    arena->blocks = block;
    arena->held += total;
    return block->bytes;
}

/* Returns memory that may not be zeroed, or NULL. */
static inline char *take(struct arena *arena, size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (arena->next == NULL || bytes > arena->left) {
        char *fresh = add_block(arena, BLOCK_SIZE, true);
        if (fresh == NULL)
            return NULL;
        arena->next = fresh;
        arena->left = BLOCK_SIZE;
    }
    char *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return exhausted(arena);
    if (bytes + 1 > POOLED_LIMIT)
        return add_block(arena, bytes, false);
    char *memory = take(arena, bytes);
    return memory == NULL ? NULL : memset(memory, 0, bytes);
}

void *arena_push(struct arena *arena, void *items_address, size_t *count, size_t size)
{
    char *items = NULL;
    memcpy(&items, items_address, sizeof items);
    /* The capacity is not stored: it is the next power of two. */
    const bool full = *count >= FIRST_CAPACITY && (*count & (*count - 1)) == 0;
    if (items == NULL || full) {
        char *grown = arena_alloc(arena, items == NULL ? FIRST_CAPACITY : 2 * *count, size);
        if (grown == NULL)
            return NULL;
        if (items != NULL)
            memcpy(grown, items, *count * size);
        items = grown;
        memcpy(items_address, &items, sizeof items);
    }
    return memset(items + (*count)++ * size, 0, size);
}

const char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy =
        length + 2 > POOLED_LIMIT ? arena_alloc(arena, length + 1, 1) : take(arena, length + 1);
    if (copy == NULL)
        return "";
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

const char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    const char *copy = arena_strndup(arena, text, (size_t)length);
    free(text);
    return copy;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

int arena_check(const struct arena *arena, struct error *error)
{
    return arena->failed ? fail_memory(error) : 0;
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = NULL;
    for (struct arena_block *block = arena->blocks, *older = NULL; block != NULL; block = older) {
        older = block->older;
        if (kept == NULL && block->pooled)
            kept = block;
        else
            free(block);
    }
    *arena = (struct arena){0};
    if (kept != NULL) {
        kept->older = NULL;
        *arena = (struct arena){
            .blocks = kept, .next = kept->bytes, .left = BLOCK_SIZE, .held = BLOCK_SIZE};
    }
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->blocks);
    *arena = (struct arena){0};
}
