/* Shares out what the quotas and limits have left among the wide jobs that have no room yet. */
#ifndef ELBOWROOM_DEMAND_GRANTS_H
#define ELBOWROOM_DEMAND_GRANTS_H

#include "config/settings.h"
#include "demand/accounts.h"

struct grant {
    struct demand *demand; /* its `machines` may get set */
    int64_t wanted;        /* jobs */
    bool blocked;          /* room can be made for them */
    bool has_room;         /* so only a limit is in their way, and no job need end for them */
    int64_t granted;       /* the result: the rest are limited */
    const char *ready_on;  /* the machine, if the one job granted has its room there already */
};

/* `grants` has the most urgent first. */
void grant_within_limits(struct grant *grants, size_t count, struct accounts *accounts,
                         const struct settings *settings);

#endif
