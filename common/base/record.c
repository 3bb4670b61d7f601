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
    /* Most cells are a few digits, for which strtonum would be most of the time spent. */
    int64_t number = 0;
    const char *end = text;
    for (; *end >= '0' && *end <= '9' && number <= QUANTITY_MAX; end++)
        number = 10 * number + (*end - '0');
    *value = number;
    if (*end == '\0' && number <= QUANTITY_MAX)
        return 0;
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
        return parse_whole(text, value, error);
    case FIELD_EMPTY:
        *(bool *)value = empty;
        return 0;
    case FIELD_REAL:
        return parse_real(text, value, error);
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

/* Readers drop the space around a cell that is not quoted. */
static bool is_dropped(char c)
{
    return c == ' ' || c == '\t';
}

void csv_flush(struct csv_output *output)
{
    fwrite(output->bytes, 1, output->used, output->file);
    output->used = 0;
}

void csv_put_marks(struct csv_output *output, char mark, size_t count)
{
    if (count > sizeof output->bytes - output->used)
        csv_flush(output);
    memset(output->bytes + output->used, mark, count);
    output->used += count;
}

void csv_put_cell(struct csv_output *output, const char *cell)
{
    const size_t plain = strcspn(cell, ",\"\r\n");
    const bool quoted = cell[plain] != '\0' || is_dropped(cell[0]) || is_dropped(cell[plain - 1]);
    if (!quoted && plain <= sizeof output->bytes - output->used) {
        memcpy(output->bytes + output->used, cell, plain);
        output->used += plain;
        return;
    }
    csv_flush(output);
    (void)(quoted ? csv_fwrite(output->file, cell, strlen(cell)) : fputs(cell, output->file));
}

void csv_write_row(FILE *file, const char *const cells[], size_t count)
{
    struct csv_output output;
    output.file = file;
    output.used = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_blank(cells[i]))
            csv_put_cell(&output, cells[i]);
        csv_put_marks(&output, i + 1 < count ? ',' : '\n', 1);
    }
    csv_flush(&output);
}
