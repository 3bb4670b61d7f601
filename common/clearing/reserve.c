/* method = reserve: execute.conf turns small jobs away for as long as the lease runs. */
#include "clearing/clearing.h"

#include "clearing/start_rule.h"

#include <sys/param.h>

/* The least time that a plan is given to reach the machine. */
#define APPLY_SECONDS 15

/* This is how execute.conf tells, whatever the mark `method` says. */
bool marks_reserve(const struct marks *marks)
{
    return marks->until != 0;
}

/* After a third of it, so that a cycle or two may fail. */
bool lease_needs_renewal(const struct marks *marks, const struct settings *settings, int64_t now)
{
    return 3 * (marks->until - now) < 2 * settings->lease;
}

void reservation_end(struct marks *marks, int64_t now)
{
    if (!marks_reserve(marks) || marks->until > now)
        marks->until = now;
    if (marks->ended == 0)
        marks->ended = now;
    if (marks->ending == ENDING_NONE)
        marks->ending = ENDING_UNNEEDED;
}

const struct job *reservation_intruder(const struct clearing *clearing,
                                       const struct settings *settings)
{
    const struct machine *machine = clearing->machine;
    const struct marks *marks = &clearing->marks;
    /* Once the room has been there, jobs may have started beside it. */
    if (clearing->phase != PHASE_RESERVED || clearing->taken > 0 || marks->ready != 0 ||
        clearing_has_room(clearing))
        return NULL;
    /* Earlier jobs came under earlier marks. These surely hold half way to their renewal. */
    const int64_t in_force =
        MAX(marks->since, marks->until - settings->lease) + MAX(settings->lease / 6, APPLY_SECONDS);
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        const struct applicant asked = {
            .shape = job->shape, .owner = job->owner, .limit = job->limit, .wide = job->wide};
        /* What was spare for a job with GPUs when it came is not known any more. */
        if (job->shape.gpus > 0 && marks->shape.gpus == 0)
            continue;
        /* The machine admitted it a little before its start. */
        if (job->started > in_force &&
            !start_admits(machine, marks, &asked, job->started - APPLY_SECONDS))
            return job;
    }
    return NULL;
}
