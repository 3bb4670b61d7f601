/* The language's functions on strings. */
#include "classad/call.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Writing a number takes about as long as this many steps. */
#define WRITING_STEPS 16

static void append_string(struct classad_run *run, struct text *text, const char *string)
{
    run_append(run, text, string, strlen(string));
}

/* HTCondor writes a list's items as they stand, in a style of its own: only literals are safe. */
static void append_written(struct classad_run *run, struct text *text, struct classad_value value)
{
    if (value.type == CLASSAD_AD) {
        run_give_up(run, "making a string of an ad is not supported");
        return;
    }
    if (value.type != CLASSAD_LIST) {
        struct text item = {.arena = run->arena};
        if (run_charge(run,
                       WRITING_STEPS + (value.type == CLASSAD_STRING ? strlen(value.string) : 0)))
            classad_write_value(&item, value, CLASSAD_ESCAPED);
        append_string(run, text, text_string(&item));
        return;
    }
    const struct classad_list *list = value.list;
    append_string(run, text, "{ ");
    for (size_t i = 0; i < list->count && run->unknown == NULL; i++) {
        if (list->written != NULL && list->written[i]->kind != CLASSAD_LITERAL &&
            list->written[i]->kind != CLASSAD_LIST_OF)
            run_give_up(run, "making a string of a list of expressions is not supported");
        append_string(run, text, i > 0 ? "," : "");
        append_written(run, text, run_item(run, list, i, list->scope));
    }
    append_string(run, text, " }");
}

struct classad_value run_to_string(struct classad_run *run, struct classad_value value)
{
    if (value.type == CLASSAD_STRING || value.type == CLASSAD_UNDEFINED ||
        value.type == CLASSAD_ERROR)
        return value;
    struct text text = {.arena = run->arena};
    append_written(run, &text, value);
    return string_value(text_string(&text));
}

static struct classad_value to_string(const struct classad_call *call)
{
    return call->arguments[0];
}

static struct classad_value concatenate(const struct classad_call *call)
{
    struct text text = {.arena = call->run->arena};
    for (size_t i = 0; i < call->count; i++) {
        const struct classad_value part = run_to_string(call->run, call->arguments[i]);
        if (part.type != CLASSAD_STRING)
            return part;
        append_string(call->run, &text, part.string);
    }
    return string_value(text_string(&text));
}

/* join(list), join(separator, list) or join(separator, item...). Undefined items are left out. */
static struct classad_value join(const struct classad_call *call)
{
    if (call->count == 0)
        return string_value("");
    struct classad_run *run = call->run;
    const struct classad_value last = call->arguments[call->count - 1];
    const bool listed = call->count <= 2 && last.type == CLASSAD_LIST;
    const struct classad_list rest = {.items = call->arguments + 1, .count = call->count - 1};
    const struct classad_list *items = listed ? last.list : &rest;
    const struct classad_value separator =
        listed && call->count == 1 ? string_value("") : run_to_string(run, call->arguments[0]);
    if (separator.type == CLASSAD_ERROR)
        return separator;
    bool undefined = separator.type == CLASSAD_UNDEFINED, defined = false;
    struct text text = {.arena = run->arena};
    for (size_t i = 0; i < items->count; i++) {
        const struct classad_value part = run_to_string(run, run_item(run, items, i, call->scope));
        if (part.type == CLASSAD_ERROR)
            return part;
        undefined |= part.type == CLASSAD_UNDEFINED;
        if (part.type == CLASSAD_UNDEFINED)
            continue;
        if (text.length > 0 && separator.type == CLASSAD_STRING)
            append_string(run, &text, separator.string);
        append_string(run, &text, part.string);
        defined = true;
    }
    return undefined && !defined ? UNDEFINED_VALUE : string_value(text_string(&text));
}

static struct classad_value change_case(const struct classad_call *call)
{
    const char *string = call->arguments[0].string;
    char *copy = run_allocate(call->run, strlen(string) + 1, 1);
    if (copy == NULL)
        return ERROR_VALUE;
    for (size_t i = 0; string[i] != '\0'; i++) {
        const int c = (unsigned char)string[i];
        copy[i] = (char)(call->variant ? toupper(c) : tolower(c));
    }
    return string_value(copy);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* Negative figures count from the end. HTCondor keeps only the low 32 bits of each. */
static struct classad_value substring(const struct classad_call *call)
{
    const char *string = call->arguments[0].string;
    const int64_t size = (int64_t)strlen(string);
    const int64_t offset = (int32_t)(uint32_t)call->arguments[1].integer;
    const int64_t length = call->count == 3 ? (int32_t)(uint32_t)call->arguments[2].integer : size;
    const int64_t start = clamp(offset < 0 ? size + offset : offset, 0, size);
    const int64_t end = clamp(length < 0 ? size + length : start + length, start, size);
    return run_substring(call->run, string + start, (size_t)(end - start));
}

static struct classad_value compare(const struct classad_call *call)
{
    const char *a = call->arguments[0].string, *b = call->arguments[1].string;
    const int order = call->variant ? strcasecmp(a, b) : strcmp(a, b);
    return integer_value((order > 0) - (order < 0));
}

/* Counts the zeros that pad a number: "007" has two, and "0" none. */
static int padding(const char *number)
{
    const size_t zeros = strspn(number, "0");
    return (int)zeros - (zeros > 0 && !classad_is_digit(number[zeros]));
}

/* Orders numbers inside the strings by value, and padded ones as if they were fractions. */
static int version_order(const char *a, const char *b)
{
    size_t same = 0;
    while (a[same] != '\0' && a[same] == b[same])
        same++;
    size_t start = same;
    while (start > 0 && classad_is_digit(a[start - 1]))
        start--;
    const int by_byte = (signed char)a[same] - (signed char)b[same];
    if (start == same && !(classad_is_digit(a[same]) && classad_is_digit(b[same])))
        return by_byte;
    a += start;
    b += start;
    if (padding(a) != padding(b))
        return padding(b) - padding(a);
    const int by_length = (int)strspn(a, "0123456789") - (int)strspn(b, "0123456789");
    return padding(a) > 0 || by_length == 0 ? by_byte : by_length;
}

/* The variant is the operator to apply to the order and 0. */
static struct classad_value compare_versions(const struct classad_call *call)
{
    const int order = version_order(call->arguments[0].string, call->arguments[1].string);
    return classad_binary(call->run, (enum classad_kind)call->variant, integer_value(order),
                          integer_value(0));
}

static struct classad_value version_in_range(const struct classad_call *call)
{
    if (call->arguments[1].type == CLASSAD_UNDEFINED ||
        call->arguments[2].type == CLASSAD_UNDEFINED)
        return UNDEFINED_VALUE;
    const char *versions[3];
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const struct classad_value version = run_to_string(call->run, call->arguments[i]);
        if (version.type != CLASSAD_STRING)
            return ERROR_VALUE;
        versions[i] = version.string;
    }
    return boolean_value(version_order(versions[1], versions[0]) <= 0 &&
                         version_order(versions[0], versions[2]) <= 0);
}

const struct classad_function classad_string_functions[] = {
    {"string", "t", UNDEFINED_WINS, 0, to_string},
    {"strcat", "*", PASSED, 0, concatenate},
    {"join", "*", PASSED, 0, join},
    {"toLower", "t", UNDEFINED_WINS, false, change_case},
    {"toUpper", "t", UNDEFINED_WINS, true, change_case},
    {"substr", "siI", UNDEFINED_WINS, 0, substring},
    {"strcmp", "tt", UNDEFINED_WINS, false, compare},
    {"stricmp", "tt", UNDEFINED_WINS, true, compare},
    {"versioncmp", "tt", UNDEFINED_WINS, CLASSAD_SUBTRACT, compare_versions},
    {"versionLT", "tt", UNDEFINED_WINS, CLASSAD_LESS, compare_versions},
    {"versionLE", "tt", UNDEFINED_WINS, CLASSAD_AT_MOST, compare_versions},
    {"versionEQ", "tt", UNDEFINED_WINS, CLASSAD_EQUAL, compare_versions},
    {"versionGE", "tt", UNDEFINED_WINS, CLASSAD_AT_LEAST, compare_versions},
    {"versionGT", "tt", UNDEFINED_WINS, CLASSAD_GREATER, compare_versions},
    {"version_in_range", "xxx", PASSED, 0, version_in_range},
    {0},
};
