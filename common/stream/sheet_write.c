#include "stream/layout.h"

#include "base/text.h"
#include "csv/writer.h"

#include <string.h>

struct sheet_writer {
    const struct sheet_type *type;
    struct index columns;
    struct layout *layouts;
    FILE *file;
    const char **cells;       /* of one row */
    char (*space)[CELL_SIZE]; /* for each of them */
};

struct sheet_writer *sheet_writer_new(const struct sheet_type *type, FILE *file,
                                      struct arena *arena)
{
    struct sheet_writer *writer = arena_alloc(arena, 1, sizeof *writer);
    if (writer == NULL)
        return NULL;
    writer->type = type;
    writer->file = file;
    writer->columns.arena = arena;
    index_add(&writer->columns, "kind");
    const char *rest = type->first_columns;
    for (const char *column; (column = list_next(arena, &rest, " ")) != NULL;)
        index_add(&writer->columns, column);
    writer->layouts = lay_out(type, &writer->columns);
    writer->cells = arena_alloc(arena, writer->columns.count, sizeof *writer->cells);
    writer->space = arena_alloc(arena, writer->columns.count, sizeof *writer->space);
    return arena->failed ? NULL : writer;
}

void sheet_write_header(struct sheet_writer *writer)
{
    for (size_t i = 0; i < writer->columns.count; i++)
        writer->cells[i] = writer->columns.entries[i].key;
    csv_write_row(writer->file, writer->cells, writer->columns.count, writer->columns.arena);
}

/* Of two fields in one column, the later counts if it has a text. */
static void write_row(struct sheet_writer *writer, const char *kind, struct layout layout,
                      const void *record)
{
    memset(writer->cells, 0, writer->columns.count * sizeof *writer->cells);
    writer->cells[0] = kind;
    for (size_t i = 0; i < layout.count; i++) {
        const struct placed_field *at = &layout.fields[i];
        const char *cell = field_format(&at->field, record, writer->space[at->column]);
        if (cell != NULL)
            writer->cells[at->column] = cell;
    }
    csv_write_row(writer->file, writer->cells, writer->columns.count, writer->columns.arena);
}

void sheet_write(struct sheet_writer *writer, size_t type, const void *record)
{
    write_row(writer, writer->type->types[type]->kind, writer->layouts[type], record);
}

int sheet_write_end(struct sheet_writer *writer, struct error *error)
{
    FILE *file = writer->file;
    /* A stream that has lost a row must not look whole. */
    if (arena_check(writer->columns.arena, error) < 0)
        return -1;
    if (!ferror(file))
        write_row(writer, "end", (struct layout){0}, NULL);
    if (fflush(file) != 0 || ferror(file))
        return fail_errno(error, "cannot write the stream");
    return 0;
}
