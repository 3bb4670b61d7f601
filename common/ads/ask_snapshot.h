/* For the programs that answer from a snapshot of their own: its flags, and the call. */
#ifndef ELBOWROOM_ADS_ASK_SNAPSHOT_H
#define ELBOWROOM_ADS_ASK_SNAPSHOT_H

#include "config/program.h"

/* A program's first flags. They are passed on. */
enum {
    FLAG_MACHINES,
    FLAG_JOBS,
    FLAG_HISTORY,
    FLAG_ACCOUNTING,
    FLAG_LIMITS,
    FLAG_BOOKINGS,
    FLAG_NOW,
    SNAPSHOT_FLAG_COUNT
};
#define SNAPSHOT_FLAGS                                                                             \
    {"machines", "FILE", "saved output of condor_status -long", true},                             \
        {"jobs", "FILE", "saved output of condor_q -allusers -long", true},                        \
        {"history", "FILE", "saved output of condor_history -long", true},                         \
        {"accounting", "FILE", "saved accounting ads, as for snapshot", true},                     \
        {"limits", "FILE", "saved concurrency limits, as for snapshot", false},                    \
        {"bookings", "FILE", "the bookings, instead of the setting's file", false},                \
    {                                                                                              \
        "now", "EPOCH", "the time of the saved files, in Unix seconds", false                      \
    }

int check_snapshot_flags(const struct invocation *call, struct error *error);

/* `trials` is job ads for its --try, or NULL. */
int ask_snapshot(const struct invocation *call, const char *trials, struct pool *pool,
                 struct error *error);

#endif
