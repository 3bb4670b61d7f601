#include "pattern_filter.h"

#include <ctype.h>

#define GROUP_DEPTH_LIMIT 8
#define SEARCHES_PER_STEP 8

struct filter {
    struct probe *probe;
    const struct sorted_values *sorted;
    const char *at;
    struct text plain; /* the characters just read, which a match has one after the other */
};

static uint64_t *copy_of(struct probe *probe, const uint64_t *set)
{
    uint64_t *copy = probe_new_set(probe);
    if (copy != NULL)
        bits_copy(copy, set, probe->words);
    return copy;
}

static void require_plain(struct filter *filter, uint64_t *set)
{
    const struct sorted_values *sorted = filter->sorted;
    if (filter->plain.length == 0)
        return;
    const char *plain = text_string(&filter->plain);
    for (size_t i = sorted->number_count; i < sorted->count; i++) {
        const struct machine_value *item = &sorted->items[i];
        if (bits_has(set, item->machine) && strstr(item->string, plain) == NULL)
            bits_flip(set, item->machine);
    }
    filter->probe->overhead += sorted->count / SEARCHES_PER_STEP;
    text_clear(&filter->plain);
}

/* Whether what stands before `at` may be left out of a match. */
static bool is_optional_before(const char *at)
{
    return *at == '?' || *at == '*' || *at == '{';
}

/* Returns the length of a class, count or other item that stands for no one character; or 0. */
static size_t other_item_length(const char *at)
{
    if (*at == '[') {
        const size_t start = at[1] == '^' ? 2 : 1;
        const size_t length = strcspn(at + start, "[]\\");
        return length > 0 && at[start + length] == ']' ? start + length + 1 : 0;
    }
    if (*at == '{') {
        const size_t length = 1 + strspn(at + 1, "0123456789,");
        return at[length] == '}' ? length + 1 : 0;
    }
    if (*at == '\\')
        return at[1] != '\0' && strchr("bBdDsSwW", at[1]) != NULL ? 2 : 0;
    return strchr(".^$?*+", *at) != NULL;
}

/* Moves past one character that stands for itself, if that is next. */
static bool take_plain(struct filter *filter, uint64_t *set)
{
    const bool escaped = filter->at[0] == '\\' && ispunct((unsigned char)filter->at[1]);
    if (!escaped && strchr("\\.^$?*+{[()|", *filter->at) != NULL)
        return false;
    const char letter = (char)tolower((unsigned char)filter->at[escaped]);
    filter->at += 1 + escaped;
    if (is_optional_before(filter->at))
        require_plain(filter, set);
    else
        text_add_bytes(&filter->plain, &letter, 1);
    return true;
}

static bool take_alternatives(struct filter *filter, uint64_t *set, int depth);

static bool take_group(struct filter *filter, uint64_t *set, int depth)
{
    filter->at += starts_with(filter->at, "(?:") ? 3 : 1;
    uint64_t *inner = copy_of(filter->probe, set);
    if (*filter->at == '?' || *filter->at == '*' || inner == NULL || depth == GROUP_DEPTH_LIMIT ||
        !take_alternatives(filter, inner, depth + 1) || *filter->at != ')')
        return false;
    if (!is_optional_before(++filter->at))
        bits_copy(set, inner, filter->probe->words);
    return true;
}

static bool take_sequence(struct filter *filter, uint64_t *set, int depth)
{
    while (!probe_must_stop(filter->probe)) {
        if (take_plain(filter, set))
            continue;
        require_plain(filter, set);
        if (strchr("|)", *filter->at) != NULL)
            return true;
        const size_t length = other_item_length(filter->at);
        filter->at += length;
        if (length == 0 && (*filter->at != '(' || !take_group(filter, set, depth)))
            return false;
    }
    return false;
}

static bool take_alternatives(struct filter *filter, uint64_t *set, int depth)
{
    const size_t words = filter->probe->words;
    const uint64_t *before = copy_of(filter->probe, set);
    uint64_t *one = probe_new_set(filter->probe);
    if (before == NULL || one == NULL)
        return false;
    for (bits_clear(set, words);; filter->at++) {
        bits_copy(one, before, words);
        if (!take_sequence(filter, one, depth))
            return false;
        bits_join(set, one, words);
        if (*filter->at != '|')
            return true;
    }
}

bool pattern_filter(struct probe *probe, const struct sorted_values *sorted, const char *pattern,
                    uint64_t *found)
{
    struct filter filter = {probe, sorted, pattern, {.arena = &probe->scratch}};
    sorted_values_strings(sorted, found);
    return take_alternatives(&filter, found, 0) && *filter.at == '\0';
}
