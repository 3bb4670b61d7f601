/* A group's use against its quota, by the accounts that decide the verdict `limited`. */
#ifndef ELBOWROOM_WHY_QUOTA_H
#define ELBOWROOM_WHY_QUOTA_H

#include "demand/accounts.h"

/* In cores, with those of its subgroups. */
struct group_use {
    const char *group; /* NULL for jobs in no group */
    double used, quota;
    bool has_subgroups, takes_surplus;
};

/* `node` may be NULL. */
struct group_use group_use_of(const struct accounts *accounts, const struct group_node *node);

const char *quota_text(struct group_use use, struct arena *arena);

#endif
