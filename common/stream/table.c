#include "stream/table.h"

#include "base/text.h"
#include "csv/writer.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define GUTTER ((size_t)2)
#define NARROWEST_WRAP ((size_t)32)
#define HANGING_INDENT ((size_t)4)

void table_text(struct table *table, const char *text)
{
    const char **cell = ARENA_PUSH(table->arena, table->cells, table->cell_count);
    if (cell != NULL)
        *cell = or_blank(text);
}

void table_number(struct table *table, int64_t number)
{
    table_printf(table, "%" PRId64, number);
}

void table_printf(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    table_text(table, arena_vprintf(table->arena, format, arguments));
    va_end(arguments);
}

static void pad(FILE *file, size_t count)
{
    fprintf(file, "%*s", (int)count, "");
}

void print_wrapped(FILE *file, const char *text, size_t indent, size_t width)
{
    size_t column = indent;
    for (const char *word = text; *word != '\0';) {
        const size_t length = strcspn(word, " ");
        const size_t characters = bytes_width(word, length);
        if (word > text && width > 0 && column + 1 + characters > width) {
            putc('\n', file);
            pad(file, column = indent);
        } else if (word > text) {
            putc(' ', file);
            column++;
        }
        fwrite(word, 1, length, file);
        column += characters;
        word += length + (word[length] == ' ');
    }
    putc('\n', file);
}

/* Returns the headings and then the cells, or NULL. */
static const char **all_cells(const struct table *table, size_t *columns)
{
    for (*columns = 0; table->headings[*columns] != NULL;)
        ++*columns;
    const char **cells = arena_alloc(table->arena, *columns + table->cell_count, sizeof *cells);
    if (cells == NULL || *columns == 0)
        return NULL;
    for (size_t i = 0; i < *columns; i++)
        cells[i] = table->headings[i] + (table->headings[i][0] == '>');
    for (size_t i = 0; i < table->cell_count; i++)
        cells[*columns + i] = table->cells[i];
    return cells;
}

static void print_row(const struct table *table, const char *const cells[], const size_t widths[],
                      size_t columns, FILE *file)
{
    size_t cursor = 0;
    size_t left = 0;
    for (size_t i = 0; i < columns; left += widths[i++] + GUTTER) {
        const size_t width = text_width(cells[i]);
        const bool right = table->headings[i][0] == '>';
        if (width == 0)
            continue;
        if (i + 1 == columns && !right && table->width > 0 && left + widths[i] > table->width) {
            /* Too little is left of the line, so the last cell goes below the others. */
            if (left + NARROWEST_WRAP > table->width) {
                putc('\n', file);
                cursor = 0;
                left = HANGING_INDENT;
            }
            pad(file, left - cursor);
            print_wrapped(file, cells[i], left, table->width);
            return;
        }
        const size_t start = left + (right ? widths[i] - width : 0);
        pad(file, start - cursor);
        fputs(cells[i], file);
        cursor = start + width;
    }
    putc('\n', file);
}

void table_print(const struct table *table, FILE *file)
{
    size_t columns = 0;
    const char **cells = all_cells(table, &columns);
    size_t *widths = arena_alloc(table->arena, columns, sizeof *widths);
    if (cells == NULL || widths == NULL)
        return;
    for (size_t i = 0; i < columns + table->cell_count; i++) {
        /* A long cell pads every row, unless it is the last. */
        cells[i] = (i + 1) % columns != 0 ? abridged(table->arena, cells[i], SHOWN_NAME_BYTES)
                   : table->width > 0     ? readable(table->arena, cells[i])
                                          : printable(table->arena, cells[i]);
        widths[i % columns] = MAX(widths[i % columns], text_width(cells[i]));
    }
    for (size_t first = 0; first <= table->cell_count; first += columns)
        print_row(table, cells + first, widths, columns, file);
}

void table_print_csv(const struct table *table, FILE *file)
{
    size_t columns = 0;
    const char **cells = all_cells(table, &columns);
    for (size_t first = 0; cells != NULL && first <= table->cell_count; first += columns)
        csv_write_row(file, cells + first, columns, table->arena);
}
