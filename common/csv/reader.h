/* Reads all of the programs' CSV, row by row, and gives each cell as the writer was given it. */
#ifndef ELBOWROOM_CSV_READER_H
#define ELBOWROOM_CSV_READER_H

#include "base/arena.h"
#include "base/lines.h"

#define COLUMN_LIMIT ((size_t)1000)
#define COLUMN_LIMIT_TEXT "1000 columns"

/* Good during the visit. */
struct csv_row {
    const char *cells[COLUMN_LIMIT];
    size_t count;
    long line;         /* its first */
    const char *fault; /* NULL, or why the row cannot be read; it has the cells before that */
    bool misquoted;    /* the fault is a stray quote, as in a file that is not CSV */
};

/* Returns 0 to go on, 1 to stop reading, or -1. */
typedef int (*csv_visit)(void *context, const struct csv_row *row, struct error *error);

enum csv_rows {
    CSV_ROWS_SPAN_LINES,
    CSV_ROWS_ARE_LINES /* so a quote that is left open cannot swallow the rows after it */
};

/* Visits every row, faulty ones too, but no empty line. Returns 0 or -1. */
int csv_read_rows(struct lines *lines, enum csv_rows rows, csv_visit visit, void *context,
                  struct error *error);

#endif
