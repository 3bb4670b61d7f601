/* The one reader and writer of the marks in a machine's ad. docs/streams.md lists them. */
#ifndef ELBOWROOM_RESERVATION_MARKS_H
#define ELBOWROOM_RESERVATION_MARKS_H

#include "base/record.h"
#include "base/text.h"
#include "classad/eval.h"
#include "model/pool.h"

/* Of a machine's array of reservations, up to a NULL column: the first place, and the others. */
extern const struct field marks_fields[], keep_fields[];

/* Returns the attributes for marks_read; NULL without memory. */
const char *const *mark_attributes(struct arena *arena);

/* Anyone with WRITE can set a mark, so one that makes no sense leaves the record as it was. */
void mark_take(const struct field *field, void *record, struct classad_value value,
               struct index *strings);

/* Returns the field's value as an expression, or NULL if it has none. */
const char *mark_literal(const struct field *field, const void *record, struct arena *arena);

void marks_read(const char *const *attributes, const struct classad *ad,
                struct classad_evaluator *evaluator, struct index *strings,
                struct reservation reservations[PLACES]);

/*
 * Adds the lines for one place, for condor_update_machine_ad; with PLACES, the line for `lifted`.
 * `present` is NULL if not known.
 */
void marks_write(struct text *text, enum place place, const struct reservation wanted[PLACES],
                 const struct reservation present[PLACES]);

/* Whether the two tell the same in every mark of that place. */
bool marks_equal(enum place place, const struct reservation a[PLACES],
                 const struct reservation b[PLACES]);

/* Makes the marks' strings last as long as `strings`. */
void marks_keep(struct reservation *marks, struct index *strings);

#endif
