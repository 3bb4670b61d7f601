#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

static bool make_room(struct text *text, size_t more)
{
    if (more < text->capacity - text->length)
        return true;
    const size_t capacity = 2 * text->length + more + 64;
    char *bytes = arena_alloc(text->arena, capacity, 1);
    if (bytes == NULL)
        return false;
    memcpy(bytes, text_string(text), text->length);
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    if (!make_room(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *piece = NULL;
    const int length = vasprintf(&piece, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->arena->failed = true;
        return;
    }
    text_add_bytes(text, piece, (size_t)length);
    free(piece);
}

void text_clear(struct text *text)
{
    text->length = 0;
    if (text->bytes != NULL)
        text->bytes[0] = '\0';
}

const char *text_string(const struct text *text)
{
    return or_blank(text->bytes);
}

bool is_blank(const char *string)
{
    return string == NULL || string[0] == '\0';
}

const char *or_blank(const char *string)
{
    return string == NULL ? "" : string;
}

bool same_text(const char *a, const char *b)
{
    return a == b || strcmp(or_blank(a), or_blank(b)) == 0;
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(or_blank(string), prefix, strlen(prefix)) == 0;
}

/* Returns the length of the next item, at whose start it leaves `*rest`. */
static size_t find_item(const char **rest, const char *separators)
{
    *rest = or_blank(*rest) + strspn(or_blank(*rest), separators);
    return strcspn(*rest, separators);
}

const char *list_next(struct arena *arena, const char **rest, const char *separators)
{
    const size_t length = find_item(rest, separators);
    *rest += length;
    return length == 0 ? NULL : arena_strndup(arena, *rest - length, length);
}

bool list_has(const char *list, const char *separators, const char *item)
{
    for (size_t length = 0; (length = find_item(&list, separators)) > 0; list += length) {
        if (strncmp(list, item, length) == 0 && item[length] == '\0')
            return true;
    }
    return false;
}

const char *lower_case(struct arena *arena, const char *string)
{
    const size_t length = strlen(or_blank(string));
    char *copy = arena_alloc(arena, length + 1, 1);
    if (copy == NULL)
        return "";
    for (size_t i = 0; i < length; i++)
        copy[i] = (char)tolower((unsigned char)string[i]);
    return copy;
}

const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

/* More characters of no width in a row are no script's, and could make a line of any length. */
#define MARK_LIMIT 2

struct character {
    size_t bytes;
    int width; /* in columns; -1 for a control character, or a byte that is not UTF-8 */
};

/* Not vis(3), which goes by the caller's locale and lets some stray bytes through. */
static struct character character_at(const char *at)
{
    static locale_t utf8;
    if (utf8 == NULL)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t before = uselocale(utf8);
    wchar_t wide = 0;
    const size_t bytes = mbrtowc(&wide, at, strnlen(at, MB_LEN_MAX), &(mbstate_t){0});
    const struct character character =
        bytes > MB_LEN_MAX ? (struct character){1, -1} : (struct character){bytes, wcwidth(wide)};
    uselocale(before);
    return character;
}

const char *printable(struct arena *arena, const char *string)
{
    struct text text = {.arena = arena};
    size_t marks = 0;
    for (const char *at = or_blank(string); *at != '\0';) {
        const struct character character = character_at(at);
        marks = character.width == 0 ? marks + 1 : 0;
        for (const char *end = at + character.bytes; at < end; at++) {
            if (character.width >= 0 && marks <= MARK_LIMIT)
                text_add_bytes(&text, at, 1);
            else if (*at == '\n')
                text_add(&text, "\\n");
            else
                text_printf(&text, "\\x%02x", (unsigned)(unsigned char)*at);
        }
    }
    return text_string(&text);
}

const char *abridged(struct arena *arena, const char *string, size_t limit)
{
    const char *whole = printable(arena, string);
    size_t length = 0;
    while (length < limit && whole[length] != '\0')
        length += character_at(whole + length).bytes;
    return whole[length] == '\0' ? whole : arena_printf(arena, "%.*s...", (int)length, whole);
}

const char *readable(struct arena *arena, const char *string)
{
    struct text text = {.arena = arena};
    for (const char *at = or_blank(string); *at != '\0';) {
        const size_t length = *at == ' ' ? 1 : strcspn(at, " ");
        text_add(&text, abridged(arena, arena_strndup(arena, at, length), SHOWN_NAME_BYTES));
        at += length;
    }
    return text_string(&text);
}

size_t text_width(const char *string)
{
    return bytes_width(string, strlen(string));
}

size_t bytes_width(const char *bytes, size_t length)
{
    size_t width = 0;
    for (const char *at = bytes; at < bytes + length;) {
        const struct character character = character_at(at);
        width += (size_t)abs(character.width);
        at += character.bytes;
    }
    return width;
}

size_t edit_distance(const char *a, const char *b)
{
    size_t row[128] = {0};
    const size_t length = strlen(b);
    if (strlen(a) >= COUNT_OF(row) || length >= COUNT_OF(row))
        return SIZE_MAX;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (const char *at = a; *at != '\0'; at++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const bool differ = tolower((unsigned char)*at) != tolower((unsigned char)b[j - 1]);
            const size_t replaced = diagonal + differ;
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}
