/* Numbers and names as the report's reader sees them. Text is in the report's arena. */
#ifndef ELBOWROOM_REPORT_WORDS_H
#define ELBOWROOM_REPORT_WORDS_H

#include "report/report.h"

struct term {
    const char *word;   /* for programs: in CSV, and as a class in HTML */
    const char *phrase; /* for people */
};

extern const struct term use_terms[USES];
extern const struct term result_terms[RESULTS];

/* Returns the value with at most `places` decimals (1 or more), and no exponent. */
#define DECIMAL_SIZE 64
const char *decimal_text(double value, int places, char text[DECIMAL_SIZE]);

/* "12,345". */
const char *count_text(const struct report *report, int64_t count);

/* "1 job", "1,200 jobs". */
const char *counted(const struct report *report, int64_t count, const char *noun);

/* "0.25", "12.5", "1,234". A little is never rounded to nothing. */
const char *amount_text(const struct report *report, double amount);

/* Core-seconds or job-seconds as such an amount of hours; "" for NAN, which is not known. */
const char *hours_text(const struct report *report, double seconds);

/* Returns the share of the pool's core-time, from 0 to 1. */
double pool_share(const struct report *report, double core_seconds);

/* "0.25%", "12.5%". */
const char *percent_text(const struct report *report, double share);

/* "2h 5m"; "" for a negative length, which is not known. */
const char *length_text(const struct report *report, int64_t seconds);

/* "08:10". */
const char *clock_text(const struct report *report, int64_t time);

/* "from 08:10 to 09:00", or "at 08:10". */
const char *between_text(const struct report *report, int64_t first, int64_t last);

/* For no group, what HTCondor calls it: "<none>". */
const char *group_name(const struct tally *tally);

/* "alice", "group_cms.alice", or "alice as group_cms.production". */
const char *submitter_text(const struct report *report, const struct entry *row);

/* "alice (8 cores, 16 GB)". */
const char *demand_text(const struct report *report, const struct entry *row);

/* Whom a clearing was for, or whose drain it was. */
const char *purpose_text(const struct report *report, const struct entry *row);

#endif
