#include "base/record.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Most cells of a large stream are numbers, and snprintf would add a tenth to a cycle's CPU. */
static const char *format_number(int64_t number, char cell[CELL_SIZE])
{
    char *at = cell + CELL_SIZE - 1;
    *at = '\0';
    number = MAX(0, MIN(number, QUANTITY_MAX));
    do {
        *--at = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return at;
}

const char *field_format(const struct field *field, const void *record, char cell[CELL_SIZE])
{
    const void *value = (const char *)record + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        return or_blank(*(const char *const *)value);
    case FIELD_NUMBER:
        return format_number(*(const int64_t *)value, cell);
    case FIELD_OPTIONAL:
        return *(const int64_t *)value <= 0 ? "" : format_number(*(const int64_t *)value, cell);
    case FIELD_REAL:
        if (*(const double *)value == 0 || !isfinite(*(const double *)value))
            return "";
        snprintf(cell, CELL_SIZE, "%.15g", *(const double *)value);
        return cell;
    case FIELD_SWITCH:
        return *(const bool *)value ? "yes" : "";
    case FIELD_CUSTOM:
        return custom_format(value, cell);
    case FIELD_WORD:
        break;
    }
    return field->words[*(const unsigned *)value];
}

static int parse_real(const char *text, double *value, struct error *error)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return *end == '\0' && isfinite(*value) ? 0 : fail(error, "\"%.60s\" is not a number", text);
}

/* pandas saves the whole numbers of a column that has empty cells as "8.0". */
static int parse_whole(const char *text, int64_t *value, struct error *error)
{
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    if (end > text && *end == '.')
        end += 1 + strspn(end + 1, "0");
    if (*end != '\0' || *value < 0 || *value > QUANTITY_MAX)
        return fail(error, "\"%.60s\" is not a whole number from 0 to %" PRId64, text,
                    QUANTITY_MAX);
    return 0;
}

static int parse_word(const char *const *words, const char *text, unsigned *value,
                      struct error *error)
{
    for (*value = 0; words[*value] != NULL; ++*value) {
        if (text[0] == '\0' || strcasecmp(text, words[*value]) == 0)
            return 0;
    }
    *value = 0;
    error_set(error, "\"%.60s\" is none of:", text);
    for (const char *const *word = words; *word != NULL; word++) {
        strlcat(error->message, is_blank(*word) ? "" : " ", sizeof error->message);
        strlcat(error->message, *word, sizeof error->message);
    }
    return -1;
}

static int parse_value(const struct field *field, void *value, const char *text,
                       struct index *strings, struct error *error)
{
    const bool empty = text[0] == '\0';
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)value = empty ? "" : index_intern(strings, text);
        return arena_check(strings->arena, error);
    case FIELD_NUMBER:
    case FIELD_OPTIONAL:
        *(int64_t *)value = 0;
        return empty ? 0 : parse_whole(text, value, error);
    case FIELD_REAL:
        *(double *)value = 0;
        return empty ? 0 : parse_real(text, value, error);
    case FIELD_SWITCH:
        *(bool *)value = false;
        return empty ? 0 : parse_switch(text, value, error);
    case FIELD_CUSTOM:
        return custom_parse(text, true, value, error);
    case FIELD_WORD:
        break;
    }
    return parse_word(field->words, text, value, error);
}

int field_parse(const struct field *field, void *record, const char *text, struct index *strings,
                struct error *error)
{
    if (parse_value(field, (char *)record + field->offset, text, strings, error) < 0)
        return fail_in(error, "column %s", field->column);
    return 0;
}
