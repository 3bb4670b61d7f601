/* The tree of accounting groups, and how the negotiator shares the pool among them. */
#ifndef ELBOWROOM_DEMAND_QUOTAS_H
#define ELBOWROOM_DEMAND_QUOTAS_H

#include "base/index.h"
#include "model/books.h"

/* Quotas such as a tenth of 80 cores are not exact. */
#define CORES_SLACK 1e-6

struct group_node {
    const struct group_quota *group;
    struct group_node *parent, *first_child, *next; /* its sibling */
    double subtree_used;
    double request;    /* the cores that its own jobs use, or could; for share_pool */
    double allocation; /* from share_pool: its quota and its surplus, as far as it requests them */

    /* share_pool's own */
    double share, unmet, unmet_below, gain;
    bool accepts;
};

struct group_tree {
    struct index names;       /* in lower case */
    struct group_node *nodes; /* numbered as the names */
    struct group_node *root;  /* NULL if the pool has no groups */
};

struct group_tree group_tree_of(const struct books *books, struct arena *arena);

/* Returns the deepest group that begins `name` and ends at a dot, or else the root. */
struct group_node *group_above(const struct group_tree *tree, const char *name);

/*
 * Sets each group's allocation from the requests, as the negotiator's first round does. Where the
 * books hide whether a group accepts surplus, each allocation is the most that it could be.
 */
void share_pool(const struct group_tree *tree);

#endif
