/* One negotiation cycle: idle jobs take the free room that will have them. */
#include "world.h"

#include "base/random.h"

struct cycle_state {
    struct world *world;
    int64_t now;
    struct node **open; /* machines with a core free */
    size_t open_count;
};

static bool takes(const struct cycle_state *cycle, const struct node *node,
                  const struct queue *queue)
{
    return shape_covers(node->machine->free, queue->group->shape) &&
           node_admits(cycle->world, node, queue, false, cycle->now);
}

/* HTCondor's default NEGOTIATOR_PRE_JOB_RANK: the fewest free cores, then the least memory. */
static struct node *best_fit(const struct cycle_state *cycle, const struct queue *queue)
{
    struct node *best = NULL;
    for (size_t i = 0; i < cycle->open_count; i++) {
        const struct shape room = cycle->open[i]->machine->free;
        if (best != NULL && (room.cpus != best->machine->free.cpus
                                 ? room.cpus > best->machine->free.cpus
                                 : room.memory_mb >= best->machine->free.memory_mb))
            continue;
        if (takes(cycle, cycle->open[i], queue))
            best = cycle->open[i];
    }
    return best;
}

static void match_submitted(const struct cycle_state *cycle, bool wide)
{
    struct world *world = cycle->world;
    for (size_t i = 0; i < world->waiting_count; i++) {
        struct queue *queue = world->waiting[i];
        while (queue->demand.wide == wide && queue->count > 0) {
            struct node *node = best_fit(cycle, queue);
            if (node == NULL)
                break;
            node_start_job(world, node, queue, cycle->now, 0);
        }
    }
}

/* Fair share: of the owners whose job the machine takes, the one with the fewest running. */
static struct queue *neediest(const struct cycle_state *cycle, const struct node *node)
{
    struct queue *best = NULL;
    for (size_t i = 0; i < cycle->world->endless_count; i++) {
        struct queue *queue = cycle->world->endless[i];
        if ((best == NULL || queue->running < best->running) && takes(cycle, node, queue))
            best = queue;
    }
    return best;
}

static void match_endless(const struct cycle_state *cycle, bool aged)
{
    struct random random = {cycle->world->workload->seed};
    /* Owners take turns over the machines, as they do when each gets one match in a pass. */
    for (bool matched = true; matched;) {
        matched = false;
        for (size_t i = 0; i < cycle->open_count; i++) {
            struct queue *queue =
                cycle->open[i]->machine->free.cpus > 0 ? neediest(cycle, cycle->open[i]) : NULL;
            if (queue == NULL)
                continue;
            const int64_t age = aged ? random_between(&random, 0, queue->next_seconds - 1) : 0;
            node_start_job(cycle->world, cycle->open[i], queue, cycle->now, age);
            matched = true;
        }
    }
}

void negotiate(struct world *world, int64_t now, bool aged)
{
    struct cycle_state cycle = {world, now, world->scratch, 0};
    queues_sort(world);
    if (world->waiting_count + world->endless_count == 0)
        return;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct machine *machine = &world->pool.machines[i];
        if (machine->free.cpus > 0 && !machine->draining)
            cycle.open[cycle.open_count++] = &world->nodes[i];
    }
    if (!world->knobs->wide_first) {
        match_submitted(&cycle, false);
        match_endless(&cycle, aged);
    }
    match_submitted(&cycle, true);
    /* Small jobs get another turn even if they went first: a wide job may reopen its machine. */
    match_submitted(&cycle, false);
    match_endless(&cycle, aged);
}
