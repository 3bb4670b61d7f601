#include "csv/reader.h"

#include "csv/formula.h"

#include <csv.h>
#include <string.h>

struct reader {
    struct lines *lines;
    csv_visit visit;
    void *context;
    struct error *error;
    int status; /* of the last visit */

    struct csv_parser parser;
    struct arena arena; /* of the row */
    size_t row_bytes;
    struct csv_row row;
};

static void take_cell(void *bytes, size_t length, void *context)
{
    struct reader *reader = context;
    struct csv_row *row = &reader->row;
    if (row->count == COLUMN_LIMIT)
        row->fault = "more than the limit of " COLUMN_LIMIT_TEXT;
    else
        row->cells[row->count++] =
            length == 0 ? "" : formula_unguard(arena_strndup(&reader->arena, bytes, length));
}

static void end_row(int terminator, void *context)
{
    struct reader *reader = context;
    (void)terminator;
    if (reader->status == 0)
        reader->status = arena_check(&reader->arena, reader->error);
    if (reader->status == 0)
        reader->status = reader->visit(reader->context, &reader->row, reader->error);
    arena_reset(&reader->arena);
    reader->row.count = reader->row_bytes = 0;
    reader->row.fault = NULL;
    reader->row.misquoted = false;
}

static void start_parser(struct csv_parser *parser)
{
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_blk_size(parser, (size_t)64 * 1024);
}

static void give_up_row(struct reader *reader, const char *fault)
{
    reader->row.fault = fault;
    end_row(0, reader);
    csv_free(&reader->parser);
    start_parser(&reader->parser);
}

static bool parse(struct reader *reader, const char *bytes, size_t length)
{
    if (csv_parse(&reader->parser, bytes, length, take_cell, end_row, reader) == length)
        return true;
    reader->row.misquoted = csv_error(&reader->parser) == CSV_EPARSE;
    reader->arena.failed |= !reader->row.misquoted;
    give_up_row(reader, "a stray quote in a cell");
    return false;
}

static void finish_row(struct reader *reader)
{
    if (csv_fini(&reader->parser, take_cell, end_row, reader) != 0)
        give_up_row(reader, "a quote is never closed: the stream is cut off");
}

static void take_line(struct reader *reader)
{
    const struct lines *lines = reader->lines;
    const char *line_end = lines->crlf ? "\r\n" : "\n";
    if (reader->row_bytes == 0)
        reader->row.line = lines->number;
    reader->row_bytes += lines->length;
    if (lines->fault != NULL)
        give_up_row(reader, lines->fault);
    else if (reader->row_bytes > LINE_LIMIT)
        give_up_row(reader, "the row is longer than the limit of " LINE_LIMIT_TEXT);
    else if (parse(reader, lines->line, lines->length))
        parse(reader, line_end, strlen(line_end));
}

int csv_read_rows(struct lines *lines, enum csv_rows rows, csv_visit visit, void *context,
                  struct error *error)
{
    struct reader reader = {.lines = lines, .visit = visit, .context = context, .error = error};
    start_parser(&reader.parser);
    for (int got = 1; got != 0 && reader.status == 0;) {
        got = lines_next(lines, error);
        if (got < 0 && lines->fault == NULL)
            reader.status = -1;
        else if (got != 0)
            take_line(&reader);
        if (got == 0 || rows == CSV_ROWS_ARE_LINES)
            finish_row(&reader);
    }
    csv_free(&reader.parser);
    arena_free(&reader.arena);
    return reader.status < 0 ? -1 : 0;
}
