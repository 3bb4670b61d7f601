/* When the cycles ran, and so how long each one stands for and where the gaps are. */
#ifndef ELBOWROOM_REPORT_MOMENTS_H
#define ELBOWROOM_REPORT_MOMENTS_H

#include "ledger/day.h"
#include "report.h"

/* What one cycle says of condor_defrag. */
struct switching {
    enum daemon_state state;
    const char *reason; /* if elbowroom set it, and it may be news */
};

struct moment {
    int64_t time;
    int64_t until; /* the next cycle, or one period on if a gap follows */
    bool seen_live, seen_dry;
    struct switching defrag[2]; /* as it was, and as a dry run would have had it */
};

/* In order of time, each time once, from a little before the range to a little after. */
struct moments {
    struct moment *items;
    size_t count;
};

/* Skims the ledger, and sets the report's horizon. */
int moments_read(struct moments *moments, struct report *report, int64_t now, struct error *error);

/* Returns NULL for a cycle that is far from the range, or was appended after the skim. */
struct moment *moments_find(const struct moments *moments, int64_t time);

/* Returns the part of the range that the cycle stands for, which may be empty. */
struct stretch moment_stretch(const struct moment *moment, const struct range *range);

/* Notes what the cycle says of condor_defrag. */
void moments_note_defrag(const struct moments *moments, struct moment *moment,
                         const struct ledger_day *day, struct arena *arena);

/* Once the cycles are read: sets the report's gaps and spells. */
void moments_finish(const struct moments *moments, struct report *report);

/* Opens the file of the UTC day that begins at `time`. Returns 1, or 0 if there is none, or -1. */
int open_day(const struct report *report, int64_t time, const char **path, int *descriptor,
             struct error *error);

#endif
