/* Writes all of the programs' CSV. */
#ifndef ELBOWROOM_CSV_WRITER_H
#define ELBOWROOM_CSV_WRITER_H

#include "base/arena.h"

#include <stdio.h>

/*
 * Writes one RFC 4180 row, ending in LF, with no cell that a spreadsheet would run. A NULL cell is
 * empty. The caller checks ferror and the arena.
 */
void csv_write_row(FILE *file, const char *const cells[], size_t count, struct arena *arena);

#endif
