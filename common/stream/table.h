/* A table for people, with aligned columns; or the same rows as CSV. */
#ifndef ELBOWROOM_STREAM_TABLE_H
#define ELBOWROOM_STREAM_TABLE_H

#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>

struct table {
    struct arena *arena;
    /* Up to a NULL. A heading that starts with '>' is aligned right, without that character. */
    const char *const *headings;
    size_t width; /* the last column is wrapped to keep within this; 0 for no limit */
    const char **cells;
    size_t cell_count;
};

/* Each adds the next cell, row by row. Failure sticks to the arena. Text is not copied. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, int64_t number);
void table_printf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Cells are made printable, and very long names are cut. The caller checks ferror. */
void table_print(const struct table *table, FILE *file);
void table_print_csv(const struct table *table, FILE *file);

/* Prints text from column `indent`, where the cursor is, wrapped at spaces, and ends the line. */
void print_wrapped(FILE *file, const char *text, size_t indent, size_t width);

#endif
