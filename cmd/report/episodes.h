/* Follows clearings from one day's file into the next, holding no more than a day's worth. */
#ifndef ELBOWROOM_REPORT_EPISODES_H
#define ELBOWROOM_REPORT_EPISODES_H

#include "moments.h"

/* Start from `{.report = report}`. All is in the report's episode_arena. */
struct tracker {
    struct report *report;
    struct index keys;
    struct episode **open;
    size_t open_count;
};

/* Takes in a clearing that stands in the cycle at `moment`, for `seconds` of the range. */
void tracker_see(struct tracker *tracker, struct item *item, const struct moment *moment,
                 int64_t seconds);

/* After each file: adds to the report those last seen before `time`. Items' notes are void. */
int tracker_settle(struct tracker *tracker, int64_t time, struct error *error);

#endif
