/* What the pool's and the plan's streams share. */
#ifndef ELBOWROOM_STREAM_FIELDS_H
#define ELBOWROOM_STREAM_FIELDS_H

#include "reservation/marks.h"
#include "stream/sheet.h"
#include "stream/stream.h"

/* The first row of every stream. */
struct heading {
    enum stream stream;
    int64_t version;
    struct cycle cycle;
};

extern const struct record_type heading_type;
extern const struct record_type schedd_type;
extern const struct field job_fields[];        /* struct job, without its shape */
extern const struct field on_machine_fields[]; /* a struct that starts with a machine's name */

/* The fields of a struct start. */
#define JOB_ON_MACHINE_GROUPS                                                                      \
    {                                                                                              \
        {on_machine_fields, 0}, {job_fields, offsetof(struct start, job)},                         \
        {                                                                                          \
            shape_fields, offsetof(struct start, job.shape)                                        \
        }                                                                                          \
    }

/* Returns the program that writes the stream. */
const char *stream_source(enum stream stream);

/* Checks that the heading is the first, and of the stream wanted; then copies its cycle. */
int take_heading(const struct heading *heading, enum stream wanted, struct cycle *cycle,
                 struct error *error);

/* Fails unless a heading has been taken. */
int need_heading(const struct cycle *cycle, enum stream wanted, struct error *error);

/* Appends a copy of `record` to an array that arena_push_moving could grow. */
#define KEEP(arena, items, count, record, error)                                                   \
    keep_record((arena), &(items), &(count), sizeof(__typeof__(*(items))), (record), (error))
int keep_record(struct arena *arena, void *items_address, size_t *count, size_t size,
                const void *record, struct error *error);

#endif
