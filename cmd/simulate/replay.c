/*
 * An endless queue made of a trace's or a history's own 1-core jobs. The ten owners who ran the
 * most hours of them always have one waiting. Each owner's come in the recorded order, and begin
 * again after the last.
 */
#include "workload.h"

#include <stdlib.h>
#include <string.h>

#define OWNER_COUNT 10
#define MOST_MEMORY_MB 8192 /* beyond this, a job is wide by default */

struct owner_jobs {
    const char *name;
    struct recorded_job *jobs;
    size_t count;
    int64_t seconds, memory_mb; /* sums */
};

static int busiest_first(const void *left, const void *right)
{
    const struct owner_jobs *a = left;
    const struct owner_jobs *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return strcmp(a->name, b->name);
}

size_t add_replayed_queue(struct workload *workload)
{
    struct arena *arena = workload->arena;
    struct index names = {.arena = arena};
    struct owner_jobs *owners = arena_alloc(arena, workload->group_count, sizeof *owners);
    for (size_t i = 0; i < workload->job_count && !arena->failed; i++) {
        const struct group *group = &workload->groups[workload->jobs[i].group];
        if (group->shape.cpus > 1 || group->shape.gpus > 0 ||
            group->shape.memory_mb > MOST_MEMORY_MB)
            continue;
        const size_t number = index_add(&names, group->owner);
        if (number == NOT_FOUND ||
            ARENA_PUSH(arena, owners[number].jobs, owners[number].count) == NULL)
            break;
        struct owner_jobs *owner = &owners[number];
        owner->name = group->owner;
        owner->jobs[owner->count - 1] =
            (struct recorded_job){workload->jobs[i].seconds, group->limit};
        owner->seconds += workload->jobs[i].seconds;
        owner->memory_mb += group->shape.memory_mb;
    }
    if (arena->failed)
        return 0;
    qsort(owners, names.count, sizeof *owners, busiest_first);
    size_t added = 0;
    for (; added < names.count && added < OWNER_COUNT; added++) {
        const struct owner_jobs *owner = &owners[added];
        workload_group(workload, (struct group){.owner = owner->name,
                                                .shape = {.cpus = 1,
                                                          .memory_mb = owner->memory_mb /
                                                                       (int64_t)owner->count},
                                                .endless = true,
                                                .recorded = owner->jobs,
                                                .recorded_count = owner->count});
    }
    return added;
}
