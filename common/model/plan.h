/* What `plan-drain` decides, and what it saw, for the ledger. */
#ifndef ELBOWROOM_MODEL_PLAN_H
#define ELBOWROOM_MODEL_PLAN_H

#include "model/pool.h"
#include "model/progress.h"

enum verb {
    VERB_NONE,
    VERB_DEFRAG_ON, /* in every cycle while the daemon is wanted, to renew its orders */
    VERB_DEFRAG_OFF,
    VERB_DRAIN,
    VERB_CANCEL,
    VERB_RESERVE,
    VERB_RENEW,
    VERB_UNRESERVE,
    VERB_MARK,
    VERB_KEEP, /* leaves the clearing's reservation as it is */
    VERB_RUN,
    VERB_LIFT /* adds to the mark `lifted`, and writes no other */
};
extern const char *const verb_words[];

enum outcome { OUTCOME_NONE, OUTCOME_DONE, OUTCOME_DRY_RUN, OUTCOME_SKIPPED, OUTCOME_FAILED };
extern const char *const outcome_words[];

/*
 * A plan has at most one action for each slot, and one for the daemon, which comes last. Besides,
 * a slot may have one for a booking, and a host a `run`.
 */
struct action {
    enum verb verb;
    const char *machine; /* blank for the daemon */
    const char *startd;
    const char *address;     /* of the startd; may be blank, or out of date */
    bool shares_startd;      /* so the marks have to hold for this slot alone */
    const char *start_terms; /* as the machine's */
    const char *drain_id;    /* of the drain to cancel */
    const char *code, *reason;
    /* See action_writes. For defrag-on, the first has the most urgent demand and its shape. */
    struct reservation reservations[PLACES];
    /* For defrag-on: the marked machines that it has yet to drain, joined by spaces; maybe none. */
    const char *machines;
    double expected_idle_core_hours; /* what a new clearing should cost */
    struct room_progress progress;   /* with which it begins */

    struct booked_terms booked; /* if it names a booking, the first reservation is that one's */
    struct taken_node taken;    /* of maintenance: its node, startds and occasion */
    const char *run;            /* the program; then `machines` has the host's startds */

    enum outcome outcome; /* these three are apply-drain's */
    const char *detail_code, *detail;
};

/* What a demand got, or why it got nothing. Without a demand, it is about the pool. */
struct note {
    const char *demand;
    const char *machine;
    const char *owner;
    const char *accounting_group;
    struct shape shape;
    int64_t count;
    int64_t expected;                  /* when its first job should start */
    const struct prospects *prospects; /* see plan/planner.h; NULL in a plan that was read */
    const char *code, *reason;
};

/* The pool's cores. What is not busy, backfilled or in one of the idle sums awaits a match. */
struct totals {
    enum method method;
    int64_t machines;          /* startds, however many slots each has */
    int64_t old_conf_machines; /* with the execute.conf of another release */
    int64_t unready_machines;  /* on which, for lack of execute.conf, no room can be made */
    int64_t cpus;
    int64_t busy_cpus;
    int64_t wide_cpus;     /* the part of the busy ones that runs wide jobs */
    int64_t backfill_cpus; /* running jobs of backfill slots; no part of the busy ones */
    int64_t clearing_gpus; /* idle beside the clearing_cpus */
    int64_t clearing_cpus; /* free on machines that anybody is clearing */
    int64_t kept_cpus;     /* the part of those that wide jobs have left, and is kept for others */
    int64_t booked_cpus;   /* free, and held for bookings; no part of the clearing_cpus */
    int64_t stranded_cpus; /* free, and wanted by jobs for which the memory left is too little */
    int64_t unwanted_cpus; /* free, and no idle job could use them */
    bool detailed; /* false if an earlier release made it, without the next four or `running` */
    int64_t closed_cpus;   /* free on machines that take no job */
    int64_t limited_cpus;  /* free, and jobs would take them but for a quota or limit */
    int64_t unused_cpus;   /* in the slots of jobs that did not ask for them */
    int64_t stranded_gpus; /* free, and jobs would take them but for the jobs there that use none */
    double max_share;      /* from 0 to 1 */
};

/* How an accounting group's use stands to its quota, if it has one. */
enum quota_use { QUOTA_UNKNOWN, QUOTA_BELOW, QUOTA_REACHED };
extern const char *const quota_use_words[];

/* Wide idle jobs, summed by owner, accounting group, shape (without disk) and verdict. */
struct waiting {
    const char *owner;
    const char *accounting_group;
    struct shape shape;
    enum verdict verdict;
    enum quota_use quota_use; /* for `blocked` */
    int64_t count;
    int64_t queued;            /* the oldest */
    int64_t released;          /* the latest */
    const char *code, *reason; /* for `nowhere`, `unknown` and `limited` */
};

/* The cores of running wide jobs, summed by accounting group and, if there is one, by owner. */
struct running {
    const char *owner;
    const char *accounting_group;
    int64_t cpus;
};

/* Somebody else's condor_defrag began a drain, and no longer runs to end it. */
#define CODE_ORPHANED_DRAIN "orphaned-drain"
#define ORPHANED_DRAIN_ADVICE                                                                      \
    "the drain goes on until the machine is empty; to end it, run condor_drain -cancel"

/* A plan repeats what happened this long ago, because ads reach the collector late. */
#define RECENT_SECONDS INT64_C(3600)

/* A running wide job that started recently. */
struct start {
    const char *machine;
    struct job job;
};

/*
 * A clearing that the ads show, anybody's: under way, or ended in this cycle or recently.
 * `machine` and `marks.since` identify it. One that this plan only starts is not listed yet.
 */
struct clearing_record {
    const char *machine;
    bool ours;                 /* for another's drain, the marks hold only `since` and `ended` */
    struct reservation marks;  /* as they stand after this plan */
    int64_t idle_cpus;         /* 0 once it has ended */
    const char *code, *reason; /* another's DrainReason, or why ours ends in this cycle */
    struct room_progress progress; /* these two only for one of ours that goes on */
    int64_t due;                   /* when its room is expected, as of now; or 0 */
};

/* A submitter that gets no clearing for a time; or, without a submitter, a machine that rests. */
struct backoff_record {
    const char *machine; /* whose clearing is the cause */
    const char *submitter;
    int64_t until;
    int64_t failures; /* of the submitter */
    enum ending ending;
    const char *code; /* of that ending */
    bool begins;      /* with this plan's action on the machine */
};

struct plan {
    struct cycle cycle;
    struct totals totals;
    struct schedd *schedds;
    size_t schedd_count;
    struct action *actions;
    size_t action_count;
    struct note *notes;
    size_t note_count;
    struct waiting *waiting;
    size_t waiting_count;
    struct running *running;
    size_t running_count;
    struct start *starts;
    size_t start_count;
    struct clearing_record *clearings;
    size_t clearing_count;
    struct booking_state *bookings; /* each whole comes after its parts */
    size_t booking_count;
    struct backoff_record *backoffs;
    size_t backoff_count;
};

static inline bool is_for_booking(const struct action *action)
{
    return !is_blank(action->booked.booking);
}

/* Whether the action replaces the machine's reservation in that place. */
bool action_writes(const struct action *action, enum place place);

/* Whether execute.conf is missing on every machine, so that nothing can be done. */
bool pool_is_unready(const struct totals *totals);
#define HOW_TO_INSTALL                                                                             \
    "install the package elbowroom-execute on the execute nodes, or copy execute.conf to "         \
    "/etc/condor/config.d/99-elbowroom.conf there, and run condor_reconfig"

/* Whether the action begins a clearing, which a pause forbids. */
bool action_starts_clearing(const struct action *action, const struct cycle *cycle);

#endif
