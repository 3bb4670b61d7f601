#include "base/record.h"

#include "base/text.h"
#include "base/units.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Most cells of a large stream are numbers, and snprintf would be most of the time spent. */
static const char *format_number(int64_t number, char cell[CELL_SIZE])
{
    char *at = cell + CELL_SIZE - 1;
    *at = '\0';
    number = number < 0 ? 0 : number > QUANTITY_MAX ? QUANTITY_MAX : number;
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
    case FIELD_EMPTY:
        return *(const bool *)value ? "" : NULL;
    case FIELD_REAL:
        snprintf(cell, CELL_SIZE, "%.15g", *(const double *)value);
        return *(const double *)value == 0 || !isfinite(*(const double *)value) ? "" : cell;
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
    char digits[CELL_SIZE];
    const char *point = strchr(text, '.');
    if (point != NULL && point > text && (size_t)(point - text) < CELL_SIZE &&
        point[1 + strspn(point + 1, "0")] == '\0') {
        strlcpy(digits, text, (size_t)(point - text) + 1);
        text = digits;
    }
    return parse_integer(text, 0, QUANTITY_MAX, value, error);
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
        return parse_whole(empty ? "0" : text, value, error);
    case FIELD_EMPTY:
        *(bool *)value = empty;
        return 0;
    case FIELD_REAL:
        return parse_real(text, value, error);
    case FIELD_SWITCH:
        return parse_switch(empty ? "no" : text, value, error);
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

/* Readers drop the space around a cell that is not quoted. */
static bool needs_quotes(const char *cell, size_t length)
{
    return strpbrk(cell, ",\"\r\n") != NULL || strchr(" \t", cell[0]) != NULL ||
           strchr(" \t", cell[length - 1]) != NULL;
}

void csv_write_row(FILE *file, const char *const cells[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t length = is_blank(cells[i]) ? 0 : strlen(cells[i]);
        if (length > 0 && needs_quotes(cells[i], length))
            csv_fwrite(file, cells[i], length);
        else if (length > 0)
            fwrite_unlocked(cells[i], 1, length, file);
        putc_unlocked(i + 1 < count ? ',' : '\n', file);
    }
}
