/* All that is gathered for one snapshot, from saved files or from the pool. */
#ifndef ELBOWROOM_SNAPSHOT_SURVEY_H
#define ELBOWROOM_SNAPSHOT_SURVEY_H

#include "ads/history.h"
#include "base/child.h"
#include "config/program.h"
#include "flocking.h"
#include "queue.h"
#include "vanilla_start.h"

/* What a schedd bars. */
struct schedd_policy {
    struct vanilla_start start;
    int64_t offer_limit;
    const char *address; /* from its ad; NULL if the `schedds` setting spells its name otherwise */
    const char *problem; /* why it did not say, or NULL */
};

struct survey {
    const struct invocation *call;
    const char *collector; /* for every query; blank to leave it to HTCondor */
    struct pool pool;
    struct ad_rules rules;
    struct names names;
    struct classad_store machine_ads;
    struct slots slots;
    struct queue queue;
    struct flocking flocking;
    struct index policy_names;
    struct schedd_policy *policies; /* numbered as their schedds' names */
    size_t policy_count;
    struct past_jobs past_jobs;
    struct history history;
};

/* Each reads into `slots`; the second also fills in the schedds' names and the daemon's state. */
int read_saved_machines(struct survey *survey, const struct given *files, struct error *error);
int ask_collector(struct survey *survey, struct error *error);

/* Returns NULL if memory ran out at the first call for that schedd. A later one may move it. */
struct schedd_policy *policy_of(struct survey *survey, const char *schedd);
/* The first comes before any job is read, and the second after the last. */
int ask_for_policies(struct survey *survey, struct error *error);
void apply_policies(struct survey *survey);

/* Each reads into `queue` and `history`, and fills in the schedds. A silent one is no failure. */
int read_saved_jobs(struct survey *survey, const struct given *jobs, const struct given *history,
                    struct error *error);
int ask_schedds(struct survey *survey, struct error *error);

/* Each adds to the pool's books, once it has its demands. What cannot be used costs a warning. */
int read_saved_books(struct survey *survey, const struct given *accounting,
                     const struct given *limits, struct error *error);
int ask_for_books(struct survey *survey, struct error *error);

/* Returns an HTCondor command for the configured pool. */
struct command pool_command(const struct survey *survey, const char *program);

/* Returns `list` with what `runtime_limit` refers to; and what `wide` does, if asked. */
const char *projection_with(struct survey *survey, const char *list, bool wide);

#endif
