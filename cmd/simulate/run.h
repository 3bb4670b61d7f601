/* One simulation: a workload, on a site, under a policy. */
#ifndef ELBOWROOM_SIMULATE_RUN_H
#define ELBOWROOM_SIMULATE_RUN_H

#include "knobs.h"
#include "ledger/ledger.h"
#include "workload.h"

enum peer { PEER_NONE, PEER_ALWAYS_ON, PEER_SWITCHED, PEER_MOST_SMALL, PEER_ONE_PER_JOB };

struct policy {
    const char *name;
    enum peer peer;
    enum method method; /* METHOD_NONE unless elbowroom plans */
    bool foresight;     /* every job declares its exact run time */
    bool plain_drain;   /* condor_drain serves the bookings, and elbowroom does not see them */
};

struct trial {
    const struct workload *workload;
    const struct knobs *knobs;
    const struct policy *policy;
    int64_t start;         /* Unix time */
    struct ledger *ledger; /* or NULL */
    const struct booking *bookings;
    size_t booking_count;
    struct arena *arena; /* for the result */
    /* Called at the start of each simulated hour; may be NULL. */
    void (*progress)(void *context, const struct trial *trial, int64_t elapsed);
    void *context;
};

/* How one window of a booking fared. A time of 0 never came. */
struct tally {
    const char *booking;
    struct window window;
    int64_t wanted, done; /* hosts, or rooms for a job */
    int64_t began;        /* when its first machine was taken */
    int64_t ready;        /* all of it, or a roll's first hosts; not before the window */
    int64_t finished;     /* all of it was ready, or a roll's last host was back */
    double idle_core_hours;
    double idle_before; /* the part of those before the window */
    bool guessed;       /* `machines` was undefined */
};

struct result {
    double clearing_idle_core_hours; /* free on machines that are being cleared */
    double idle_core_hours;          /* free for any reason */
    int64_t clearings;
    int64_t wide_jobs;
    int64_t never_started; /* their waits count up to the end */
    int64_t mean_wait;
    int64_t p95_wait;
    int64_t killed;
    int64_t rooms_due, rooms_in_time; /* of reservations */
    int64_t due_p10, due_p90;         /* the time taken, as a percentage of the time said */
    struct tally *tallies;
    size_t tally_count;
};

int run_trial(const struct trial *trial, struct result *result, struct error *error);

#endif
