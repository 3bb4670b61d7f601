/* The language's functions on regular expressions. */
#include "classad/call.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define CACHED_PATTERNS 64
#define GROUPS 10 /* \0 to \9 */

/* A replacement keeps the text around each match if FULL, and goes on after the first if GLOBAL. */
enum { FULL = 1, GLOBAL = 2 };

struct pattern {
    char *text;
    uint32_t options;
    pcre2_code *code; /* NULL if it does not compile */
    int problem;
};

struct classad_patterns {
    pcre2_match_context *context;
    pcre2_match_data *data;
    struct pattern cache[CACHED_PATTERNS];
};

static void forget(struct pattern *pattern)
{
    free(pattern->text);
    pcre2_code_free(pattern->code);
    *pattern = (struct pattern){0};
}

void classad_patterns_free(struct classad_patterns *patterns)
{
    if (patterns == NULL)
        return;
    for (size_t i = 0; i < CACHED_PATTERNS; i++)
        forget(&patterns->cache[i]);
    pcre2_match_context_free(patterns->context);
    pcre2_match_data_free(patterns->data);
    free(patterns);
}

static struct classad_patterns *patterns_of(struct classad_evaluator *evaluator)
{
    if (evaluator->patterns != NULL)
        return evaluator->patterns;
    struct classad_patterns *patterns = calloc(1, sizeof *patterns);
    if (patterns == NULL)
        return NULL;
    patterns->context = pcre2_match_context_create(NULL);
    patterns->data = pcre2_match_data_create(GROUPS, NULL);
    if (patterns->context == NULL || patterns->data == NULL) {
        classad_patterns_free(patterns);
        return NULL;
    }
    pcre2_set_heap_limit(patterns->context, CLASSAD_PATTERN_HEAP_KB);
    return evaluator->patterns = patterns;
}

/* `letters` spell the options for caseless, multiline, dot-all and extended, perhaps twice over. */
static uint32_t options_in(const char *given, const char *letters)
{
    static const uint32_t options[] = {PCRE2_CASELESS, PCRE2_MULTILINE, PCRE2_DOTALL,
                                       PCRE2_EXTENDED};
    uint32_t chosen = 0;
    for (size_t i = 0; letters[i] != '\0'; i++)
        if (strchr(given, letters[i]) != NULL)
            chosen |= options[i % COUNT_OF(options)];
    return chosen;
}

static const struct pattern *cached(struct classad_patterns *patterns, const char *text,
                                    uint32_t options)
{
    struct pattern *pattern = &patterns->cache[hash_bytes(text, strlen(text)) % CACHED_PATTERNS];
    if (pattern->text == NULL || pattern->options != options || strcmp(pattern->text, text) != 0) {
        PCRE2_SIZE offset = 0;
        forget(pattern);
        pattern->text = strdup(text);
        pattern->options = options;
        /* PCRE2's own match limit starts afresh at each place in the subject; callouts do not. */
        pattern->code =
            pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options | PCRE2_AUTO_CALLOUT,
                          &pattern->problem, &offset, NULL);
    }
    return pattern;
}

/* Returns NULL if the pattern is bad or past a limit. It is good until the next is compiled. */
static const pcre2_code *compile(struct classad_run *run, const char *text, uint32_t options)
{
    struct classad_patterns *patterns = patterns_of(run->evaluator);
    const size_t length = strlen(text);
    if (patterns == NULL) {
        run_give_up(run, "out of memory");
        return NULL;
    }
    const struct pattern *pattern =
        length > CLASSAD_PATTERN_LIMIT ? NULL : cached(patterns, text, options);
    if (pattern == NULL || pattern->problem == PCRE2_ERROR_PATTERN_TOO_LARGE) {
        run_give_up(run, "a regular expression is too large");
        return NULL;
    }
    /* Charged even when cached, so that no result depends on what was evaluated before. */
    size_t size = 0;
    if (pattern->code != NULL)
        pcre2_pattern_info(pattern->code, PCRE2_INFO_SIZE, &size);
    return run_charge(run, length + size / CLASSAD_BYTES_PER_STEP) ? pattern->code : NULL;
}

/* One item of a pattern may scan the whole subject, and backtracking copies every group. */
static int charge_item(pcre2_callout_block *block, void *context)
{
    struct classad_run *run = context;
    run->steps += 1 + block->subject_length / 256 + block->capture_top / 16;
    return run->steps > CLASSAD_STEP_LIMIT ? PCRE2_ERROR_CALLOUT : 0;
}

/* Returns the number of groups set, at most GROUPS; 0 for no match; or -1. */
static int match(struct classad_run *run, const pcre2_code *code, const char *subject,
                 size_t length, size_t start, uint32_t options)
{
    const struct classad_patterns *patterns = run->evaluator->patterns;
    if (code == NULL || !run_charge(run, 4 + length / 256))
        return -1;
    pcre2_set_callout(patterns->context, charge_item, run);
    const int groups = pcre2_match(code, (PCRE2_SPTR)subject, length, start, options,
                                   patterns->data, patterns->context);
    if (groups >= 0)
        return groups == 0 ? GROUPS : groups;
    if (groups == PCRE2_ERROR_NOMATCH)
        return 0;
    if (groups == PCRE2_ERROR_CALLOUT || groups == PCRE2_ERROR_HEAPLIMIT ||
        groups == PCRE2_ERROR_NOMEMORY)
        run_give_up(run, "a regular expression takes too long to match");
    return -1;
}

static struct classad_value matches(struct classad_run *run, const pcre2_code *code,
                                    const char *subject)
{
    const int groups = match(run, code, subject, strlen(subject), 0, 0);
    return groups < 0 ? ERROR_VALUE : boolean_value(groups > 0);
}

static const pcre2_code *pattern_of(const struct classad_call *call, size_t options_index)
{
    return compile(call->run, call->arguments[0].string,
                   options_in(call_string(call, options_index, ""), "imsx"));
}

static struct classad_value regexp(const struct classad_call *call)
{
    return matches(call->run, pattern_of(call, 2), call->arguments[1].string);
}

static struct classad_value list_member(const struct classad_call *call)
{
    const struct classad_list *list = call->arguments[1].list;
    struct classad_value result = boolean_value(false);
    for (size_t i = 0; i < list->count; i++) {
        const struct classad_value item = run_item(call->run, list, i, call->scope);
        if (item.type == CLASSAD_UNDEFINED)
            result = item;
        else if (item.type != CLASSAD_STRING)
            return ERROR_VALUE;
        else if (classad_is_true(matches(call->run, pattern_of(call, 2), item.string)))
            return boolean_value(true);
    }
    return result;
}

static struct classad_value string_list_member(const struct classad_call *call)
{
    struct classad_run *run = call->run;
    const struct classad_words words =
        run_words(run, call->arguments[1].string, call_string(call, 2, ", "), true);
    const pcre2_code *code =
        compile(run, call->arguments[0].string, options_in(call_string(call, 3, ""), "imsxIMSX"));
    if (code == NULL)
        return ERROR_VALUE;
    for (size_t i = 0; i < words.count; i++)
        if (classad_is_true(matches(run, code, words.items[i])))
            return boolean_value(true);
    return words.count == 0 ? UNDEFINED_VALUE : boolean_value(false);
}

/* Appends the replacement with its \N filled in. Fails if it names a group that is past the last.
 */
static bool expand(const struct classad_call *call, struct text *text, const PCRE2_SIZE *spans,
                   int groups)
{
    for (const char *at = call->arguments[2].string; *at != '\0'; at++) {
        if (call->run->unknown != NULL)
            return false;
        if (at[0] != '\\' || !classad_is_digit(at[1])) {
            run_append(call->run, text, at, 1);
            continue;
        }
        const size_t group = (size_t)(*++at - '0');
        if (group >= (size_t)groups)
            return false;
        const PCRE2_SIZE start = spans[2 * group], end = spans[2 * group + 1];
        const bool set = start < end;
        run_append(call->run, text, call->arguments[1].string + (set ? start : 0),
                   set ? end - start : 0);
    }
    return true;
}

static struct classad_value substitute(const struct classad_call *call)
{
    struct classad_run *run = call->run;
    const char *subject = call->arguments[1].string, *options = call_string(call, 3, "");
    const bool full = (call->variant & FULL) || strchr(options, 'f') != NULL;
    const bool global = (call->variant & GLOBAL) || strchr(options, 'g') != NULL;
    const pcre2_code *code = pattern_of(call, 3);
    const size_t length = strlen(subject);
    struct text text = {.arena = run->arena};
    size_t done = 0;
    for (bool more = true; more;) {
        const int groups = match(run, code, subject, length, done, 0);
        if (groups < 0)
            return ERROR_VALUE;
        if (groups == 0)
            break;
        const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(run->evaluator->patterns->data);
        /* HTCondor reads past the end of the subject then. */
        if (spans[0] < done || spans[1] < spans[0] || (global && spans[0] == spans[1]))
            return run_give_up(run, "replacing every match of an empty string is not supported");
        if (full)
            run_append(run, &text, subject + done, spans[0] - done);
        if (!expand(call, &text, spans, groups))
            return ERROR_VALUE;
        done = spans[1];
        more = global;
    }
    if (full)
        run_append(run, &text, subject + done, length - done);
    return string_value(text_string(&text));
}

const struct classad_function classad_pattern_functions[] = {
    {"regexp", "ssS", ERROR_WINS, 0, regexp},
    {"regexpMember", "slS", ERROR_WINS, 0, list_member},
    {"stringList_regexpMember", "ssSS", PASSED, 0, string_list_member},
    {"regexps", "sssS", ERROR_WINS, 0, substitute},
    {"replace", "sssS", ERROR_WINS, FULL, substitute},
    {"replaceAll", "sssS", ERROR_WINS, FULL | GLOBAL, substitute},
    {0},
};
