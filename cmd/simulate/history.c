/*
 * Replays the jobs in saved output of `condor_history -long`. Executables, batch names and clusters
 * are not replayed, so run times are learned by owner.
 */
#include "workload.h"

#include "ads/ads.h"
#include "base/text.h"

#include <sys/param.h>

int history_load(struct workload *workload, const char *path, const struct settings *settings,
                 struct error *error)
{
    struct past_jobs jobs = {0};
    if (ads_read_history(path, settings, &jobs, workload->arena, error) < 0)
        return -1;
    /* condor_history lists the newest first. */
    for (size_t i = jobs.count; i-- > 0;) {
        const struct past_job *job = &jobs.items[i];
        if (job->queued == 0)
            return fail(error,
                        "%s: a job has no QDate, so its place in the queue is not known; save "
                        "the history with `condor_history -long`",
                        path);
        const struct group group = {
            .owner = or_blank(job->owner),
            .shape.of = {MAX(job->shape.cpus, 1), job->shape.memory_mb, job->shape.gpus, 0},
            .limit = job->limit};
        workload_add(workload, group, job->queued, job->seconds);
    }
    return 0;
}
