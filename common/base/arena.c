#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A sanitizer sees an overrun only when each allocation is a block of its own. */
#ifdef ARENA_UNPOOLED
#define POOLED_LIMIT ((size_t)0)
#else
#define POOLED_LIMIT ((size_t)16 * 1024)
#endif
#define BLOCK_SIZE ((size_t)120 * 1024)
#define HUGE_PAGE ((size_t)2 * 1024 * 1024)
#define ALIGNMENT alignof(int64_t)
#define FIRST_CAPACITY ((size_t)4)

struct arena_block {
    struct arena_block *older;
    size_t room; /* to hand out in pieces; 0 if it is one allocation */
    alignas(max_align_t) char bytes[];
};

static void *exhausted(struct arena *arena)
{
    arena->failed = true;
    return NULL;
}

/* `block` may be NULL. */
static char *add_block(struct arena *arena, struct arena_block *block, size_t size, bool pooled)
{
    if (block == NULL)
        return exhausted(arena);
    *block = (struct arena_block){arena->blocks, pooled ? size - sizeof *block : 0};
    arena->blocks = block;
    arena->held += size;
    return block->bytes;
}

/* A large arena grows by huge pages, which spares page faults and look-ups of pages. */
static bool add_room(struct arena *arena)
{
    const bool large = arena->held > 2 * HUGE_PAGE;
    struct arena_block *block = large ? aligned_alloc(HUGE_PAGE, HUGE_PAGE) : malloc(BLOCK_SIZE);
    if (large && block != NULL)
        (void)madvise(block, HUGE_PAGE, MADV_HUGEPAGE); /* only advice */
    arena->next = add_block(arena, block, large ? HUGE_PAGE : BLOCK_SIZE, true);
    arena->left = block == NULL ? 0 : block->room;
    return block != NULL;
}

/* Returns memory that may not be zeroed, or NULL. */
static inline char *take(struct arena *arena, size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if ((arena->next == NULL || bytes > arena->left) && !add_room(arena))
        return NULL;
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
    if (bytes + 1 > POOLED_LIMIT) {
        bytes += sizeof(struct arena_block);
        return add_block(arena, calloc(1, bytes), bytes, false);
    }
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

void *arena_push_moving(struct arena *arena, void *items_address, size_t *count, size_t size)
{
    char *before = NULL;
    memcpy(&before, items_address, sizeof before);
    const size_t bytes = *count * size;
    char *item = arena_push(arena, items_address, count, size);
    if (item == NULL || before == NULL || item == before + bytes || bytes + 1 <= POOLED_LIMIT)
        return item;
    struct arena_block **link = &arena->blocks;
    while ((*link)->bytes != before)
        link = &(*link)->older;
    struct arena_block *outgrown = *link;
    *link = outgrown->older;
    arena->held -= sizeof *outgrown + bytes;
    free(outgrown);
    return item;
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
        if (kept == NULL && block->room > 0 && block->room < BLOCK_SIZE)
            kept = block;
        else
            free(block);
    }
    *arena = (struct arena){0};
    if (kept != NULL) {
        kept->older = NULL;
        *arena = (struct arena){
            .blocks = kept, .next = kept->bytes, .left = kept->room, .held = BLOCK_SIZE};
    }
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->blocks);
    *arena = (struct arena){0};
}
