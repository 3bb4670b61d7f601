/* What the ledger says of a range of days. Every format is a view of this. */
#ifndef ELBOWROOM_REPORT_REPORT_H
#define ELBOWROOM_REPORT_REPORT_H

#include "ledger/entry.h"
#include "report/range.h"

/* What a core is doing. Each core is in exactly one; from USE_CLEARING on, it is idle. */
enum use {
    USE_WIDE,
    USE_SMALL,
    USE_BACKFILL,
    USE_CLEARING,
    USE_DRAINED,
    USE_BOOKED,
    USE_CLOSED,
    USE_LIMITED,
    USE_STRANDED,
    USE_CLAIMED,
    USE_UNWANTED,
    USE_UNSEEN,
    USE_UNMATCHED,
    USES
};

/* The values of `enum ending`, then what else can be said of a clearing when the range ends. */
enum result { RESULT_ENDED = ENDING_FAILED + 1, RESULT_UNDER_WAY, RESULT_LOST, RESULTS };

#define VERDICTS (VERDICT_LIMITED + 1)

/* One column of the charts. */
#define SLICES 480
struct slice {
    double seconds; /* that cycles stand for */
    double core_seconds[USES];
    double limit_core_seconds; /* max_share */
    double job_seconds[VERDICTS];
};

struct interval {
    int64_t begin, end;
};

/* The two ends of a run after which the daemon may still be on. */
#define WHY_GAP "a gap in the ledger"
#define WHY_UNKNOWN "its state is not known"

/* While condor_defrag was on, or in a dry run would have been. */
struct defrag_run {
    struct interval when;
    bool dry_run;
    const char *why_on, *why_off;
};

struct reported_clearing {
    struct entry row; /* the clearing as last seen; `ready` and `ended` only if before range.end */
    int result;
    int64_t seen;             /* the time of the last cycle that listed it */
    int64_t until;            /* its end, or the last that the range saw of it */
    double idle_core_seconds; /* within the range */
};

struct result_sum {
    int64_t count, seconds;
    double idle_core_seconds;
};

/* Something that came up in one cycle or more: which fields count depends on its `tallies`. */
struct tally {
    struct entry row; /* what it is about */
    int64_t count;    /* cycles, clearings or started jobs */
    int64_t first, last;
    double seconds; /* that it stood; for wide jobs and room left unused, times jobs or cores */
    int64_t peak, at_end;         /* jobs waiting; for a booking, whether it stood at the end */
    int64_t oldest_queued;        /* of those at the end */
    double job_seconds[VERDICTS]; /* of waiting */
    int64_t clearings, under_way; /* for a group */
    double idle_core_seconds;     /* in those, or for a booking */
    int64_t waits, wait_sum, wait_max;
    int64_t blocked_seconds;     /* for which any of its jobs was */
    double wide_core_seconds;    /* of a group's running jobs */
    int64_t below_quota_seconds; /* the part of a group's blocked_seconds */
    bool has_quota;

    size_t visit, blocked_visit, below_visit; /* sums.c: the last cycle in each of those sums */
    int64_t level;
    size_t group; /* sums.c: the number in `groups` of one in `wide` */
};

struct tallies {
    struct index keys;
    struct tally *items; /* most important first */
    size_t count;
};

/* A day's file that could not be read. The report does without it. */
struct unreadable_day {
    struct interval when; /* its part of the range */
    const char *message;
};

/* Beyond this many, only the costliest clearings are kept. The sums cover them all. */
#define CLEARING_LIMIT ((size_t)4000)

struct report {
    struct range range;
    const char *directory;
    int64_t known_until; /* the end of the range, or now if that is earlier */
    int64_t known_from;  /* the range's beginning, or the ledger's first cycle if that is later */
    bool one_cycle;      /* it is of a single cycle, for `status` */
    const struct report *earlier; /* to compare it with, or NULL */
    struct arena *arena;

    struct unreadable_day *unreadable;
    size_t unreadable_count;
    int64_t cycles, dry_cycles, damaged_cycles;
    const char *first_damage; /* FILE:LINE */
    int64_t seconds, paused_seconds, gap_seconds, over_share_seconds;
    int64_t undetailed_seconds; /* for which cycles of an earlier release stand */
    struct interval *gaps;
    size_t gap_count;
    struct entry latest; /* the last cycle */

    double pool_core_seconds, core_seconds[USES];
    double clearing_gpu_seconds, stranded_gpu_seconds;
    double peak_wide_share;
    struct slice slices[SLICES];

    struct defrag_run *defrag_runs;
    size_t defrag_run_count;
    int64_t defrag_seconds, dry_defrag_seconds;

    struct reported_clearing *clearings; /* costliest first */
    size_t clearing_count;
    struct arena clearing_arena;
    struct result_sum ours[RESULTS], others[RESULTS], all_ours, all_others;
    struct result_sum site_defrag, administrators; /* parts of all_others */
    int64_t forecasts, expected_sum, actual_sum;   /* clearings with both times */

    struct tally all_wide;
    struct tallies groups;   /* wide jobs and our clearings, by accounting group; blank for none */
    struct tallies wide;     /* by owner, group and shape */
    struct tallies stuck;    /* by owner, shape and verdict: `nowhere` and `unknown` */
    struct tallies unused;   /* by owner and shape */
    struct tallies failed;   /* clearings, likewise */
    struct tallies actions;  /* by action, machine, booking and outcome */
    struct tallies silent;   /* by schedd */
    struct tallies bookings; /* by name; the code and the counts are the last seen */
    struct tallies troubles; /* of bookings, by name and code */
    struct index served;     /* the owners that had a clearing */
    struct index reasons;    /* of `stuck`, and the codes of `bookings`, each kept once */
    int64_t failed_actions;

    /* If set, gets every clearing, a day's worth at a time, in the order of their starts. */
    void (*each_clearing)(void *context, const struct reported_clearing *clearing);
    void *context;
};

/* Needs `range`, `directory` and `arena`. Fails if the range has no cycle. */
int report_gather(struct report *report, int64_t now, struct error *error);

/* Call it whether or not report_gather succeeds. */
void report_free(struct report *report);

/* Whether it is a drain by a condor_defrag that elbowroom does not switch. */
bool is_site_defrag(const struct entry *row);

/* Whether it is a drain that makes room for no job: neither condor_defrag's, nor any elbowroom's.
 */
bool is_administrators_drain(const struct entry *row);

/* Each returns NAN if the ledger does not say. */
double use_core_seconds(const struct report *report, enum use use);
double stranded_gpu_seconds(const struct report *report);
double group_core_seconds(const struct report *report, const struct tally *group);
double group_below_quota_seconds(const struct report *report, const struct tally *group);

/* Return seconds from the clearing's start, or -1 if not known. */
int64_t expected_room_seconds(const struct reported_clearing *clearing);
int64_t actual_room_seconds(const struct reported_clearing *clearing);

/* Returns the number of the row's tally, which is added if need be; NOT_FOUND without memory. */
size_t tally_find(struct tallies *tallies, const struct entry *row, struct arena *arena);

/* The same in the report's `groups`, for the row's accounting group without its user. */
size_t tally_find_group(struct report *report, const struct entry *row);

/* Returns the job-seconds that were spent waiting for room. */
double tally_room_seconds(const struct tally *tally);

/* Returns the mean wait of the jobs that started, or -1 if none is known. */
int64_t tally_mean_wait(const struct tally *tally);

/* Counts one more, at `time`. */
void tally_note(struct tally *tally, int64_t time);

/* Copies the row's text, which otherwise lasts only as long as its day is being read. */
void keep_text(struct entry *row, struct arena *arena);

#endif
