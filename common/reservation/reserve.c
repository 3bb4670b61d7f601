/* execute.conf turns small jobs away for as long as the lease runs. */
#include "reservation/clearing.h"

#include <sys/param.h>

#define LEAST_DELAY 15

struct reason reservation_ignored(const struct machine *machine, enum method method,
                                  const struct settings *settings)
{
    if (machine->has_elbowroom || (method != METHOD_RESERVE && settings->evict))
        return (struct reason){0};
    if (machine->conf_version != CONF_VERSION)
        return (struct reason){CODE_NO_EXECUTE_CONF,
                               "it lacks this release's execute.conf; install that there"};
    return (struct reason){"start-replaced",
                           "it ignores a reservation, as its START lacks ElbowroomRefuses"};
}

bool lacks_execute_conf(const struct machine *machine, const struct settings *settings)
{
    return same_text(reservation_ignored(machine, settings->method, settings).code,
                     CODE_NO_EXECUTE_CONF);
}

bool has_other_conf(const struct machine *machine)
{
    return machine->conf_version != 0 && machine->conf_version != CONF_VERSION;
}

/* After a third of it, so that a cycle or two may fail. */
bool lease_needs_renewal(const struct reservation *marks, const struct settings *settings,
                         int64_t now)
{
    return 3 * (marks->until - now) < 2 * settings->lease;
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
    const struct reservation *marks = &clearing->marks;
    if (!machine->has_elbowroom || clearing->taken > 0 || clearing_has_room(clearing))
        return NULL;
    const struct reservation alone[PLACES] = {*marks};
    /* For the marks to reach the machine, and for a job that it has admitted to start. */
    const int64_t delay = MAX(settings->lease / 6, LEAST_DELAY);
    /* Earlier jobs came under earlier marks. */
    const int64_t in_force = MAX(marks->since, marks->until - settings->lease) + delay;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        /* A claim that was idle as the marks came takes one more job. What was spare for a job with
         * GPUs when it came is not known any more. */
        if (job->started <= in_force || (job->claimed != 0 && job->claimed <= in_force) ||
            (job->shape.gpus > 0 && marks->spare_gpus > 0))
            continue;
        /* Backfill may have named it by a program that its slot does not show. */
        if (is_blank(job->origin.program) && strchr(or_blank(marks->backfill_owners), ' ') != NULL)
            continue;
        const struct machine then = machine_at(machine, job->started - delay);
        const struct applicant asked = {.shape = job->shape,
                                        .owner = job->owner,
                                        .limit = job->limit_unknown ? 1 : job->limit,
                                        .rank = job->rank,
                                        .wide = job->wide,
                                        .origin = job->origin};
        if (start_refusal_by(&then, alone, &asked, job->started - delay) != NULL)
            return job;
    }
    return NULL;
}
