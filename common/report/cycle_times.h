/* When the cycles ran, and so how long each one stands for and where the gaps are. */
#ifndef ELBOWROOM_REPORT_CYCLE_TIMES_H
#define ELBOWROOM_REPORT_CYCLE_TIMES_H

#include "ledger/day.h"
#include "report/report.h"

/* The longest period that cron is taken to have. */
#define LONGEST_PERIOD (30 * MINUTE)

/* What one cycle says of condor_defrag. */
struct defrag_switch {
    enum daemon_state state;
    const char *reason; /* if elbowroom set it, and it may be news */
};

struct cycle_time {
    int64_t time;
    int64_t until; /* the next cycle, or one period on if a gap follows */
    bool seen_live, seen_dry;
    struct defrag_switch defrag[2]; /* as it was, and as a dry run would have had it */
};

/* In order of time, each time once, from a little before the range to a little after. */
struct cycle_times {
    struct cycle_time *items;
    size_t count;
};

/* Sets the report's known_from and known_until too. The ledger's first file is of `first_date`. */
int cycle_times_read(struct cycle_times *cycles, struct report *report, int64_t first_date,
                     int64_t now, struct error *error);

/* Returns NULL for a cycle that is far from the range, or was appended since. */
struct cycle_time *cycle_times_find(const struct cycle_times *cycles, int64_t time);

/* Returns the part of the range that the cycle stands for, which may be empty. */
struct interval cycle_interval(const struct cycle_time *timing, const struct range *range);

/* Notes what the cycle says of condor_defrag. */
void cycle_times_note_defrag(const struct cycle_times *cycles, struct cycle_time *timing,
                             const struct ledger_day *day, struct arena *arena);

/* Once the cycles are read: sets the report's gaps and defrag_runs. */
void cycle_times_finish(const struct cycle_times *cycles, struct report *report);

/* Reads one UTC day's file into `day`. If it cannot, and the range needs it, the report says so. */
void report_read_day(struct report *report, int64_t date, struct ledger_day *day, bool times_only,
                     cycle_visit visit, void *context);

#endif
