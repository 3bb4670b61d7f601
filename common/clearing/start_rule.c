#include "clearing/start_rule.h"

#include "base/text.h"
#include "base/units.h"

#include <sys/param.h>

static int64_t rounded(struct shape shape, size_t resource)
{
    return roundup(shape.of[resource], resources[resource].step);
}

bool may_take(struct shape shape, struct shape marked)
{
    shape.memory_mb = rounded(shape, RESOURCE_MEMORY);
    shape.disk_kb = rounded(shape, RESOURCE_DISK);
    return shape_covers(shape, marked);
}

bool took_room(const struct job *job, const struct marks *marks)
{
    return marks->shape.cpus > 0 && marks->since != 0 && job->started >= marks->since &&
           may_take(job->shape, marks->shape) && job->shape.disk_kb >= marks->shape.disk_kb;
}

/* This is how execute.conf tells, whatever the mark `method` says. */
bool marks_reserve(const struct marks *marks)
{
    return marks->until != 0;
}

/* A drain makes room for one. */
int64_t marks_awaited(const struct marks *marks)
{
    return marks_reserve(marks) ? MAX(marks->jobs, 1) : 1;
}

int64_t start_awaited(const struct machine *machine, const struct marks *marks)
{
    int64_t awaited = marks_awaited(marks);
    for (size_t i = 0; i < machine->job_count; i++)
        awaited -= took_room(&machine->jobs[i], marks);
    return awaited;
}

static bool is_live(const struct machine *machine, const struct marks *marks)
{
    return marks->shape.cpus > 0 && marks->ended == 0 && start_awaited(machine, marks) > 0;
}

static bool is_reserved(const struct machine *machine, const struct marks *marks, int64_t now)
{
    return now < marks->until && is_live(machine, marks);
}

static bool backfills(const struct marks *marks, const struct applicant *job, int64_t now)
{
    if (job->limit > 0)
        return job->limit <= marks->backfill_until - now &&
               !list_has(marks->overrun_owners, ",", or_blank(job->owner));
    return now < marks->backfill_until && !job->wide &&
           list_has(marks->backfill_owners, ",", or_blank(job->owner));
}

static bool is_large_or_beside(const struct machine *machine, const struct marks *marks,
                               const struct applicant *job)
{
    if (may_take(job->shape, marks->shape))
        return true;
    struct shape wanted = shape_times(marks->shape, start_awaited(machine, marks));
    for (size_t i = 0; i < resource_count; i++) {
        if (is_optional(i) && job->shape.of[i] == 0)
            wanted.of[i] = 0;
    }
    return shape_covers(shape_minus(machine->free, job->shape), wanted);
}

static bool drain_admits(const struct machine *machine, const struct marks *marks,
                         const struct applicant *job, int64_t now)
{
    if (machine->drain_stopped == 0 || now >= machine->drain_stopped + machine->keep_seconds)
        return true;
    if (marks->shape.cpus == 0 || (marks->ended != 0 && marks->ended < machine->drain_started))
        return job->wide;
    return !is_live(machine, marks) || is_large_or_beside(machine, marks, job);
}

static bool fits_keep(const struct keep *keep, struct shape room, int64_t now)
{
    return now < keep->until && keep->shape.cpus > 0 && shape_covers(room, keep->shape);
}

bool room_is_left(const struct machine *machine, const struct marks *marks, int64_t now)
{
    return machine->keep.jobs > 0 && fits_keep(&machine->keep, machine->free, now) &&
           !is_reserved(machine, marks, now);
}

int64_t left_room_kept_until(const struct machine *machine, const struct marks *marks, int64_t now)
{
    if (!room_is_left(machine, marks, now))
        return 0;
    return machine->room_left == 0
               ? machine->keep.until
               : MIN(machine->keep.until, machine->room_left + machine->keep_seconds);
}

static struct shape left_room(const struct machine *machine)
{
    const struct shape one = {.cpus = machine->keep.shape.cpus,
                              .memory_mb = machine->keep.shape.memory_mb};
    const struct shape memory = {.cpus = QUANTITY_MAX, .memory_mb = machine->free.memory_mb};
    struct shape room = shape_times(one, MIN(machine->keep.jobs, shape_count(machine->free, one)));
    /* Cores that are short of a further room may complete that of a wider job. */
    room.cpus =
        MIN(machine->free.cpus, MIN(machine->keep.jobs, shape_count(memory, one)) * one.cpus);
    return room;
}

int64_t left_room_cpus(const struct machine *machine)
{
    const struct shape kept = left_room(machine);
    return kept.memory_mb < machine->free.memory_mb ? kept.cpus : machine->free.cpus;
}

struct shape spare_for_gpu_jobs(const struct machine *machine, const struct marks *marks)
{
    const struct shape need = marks->shape;
    if (!marks_reserve(marks) || need.gpus > 0 || machine->conf_version < CONF_VERSION_GPUS ||
        (machine->free.cpus >= need.cpus && machine->free.memory_mb >= need.memory_mb))
        return (struct shape){0};
    struct shape spare =
        shape_minus(machine->free, shape_times(need, start_awaited(machine, marks)));
    struct shape whole = shape_minus(machine->total, shape_times(need, marks_awaited(marks)));
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++)
        whole = shape_add(whole, job->shape.gpus > 0 ? -1 : 0, job->shape);
    spare.cpus = whole.cpus;
    spare.memory_mb = whole.memory_mb;
    for (size_t i = 0; i < resource_count; i++)
        spare.of[i] = MAX(spare.of[i], 0);
    return spare;
}

bool start_admits(const struct machine *machine, const struct marks *marks,
                  const struct applicant *job, int64_t now)
{
    if (machine->draining)
        return false;
    if (is_reserved(machine, marks, now))
        return backfills(marks, job, now) || is_large_or_beside(machine, marks, job) ||
               (job->shape.gpus > 0 &&
                shape_covers(spare_for_gpu_jobs(machine, marks), job->shape));
    return drain_admits(machine, marks, job, now) &&
           (job->wide || now >= left_room_kept_until(machine, marks, now) ||
            shape_covers(job->shape, machine->keep.shape) ||
            shape_covers(shape_minus(machine->free, job->shape), left_room(machine)));
}

bool claim_closes(const struct machine *machine, const struct marks *marks, struct shape claim,
                  int64_t now)
{
    /* A dynamic slot cannot tell that the awaited jobs have come. */
    return machine->draining ||
           (now < marks->until && marks->shape.cpus > 0 && marks->ended == 0) ||
           (machine->keep.closes == 1 && fits_keep(&machine->keep, claim, now));
}
