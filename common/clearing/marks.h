/* The one reader and writer of the marks in a machine's ad. docs/streams.md lists them. */
#ifndef ELBOWROOM_CLEARING_MARKS_H
#define ELBOWROOM_CLEARING_MARKS_H

#include "base/record.h"
#include "classad/eval.h"
#include "model/pool.h"

extern const struct field marks_fields[]; /* of struct marks, up to a NULL column */
extern const struct field keep_fields[];  /* of struct keep */

/* Returns the attributes, in step with marks_fields and ending with NULL; NULL without memory. */
const char *const *mark_attributes(struct arena *arena);

/* Anyone with WRITE can set a mark, so one that makes no sense counts as absent. */
struct marks marks_read(const char *const *attributes, const struct classad *ad,
                        struct classad_evaluator *evaluator, struct index *strings);

/* Returns the input of condor_update_machine_ad: a line for every mark. */
const char *marks_text(struct arena *arena, const struct marks *marks);

/* Whether the two tell the same in every mark. */
bool marks_equal(const struct marks *a, const struct marks *b);

/* Makes the marks' strings last as long as `strings`. */
void marks_keep(struct marks *marks, struct index *strings);

/* To read, write and compare the keep marks. */
struct keep keep_read(const struct classad *ad, struct classad_evaluator *evaluator,
                      struct index *strings);
const char *keep_text(struct arena *arena, const struct keep *keep);
bool keep_equal(const struct keep *a, const struct keep *b);

#endif
