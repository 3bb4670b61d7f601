/* A struct as a CSV row. One table of fields drives both writing and reading. */
#ifndef ELBOWROOM_BASE_RECORD_H
#define ELBOWROOM_BASE_RECORD_H

#include "base/resources.h"

#include <stdio.h>

enum field_type {
    FIELD_TEXT,     /* const char * */
    FIELD_NUMBER,   /* int64_t, from 0 to QUANTITY_MAX */
    FIELD_OPTIONAL, /* the same, but 0 is written as an empty cell */
    FIELD_REAL,     /* double; 0 is an empty cell */
    FIELD_SWITCH,   /* bool: yes, or an empty cell */
    FIELD_CUSTOM,   /* int64_t[RESOURCE_LIMIT], of which the custom ones: "fpga=1 licenses=2" */
    FIELD_WORD      /* an enum, by its `words` */
};

struct field {
    const char *column;
    enum field_type type;
    size_t offset;
    const char *const *words;
};

/* Fields that stand together at `offset` in a larger struct, such as a shape. */
struct field_group {
    const struct field *fields; /* up to one whose column is NULL */
    size_t offset;
};

#define RECORD_GROUP_LIMIT 5

/* One kind of row. */
struct record_type {
    const char *kind;
    size_t size; /* of the struct */
    struct field_group groups[RECORD_GROUP_LIMIT];
};

#define CELL_SIZE ((size_t)CUSTOM_TEXT_SIZE)

/* Returns the field of `record` as text, which may be in `cell`; NULL if it has none. */
const char *field_format(const struct field *field, const void *record, char cell[CELL_SIZE]);

/* Sets the field from text; an empty cell is zero. Strings are shared through `strings`. */
int field_parse(const struct field *field, void *record, const char *text, struct index *strings,
                struct error *error);

#endif
