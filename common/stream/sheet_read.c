#include "stream/layout.h"

#include "base/text.h"
#include "csv/reader.h"

#include <ctype.h>
#include <string.h>

struct reader {
    const struct sheet_type *type;
    const char *source;
    sheet_visit visit;
    void *context;
    struct lines lines;

    struct index columns;   /* those that the stream lacks are numbered past its last */
    struct index *strings;  /* by column, so that the few owners stay in the processor's cache */
    struct layout *layouts; /* NULL until the header is read */
    size_t width;
    size_t kind_column;
    bool ended;
};

static int refuse_header(const struct reader *reader, const char *first, struct error *error)
{
    if (strncasecmp(first, "kind", 4) == 0 && first[4] != '\0' && strchr(";\t|", first[4]))
        return fail(error, "columns are separated by %s; save it as CSV with commas",
                    first[4] == ';'    ? "semicolons"
                    : first[4] == '\t' ? "tabs"
                                       : "bars");
    return fail(error,
                "not the CSV that %s writes: the first line must be its header, with the column "
                "`kind`",
                reader->source);
}

static const char *column_name(const struct csv_row *header, size_t column, struct arena *arena)
{
    struct text name = {.arena = arena};
    for (const char *at = header->cells[column]; *at != '\0'; at++)
        text_printf(&name, "%c", *at == ' ' ? '_' : tolower((unsigned char)*at));
    return name.length > 0 ? text_string(&name) : arena_printf(arena, ",%zu", column);
}

static const char *lacking_column(const struct reader *reader, const struct layout *layout)
{
    for (size_t i = 0; reader->type->needs_them && i < layout->count; i++) {
        const struct placed_field *at = &layout->fields[i];
        if (at->column >= reader->width &&
            list_has(reader->type->first_columns, " ", at->field.column))
            return at->field.column;
    }
    return NULL;
}

static int take_header(struct reader *reader, const struct csv_row *row, struct error *error)
{
    struct arena *arena = reader->columns.arena;
    reader->width = row->count;
    for (size_t i = 0; i < reader->width; i++) {
        const char *name = column_name(row, i, arena);
        if (index_add(&reader->columns, name) < i)
            return index_find(&reader->columns, "kind") == NOT_FOUND
                       ? refuse_header(reader, row->cells[0], error)
                       : fail(error, "the column %.60s is there twice", name);
    }
    reader->kind_column = index_find(&reader->columns, "kind");
    if (reader->kind_column == NOT_FOUND)
        return refuse_header(reader, row->cells[0], error);
    reader->layouts = lay_out(reader->type, &reader->columns);
    for (size_t i = 0; reader->layouts != NULL && i < reader->type->type_count; i++) {
        reader->layouts[i].record = arena_alloc(arena, 1, reader->type->types[i]->size);
        reader->layouts[i].lacking = lacking_column(reader, &reader->layouts[i]);
    }
    reader->strings = arena_alloc(arena, reader->columns.count, sizeof *reader->strings);
    for (size_t i = 0; reader->strings != NULL && i < reader->columns.count; i++)
        reader->strings[i].arena = arena;
    return arena_check(arena, error);
}

static int take_record(struct reader *reader, size_t type, const struct csv_row *row,
                       struct error *error)
{
    const struct layout layout = reader->layouts[type];
    if (layout.lacking != NULL)
        return fail(error, "the header lacks the column %s, which this row needs", layout.lacking);
    for (const struct placed_field *at = layout.fields; at < layout.fields + layout.count; at++) {
        const char *text = at->column < row->count ? row->cells[at->column] : "";
        if (field_parse(&at->field, layout.record, text, &reader->strings[at->column], error) < 0)
            return -1;
    }
    return reader->visit(reader->context, type, layout.record, error);
}

static bool is_only_commas(const struct csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (!is_blank(row->cells[i]))
            return false;
    }
    return true;
}

static int take_row(struct reader *reader, const struct csv_row *row, struct error *error)
{
    if (row->misquoted && reader->layouts == NULL)
        return fail(error, "not the CSV, separated by commas, that %s writes", reader->source);
    if (row->fault != NULL)
        return fail(error, "%s", row->fault);
    if (is_only_commas(row))
        return 0;
    if (reader->layouts == NULL)
        return take_header(reader, row, error);
    if (reader->ended)
        return fail(error, "a row follows the `end` row; give one stream at a time");
    if (row->count != reader->width)
        return fail(error, "the row has %zu cells, but the header has %zu%s", row->count,
                    reader->width, reader->lines.unterminated ? ": the stream is cut off" : "");
    const char *kind = row->cells[reader->kind_column];
    for (size_t type = 0; type < reader->type->type_count; type++) {
        if (strcasecmp(kind, reader->type->types[type]->kind) == 0)
            return take_record(reader, type, row, error);
    }
    reader->ended = strcasecmp(kind, "end") == 0;
    return reader->ended ? reader->visit(reader->context, SHEET_END, NULL, error) : 0;
}

static int visit_row(void *context, const struct csv_row *row, struct error *error)
{
    struct reader *reader = context;
    return take_row(reader, row, error) < 0
               ? fail_in(error, "%s:%ld", reader->lines.name, row->line)
               : 0;
}

static int read_rows(struct reader *reader, struct error *error)
{
    if (csv_read_rows(&reader->lines, CSV_ROWS_SPAN_LINES, visit_row, reader, error) < 0)
        return -1;
    if (reader->layouts == NULL)
        return fail(error, "%s:1: empty, where the output of %s should be", reader->lines.name,
                    reader->source);
    if (!reader->ended)
        return fail_at(&reader->lines, error, "no `end` row: the output of %s is cut off",
                       reader->source);
    return 0;
}

int sheet_read(const struct sheet_type *type, const char *path, const char *source,
               sheet_visit visit, void *context, struct arena *arena, struct error *error)
{
    struct reader reader = {.type = type,
                            .source = source,
                            .visit = visit,
                            .context = context,
                            .columns = {.arena = arena}};
    const int result = lines_open(&reader.lines, path, error) < 0 ? -1 : read_rows(&reader, error);
    lines_close(&reader.lines);
    return result;
}
