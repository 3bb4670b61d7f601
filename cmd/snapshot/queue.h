/* Gathers job ads into groups of idle jobs that are alike in all that can bear on a match. */
#ifndef ELBOWROOM_SNAPSHOT_QUEUE_H
#define ELBOWROOM_SNAPSHOT_QUEUE_H

#include "ads/offer.h"
#include "ads/slots.h"
#include "ads/waits.h"
#include "caveats.h"
#include "names.h"
#include "origins.h"

/* What is needed of each idle job, besides the queue's `relevant`. */
#define IDLE_JOB_ATTRIBUTES                                                                        \
    JOB_TERMS_ATTRIBUTES ",JobStatus,JobUniverse," OFFER_KEY_PRIORITIES                            \
                         ",Owner," IDLE_WAIT_ATTRIBUTES "," ORIGIN_ATTRIBUTES

/* What is needed of a running job, besides what `wide` and `runtime_limit` refer to. */
#define RUNNING_JOB_ATTRIBUTES                                                                     \
    "JobStatus,RemoteHost,GlobalJobId,Owner,EnteredCurrentStatus,RequestCpus,"                     \
    "RequestMemory," RUNNING_WAIT_ATTRIBUTES

/* Some jobs: how many, and the oldest. */
struct tally {
    int64_t count;
    int64_t queued, released; /* as in a demand */
    int64_t cluster, proc;    /* 0.0 if not known */
    int64_t ahead;            /* as in a demand */
};

/* Some jobs of a group, in their submitter's line. All stand where the first of them does. */
struct place_in_line {
    size_t group, line;
    struct offer_key key;
    int64_t count;
};

void tally_add(struct tally *tally, struct tally more);

struct group {
    const struct classad *ad; /* the relevant attributes; equal texts are one definition */
    const char *schedd, *owner, *accounting_group, *concurrency_limits;
    size_t number; /* in the order of reading */
    struct job_terms terms;
    struct tally tally;
    int64_t offer_limit; /* of its schedd; see offer_order.h */
    size_t trial;        /* its number among the ads of --try, or 0 */
    bool young;          /* queued within min_wait */
    bool incomplete;     /* its ad may lack attributes that its expressions read */
};

struct queue {
    struct ad_rules *rules;
    struct names *names;
    struct slots *slots; /* is told of running jobs */
    struct arena *arena;
    int64_t young_after;
    bool trying; /* each ad is a group of its own, of no jobs */
    size_t trials;
    const char *schedd; /* whose answer is being read; NULL to go by each job's GlobalJobId */

    const struct classad_expr *on_offer; /* JOB_ON_OFFER */
    struct mentions relevant;
    struct classad_store store;
    struct arena scratch;
    struct index keys;
    struct group *groups; /* numbered as `keys` */
    size_t group_count;
    struct origins origins;
    struct place_in_line *places; /* only if some schedd has an offer_limit */
    size_t place_count;
    bool keeps_places;
    struct index schedds;  /* that the jobs came from; one may be "" */
    struct index *job_ids; /* the idle jobs seen so far; NULL if none can come twice */
    const char *warnings[CAVEATS];
};

/* `slots` has read every machine, since their ads say what else is relevant. */
void queue_start(struct queue *queue, struct slots *slots, struct names *names,
                 int64_t young_after);
void queue_end(struct queue *queue);

/* Returns a reading of plain, grouped and factory ads into `queue`. */
struct classad_reading queue_reading(struct queue *queue);

/* Returns a reading of jobs that run, or that did a moment ago. None of them is demand. */
struct classad_reading running_jobs_reading(struct queue *queue);

#endif
