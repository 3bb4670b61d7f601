#include "stream/layout.h"

#include "base/text.h"

struct sheet_writer {
    const struct sheet_type *type;
    struct index columns;
    struct layout *layouts; /* by column; of two fields in one column, the later comes first */
    struct csv_output output;
};

static struct layout by_column(struct layout layout, const struct index *columns)
{
    struct layout sorted = {0};
    for (size_t column = 0; column < columns->count; column++) {
        for (size_t i = layout.count; i-- > 0;) {
            if (layout.fields[i].column == column &&
                ARENA_PUSH(columns->arena, sorted.fields, sorted.count) != NULL)
                sorted.fields[sorted.count - 1] = layout.fields[i];
        }
    }
    return sorted;
}

struct sheet_writer *sheet_writer_new(const struct sheet_type *type, FILE *file,
                                      struct arena *arena)
{
    struct sheet_writer *writer = arena_alloc(arena, 1, sizeof *writer);
    if (writer == NULL)
        return NULL;
    writer->type = type;
    writer->output.file = file;
    writer->columns.arena = arena;
    index_add(&writer->columns, "kind");
    const char *rest = type->first_columns;
    for (const char *column; (column = list_next(arena, &rest, " ")) != NULL;)
        index_add(&writer->columns, column);
    writer->layouts = lay_out(type, &writer->columns);
    for (size_t i = 0; writer->layouts != NULL && i < type->type_count; i++)
        writer->layouts[i] = by_column(writer->layouts[i], &writer->columns);
    return arena->failed ? NULL : writer;
}

void sheet_write_header(struct sheet_writer *writer)
{
    for (size_t i = 0; i < writer->columns.count; i++) {
        csv_put_cell(&writer->output, writer->columns.entries[i].key);
        csv_put_marks(&writer->output, i + 1 < writer->columns.count ? ',' : '\n', 1);
    }
}

static void write_row(struct sheet_writer *writer, const char *kind, struct layout layout,
                      const void *record)
{
    struct csv_output *output = &writer->output;
    char buffer[CELL_SIZE];
    size_t settled = 0;
    size_t written = 0;
    csv_put_cell(output, kind);
    for (size_t i = 0; i < layout.count; i++) {
        const struct placed_field *at = &layout.fields[i];
        const char *cell = at->column == settled ? NULL : field_format(&at->field, record, buffer);
        if (cell == NULL)
            continue;
        settled = at->column;
        if (cell[0] == '\0')
            continue;
        csv_put_marks(output, ',', at->column - written);
        csv_put_cell(output, cell);
        written = at->column;
    }
    csv_put_marks(output, ',', writer->columns.count - 1 - written);
    csv_put_marks(output, '\n', 1);
}

void sheet_write(struct sheet_writer *writer, size_t type, const void *record)
{
    write_row(writer, writer->type->types[type]->kind, writer->layouts[type], record);
}

int sheet_write_end(struct sheet_writer *writer, struct error *error)
{
    FILE *file = writer->output.file;
    csv_flush(&writer->output);
    /* A stream that has lost a row must not look whole. */
    if (arena_check(writer->columns.arena, error) < 0)
        return -1;
    if (!ferror(file))
        write_row(writer, "end", (struct layout){0}, NULL);
    csv_flush(&writer->output);
    if (fflush(file) != 0 || ferror(file))
        return fail_errno(error, "cannot write the stream");
    return 0;
}
