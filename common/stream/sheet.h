/* A stream: one rectangular CSV whose first column says what kind of record each row is. */
#ifndef ELBOWROOM_STREAM_SHEET_H
#define ELBOWROOM_STREAM_SHEET_H

#include "base/record.h"

/* The kinds of row in one kind of stream. Its columns are `kind`, then the types' fields. */
struct sheet_type {
    const struct record_type *const *types;
    size_t type_count;
    const char *first_columns; /* those of format 1, in its order, separated by spaces */
    bool needs_them; /* reading a row fails if the stream lacks one of those that it has */
};

struct sheet_writer;

/* Returns NULL when memory runs out. Writes nothing yet. */
struct sheet_writer *sheet_writer_new(const struct sheet_type *type, FILE *file,
                                      struct arena *arena);
void sheet_write_header(struct sheet_writer *writer);

/* Writes a record of type number `type`. */
void sheet_write(struct sheet_writer *writer, size_t type, const void *record);

/* Writes the row of kind `end`, flushes, and fails if any write has. */
int sheet_write_end(struct sheet_writer *writer, struct error *error);

/* The type of the `end` row, whose record is NULL. */
#define SHEET_END SIZE_MAX

/* Gets each record, which it copies if it wants it. The reader adds file and line to its error. */
typedef int (*sheet_visit)(void *context, size_t type, const void *record, struct error *error);

/*
 * Reads a stream up to its `end` row, and fails without one. Columns are found by name; unknown
 * columns and kinds are skipped. `path` may be "-". `source` names the program that writes it.
 */
int sheet_read(const struct sheet_type *type, const char *path, const char *source,
               sheet_visit visit, void *context, struct arena *arena, struct error *error);

#endif
