/* What the flags ask for: a workload, the policies to try on it, and the settings to sweep. */
#ifndef ELBOWROOM_SIMULATE_STUDY_H
#define ELBOWROOM_SIMULATE_STUDY_H

#include "config/program.h"
#include "run.h"
#include "stream/table.h"

#define SWEEP_LIMIT 6
#define TRIAL_LIMIT 10000

enum {
    FLAG_SCENARIO,
    FLAG_SWF,
    FLAG_SWF_MEMORY,
    FLAG_HISTORY,
    FLAG_ENDLESS_QUEUE,
    FLAG_REPLAY_QUEUE,
    FLAG_MACHINES,
    FLAG_DAYS,
    FLAG_SKIP_DAYS,
    FLAG_SEED,
    FLAG_BOOKINGS,
    FLAG_POLICY,
    FLAG_SET,
    FLAG_SWEEP,
    FLAG_LEDGER,
    FLAG_START,
    FLAG_COUNT
};

struct words {
    const char **items;
    size_t count;
};

struct sweep {
    const char *name;
    struct words values;
};

struct study {
    struct workload workload;
    struct knobs knobs;
    struct policy *policies;
    size_t policy_count;
    struct sweep sweeps[SWEEP_LIMIT];
    size_t sweep_count;
    size_t point_count; /* combinations of the swept values */
    int64_t start;
    struct booking *bookings;
    size_t booking_count;
};

/* study.c: everything but the workload. */
int study_from_flags(struct study *study, const struct invocation *call, struct error *error);

/* Returns the value that sweep number `sweep` has at a point. */
const char *study_value(const struct study *study, size_t point, size_t sweep);
int study_knobs(const struct study *study, size_t point, struct knobs *knobs, struct arena *arena,
                struct error *error);

/* source.c */
enum status workload_from_flags(struct workload *workload, const struct invocation *call,
                                struct error *error);

/* results.c: `results` holds each policy's points in turn. */
int results_print(const struct study *study, const struct result *results,
                  const struct invocation *call, struct error *error);
/* Prints the table as CSV, or else between the title and `legend`. */
int print_figures(const struct study *study, const struct table *table, int64_t wide_jobs,
                  const char *legend, const struct invocation *call, struct error *error);

/* tallies.c: in place of results_print, if there are bookings. */
int tallies_print(const struct study *study, const struct result *results,
                  const struct invocation *call, struct error *error);

#endif
