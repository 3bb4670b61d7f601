/* The files in a ledger's directory. A date is the number of UTC days since 1970-01-01. */
#ifndef ELBOWROOM_LEDGER_DIRECTORY_H
#define ELBOWROOM_LEDGER_DIRECTORY_H

#include "base/arena.h"

#include <stdint.h>

struct ledger_dates {
    int64_t *items; /* earliest first */
    size_t count;
};

/* Lists the days that have a file, compressed or not. */
int ledger_list_dates(struct ledger_dates *dates, const char *directory, struct arena *arena,
                      struct error *error);

/* Returns the path of the file that holds the cycles at `time`. */
const char *ledger_day_path(struct arena *arena, const char *directory, int64_t time);

/* Opens a day's file for reading. Returns 1, or 0 if there is none, or -1. */
int ledger_day_open(const char *path, int *descriptor, struct arena *arena, struct error *error);

/* What `elbowroom cycle` leaves when it fails without adding a cycle to the day's file. */
struct failed_cycle {
    int64_t time; /* 0 if there is none */
    const char *message;
};

int ledger_read_failed_cycle(struct failed_cycle *failed, const char *directory,
                             struct arena *arena, struct error *error);

#endif
