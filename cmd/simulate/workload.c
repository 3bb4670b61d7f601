#include "workload.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

size_t workload_group(struct workload *workload, struct group group)
{
    group.shape.memory_mb = roundup(MAX(group.shape.memory_mb, 1), resources[RESOURCE_MEMORY].step);
    char key[512];
    snprintf(key, sizeof key, "%d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s",
             group.endless, group.shape.cpus, group.shape.memory_mb, group.shape.gpus, group.limit,
             group.owner, or_blank(group.program));
    const size_t number = index_add(&workload->keys, key);
    if (number != workload->group_count)
        return number;
    struct group *added = ARENA_PUSH(workload->arena, workload->groups, workload->group_count);
    if (added == NULL)
        return NOT_FOUND;
    *added = group;
    added->owner = arena_strdup(workload->arena, group.owner);
    return number;
}

void workload_add(struct workload *workload, struct group group, int64_t time, int64_t seconds)
{
    const size_t number = workload_group(workload, group);
    if (number >= workload->group_count)
        return;
    struct submission *job = ARENA_PUSH(workload->arena, workload->jobs, workload->job_count);
    if (job != NULL)
        *job = (struct submission){time, seconds, number, workload->job_count};
}

bool workload_fits(const struct workload *workload, struct shape shape)
{
    for (size_t i = 0; i < workload->machine_count; i++) {
        if (shape_covers(workload->machines[i], shape))
            return true;
    }
    return false;
}

int64_t workload_cpus(const struct workload *workload)
{
    int64_t cpus = 0;
    for (size_t i = 0; i < workload->machine_count; i++)
        cpus += workload->machines[i].cpus;
    return cpus;
}

/* A total order, so that every qsort gives the same one. */
static int by_time(const void *left, const void *right)
{
    const struct submission *a = left;
    const struct submission *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void workload_finish(struct workload *workload, int64_t origin)
{
    if (workload->job_count > 0)
        qsort(workload->jobs, workload->job_count, sizeof *workload->jobs, by_time);
    size_t kept = 0;
    for (size_t i = 0; i < workload->job_count; i++) {
        struct submission job = workload->jobs[i];
        job.time -= origin;
        if (job.time < 0 || (workload->length > 0 && job.time >= workload->length))
            continue;
        if (workload_fits(workload, workload->groups[job.group].shape))
            workload->jobs[kept++] = job;
        else
            workload->too_large++;
    }
    workload->job_count = kept;
    if (workload->length == 0 && kept > 0)
        workload->length = roundup(workload->jobs[kept - 1].time + 1, DAY);
}

int64_t run_time_between(int64_t shortest, int64_t longest, double fraction)
{
    return llround((double)shortest * pow((double)longest / (double)shortest, fraction));
}
