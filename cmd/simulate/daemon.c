/* condor_defrag, on elbowroom's orders or on its own; and the script that ranks by small jobs. */
#include "world.h"

#include "base/units.h"

#include <math.h>
#include <sys/param.h>

static void follow_orders(struct world *world, int64_t now)
{
    const bool lapsed = now >= world->orders_lapse;
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        const struct machine *machine = node->ad;
        if (!machine->draining && !node->ordered)
            continue;
        const struct reservation *marks = marks_of(machine);
        const bool whole = shape_covers(machine->free, marks->shape);
        if (machine->draining && (whole || lapsed))
            node_stop_drain(world, node, now);
        else if (!machine->draining && !whole && !lapsed && drain_is_coming(machine, marks))
            node_drain(world, node, "Defrag " DRAIN_REASON "@" SCHEDD_NAME, now);
    }
}

bool shape_is_wider(struct shape a, struct shape b)
{
    return a.cpus != b.cpus ? a.cpus > b.cpus : a.memory_mb > b.memory_mb;
}

static bool is_waiting(const struct world *world, const struct queue *queue, int64_t now)
{
    return queue->demand.wide && queue->count > 0 &&
           queue_oldest(world, queue) + world->settings.min_wait <= now;
}

/* Returns the widest or the oldest of the waiting wide groups that `room` covers, or NULL. */
static const struct queue *wanted_queue(const struct world *world, struct shape room, int64_t now)
{
    const struct queue *best = NULL;
    for (size_t i = 0; i < world->waiting_count; i++) {
        const struct queue *queue = world->waiting[i];
        if (!is_waiting(world, queue, now) || !shape_covers(room, queue->group->shape))
            continue;
        if (best == NULL || (world->knobs->defrag_whole == WHOLE_OLDEST
                                 ? queue->head < best->head
                                 : shape_is_wider(queue->group->shape, best->group->shape)))
            best = queue;
    }
    return best;
}

void daemon_keep_room(const struct world *world, struct node *node, int64_t now)
{
    const struct queue *queue = wanted_queue(world, node->machine->free, now);
    *node->enforced = (struct reservation){.since = queue != NULL ? now : 0};
    if (queue != NULL) {
        node->enforced->shape = queue->group->shape;
        node->enforced->until = now + world->knobs->keep;
        node->enforced->jobs =
            MIN(queue->count, shape_count(node->machine->free, node->enforced->shape));
    }
}

struct poll {
    struct world *world;
    int64_t now;
    struct shape whole; /* unless whole means all of a machine */
};

static struct shape whole_of(const struct poll *poll, const struct machine *machine)
{
    return poll->world->knobs->defrag_whole == WHOLE_MACHINE ? machine->total : poll->whole;
}

/* The higher, the sooner it is drained. */
static double rank(const struct poll *poll, const struct machine *machine)
{
    const struct job *end = machine->jobs + machine->job_count;
    double sum = 0;
    const enum peer peer = poll->world->trial->policy->peer;
    if (peer == PEER_MOST_SMALL || peer == PEER_ONE_PER_JOB) {
        for (const struct job *job = machine->jobs; job < end; job++)
            sum += job->shape.cpus == 1;
        return sum / (double)MAX(whole_of(poll, machine).cpus - machine->free.cpus, 1);
    }
    /* DEFRAG_RANK's default: the least work lost if every job were evicted as its retirement ends.
     */
    const int64_t retirement = MIN(poll->world->knobs->retirement, 365 * DAY);
    for (const struct job *job = machine->jobs; job < end; job++)
        sum += (double)(job->shape.cpus * MAX(poll->now - job->started, retirement));
    return -sum;
}

static struct node *best_to_drain(const struct poll *poll)
{
    struct world *world = poll->world;
    struct node *best = NULL;
    double best_rank = 0;
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        const struct machine *machine = node->ad;
        const struct shape whole = whole_of(poll, machine);
        if (machine->draining || machine->excluded || shape_covers(machine->free, whole) ||
            !shape_covers(machine->total, whole) || machine->drain_stopped == poll->now)
            continue;
        const double its_rank = rank(poll, machine);
        if (best == NULL || its_rank > best_rank) {
            best = node;
            best_rank = its_rank;
        }
    }
    return best;
}

static int64_t concurrency_limit(const struct world *world)
{
    const struct amount limit = world->settings.max_concurrent;
    return (int64_t)(limit.is_share ? ceil(limit.value * (double)world->pool.machine_count - 1e-9)
                                    : limit.value);
}

static int64_t waiting_jobs(const struct world *world, int64_t now)
{
    int64_t count = 0;
    for (size_t i = 0; i < world->waiting_count; i++)
        count += is_waiting(world, world->waiting[i], now) ? world->waiting[i]->count : 0;
    return count;
}

/* Stops the drains that are furthest from whole until `most` are left. */
static void stop_spare_drains(const struct poll *poll, int64_t draining, int64_t most)
{
    struct world *world = poll->world;
    for (; draining > most; draining--) {
        struct node *worst = NULL;
        for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
             node++) {
            if (node->ad->draining &&
                (worst == NULL || rank(poll, node->ad) < rank(poll, worst->ad)))
                worst = node;
        }
        if (worst != NULL)
            node_stop_drain(world, worst, poll->now);
    }
}

static void start_drains(const struct poll *poll, int64_t draining, int64_t whole)
{
    struct world *world = poll->world;
    int64_t most = concurrency_limit(world);
    if (world->trial->policy->peer == PEER_ONE_PER_JOB) {
        const int64_t waiting = waiting_jobs(world, poll->now);
        stop_spare_drains(poll, draining, waiting);
        most = MIN(most, waiting - whole);
    }
    if (whole >= world->knobs->defrag_max_whole)
        return;
    for (; draining < most && world->drain_credit >= 1; draining++) {
        struct node *node = best_to_drain(poll);
        if (node == NULL)
            return;
        node->unmarked = world->trial->policy->peer != PEER_NONE;
        node_drain(world, node, "Defrag " SCHEDD_NAME, poll->now);
        world->drain_credit -= 1;
        world->clearings++;
    }
}

static void choose_for_itself(struct world *world, int64_t now)
{
    const struct knobs *knobs = world->knobs;
    const struct shape anything = {.of = {NEVER, NEVER, NEVER, NEVER}};
    const struct queue *wanted = wanted_queue(world, anything, now);
    const bool always = world->trial->policy->peer == PEER_ALWAYS_ON;
    struct poll poll = {world, now, world->widest};
    if (knobs->defrag_whole > 0)
        poll.whole = (struct shape){.cpus = knobs->defrag_whole};
    else if (!always && wanted != NULL)
        poll.whole = wanted->group->shape;

    /* Unlike the real daemon, it carries a fraction of a drain over, so that any rate works. */
    const double per_poll = knobs->defrag_per_hour * (double)knobs->defrag_interval / (double)HOUR;
    world->drain_credit = fmin(world->drain_credit, 1 - 1e-9) + per_poll;
    const bool on = always || wanted != NULL;
    int64_t draining = 0;
    int64_t whole = 0;
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        const bool is_whole = shape_covers(node->ad->free, whole_of(&poll, node->ad));
        if (is_whole || !on)
            node_stop_drain(world, node, now);
        draining += node->machine->draining;
        whole += is_whole;
    }
    if (on)
        start_drains(&poll, draining, whole);
}

void daemon_poll(struct world *world, int64_t now)
{
    const struct policy *policy = world->trial->policy;
    const bool ours = policy->method == METHOD_DEFRAG && world->pool.cycle.defrag == DAEMON_ON;
    if (ours && world->settings.steer_defrag)
        follow_orders(world, now);
    else if (ours || policy->peer != PEER_NONE)
        choose_for_itself(world, now);
}
