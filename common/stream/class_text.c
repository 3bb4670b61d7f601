#include "stream/class_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void class_set_format(const struct class_set *set, struct text *text)
{
    text_clear(text);
    for (int64_t first = class_set_seek(set, 0, true); first != NO_CLASS;) {
        const int64_t past = class_set_seek(set, first, false);
        text_printf(text, "%s%" PRId64, text->length > 0 ? " " : "", first);
        if (past > first + 1)
            text_printf(text, "-%" PRId64, past - 1);
        first = class_set_seek(set, past, true);
    }
}

static bool take_number(const char **at, int64_t *number)
{
    char *end = NULL;
    if (!isdigit((unsigned char)**at))
        return false;
    *number = strtoll(*at, &end, 10);
    *at = end;
    return *number < CLASS_LIMIT;
}

static bool take_range(const char **at, int64_t *first, int64_t *last)
{
    if (!take_number(at, first))
        return false;
    *last = *first;
    if (**at == '-' && (++*at, !take_number(at, last)))
        return false;
    *at += strspn(*at, " ");
    return *first <= *last;
}

static void add_range(struct class_set *set, int64_t first, int64_t last)
{
    for (int64_t number = first; number <= last; number = (number / 64 + 1) * 64) {
        const int64_t count = MIN(last - number + 1, 64 - number % 64);
        set->words[number / 64] |= UINT64_MAX >> (64 - count) << (number % 64);
    }
}

struct class_set *class_set_parse(const char *text, struct arena *arena, struct error *error)
{
    int64_t first = 0;
    int64_t last = 0;
    int64_t highest = 0;
    for (const char *at = text; *at != '\0'; highest = MAX(highest, last)) {
        if (!take_range(&at, &first, &last)) {
            error_set(error, "column classes: \"%.60s\" is not a list such as 0-3 7", text);
            return NULL;
        }
    }
    const size_t word_count = (size_t)highest / 64 + 1;
    struct class_set *set = arena_alloc(arena, 1, sizeof *set);
    uint64_t *words = arena_alloc(arena, word_count, sizeof *words);
    if (set == NULL || words == NULL) {
        error_set(error, "out of memory");
        return NULL;
    }
    *set = (struct class_set){words, word_count};
    for (const char *at = text; take_range(&at, &first, &last);)
        add_range(set, first, last);
    return set;
}
