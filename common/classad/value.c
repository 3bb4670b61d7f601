#include "classad/run.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool classad_as_real(struct classad_value value, double *real)
{
    if (value.type == CLASSAD_REAL)
        *real = value.real;
    else if (value.type == CLASSAD_INTEGER)
        *real = (double)value.integer;
    else if (value.type == CLASSAD_BOOLEAN)
        *real = value.boolean;
    return is_number(value);
}

bool classad_as_integer(struct classad_value value, int64_t *integer)
{
    if (value.type == CLASSAD_REAL && isnan(value.real))
        return false;
    if (value.type == CLASSAD_REAL && fabs(value.real) >= 0x1p63)
        *integer = value.real > 0 ? INT64_MAX : INT64_MIN;
    else if (value.type == CLASSAD_REAL)
        *integer = (int64_t)value.real;
    else if (value.type == CLASSAD_INTEGER)
        *integer = value.integer;
    else if (value.type == CLASSAD_BOOLEAN)
        *integer = value.boolean;
    return is_number(value);
}

bool classad_is_true(struct classad_value value)
{
    double real = 0;
    return value.type == CLASSAD_BOOLEAN ? value.boolean
                                         : classad_as_real(value, &real) && real != 0;
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == 0x7F;
}

/* `hazards` are further characters that must not appear as themselves. */
static void write_plain_string(struct text *text, const char *string, const char *hazards)
{
    bool literal = true;
    for (const char *at = string; *at != '\0'; at++)
        if (is_control(*at) || strchr(hazards, *at) != NULL || strcmp(at, "\\") == 0)
            literal = false;
    text_add(text, literal ? "\"" : "eval(\"\\\"");
    for (const char *at = string; *at != '\0'; at++) {
        if (!literal && (is_control(*at) || strchr("\"\\", *at) || strchr(hazards, *at)))
            text_printf(text, "\\%03o", (unsigned char)*at);
        else if (*at == '"')
            text_add(text, "\\\"");
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, literal ? "\"" : "\\\"\")");
}

static void write_escaped_string(struct text *text, const char *string)
{
    static const char special[] = "\a\b\f\n\r\t\v\\\"";
    text_add(text, "\"");
    for (const char *at = string; *at != '\0'; at++) {
        const char *found = strchr(special, *at);
        if (found != NULL)
            text_printf(text, "\\%c", "abfnrtv\\\""[found - special]);
        else if (is_control(*at) || (unsigned char)*at > 0x7F)
            text_printf(text, "\\%03o", (unsigned char)*at);
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, "\"");
}

static void write_real(struct text *text, double real, enum classad_dialect dialect)
{
    char digits[32];
    if (!isfinite(real)) {
        text_printf(text, "real(\"%s\")", isnan(real) ? "NaN" : real < 0 ? "-INF" : "INF");
    } else if (dialect == CLASSAD_ESCAPED && real != 0) {
        text_printf(text, "%.15E", real);
    } else {
        snprintf(digits, sizeof digits, "%.16G", real);
        text_printf(text, "%s%s", digits, strpbrk(digits, ".E") == NULL ? ".0" : "");
    }
}

void classad_write_value(struct text *text, struct classad_value value,
                         enum classad_dialect dialect)
{
    switch (value.type) {
    case CLASSAD_UNDEFINED:
        text_add(text, "undefined");
        break;
    case CLASSAD_ERROR:
        text_add(text, "error");
        break;
    case CLASSAD_BOOLEAN:
        text_add(text, value.boolean ? "true" : "false");
        break;
    case CLASSAD_INTEGER:
        text_printf(text, "%lld", (long long)value.integer);
        break;
    case CLASSAD_REAL:
        write_real(text, value.real, dialect);
        break;
    case CLASSAD_STRING:
        if (dialect == CLASSAD_PLAIN)
            write_plain_string(text, value.string, "");
        else
            write_escaped_string(text, value.string);
        break;
    case CLASSAD_LIST:
        text_add(text, "{ ");
        for (size_t i = 0; i < value.list->count; i++) {
            text_add(text, i > 0 ? "," : "");
            classad_write_value(text, value.list->items[i], dialect);
        }
        text_add(text, " }");
        break;
    case CLASSAD_AD:
        classad_write_record(text, value.nested->ad);
        break;
    case CLASSAD_UNKNOWN:
        text_printf(text, "unknown (%s)", value.why);
        break;
    }
}

const char *classad_value_text(struct arena *arena, struct classad_value value)
{
    struct text text = {.arena = arena};
    classad_write_value(&text, value, CLASSAD_PLAIN);
    return text_string(&text);
}

const char *classad_quote(struct arena *arena, const char *string)
{
    return classad_value_text(arena, string_value(string));
}

const char *classad_quote_for_config(struct arena *arena, const char *string)
{
    struct text text = {.arena = arena};
    write_plain_string(&text, string, "$");
    return text_string(&text);
}
