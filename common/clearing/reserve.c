/* method = reserve: execute.conf turns small jobs away for as long as the lease runs. */
#include "clearing/clearing.h"

#include <sys/param.h>

#define LEAST_DELAY 15

struct reason reservation_ignored(const struct machine *machine)
{
    if (machine->conf_version == 0)
        return (struct reason){"no-execute-conf",
                               "it ignores a reservation; install execute.conf there"};
    if (!machine->has_elbowroom)
        return (struct reason){"start-replaced",
                               "it ignores a reservation, as its START lacks ElbowroomRefuses"};
    return (struct reason){0};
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

/* Returns the machine with the most that can have been free at `time`. */
static struct machine machine_at(const struct machine *machine, int64_t time)
{
    struct machine then = *machine;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (job->started == 0 || job->started >= time)
            then.free = shape_plus(then.free, job->shape);
    }
    return then;
}

/* A false alarm throws a good clearing away, so a job has the benefit of every doubt. */
const struct job *reservation_intruder(const struct clearing *clearing,
                                       const struct settings *settings)
{
    const struct machine *machine = clearing->machine;
    const struct marks *marks = &clearing->marks;
    if (clearing->phase != PHASE_RESERVED || clearing->taken > 0 || clearing_has_room(clearing))
        return NULL;
    /* For the marks to reach the machine, and for a job that it has admitted to start. */
    const int64_t delay = MAX(settings->lease / 6, LEAST_DELAY);
    /* Earlier jobs came under earlier marks. */
    const int64_t in_force = MAX(marks->since, marks->until - settings->lease) + delay;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        /* What was spare for a job with GPUs when it came is not known any more. */
        if (job->started <= in_force || (job->shape.gpus > 0 && marks->shape.gpus == 0))
            continue;
        const struct machine then = machine_at(machine, job->started - delay);
        const struct applicant asked = {.shape = job->shape,
                                        .owner = job->owner,
                                        .limit = job->limit_unknown ? 1 : job->limit,
                                        .wide = job->wide};
        if (!start_admits(&then, marks, &asked, job->started - delay))
            return job;
    }
    return NULL;
}
