/* The streams that join the programs. docs/streams.md describes their columns. */
#ifndef ELBOWROOM_STREAM_STREAM_H
#define ELBOWROOM_STREAM_STREAM_H

#include "base/record.h"
#include "model/plan.h"

#define STREAM_VERSION 1

/* In the column `job`, before its number, for an ad of `snapshot --try`. */
#define TRIAL_PREFIX "try-"

enum stream { STREAM_SNAPSHOT, STREAM_DEMAND, STREAM_PLAN, STREAM_OUTCOME };

/* `format` is "csv", or "text" for people. `stream` is STREAM_SNAPSHOT or STREAM_DEMAND. */
int pool_write(const struct pool *pool, enum stream stream, const char *format, FILE *file,
               struct arena *arena, struct error *error);
int pool_read(struct pool *pool, enum stream stream, const char *path, struct arena *arena,
              struct error *error);

/* STREAM_PLAN is all of a plan; STREAM_OUTCOME is its actions with their outcomes. */
int plan_write(const struct plan *plan, enum stream stream, const char *format, FILE *file,
               struct arena *arena, struct error *error);

/* Gets each action as it is read, so that a fault in it is reported with its line. */
typedef int (*action_check)(const void *context, const struct action *action, struct error *error);

/* `check` may be NULL. */
int plan_read(struct plan *plan, const char *path, action_check check, const void *context,
              struct arena *arena, struct error *error);

/* Tables of fields, for other records to include. Each ends with a NULL column. */
extern const struct field shape_fields[];  /* struct shape */
extern const struct field cycle_fields[];  /* struct cycle */
extern const struct field schedd_fields[]; /* struct schedd */
extern const struct field totals_fields[]; /* struct totals */

#endif
