/* The schedd's side: idle jobs, group by group. */
#include "world.h"

#include "base/random.h"

#include <inttypes.h>

static void note_arrival(struct world *world, struct queue *queue)
{
    world->wide_idle += queue->demand.wide;
    queue->count++;
    if (!queue->listed)
        world->waiting[world->waiting_count++] = queue;
    queue->listed = true;
}

void queues_receive(struct world *world, int64_t now)
{
    const struct workload *workload = world->workload;
    for (; world->submitted < workload->job_count; world->submitted++) {
        const struct submission *job = &workload->jobs[world->submitted];
        if (world->trial->start + job->time > now)
            return;
        struct queue *queue = &world->queues[job->group];
        *(queue->count == 0 ? &queue->head : &world->next_job[queue->tail]) = world->submitted;
        queue->tail = world->submitted;
        note_arrival(world, queue);
    }
}

/* Once all of a cluster has started, its owner submits the next one of that program. */
static void draw_from_cluster(struct world *world, struct queue *queue, uint64_t seed)
{
    if (queue->cluster_left == 0) {
        queue->cluster = ++world->clusters;
        queue->cluster_seed = scramble(seed + queue->drawn);
        queue->cluster_left = cluster_size(queue->cluster_seed);
        queue->origin.cluster =
            arena_printf(&world->arena, SCHEDD_NAME "#%" PRIu64, queue->cluster);
    }
    queue->cluster_left--;
    queue->next_seconds =
        cluster_run_time(queue->group->typical, queue->cluster_seed, queue->drawn++);
}

/* An owner's nth job runs equally long under every policy. */
void queue_draw(struct world *world, struct queue *queue)
{
    const struct group *group = queue->group;
    if (group->recorded != NULL) {
        const struct recorded_job *job = &group->recorded[queue->drawn++ % group->recorded_count];
        queue->next_seconds = job->seconds;
        queue->limit = job->limit;
        return;
    }
    const uint64_t number = (uint64_t)(queue - world->queues);
    const uint64_t seed = scramble(scramble(~world->workload->seed) + number);
    if (group->program != NULL) {
        draw_from_cluster(world, queue, seed);
        return;
    }
    struct random random = {seed + queue->drawn++};
    queue->next_seconds =
        run_time_between(group->shortest, group->longest, random_fraction(&random));
}

size_t queue_take(struct world *world, struct queue *queue)
{
    if (queue->group->endless) {
        queue_draw(world, queue);
        return NO_JOB;
    }
    const size_t taken = queue->head;
    queue->head = world->next_job[taken];
    queue->count--;
    world->wide_idle -= queue->demand.wide;
    return taken;
}

void queue_put_back(struct world *world, struct queue *queue, size_t submission)
{
    if (submission == NO_JOB)
        return;
    size_t *link = &queue->head;
    int64_t older = 0;
    for (; older < queue->count && *link < submission; older++)
        link = &world->next_job[*link];
    world->next_job[submission] = *link;
    *link = submission;
    if (older == queue->count)
        queue->tail = submission;
    note_arrival(world, queue);
}

int64_t queue_oldest(const struct world *world, const struct queue *queue)
{
    return queue->group->endless ? queue->demand.queued
                                 : world->trial->start + world->workload->jobs[queue->head].time;
}

int64_t queue_seconds(const struct world *world, const struct queue *queue)
{
    return queue->group->endless ? queue->next_seconds : world->workload->jobs[queue->head].seconds;
}

int64_t queue_limit(const struct world *world, const struct queue *queue)
{
    return world->trial->policy->foresight ? queue_seconds(world, queue) : queue->limit;
}

static bool goes_before(const struct queue *a, const struct queue *b)
{
    if (a->demand.priority != b->demand.priority)
        return a->demand.priority > b->demand.priority;
    return a->head < b->head;
}

/* An insertion sort, because little changes between cycles. */
void queues_sort(struct world *world)
{
    size_t kept = 0;
    for (size_t i = 0; i < world->waiting_count; i++) {
        struct queue *queue = world->waiting[i];
        queue->listed = queue->count > 0;
        if (!queue->listed)
            continue;
        size_t at = kept++;
        for (; at > 0 && goes_before(queue, world->waiting[at - 1]); at--)
            world->waiting[at] = world->waiting[at - 1];
        world->waiting[at] = queue;
    }
    world->waiting_count = kept;
    for (size_t i = 1; i < world->endless_count; i++) {
        struct queue *queue = world->endless[i];
        size_t at = i;
        for (; at > 0 && queue->cluster < world->endless[at - 1]->cluster; at--)
            world->endless[at] = world->endless[at - 1];
        world->endless[at] = queue;
    }
}
