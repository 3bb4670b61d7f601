/* Carries out the daemon's action in a process of its own, while the machines get theirs. */
#ifndef ELBOWROOM_APPLY_ASIDE_H
#define ELBOWROOM_APPLY_ASIDE_H

#include "model/plan.h"
#include "tool.h"

#include <sys/types.h>

struct aside {
    struct action *action;
    struct result *result; /* shared with the process */
    pid_t pid;             /* -1 if it could not be started */
};

/* The process does not outlive this one. */
struct aside aside_start(const struct applying *applying, struct action *action);

/* Waits for the process, and gives the action its outcome. */
void aside_finish(const struct applying *applying, struct aside *aside);

#endif
