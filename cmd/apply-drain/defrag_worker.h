/* Carries out the daemon's action in a process of its own, while the machines get theirs. */
#ifndef ELBOWROOM_APPLY_DEFRAG_WORKER_H
#define ELBOWROOM_APPLY_DEFRAG_WORKER_H

#include "model/plan.h"
#include "tool.h"

#include <sys/types.h>

struct defrag_worker {
    struct action *action;
    struct result *result; /* shared with the process */
    pid_t pid;             /* -1 if it could not be started */
};

/* The process does not outlive this one. */
struct defrag_worker defrag_worker_start(const struct applying *applying, struct action *action);

/* Waits for the process, and gives the action its outcome. */
void defrag_worker_finish(const struct applying *applying, struct defrag_worker *worker);

#endif
