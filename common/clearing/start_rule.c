#include "clearing/start_rule.h"

#include "base/text.h"
#include "clearing/clearing.h"

#include <sys/param.h>

int64_t marks_awaited(const struct marks *marks)
{
    return marks_reserve(marks) ? MAX(marks->jobs, 1) : 1;
}

bool may_take(struct shape shape, struct shape marked)
{
    marked.disk_kb = 0;
    return shape_covers(shape, marked);
}

bool took_room(const struct job *job, const struct marks *marks)
{
    return marks->shape.cpus > 0 && job->started > marks->since &&
           may_take(job->shape, marks->shape);
}

bool room_is_kept(const struct machine *machine, int64_t now)
{
    const struct marks *marks = &machine->marks;
    if (!phase_holds(phase_of(machine, marks, now)))
        return false;
    int64_t awaited = marks_awaited(marks);
    for (size_t i = 0; i < machine->job_count; i++)
        awaited -= took_room(&machine->jobs[i], marks);
    return awaited > 0;
}

int64_t start_awaited(const struct machine *machine, const struct marks *marks)
{
    int64_t awaited = MAX(marks->jobs, 1);
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++)
        awaited -= job->started >= marks->since && shape_covers(job->shape, marks->shape);
    return awaited;
}

static bool backfills(const struct marks *marks, const struct applicant *job, int64_t now)
{
    if (job->limit > 0)
        return job->limit <= marks->backfill_until - now &&
               !list_has(marks->overrun_owners, ",", or_blank(job->owner));
    return now < marks->backfill_until && !job->wide &&
           list_has(marks->backfill_owners, ",", or_blank(job->owner));
}

bool start_admits(const struct machine *machine, const struct marks *marks,
                  const struct applicant *job, int64_t keep, int64_t now)
{
    const enum phase phase = phase_of(machine, marks, now);
    if (machine->draining)
        return false;
    if (phase == PHASE_NONE || phase == PHASE_ENDED || shape_covers(job->shape, marks->shape))
        return true;
    if (phase == PHASE_RESERVED ? backfills(marks, job, now)
                                : job->reuses_claim || now >= machine->drain_stopped + keep)
        return true;
    const int64_t awaited = start_awaited(machine, marks);
    struct shape wanted = shape_times(marks->shape, awaited);
    for (size_t i = 0; i < resource_count; i++) {
        if (is_optional(i) && job->shape.of[i] == 0)
            wanted.of[i] = 0;
    }
    return awaited <= 0 ||
           (!job->reuses_claim && shape_covers(shape_minus(machine->free, job->shape), wanted));
}
