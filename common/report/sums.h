/* Adds one cycle's cores, wide jobs, actions and silent schedds to the report. */
#ifndef ELBOWROOM_REPORT_SUMS_H
#define ELBOWROOM_REPORT_SUMS_H

#include "report/cycle_times.h"

/* One cycle, as it is being added. */
struct visit {
    struct report *report;
    size_t number; /* from 1 up */
    int64_t time;
    struct interval when; /* empty if the same time has been added before */
    bool counts;          /* it is in the range, and its actions have not been counted before */
    bool last;            /* of the range */
    int64_t waiting[VERDICTS];
};

/* Any item but a clearing, or an action that is no item. `note` is 0 at first, and then kept. */
void sum_row(struct visit *visit, const struct entry *row, size_t *note);

void sum_start(struct report *report, const struct entry *row);

/* After the cycle's items. */
void sum_cycle(const struct visit *visit, const struct ledger_day *day);

/* After the last cycle: puts each list of tallies in order. */
void sums_finish(struct report *report);

#endif
