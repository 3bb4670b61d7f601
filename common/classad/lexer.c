#include "classad/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The first of a kind is how it is written; the first of a spelling is how it is read. */
static const struct classad_operator operators[] = {
    {"&&", CLASSAD_AND, 2},         {"||", CLASSAD_OR, 1},
    {"|", CLASSAD_BIT_OR, 3},       {"^", CLASSAD_BIT_XOR, 4},
    {"&", CLASSAD_BIT_AND, 5},      {"==", CLASSAD_EQUAL, 6},
    {"!=", CLASSAD_NOT_EQUAL, 6},   {"=?=", CLASSAD_IS, 6},
    {"=!=", CLASSAD_ISNT, 6},       {"is", CLASSAD_IS, 6},
    {"isnt", CLASSAD_ISNT, 6},      {"<", CLASSAD_LESS, 7},
    {"<=", CLASSAD_AT_MOST, 7},     {">", CLASSAD_GREATER, 7},
    {">=", CLASSAD_AT_LEAST, 7},    {"<<", CLASSAD_SHIFT_LEFT, 8},
    {">>", CLASSAD_SHIFT_RIGHT, 8}, {">>>", CLASSAD_SHIFT_RIGHT_UNSIGNED, 8},
    {"+", CLASSAD_ADD, 9},          {"-", CLASSAD_SUBTRACT, 9},
    {"*", CLASSAD_MULTIPLY, 10},    {"/", CLASSAD_DIVIDE, 10},
    {"%", CLASSAD_REMAINDER, 10},   {"!", CLASSAD_NOT, 0},
    {"~", CLASSAD_BIT_NOT, 0},      {"+", CLASSAD_PLUS, 0},
    {"-", CLASSAD_NEGATE, 0},       {"?:", CLASSAD_ELVIS, -1}, /* the parser places it */
};

static const struct {
    const char *word;
    struct classad_value value;
} constants[] = {
    {"true", {.type = CLASSAD_BOOLEAN, .boolean = true}},
    {"false", {.type = CLASSAD_BOOLEAN}},
    {"undefined", {.type = CLASSAD_UNDEFINED}},
    {"error", {.type = CLASSAD_ERROR}},
};

static bool spells(const char *text, size_t length, const char *word)
{
    return (*text | 0x20) == (*word | 0x20) && strncasecmp(text, word, length) == 0 &&
           word[length] == '\0';
}

const struct classad_operator *classad_operator_of(enum classad_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].kind == kind)
            return &operators[i];
    return NULL;
}

const struct classad_operator *classad_operator_spelled(const char *text, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (spells(text, length, operators[i].text))
            return &operators[i];
    return NULL;
}

static struct classad_token bad(const char *start, const char *problem)
{
    return (struct classad_token){TOKEN_BAD, start, start, .problem = problem};
}

static const char *skip_digits(const char *text)
{
    while (classad_is_digit(*text))
        text++;
    return text;
}

static bool starts_number(const char *text)
{
    return classad_is_digit(text[0]) || (text[0] == '.' && classad_is_digit(text[1]));
}

/* Fails on overflow. It is several times as fast as strtoll, and ads are mostly whole numbers. */
static bool read_integer(const char *start, const char *end, int64_t *integer)
{
    const int sign = *start == '-' ? -1 : 1;
    int64_t sum = 0;
    for (const char *at = start + (sign < 0); at < end; at++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * (*at - '0'), &sum))
            return false;
    *integer = sum;
    return true;
}

static struct classad_token lex_number(const char *start)
{
    const char *const whole_end = skip_digits(start + (*start == '-'));
    const char *end = whole_end;
    if (*end == '.') {
        if (!classad_is_digit(end[1]))
            return bad(start, "a digit must follow the decimal point");
        end = skip_digits(end + 1);
    }
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (classad_is_digit(*exponent))
            end = skip_digits(exponent);
    }
    if (classad_is_name_char(*end) && strncasecmp(end, "is", 2) != 0)
        return bad(start, "a number cannot have a unit or letters in it");
    struct classad_token token = {.kind = TOKEN_LITERAL, .start = start, .end = end};
    if (end != whole_end) {
        token.value = (struct classad_value){CLASSAD_REAL, .real = strtod(start, NULL)};
        return token;
    }
    if (*start == '0' && end > start + 1)
        return bad(start, "a whole number cannot start with 0");
    token.value.type = CLASSAD_INTEGER;
    if (!read_integer(start, end, &token.value.integer))
        token.kind = TOKEN_TOO_LARGE;
    return token;
}

static struct classad_token lex_word(const char *start)
{
    const char *end = start;
    while (classad_is_name_char(*end))
        end++;
    const size_t length = (size_t)(end - start);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (spells(start, length, constants[i].word))
            return (struct classad_token){TOKEN_LITERAL, start, end, .value = constants[i].value};
    if (spells(start, length, "is") || spells(start, length, "isnt"))
        return (struct classad_token){TOKEN_OPERATOR, start, end,
                                      .operation = classad_operator_spelled(start, length)};
    return (struct classad_token){TOKEN_NAME, start, end, .quoted_name = NULL};
}

/* Returns whether the backslash at `at` starts an escape. `"C:\"` is whole at the end of a line. */
static bool escapes(const char *at, char quote, enum classad_dialect dialect)
{
    if (at[0] != '\\' || at[1] == '\0')
        return false;
    return dialect == CLASSAD_ESCAPED || (at[1] == quote && at[2] != '\0');
}

/* Returns the byte that the text after a backslash stands for, and moves past that text. */
static char unescape(const char **at)
{
    static const char letters[] = "abfnrtv";
    const char first = *(*at)++;
    const char *letter = strchr(letters, first);
    if (letter != NULL)
        return "\a\b\f\n\r\t\v"[letter - letters];
    if (first < '0' || first > '7')
        return first;
    int code = first - '0';
    for (int digits = 1; digits < 3 && code < 040 && **at >= '0' && **at <= '7'; digits++)
        code = code * 8 + (*(*at)++ - '0');
    return (char)code;
}

static struct classad_token lex_quoted(struct arena *arena, const char *start,
                                       enum classad_dialect dialect)
{
    const char quote = *start;
    const char *end = strchrnul(start + 1, quote);
    const size_t length = (size_t)(end - start - 1);
    if (*end == '"' && memchr(start, '\\', length + 1) == NULL)
        return (struct classad_token){
            TOKEN_LITERAL, start, end + 1,
            .value = {CLASSAD_STRING, .string = arena_strndup(arena, start + 1, length)}};
    for (end = start + 1; *end != quote; end += 1 + escapes(end, quote, dialect))
        if (*end == '\0')
            return bad(start, "the closing quote is missing");
    char *string = arena_alloc(arena, (size_t)(end - start), 1);
    if (string == NULL)
        return bad(start, "out of memory");
    char *out = string;
    for (const char *at = start + 1; at < end; out++) {
        const bool escaped = escapes(at, quote, dialect);
        *out = *at++;
        if (escaped)
            *out = unescape(&at);
        if (*out == '\0')
            return bad(start, "a string cannot hold a NUL");
    }
    if (quote == '\'')
        return (struct classad_token){TOKEN_NAME, start, end + 1, .quoted_name = string};
    return (struct classad_token){TOKEN_LITERAL, start, end + 1,
                                  .value = {CLASSAD_STRING, .string = string}};
}

/* Stops at a comment that does not end. */
static const char *skip_space(const char *text)
{
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*'))
            return text;
        const char *end = text[1] == '/' ? strchrnul(text, '\n') : strstr(text + 2, "*/");
        if (end == NULL)
            return text;
        text = text[1] == '/' ? end : end + 2;
    }
}

static struct classad_token lex_symbol(const char *start)
{
    if (*start == '?') {
        const char *next = skip_space(start + 1);
        if (*next == ':')
            return (struct classad_token){TOKEN_OPERATOR, start, next + 1,
                                          .operation = classad_operator_of(CLASSAD_ELVIS)};
    }
    if (start[0] == '/' && start[1] == '*')
        return bad(start, "the comment does not end");
    for (size_t length = strchr("()[]{},;.", *start) ? 0 : strnlen(start, 3); length > 0;
         length--) {
        const struct classad_operator *operation = classad_operator_spelled(start, length);
        if (operation != NULL)
            return (struct classad_token){TOKEN_OPERATOR, start, start + length,
                                          .operation = operation};
    }
    if (strchr("()[]{},;.?:=", *start) != NULL)
        return (struct classad_token){.kind = TOKEN_MARK, .start = start, .end = start + 1};
    if (starts_with(start, "$("))
        return bad(start, "a $(MACRO) is not expanded here");
    if (starts_with(start, "\u201C") || starts_with(start, "\u201D"))
        return bad(start, "a curly quote; type a plain \"");
    return bad(start, "this character cannot stand outside a string");
}

struct classad_token classad_lex(struct arena *arena, const char *text,
                                 enum classad_dialect dialect, bool operand_due)
{
    const char *start = skip_space(text);
    if (*start == '\0')
        return (struct classad_token){.kind = TOKEN_END, .start = start, .end = start};
    if (starts_number(start + (operand_due && *start == '-')))
        return lex_number(start);
    if (classad_is_name_char(*start))
        return lex_word(start);
    if (*start == '"' || *start == '\'')
        return lex_quoted(arena, start, dialect);
    return lex_symbol(start);
}
