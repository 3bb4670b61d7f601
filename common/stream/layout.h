/* Which column each field of each kind of row is in. For the sheet's reader and writer. */
#ifndef ELBOWROOM_STREAM_LAYOUT_H
#define ELBOWROOM_STREAM_LAYOUT_H

#include "stream/sheet.h"

struct placed_field {
    struct field field; /* its offset is from the start of the record */
    size_t column;
};

struct layout {
    struct placed_field *fields;
    size_t count;
    void *record;        /* for the reader: the last row of this kind */
    const char *lacking; /* for the reader: a column that such a row needs, and the stream lacks */
};

/* Returns a layout for each of the sheet's types, or NULL. Columns that are missing are added. */
struct layout *lay_out(const struct sheet_type *type, struct index *columns);

#endif
