/* One negotiation cycle: idle jobs take the free room that will have them. */
#include "negotiator.h"

#include "base/random.h"

#include <string.h>

/* A job of any width starts while some of the quota is left. */
static bool has_job_to_start(const struct queue *queue)
{
    const struct group_quota *group = queue->submitter->group;
    return queue->count > 0 && (group->surplus != SURPLUS_NO || group->used < group->quota);
}

static bool takes(const struct negotiation *negotiation, const struct node *node,
                  const struct queue *queue, bool negotiated)
{
    return has_job_to_start(queue) && shape_covers(node->machine->free, queue->group->shape) &&
           node_admits(negotiation->world, node, queue, negotiated, negotiation->now);
}

/* HTCondor's default NEGOTIATOR_PRE_JOB_RANK: the fewest free cores, then the least memory. */
static bool fits_closer(const struct node *a, const struct node *b)
{
    const struct shape left = a->machine->free;
    const struct shape right = b->machine->free;
    return left.cpus != right.cpus ? left.cpus < right.cpus : left.memory_mb < right.memory_mb;
}

/* The rank of like-with-like.conf: the percentage of the machine's jobs that are the submitter's.
 */
static size_t likeness(const struct world *world, const struct node *node,
                       const struct queue *queue)
{
    const size_t count = node->machine->job_count;
    if (!world->knobs->like_with_like || count == 0)
        return 0;
    size_t own = 0;
    for (size_t i = 0; i < count; i++)
        own += node->slots[i].queue->submitter == queue->submitter;
    return 100 * own / count;
}

/* Returns its place among the open machines, or NULL. */
static struct node **best_machine(const struct negotiation *negotiation, const struct queue *queue)
{
    struct node **best = NULL;
    size_t best_rank = 0;
    for (struct node **at = negotiation->open; at < negotiation->open + negotiation->open_count;
         at++) {
        if (!shape_covers((*at)->ad->free, queue->group->shape))
            continue;
        const size_t rank = likeness(negotiation->world, *at, queue);
        if (best != NULL && (rank != best_rank ? rank < best_rank : !fits_closer(*at, *best)))
            continue;
        if (takes(negotiation, *at, queue, true)) {
            best = at;
            best_rank = rank;
        }
    }
    return best;
}

static void close_machine(struct negotiation *negotiation, struct node **place)
{
    const size_t after = (size_t)(negotiation->open + --negotiation->open_count - place);
    memmove(place, place + 1, after * sizeof(struct node *));
}

bool match_submitter(struct negotiation *negotiation, struct submitter *submitter)
{
    struct node **place = NULL;
    while (submitter->idle != NULL && (place = best_machine(negotiation, submitter->idle)) == NULL)
        submitter->idle = submitter->idle->next_idle;
    if (place == NULL)
        return false;
    for (struct queue *queue = submitter->idle; queue != NULL; queue = queue->next_idle) {
        while (takes(negotiation, *place, queue, false))
            node_start_job(negotiation->world, *place, queue, negotiation->now, 0);
    }
    /* What the submitter leaves of a machine waits for the next negotiation cycle. */
    close_machine(negotiation, place);
    return true;
}

static void match_oldest_first(struct negotiation *negotiation, bool wide)
{
    struct world *world = negotiation->world;
    for (size_t i = 0; i < world->waiting_count; i++) {
        struct queue *queue = world->waiting[i];
        for (struct node **place;
             queue->demand.wide == wide && (place = best_machine(negotiation, queue)) != NULL;) {
            node_start_job(negotiation->world, *place, queue, negotiation->now, 0);
            if ((*place)->machine->free.cpus == 0)
                close_machine(negotiation, place);
        }
    }
}

static void match_small(struct negotiation *negotiation)
{
    match_oldest_first(negotiation, false);
    share_fairly(negotiation, negotiation->world->endless, negotiation->world->endless_count);
}

static void match_in_fixed_order(struct negotiation *negotiation)
{
    if (negotiation->world->knobs->order == ORDER_SMALL_FIRST)
        match_small(negotiation);
    match_oldest_first(negotiation, true);
    /* Small jobs get another turn even if they went first: a wide job may reopen its machine. */
    match_small(negotiation);
}

/* Jobs of one `priority` share among themselves, before any of a lower one. */
static void match_by_fair_share(struct negotiation *negotiation)
{
    struct world *world = negotiation->world;
    struct queue **queues = world->offered;
    size_t count = world->waiting_count;
    memcpy(queues, world->waiting, count * sizeof(struct queue *));
    for (size_t i = 0; i < world->endless_count; i++) {
        size_t at = count++;
        for (; at > 0 && queues[at - 1]->demand.priority < world->endless[i]->demand.priority; at--)
            queues[at] = queues[at - 1];
        queues[at] = world->endless[i];
    }
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end < count && queues[end]->demand.priority == queues[first]->demand.priority)
            continue;
        share_fairly(negotiation, queues + first, end - first);
        first = end;
    }
}

/* As if the pool had long been full: each owner has an equal part of each machine. */
void fill_pool(struct world *world, int64_t now)
{
    struct random random = {world->workload->seed};
    size_t turn = 0;
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        for (size_t refused = 0; refused < world->endless_count;) {
            struct queue *queue = world->endless[turn++ % world->endless_count];
            refused =
                has_job_to_start(queue) && shape_covers(node->machine->free, queue->group->shape)
                    ? 0
                    : refused + 1;
            if (refused == 0)
                node_start_job(world, node, queue, now,
                               random_between(&random, 0, queue->next_seconds - 1));
        }
    }
    priorities_update(world, NEVER);
}

void negotiate(struct world *world, int64_t now)
{
    struct negotiation negotiation = {world, now, world->scratch, 0};
    priorities_update(world, world->knobs->negotiator_interval);
    queues_sort(world);
    if (world->waiting_count + world->endless_count == 0)
        return;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct machine *machine = &world->pool.machines[i];
        if (machine->free.cpus > 0 && !machine->draining)
            negotiation.open[negotiation.open_count++] = &world->nodes[i];
    }
    if (world->knobs->order == ORDER_FAIR_SHARE)
        match_by_fair_share(&negotiation);
    else
        match_in_fixed_order(&negotiation);
}
