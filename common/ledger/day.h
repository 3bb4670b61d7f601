/* Reads one day's file cycle by cycle, and keeps track of what stands. Start from `{0}`. */
#ifndef ELBOWROOM_LEDGER_DAY_H
#define ELBOWROOM_LEDGER_DAY_H

#include "ledger/entry.h"

#include <sys/types.h>

/* Something that stands from cycle to cycle, such as a clearing or a sum of waiting jobs. */
struct item {
    struct entry entry; /* its latest row, with the `changes` since */
    bool standing;
    bool listed;                      /* in the day's `standing` */
    bool written;                     /* it has had a row since the caller last cleared this */
    size_t note;                      /* the caller's; 0 at first */
    int64_t released, released_until; /* the last that it had, and when it lost that */
};

struct ledger_day {
    int64_t until; /* if the caller sets it, reading stops before the first cycle that is later */
    struct entry cycle; /* the latest whole one */
    struct entry *rows; /* between its `cycle` and `end`; good during the visit */
    size_t row_count;
    struct item **standing; /* in that cycle */
    size_t standing_count;

    struct layout layout; /* empty if the file has no whole header */
    off_t intact;         /* the bytes before a torn tail */
    bool unterminated;    /* the last of them is not a line end */
    long line;            /* the lines in them */
    long damaged;         /* cycles before there that had to be skipped; the caller may zero it */
    long first_damaged;   /* a line */
    int64_t highest;      /* item number */

    struct arena arena, scratch;
    struct index strings, numbers;
    struct item **items;
    size_t item_count, standing_capacity;
};

/* Returns 0 to go on, 1 to stop reading, or -1. */
typedef int (*cycle_visit)(void *context, struct ledger_day *day, struct error *error);

/*
 * Visits each whole cycle from where the last call stopped, in the order written. Fails if the
 * file is not a ledger, or is of a later version. `day` must not move between calls.
 */
int ledger_day_read(struct ledger_day *day, int descriptor, const char *path, cycle_visit visit,
                    void *context, struct error *error);

/* The same, but quicker: of each cycle, only `cycle.time` is set. */
int ledger_day_read_times(struct ledger_day *day, int descriptor, const char *path,
                          cycle_visit visit, void *context, struct error *error);

/* Returns NULL if no row has had that number. */
struct item *ledger_day_item(const struct ledger_day *day, int64_t number);

/* Frees everything and leaves `{0}`. */
void ledger_day_free(struct ledger_day *day);

/* For the reader: brings the items up to date with `rows` and the `changes` of their `end`. */
int ledger_day_apply(struct ledger_day *day, const char *changes, struct error *error);

#endif
