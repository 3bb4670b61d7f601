/* What is simulated: the machines, and the jobs that come. No run changes it. */
#ifndef ELBOWROOM_SIMULATE_WORKLOAD_H
#define ELBOWROOM_SIMULATE_WORKLOAD_H

#include "base/index.h"
#include "config/settings.h"

#define MACHINE_LIMIT 100000
#define CORE_LIMIT 4096 /* of one machine */
#define DAY_LIMIT 3660
#define JOB_LIMIT 4000000

struct recorded_job {
    int64_t seconds, limit;
};

/* Jobs that differ only in when they come and how long they run. */
struct group {
    const char *owner;
    struct shape shape;
    int64_t limit;
    /* An endless group always has jobs waiting. Their run times lie between these two. */
    bool endless;
    int64_t shortest, longest;
    /* Or they are these, in this order, over and over. */
    const struct recorded_job *recorded;
    size_t recorded_count;
    /* Or they come in clusters that run this program, and take about so many seconds. */
    const char *program;
    int64_t typical;
};

struct submission {
    int64_t time; /* from the start of the simulation, once workload_finish has run */
    int64_t seconds;
    size_t group;
    size_t order; /* in which it was added */
};

/* Start from `{.arena = arena, .keys = {.arena = arena}}`; failure sticks to the arena. */
struct workload {
    struct arena *arena;
    const char *name;
    uint64_t seed;
    int64_t length; /* seconds */

    struct shape *machines;
    size_t machine_count;
    struct group *groups;
    size_t group_count;
    struct index keys;
    struct submission *jobs;
    size_t job_count;

    size_t other_slots; /* slots left out because elbowroom never clears their kind */
    size_t never_ran;   /* records left out for want of a run time or a size */
    size_t too_large;   /* jobs left out because no machine could run them */
};

/* Returns the number of the group, after rounding its memory as a startd does. */
size_t workload_group(struct workload *workload, struct group group);
void workload_add(struct workload *workload, struct group group, int64_t time, int64_t seconds);

static inline bool workload_is_overfull(const struct workload *workload)
{
    return workload->job_count > JOB_LIMIT;
}

bool workload_fits(const struct workload *workload, struct shape shape);
int64_t workload_cpus(const struct workload *workload);

/*
 * Sorts the jobs, counts time from `origin`, and keeps those that come within `length` and fit a
 * machine. A length of 0 becomes the whole days in which they come.
 */
void workload_finish(struct workload *workload, int64_t origin);

/* Returns the run time at `fraction`, from 0 to 1, of a log-uniform range. */
int64_t run_time_between(int64_t shortest, int64_t longest, double fraction);

/* clusters.c: the size of the cluster with that seed, and the run time of one of its jobs. */
int64_t cluster_size(uint64_t seed);
int64_t cluster_run_time(int64_t typical, uint64_t seed, uint64_t job);

/* machines.c: from a spec such as "100x32,8x128:512G", or from a file of saved ads. */
int machines_load(struct workload *workload, const char *source, const struct settings *settings,
                  struct error *error);
bool is_machine_spec(const char *source);

/* scenario.c */
struct scenario;
const struct scenario *scenario_find(const char *name, struct error *error);
const char *scenario_machines(const struct scenario *scenario);
void scenario_generate(struct workload *workload, const struct scenario *scenario);
void add_endless_queue(struct workload *workload, bool declares_limits);

/* replay.c, after workload_finish. Returns how many owners have joined the endless queue. */
size_t add_replayed_queue(struct workload *workload);

/* swf.c: what field 10 of a trace holds. */
enum swf_memory { SWF_KB_PER_CORE, SWF_BYTES_PER_JOB, SWF_IGNORED };
int swf_memory_parse(const char *text, enum swf_memory *memory, struct error *error);
int swf_load(struct workload *workload, const char *path, enum swf_memory memory,
             struct error *error);

/* history.c: from saved output of condor_history. */
int history_load(struct workload *workload, const char *path, const struct settings *settings,
                 struct error *error);

#endif
