#include "demand/quotas.h"

#include "base/text.h"

#include <string.h>
#include <sys/param.h>

/* Nothing deeper is a group, so that no recursion here is longer. */
#define DEPTH_LIMIT 32

struct group_node *group_above(const struct group_tree *tree, const char *name)
{
    struct group_node *found = tree->root;
    if (found == NULL || strchr(name, '.') == NULL)
        return found;
    const char *lower = lower_case(tree->names.arena, name);
    const char *dot = strchr(lower, '.');
    for (int depth = 0; dot != NULL && depth < DEPTH_LIMIT; depth++, dot = strchr(dot + 1, '.')) {
        const size_t number = index_find_bytes(&tree->names, lower, (size_t)(dot - lower));
        if (number == NOT_FOUND)
            break;
        found = &tree->nodes[number];
    }
    return found;
}

struct group_tree group_tree_of(const struct books *books, struct arena *arena)
{
    struct group_tree tree = {.names = {.arena = arena},
                              .nodes = arena_alloc(arena, books->group_count, sizeof *tree.nodes)};
    for (size_t i = 0; i < books->group_count && tree.nodes != NULL; i++) {
        const size_t number = index_add(&tree.names, lower_case(arena, books->groups[i].name));
        if (number != NOT_FOUND)
            tree.nodes[number].group = &books->groups[i];
    }
    const size_t root = index_find(&tree.names, ROOT_GROUP);
    if (root == NOT_FOUND || tree.names.count == 1 || arena->failed)
        return (struct group_tree){.names = {.arena = arena}};
    tree.root = &tree.nodes[root];
    const struct group_node *end = tree.nodes + tree.names.count;
    for (struct group_node *node = tree.nodes; node < end; node++) {
        if (node == tree.root)
            continue;
        node->parent = group_above(&tree, or_blank(node->group->name));
        node->next = node->parent->first_child;
        node->parent->first_child = node;
    }
    for (struct group_node *node = tree.nodes; node < end; node++) {
        for (struct group_node *above = node; above != NULL; above = above->parent)
            above->subtree_used += node->group->used;
    }
    return tree;
}

/* One who may have some of a group's surplus: a subgroup, or the group's own jobs. */
struct bidder {
    double weight, wanted;
};

static struct bidder own_bid(const struct group_node *node, bool by_quota)
{
    return (struct bidder){by_quota ? node->group->quota : 1, node->unmet};
}

static struct bidder child_bid(const struct group_node *child, bool by_quota)
{
    if (!child->accepts)
        return (struct bidder){0};
    return (struct bidder){by_quota ? child->group->subtree_quota : 1,
                           child->unmet + child->unmet_below - child->gain};
}

static double weight_of(struct bidder bidder)
{
    return bidder.wanted > CORES_SLACK ? MAX(bidder.weight, 0) : 0;
}

static double portion(struct bidder bidder, double per_weight)
{
    return MAX(MIN(weight_of(bidder) * per_weight, bidder.wanted), 0);
}

/* Offers the surplus once, by weight. Returns how much was taken. */
static double offer(struct group_node *node, double surplus, bool by_quota)
{
    double weights = weight_of(own_bid(node, by_quota));
    for (struct group_node *child = node->first_child; child != NULL; child = child->next)
        weights += weight_of(child_bid(child, by_quota));
    if (weights <= 0)
        return 0;
    double taken = portion(own_bid(node, by_quota), surplus / weights);
    node->share += taken;
    node->unmet -= taken;
    for (struct group_node *child = node->first_child; child != NULL; child = child->next) {
        const double part = portion(child_bid(child, by_quota), surplus / weights);
        child->gain += part;
        node->unmet_below -= part;
        taken += part;
    }
    return taken;
}

/* Groups without a quota get only what those with one leave. Returns what nobody wants. */
// NOLINTNEXTLINE(misc-no-recursion): DEPTH_LIMIT
static double share_surplus(struct group_node *node, double surplus)
{
    for (int by_quota = 1; by_quota >= 0; by_quota--) {
        /* Each offer but the last satisfies a bidder. */
        for (double taken = 1; taken > CORES_SLACK && surplus > CORES_SLACK;) {
            taken = offer(node, surplus, by_quota == 1);
            surplus -= taken;
        }
    }
    for (struct group_node *child = node->first_child; child != NULL; child = child->next) {
        const double gain = child->gain;
        child->gain = 0;
        if (gain > 0)
            share_surplus(child, gain);
    }
    return surplus;
}

/* Returns what the subtree leaves for the rest of the pool. */
// NOLINTNEXTLINE(misc-no-recursion): DEPTH_LIMIT
static double share_subtree(struct group_node *node)
{
    double undivided = node->group->subtree_quota;
    double surplus = 0;
    node->unmet_below = 0;
    for (struct group_node *child = node->first_child; child != NULL; child = child->next) {
        undivided -= child->group->subtree_quota;
        surplus += share_subtree(child);
        node->unmet_below += child_bid(child, true).wanted;
    }
    /* The quota of a subgroup whose ad is missing is then surplus, and holds nobody back. */
    const double quota = MAX(node->group->quota, undivided);
    node->share = MIN(node->request, quota);
    node->unmet = node->request - node->share;
    return share_surplus(node, surplus + quota - node->share);
}

/* Of the groups that regroup, `favoured` and those above it are taken to accept surplus. */
static void share_in_favour_of(const struct group_tree *tree, struct group_node *favoured)
{
    const struct group_node *end = tree->nodes + tree->names.count;
    for (struct group_node *node = tree->nodes; node < end; node++)
        node->accepts = node->group->surplus == SURPLUS_BY_QUOTA;
    for (struct group_node *node = favoured; node != tree->root; node = node->parent)
        node->accepts = node->group->surplus != SURPLUS_NO;
    share_subtree(tree->root);
    for (struct group_node *node = tree->nodes; node < end; node++)
        node->allocation = MAX(node->allocation, node->share);
}

/* A group that regroups is not bound by its allocation, but a subgroup that does not is. */
static bool hides_surplus_of_subgroup(const struct group_node *node)
{
    const struct group_node *child = node->first_child;
    while (child != NULL && child->group->surplus != SURPLUS_BY_QUOTA)
        child = child->next;
    return node->group->surplus == SURPLUS_REGROUP && child != NULL;
}

void share_pool(const struct group_tree *tree)
{
    if (tree->root == NULL)
        return;
    share_in_favour_of(tree, tree->root);
    for (size_t i = 0; i < tree->names.count; i++) {
        if (&tree->nodes[i] != tree->root && hides_surplus_of_subgroup(&tree->nodes[i]))
            share_in_favour_of(tree, &tree->nodes[i]);
    }
}
