#include "stream/layout.h"

#include "base/text.h"

#include <string.h>

struct sheet_writer {
    const struct sheet_type *type;
    FILE *file;
    struct index columns;
    const struct layout *layouts;
    const char **cells;
    char (*buffers)[CELL_SIZE];
};

struct sheet_writer *sheet_writer_new(const struct sheet_type *type, FILE *file,
                                      struct arena *arena)
{
    struct sheet_writer *writer = arena_alloc(arena, 1, sizeof *writer);
    if (writer == NULL)
        return NULL;
    *writer = (struct sheet_writer){.type = type, .file = file, .columns = {.arena = arena}};
    index_add(&writer->columns, "kind");
    const char *rest = type->first_columns;
    for (const char *column; (column = list_next(arena, &rest, " ")) != NULL;)
        index_add(&writer->columns, column);
    writer->layouts = lay_out(type, &writer->columns);
    writer->cells = arena_alloc(arena, writer->columns.count, sizeof *writer->cells);
    writer->buffers = arena_alloc(arena, writer->columns.count, sizeof *writer->buffers);
    return arena->failed ? NULL : writer;
}

static void finish_row(struct sheet_writer *writer, const char *kind)
{
    writer->cells[0] = kind;
    csv_write_row(writer->file, writer->cells, writer->columns.count);
    memset(writer->cells, 0, writer->columns.count * sizeof *writer->cells);
}

void sheet_write_header(struct sheet_writer *writer)
{
    for (size_t i = 0; i < writer->columns.count; i++)
        writer->cells[i] = writer->columns.entries[i].key;
    finish_row(writer, "kind");
}

void sheet_write(struct sheet_writer *writer, size_t type, const void *record)
{
    const struct layout *layout = &writer->layouts[type];
    for (size_t i = 0; i < layout->count; i++) {
        const size_t column = layout->fields[i].column;
        const char *cell = field_format(&layout->fields[i].field, record, writer->buffers[column]);
        if (cell != NULL)
            writer->cells[column] = cell;
    }
    finish_row(writer, writer->type->types[type]->kind);
}

int sheet_write_end(struct sheet_writer *writer, struct error *error)
{
    /* A stream that has lost a row must not look whole. */
    if (arena_check(writer->columns.arena, error) < 0)
        return -1;
    if (!ferror(writer->file))
        finish_row(writer, "end");
    if (fflush(writer->file) != 0 || ferror(writer->file))
        return fail_errno(error, "cannot write the stream");
    return 0;
}
