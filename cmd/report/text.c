/* The report as text for a mail. */
#include "formats.h"
#include "page.h"

#include "base/text.h"

#include <ctype.h>
#include <sys/param.h>

#define WIDTH 78
#define COLUMN_GAP 2

static void write_wrapped(FILE *file, const char *margin, const char *text)
{
    fputs(margin, file);
    print_wrapped(file, text, text_width(margin), WIDTH);
}

static size_t column_width(const struct table *table, size_t column)
{
    size_t width = text_width(table_heading(table, column));
    for (size_t i = column; i < table->cell_count; i += table_columns(table))
        width = MAX(width, text_width(table->cells[i]));
    return width;
}

static bool table_fits(const struct table *table)
{
    size_t total = 0;
    for (size_t column = 0; column < table_columns(table); column++)
        total += column_width(table, column) + COLUMN_GAP;
    return total <= WIDTH + COLUMN_GAP;
}

/* Writes the cells after the names, or their headings if `cells` is NULL. */
static void write_figures(const struct block *block, const char *const *cells, FILE *file)
{
    const struct table *table = &block->table;
    int owed = 0; /* no line ends in spaces */
    for (size_t column = block->name_columns; column < table_columns(table); column++) {
        const char *cell = cells != NULL ? cells[column] : table_heading(table, column);
        const int spare = (int)(column_width(table, column) - text_width(cell));
        const int before = table->headings[column][0] == '>' ? spare : 0;
        owed += COLUMN_GAP + before;
        if (!is_blank(cell)) {
            fprintf(file, "%*s%s", owed, "", cell);
            owed = 0;
        }
        owed += spare - before;
    }
    fputc('\n', file);
}

/* Names are never shortened. Where they leave too little room, they get a line of their own. */
static void write_table(const struct block *block, FILE *file)
{
    struct table table = block->table;
    table.width = WIDTH;
    if (block->name_columns == 0 || table_fits(&table)) {
        table_print(&table, file);
        return;
    }
    write_figures(block, NULL, file);
    for (size_t row = 0; row < table.cell_count; row += table_columns(&table)) {
        struct text names = {.arena = table.arena};
        for (size_t column = 0; column < block->name_columns; column++)
            text_printf(&names, "%s%s", column > 0 ? ": " : "", table.cells[row + column]);
        write_wrapped(file, "", text_string(&names));
        write_figures(block, table.cells + row, file);
    }
}

static void write_block(const struct block *block, struct arena *arena, FILE *file)
{
    switch (block->type) {
    case BLOCK_HEADING:
        for (const char *at = block->text; *at != '\0'; at++)
            fputc(toupper((unsigned char)*at), file);
        fputc('\n', file);
        break;
    case BLOCK_PARAGRAPH:
        write_wrapped(file, "", block->text);
        break;
    case BLOCK_CONCERN:
        write_wrapped(file, "* ", arena_printf(arena, "%s: %s", block->label, block->text));
        break;
    case BLOCK_MORE:
        fprintf(file, "  ... %s\n", block->text);
        break;
    case BLOCK_COMMAND:
        fprintf(file, "%s\n", block->text);
        break;
    case BLOCK_TABLE:
        write_table(block, file);
        break;
    case BLOCK_CHART:
    case BLOCK_FOLD:
    case BLOCK_FOLD_END:
        break;
    }
}

int text_write(const struct report *report, FILE *file, struct error *error)
{
    struct page page = {.report = report, .concern_limit = 2, .row_limit = 5};
    if (page_build(&page, error) < 0)
        return -1;
    write_wrapped(file, "", page.title);
    write_wrapped(file, "", page.subtitle);
    for (size_t i = 0; i < page.block_count; i++) {
        const struct block *block = &page.blocks[i];
        if (block->type == BLOCK_HEADING ||
            (block->type == BLOCK_PARAGRAPH && block[-1].type == BLOCK_TABLE))
            fputc('\n', file);
        write_block(block, report->arena, file);
    }
    return 0;
}
