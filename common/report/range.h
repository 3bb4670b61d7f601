/* Whole days in the local time zone, and times as a reader of those days wants them. */
#ifndef ELBOWROOM_REPORT_RANGE_H
#define ELBOWROOM_REPORT_RANGE_H

#include "base/arena.h"

#include <stdint.h>

#define RANGE_LIMIT_DAYS 366

/* A date is the number of days since 1970-01-01. */
struct range {
    int64_t first, last; /* dates */
    int64_t begin, end;  /* times; `end` is the first second after the range */
};

/* "2026-03-01", "today" or "yesterday". */
int date_parse(const char *text, int64_t now, int64_t *date, struct error *error);

/* Returns the date's first second, which is not 00:00 where the clocks skip midnight. */
int64_t date_begin(int64_t date);

/* As strftime. */
const char *date_text(struct arena *arena, const char *format, int64_t date);
const char *local_text(struct arena *arena, const char *format, int64_t time);

int range_set(struct range *range, int64_t first, int64_t last, struct error *error);

/* "2026-03". */
int range_set_month(struct range *range, const char *text, struct error *error);

static inline bool range_has(const struct range *range, int64_t time)
{
    return time >= range->begin && time < range->end;
}

/* "2026-03-01", or "2026-03-01 to 2026-03-07". */
const char *range_dates(struct arena *arena, const struct range *range);

/* "Sunday 2026-03-29 (CET to CEST, 23 hours)". */
const char *range_title(struct arena *arena, const struct range *range);

/* "14:05", with the date unless that is clear, and the zone on a day when the clocks change. */
const char *range_clock(struct arena *arena, const struct range *range, int64_t time);

#endif
