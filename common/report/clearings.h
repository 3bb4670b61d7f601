/* Follows clearings from one day's file into the next, holding no more than a day's worth. */
#ifndef ELBOWROOM_REPORT_CLEARINGS_H
#define ELBOWROOM_REPORT_CLEARINGS_H

#include "report/cycle_times.h"

/* Start from `{.report = report}`. All is in the report's clearing_arena. */
struct open_clearings {
    struct report *report;
    struct index keys;
    struct reported_clearing **open;
    size_t open_count;
};

/* Takes in a clearing that stands in the cycle at `timing`, for `seconds` of the range. */
void open_clearings_add(struct open_clearings *clearings, struct item *item,
                        const struct cycle_time *timing, int64_t seconds);

/* After each file: adds to the report those last seen before `time`. Items' notes are void. */
int open_clearings_close(struct open_clearings *clearings, int64_t time, struct error *error);

#endif
