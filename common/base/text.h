/* Building and comparing strings. */
#ifndef ELBOWROOM_BASE_TEXT_H
#define ELBOWROOM_BASE_TEXT_H

#include "base/arena.h"

/* A string that grows. Start from `{.arena = arena}`; failure sticks to the arena. */
struct text {
    struct arena *arena;
    char *bytes;
    size_t length;
    size_t capacity;
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_clear(struct text *text);

/* Never NULL. Good until the text next changes. */
const char *text_string(const struct text *text);

/* In the model, NULL and "" both mean that there is no text. */
bool is_blank(const char *string);
const char *or_blank(const char *string);
bool same_text(const char *a, const char *b);

/* `prefix` is compared exactly; `string` may be NULL. */
bool starts_with(const char *string, const char *prefix);

/*
 * Returns the next item of a list and moves `*rest` past it, or NULL at the end. Any run of the
 * `separators` parts two items. `*rest` may be NULL.
 */
const char *list_next(struct arena *arena, const char **rest, const char *separators);

/* Whether `item` is in such a list, letter for letter. */
bool list_has(const char *list, const char *separators, const char *item);

/* Returns a copy with its ASCII letters in lower case. `string` may be NULL. */
const char *lower_case(struct arena *arena, const char *string);

/* Returns "s" unless `count` is 1. */
const char *plural(long long count);

/*
 * Returns any bytes as valid UTF-8 that is safe to show: control characters, and bytes that are not
 * UTF-8, are spelled out as \n or \xe9.
 */
const char *printable(struct arena *arena, const char *string);

/* The same, cut to about `limit` bytes and "..." if it is longer. */
const char *abridged(struct arena *arena, const char *string, size_t limit);

/* The same for each word, so that wrapped lines stay short enough for mail. */
#define SHOWN_NAME_BYTES ((size_t)255)
const char *readable(struct arena *arena, const char *string);

/* Return the columns that printable text takes on a terminal. */
size_t text_width(const char *string);
size_t bytes_width(const char *bytes, size_t length);

/* Returns the edits that turn `a` into `b`, ignoring case; SIZE_MAX if either is over 127 bytes. */
size_t edit_distance(const char *a, const char *b);

#endif
