/* The language's functions on lists that are held in a string, such as "a, b". */
#include "classad/call.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ANY_SEPARATOR ", \t\r\n"

enum summary { SUM, MEAN, LEAST, MOST };

struct byte_set {
    bool has[UCHAR_MAX + 1];
};

/* Unlike strcspn, it costs the length of `bytes` only once. The end of a string is in the set. */
static struct byte_set byte_set(const char *bytes)
{
    struct byte_set set = {.has = {true}};
    for (; *bytes != '\0'; bytes++)
        set.has[(unsigned char)*bytes] = true;
    return set;
}

static const char *find_any(const char *string, const struct byte_set *set)
{
    while (!set->has[(unsigned char)*string])
        string++;
    return string;
}

struct cursor {
    const char *rest;
    struct byte_set separators;
    bool trimmed;
    const char *word;
    size_t length;
};

static bool next_word(struct cursor *cursor)
{
    while (*cursor->rest != '\0') {
        const char *start = cursor->rest, *end = find_any(start, &cursor->separators);
        cursor->rest = end + (*end != '\0');
        while (cursor->trimmed && start < end && isspace((unsigned char)*start))
            start++;
        while (cursor->trimmed && start < end && isspace((unsigned char)end[-1]))
            end--;
        cursor->word = start;
        cursor->length = (size_t)(end - start);
        if (cursor->length > 0)
            return true;
    }
    return false;
}

struct classad_words run_words(struct classad_run *run, const char *string, const char *separators,
                               bool trimmed)
{
    struct classad_words words = {0};
    struct cursor cursor = {.rest = string, .separators = byte_set(separators), .trimmed = trimmed};
    while (next_word(&cursor) && run_charge(run, 4)) {
        const char **slot = ARENA_PUSH(run->arena, words.items, words.count);
        if (slot != NULL)
            *slot = arena_strndup(run->arena, cursor.word, cursor.length);
    }
    return words;
}

static struct classad_words words_of(const struct classad_call *call, size_t index,
                                     const char *separators)
{
    return run_words(call->run, call_string(call, index, ""), separators, true);
}

static struct classad_value count_words(const struct classad_call *call)
{
    return integer_value((int64_t)words_of(call, 0, call_string(call, 1, ", ")).count);
}

/* The least and the most start from the limits of a C float, as they do in HTCondor. */
static struct classad_value summarize(const struct classad_call *call)
{
    const struct classad_words words = words_of(call, 0, call_string(call, 1, ", "));
    const bool adds = call->variant == SUM || call->variant == MEAN;
    if (words.count == 0)
        return adds ? real_value(0) : UNDEFINED_VALUE;
    double result = adds ? 0 : call->variant == LEAST ? FLT_MAX : FLT_MIN;
    bool whole = true;
    for (size_t i = 0; i < words.count; i++) {
        const struct classad_value number = classad_to_real(string_value(words.items[i]));
        if (number.type != CLASSAD_REAL)
            return ERROR_VALUE;
        whole &= words.items[i][strspn(words.items[i], "+-0123456789")] == '\0';
        if (adds)
            result += number.real;
        else if (call->variant == LEAST ? number.real < result : number.real > result)
            result = number.real;
    }
    if (call->variant == MEAN)
        result /= (double)words.count;
    return whole ? run_truncate(call->run, result) : real_value(result);
}

static bool both_undefined(const struct classad_call *call)
{
    return call->arguments[0].type == CLASSAD_UNDEFINED &&
           call->arguments[1].type == CLASSAD_UNDEFINED;
}

/* Here and for subsets, the variant is true to ignore case, and one undefined string is empty. */
static struct classad_value member(const struct classad_call *call)
{
    if (both_undefined(call))
        return UNDEFINED_VALUE;
    const char *wanted = call_string(call, 0, "");
    const size_t length = strlen(wanted);
    struct cursor cursor = {.rest = call_string(call, 1, ""),
                            .separators = byte_set(call_string(call, 2, ANY_SEPARATOR)),
                            .trimmed = true};
    while (next_word(&cursor))
        if (cursor.length == length &&
            (call->variant ? strncasecmp : strncmp)(cursor.word, wanted, length) == 0)
            return boolean_value(true);
    return boolean_value(false);
}

static int exact_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int caseless_order(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* Counts the words of `some` that are in `all`, which it sorts. */
static size_t count_shared(struct classad_words some, struct classad_words all, bool caseless)
{
    int (*const order)(const void *, const void *) = caseless ? caseless_order : exact_order;
    size_t shared = 0;
    if (all.count == 0)
        return 0;
    qsort(all.items, all.count, sizeof *all.items, order);
    for (size_t i = 0; i < some.count; i++)
        shared += bsearch(&some.items[i], all.items, all.count, sizeof *all.items, order) != NULL;
    return shared;
}

static struct classad_value subset(const struct classad_call *call)
{
    if (both_undefined(call))
        return UNDEFINED_VALUE;
    const char *separators = call_string(call, 2, ANY_SEPARATOR);
    const struct classad_words some = words_of(call, 0, separators);
    /* "" is a subset of anything, but "," of nothing. */
    if (some.count == 0)
        return boolean_value(*call_string(call, 0, "") == '\0');
    return boolean_value(count_shared(some, words_of(call, 1, separators), call->variant) ==
                         some.count);
}

static struct classad_value intersect(const struct classad_call *call)
{
    const char *given = call_string(call, 2, ""), *separators = *given == '\0' ? ", " : given;
    const struct classad_words a =
        run_words(call->run, call_string(call, 0, ""), separators, false);
    const struct classad_words b =
        run_words(call->run, call_string(call, 1, ""), separators, false);
    return boolean_value(count_shared(a, b, false) > 0);
}

/* An empty item counts only before a separator that is no space, and was also the last such. */
static struct classad_value split(const struct classad_call *call)
{
    struct classad_run *run = call->run;
    const struct byte_set separators = byte_set(call_string(call, 1, ", \t"));
    struct classad_value *items = NULL;
    size_t count = 0;
    char last = '\0';
    for (const char *start = call->arguments[0].string; *start != '\0' && run_charge(run, 2);) {
        const char *end = find_any(start, &separators);
        struct classad_value *item =
            end > start || *end == last ? ARENA_PUSH(run->arena, items, count) : NULL;
        if (item != NULL)
            *item = run_substring(run, start, (size_t)(end - start));
        if (!isspace((unsigned char)*end))
            last = *end;
        start = end + (*end != '\0');
    }
    return run_list(run, items, count);
}

/* The variant is the half that gets a name with no @ in it. */
static struct classad_value split_name(const struct classad_call *call)
{
    const char *name = call->arguments[0].string, *at = strchr(name, '@');
    struct classad_value *halves = run_allocate(call->run, 2, sizeof *halves);
    if (halves == NULL)
        return ERROR_VALUE;
    if (at == NULL) {
        halves[call->variant] = string_value(name);
        halves[1 - call->variant] = string_value("");
    } else {
        halves[0] = run_substring(call->run, name, (size_t)(at - name));
        halves[1] = string_value(at + 1);
    }
    return run_list(call->run, halves, 2);
}

const struct classad_function classad_string_list_functions[] = {
    {"stringListMember", "uuU", PASSED, false, member},
    {"stringListIMember", "uuU", PASSED, true, member},
    {"stringListSubsetMatch", "uuU", PASSED, false, subset},
    {"stringListISubsetMatch", "uuU", PASSED, true, subset},
    {"stringListsIntersect", "ssS", ERROR_WINS, 0, intersect},
    {"stringListSize", "sS", PASSED, 0, count_words},
    {"stringListSum", "sS", PASSED, SUM, summarize},
    {"stringListAvg", "sS", PASSED, MEAN, summarize},
    {"stringListMin", "sS", PASSED, LEAST, summarize},
    {"stringListMax", "sS", PASSED, MOST, summarize},
    {"split", "sS", PASSED, 0, split},
    {"splitUserName", "s", PASSED, 0, split_name},
    {"splitSlotName", "s", PASSED, 1, split_name},
    {0},
};
