#include "request/share.h"

#include "demand/quotas.h"

static bool may_inherit(const struct request *request, int64_t now)
{
    return request->standing.likes != NULL && request->backoff_until == 0 &&
           takes_any_room(request, now);
}

/* Running jobs stand in line where the first request that would inherit their room does. */
static void line_up(struct requests *requests, int64_t now, struct arena *arena)
{
    size_t *first = arena_alloc(arena, requests->likes_count, sizeof *first);
    if (first == NULL)
        return;
    for (size_t i = requests->count; i-- > 0;) {
        if (may_inherit(&requests->items[i], now))
            first[requests->items[i].standing.likes->number] = i;
    }
    struct usage behind = {0};
    struct usage below = {0};
    for (size_t i = requests->count; i-- > 0;) {
        struct request *at = &requests->items[i];
        const struct likes *likes = at->standing.likes;
        if (i + 1 < requests->count && at->demand->priority != at[1].demand->priority)
            below = behind;
        at->below = below;
        if (may_inherit(at, now) && first[likes->number] == i)
            behind = (struct usage){behind.jobs + likes->jobs, behind.cores + likes->cores};
    }
}

struct group_part {
    bool has_wide; /* running or waiting */
    int64_t cores_left;
};

static size_t group_of(const struct group_tree *tree, const char *owner,
                       const char *accounting_group)
{
    return (size_t)(group_above(tree, submitter_name(owner, accounting_group)) - tree->nodes);
}

/* The parts add up to the share, so groups never take room from each other back and forth. */
static void divide_by_quota(struct requests *requests, const struct pool *pool, int64_t cores,
                            struct arena *arena)
{
    const struct group_tree tree = group_tree_of(&pool->books, arena);
    struct group_part *parts = arena_alloc(arena, tree.names.count, sizeof *parts);
    if (tree.root == NULL || parts == NULL)
        return;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (!job->wide || at->type == SLOT_BACKFILL)
                continue;
            struct group_part *part = &parts[group_of(&tree, job->owner, job->accounting_group)];
            *part =
                (struct group_part){true, part->cores_left - job->shape.cpus + job->unused_cpus};
        }
    }
    for (struct request *at = requests->items; at < requests->items + requests->count; at++) {
        const size_t number = group_of(&tree, at->demand->owner, at->demand->accounting_group);
        parts[number].has_wide = true;
        if (tree.nodes[number].group->used < tree.nodes[number].group->quota)
            at->group_cores_left = &parts[number].cores_left;
    }
    double quotas = 0;
    for (size_t i = 0; i < tree.names.count; i++)
        quotas +=
            parts[i].has_wide && tree.nodes[i].group->quota > 0 ? tree.nodes[i].group->quota : 0;
    for (size_t i = 0; i < tree.names.count; i++) {
        const double quota = tree.nodes[i].group->quota;
        if (parts[i].has_wide && quota > 0)
            parts[i].cores_left += (int64_t)((double)cores * quota / quotas + CORES_SLACK);
    }
}

void find_precedence(struct requests *requests, const struct pool *pool, int64_t cores,
                     struct arena *arena)
{
    if (requests->count == 0)
        return;
    line_up(requests, pool->cycle.time, arena);
    divide_by_quota(requests, pool, cores, arena);
}
