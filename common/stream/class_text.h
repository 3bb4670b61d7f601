/* A set of machine classes as one cell: numbers and ranges, such as "0-14 17 20-33". */
#ifndef ELBOWROOM_STREAM_CLASS_TEXT_H
#define ELBOWROOM_STREAM_CLASS_TEXT_H

#include "base/text.h"
#include "model/pool.h"

#define CLASS_LIMIT INT64_C(1000000)

/* Replaces what `text` held. */
void class_set_format(const struct class_set *set, struct text *text);

/* Returns NULL on failure. */
struct class_set *class_set_parse(const char *text, struct arena *arena, struct error *error);

#endif
