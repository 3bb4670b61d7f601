#include "stream/layout.h"

#include "base/lines.h"
#include "base/text.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#define COLUMN_LIMIT ((size_t)1000)

struct reader {
    const struct sheet_type *type;
    const char *source;
    sheet_visit visit;
    void *context;
    struct error *error;
    struct lines lines;

    struct index columns;
    struct index *strings;  /* by column, so that the few owners stay in the processor's cache */
    struct layout *layouts; /* NULL until the header is read */
    size_t width;
    size_t kind_column;
    size_t last_type;

    struct text row; /* the cells so far, each followed by a NUL */
    uint32_t
        starts[COLUMN_LIMIT]; /* empty cells, which are most, are the NUL that starts the row */
    size_t cell_count;
    size_t row_bytes;
    long row_line;
    bool ended, failed;
};

static const char *cell(const struct reader *reader, size_t column)
{
    /* A column that the stream lacks is numbered past its last. */
    return column < reader->cell_count ? reader->row.bytes + reader->starts[column] : "";
}

static void take_cell(void *bytes, size_t length, void *context)
{
    struct reader *reader = context;
    const size_t column = reader->cell_count++;
    if (length == 0 || column >= COLUMN_LIMIT)
        return;
    reader->starts[column] = (uint32_t)reader->row.length;
    text_add_bytes(&reader->row, bytes, length + 1);
}

static int refuse_header(const struct reader *reader)
{
    const char *first = cell(reader, 0);
    if (strncasecmp(first, "kind", 4) == 0 && first[4] != '\0' && strchr(";\t|", first[4]))
        return fail(reader->error, "columns are separated by %s; save it as CSV with commas",
                    first[4] == ';'    ? "semicolons"
                    : first[4] == '\t' ? "tabs"
                                       : "bars");
    return fail(reader->error,
                "not the CSV that %s writes: the first line must be its header, with the column "
                "`kind`",
                reader->source);
}

static int take_header(struct reader *reader)
{
    struct arena *arena = reader->columns.arena;
    for (char *at = reader->row.bytes; at < reader->row.bytes + reader->row.length; at++)
        *at = (char)(*at == ' ' ? '_' : tolower((unsigned char)*at));
    reader->width = reader->cell_count;
    for (size_t i = 0; i < reader->width; i++) {
        const char *name =
            is_blank(cell(reader, i)) ? arena_printf(arena, ",%zu", i) : cell(reader, i);
        if (index_add(&reader->columns, name) < i)
            return index_find(&reader->columns, "kind") == NOT_FOUND
                       ? refuse_header(reader)
                       : fail(reader->error, "the column %.60s is there twice", name);
    }
    reader->kind_column = index_find(&reader->columns, "kind");
    if (reader->kind_column == NOT_FOUND)
        return refuse_header(reader);
    reader->layouts = lay_out(reader->type, &reader->columns);
    for (size_t i = 0; reader->layouts != NULL && i < reader->type->type_count; i++)
        reader->layouts[i].record = arena_alloc(arena, 1, reader->type->types[i]->size);
    reader->strings = arena_alloc(arena, reader->columns.count, sizeof *reader->strings);
    for (size_t i = 0; reader->strings != NULL && i < reader->columns.count; i++)
        reader->strings[i].arena = arena;
    return arena_check(arena, reader->error);
}

/* Most cells are as in the last row of their kind, whose record still holds their value. */
static bool is_unchanged(const struct placed_field *at, const char *record, const char *text)
{
    if (text[0] == '\0')
        return at->was_empty;
    return at->field.type == FIELD_TEXT &&
           same_text(*(const char *const *)(const void *)(record + at->field.offset), text);
}

static int take_record(struct reader *reader, size_t type)
{
    const struct layout layout = reader->layouts[type];
    for (struct placed_field *at = layout.fields; at < layout.fields + layout.count; at++) {
        const char *text = cell(reader, at->column);
        if (is_unchanged(at, layout.record, text))
            continue;
        at->was_empty = text[0] == '\0';
        if (at->column >= reader->width && reader->type->needs_them &&
            list_has(reader->type->first_columns, " ", at->field.column))
            return fail(reader->error, "the header lacks the column %s, which this row needs",
                        at->field.column);
        if (field_parse(&at->field, layout.record, text, &reader->strings[at->column],
                        reader->error) < 0)
            return -1;
    }
    reader->last_type = type;
    return reader->visit(reader->context, type, layout.record, reader->error);
}

static int take_row(struct reader *reader)
{
    if (arena_check(reader->row.arena, reader->error) < 0)
        return -1;
    if (reader->cell_count > COLUMN_LIMIT)
        return fail(reader->error, "more than the limit of %zu columns", COLUMN_LIMIT);
    if (reader->row.length == 1)
        return 0; /* nothing but commas */
    if (reader->layouts == NULL)
        return take_header(reader);
    if (reader->ended)
        return fail(reader->error, "a row follows the `end` row; give one stream at a time");
    if (reader->cell_count != reader->width)
        return fail(reader->error, "the row has %zu cells, but the header has %zu%s",
                    reader->cell_count, reader->width,
                    reader->lines.unterminated ? ": the stream is cut off" : "");
    const char *kind = cell(reader, reader->kind_column);
    if (strcmp(kind, reader->type->types[reader->last_type]->kind) == 0)
        return take_record(reader, reader->last_type);
    reader->ended = strcasecmp(kind, "end") == 0;
    if (reader->ended)
        return reader->visit(reader->context, SHEET_END, NULL, reader->error);
    for (size_t type = 0; type < reader->type->type_count; type++) {
        if (strcasecmp(kind, reader->type->types[type]->kind) == 0)
            return take_record(reader, type);
    }
    return 0;
}

static void start_row(struct reader *reader)
{
    text_clear(&reader->row);
    text_add_bytes(&reader->row, "", 1);
    memset(reader->starts, 0, MIN(reader->cell_count, COLUMN_LIMIT) * sizeof *reader->starts);
    reader->cell_count = reader->row_bytes = 0;
}

static void end_row(int terminator, void *context)
{
    struct reader *reader = context;
    (void)terminator;
    if (!reader->failed && take_row(reader) < 0) {
        error_prefix(reader->error, "%s:%ld", reader->lines.name, reader->row_line);
        reader->failed = true;
    }
    start_row(reader);
}

static bool feed(struct reader *reader, struct csv_parser *parser, const char *from, const char *to)
{
    const size_t length = (size_t)(to - from);
    return csv_parse(parser, from, length, take_cell, end_row, reader) == length;
}

/* A row is mostly the empty cells of other kinds' columns. Once libcsv has taken one comma of a
 * long run for the end of a cell, the rest of the run needs only counting. */
static bool feed_cells(struct reader *reader, struct csv_parser *parser, const char *at,
                       const char *end)
{
    for (const char *run = NULL; (run = strstr(at, ",,,,,,,,")) != NULL;) {
        if (!feed(reader, parser, at, run + 1))
            return false;
        const size_t cells = reader->cell_count;
        if (!feed(reader, parser, run + 1, run + 2))
            return false;
        at = run + 2;
        if (reader->cell_count > cells) {
            const size_t empty = strspn(at, ",");
            reader->cell_count += empty;
            at += empty;
        }
    }
    return feed(reader, parser, at, end);
}

static int feed_line(struct reader *reader, struct csv_parser *parser)
{
    const struct lines *lines = &reader->lines;
    const char *line_end = lines->crlf ? "\r\n" : "\n";
    if (reader->row_bytes == 0)
        reader->row_line = lines->number;
    reader->row_bytes += lines->length;
    if (reader->row_bytes > LINE_LIMIT)
        return fail(reader->error, "%s:%ld: the row is longer than the limit of %zu MB",
                    lines->name, reader->row_line, LINE_LIMIT >> 20);
    if (feed_cells(reader, parser, lines->line, lines->line + lines->length) &&
        feed(reader, parser, line_end, strchr(line_end, '\0')))
        return reader->failed ? -1 : 0;
    if (reader->failed)
        return -1;
    if (reader->layouts == NULL)
        return fail_at(lines, reader->error, "not the CSV, separated by commas, that %s writes",
                       reader->source);
    return fail_at(lines, reader->error, "%s",
                   csv_error(parser) == CSV_EPARSE ? "a stray quote in a cell" : "out of memory");
}

static int read_rows(struct reader *reader, struct csv_parser *parser)
{
    int got = 0;
    start_row(reader);
    while ((got = lines_next(&reader->lines, reader->error)) > 0) {
        if (feed_line(reader, parser) < 0)
            return -1;
    }
    if (got < 0)
        return -1;
    if (csv_fini(parser, take_cell, end_row, reader) != 0)
        return fail(reader->error, "%s:%ld: a quote is never closed: the stream is cut off",
                    reader->lines.name, reader->row_line);
    if (reader->layouts == NULL)
        return fail(reader->error, "%s:1: empty, where the output of %s should be",
                    reader->lines.name, reader->source);
    if (!reader->ended)
        return fail_at(&reader->lines, reader->error, "no `end` row: the output of %s is cut off",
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
                            .error = error,
                            .columns = {.arena = arena},
                            .row = {.arena = arena}};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_blk_size(&parser, (size_t)64 * 1024);
    int result = lines_open(&reader.lines, path, error);
    if (result == 0)
        result = read_rows(&reader, &parser);
    lines_close(&reader.lines);
    csv_free(&parser);
    return result;
}
