/* Turns a plan, which lists all that stands, into rows for what a day's file does not yet say. */
#ifndef ELBOWROOM_LEDGER_DELTA_H
#define ELBOWROOM_LEDGER_DELTA_H

#include "ledger/day.h"

/* A day, and what it takes to recognise its items and starts in a plan. Start from `{0}`. */
struct delta {
    struct ledger_day day;
    struct index keys, starts;
    int64_t *numbers; /* by key */
    size_t number_count;
    size_t cycles; /* written so far: an item's `note` is the last one that listed it */
};

/* Reads what has been added to the file since the last call, this writer's own cycles too. */
int delta_catch_up(struct delta *delta, int descriptor, const char *path, struct error *error);

/* Writes one cycle. If that does not reach the day's file, call delta_free before the next. */
int delta_write(struct delta *delta, const struct plan *plan, bool dry_run, FILE *file,
                struct arena *scratch, struct error *error);

/* Frees everything and leaves `{0}`. */
void delta_free(struct delta *delta);

#endif
