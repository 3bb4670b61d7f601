#include "reservation/start_rule.h"

#include "reservation/backfill_name.h"
#include "reservation/booked.h"

#include <math.h>
#include <sys/param.h>

double rank_bar(const struct reservation *marks)
{
    return marks->rank + fabs(marks->rank) * 1e-6;
}

bool outranks(double rank, const struct reservation *marks)
{
    return rank > rank_bar(marks);
}

/* A startd that is short of the rounded request starts the job with less. */
int64_t too_little(struct shape marked, size_t resource)
{
    const int64_t step = resources[resource].step;
    return (marked.of[resource] - 1) / step * step;
}

bool may_take(struct shape shape, struct shape marked)
{
    for (size_t i = 0; i < resource_count; i++) {
        if (shape.of[i] < marked.of[i] && shape.of[i] <= too_little(marked, i))
            return false;
    }
    return true;
}

bool took_room(const struct job *job, const struct reservation *marks)
{
    return marks->shape.cpus > 0 && marks->since != 0 && job->started >= marks->since &&
           may_take(job->shape, awaited_size(marks));
}

static bool is_leased(const struct reservation *marks, int64_t now)
{
    return now < marks->until && marks->shape.cpus > 0 && marks->ended == 0;
}

int64_t start_awaited(const struct machine *machine, const struct reservation reservations[PLACES],
                      enum place place, int64_t now)
{
    const struct reservation *marks = &reservations[place];
    int64_t awaited = MAX(marks->jobs, 1);
    if (!is_leased(marks, now))
        return 0;
    if (place != PLACE_CLEARING)
        return MIN(awaited, shape_count(machine->free, marks->shape));
    for (size_t i = 0; i < machine->job_count; i++)
        awaited -= took_room(&machine->jobs[i], marks);
    return MAX(awaited, 0);
}

/* The stop counts too, as the startd's clock may be behind. */
bool drain_has_begun(const struct machine *machine, const struct reservation *marks)
{
    return machine->draining || machine->drain_started >= marks->since ||
           machine->drain_stopped > marks->since;
}

bool drain_is_coming(const struct machine *machine, const struct reservation *marks)
{
    return (marks->method == METHOD_DRAIN || marks->method == METHOD_DEFRAG) && marks->ready == 0 &&
           !drain_has_begun(machine, marks);
}

bool room_is_left(const struct machine *machine, const struct reservation reservations[PLACES],
                  int64_t now)
{
    return !machine->draining &&
           (start_awaited(machine, reservations, PLACE_KEEP, now) > 0 ||
            start_awaited(machine, reservations, PLACE_KEEP2, now) > 0) &&
           start_awaited(machine, reservations, PLACE_CLEARING, now) == 0;
}

int64_t left_room_kept_until(const struct machine *machine,
                             const struct reservation reservations[PLACES], int64_t now)
{
    if (!room_is_left(machine, reservations, now))
        return 0;
    const int64_t until = MAX(reservations[PLACE_KEEP].until, reservations[PLACE_KEEP2].until);
    return machine->room_left == 0 ? until : MIN(until, machine->room_left + machine->keep_seconds);
}

int64_t left_room_cpus(const struct machine *machine, const struct reservation reservations[PLACES],
                       int64_t now)
{
    int64_t cpus = 0;
    for (enum place place = PLACE_KEEP; place < PLACES; place++) {
        const struct shape kept = shape_times(reservations[place].shape,
                                              start_awaited(machine, reservations, place, now));
        cpus = MAX(cpus, kept.memory_mb < machine->free.memory_mb ? kept.cpus : machine->free.cpus);
    }
    return cpus;
}

struct shape spare_for_gpu_jobs(const struct machine *machine,
                                const struct reservation reservations[PLACES], int64_t now)
{
    const struct reservation *marks = &reservations[PLACE_CLEARING];
    const struct shape need = marks->shape;
    if (marks->spare_gpus == 0 ||
        (machine->free.cpus >= need.cpus && machine->free.memory_mb >= need.memory_mb))
        return (struct shape){0};
    struct shape spare =
        shape_add(machine->free, -start_awaited(machine, reservations, PLACE_CLEARING, now), need);
    struct shape whole = shape_add(machine->total, -MAX(marks->jobs, 1), need);
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++)
        whole = shape_add(whole, job->shape.gpus > 0 ? -1 : 0, job->shape);
    spare.cpus = whole.cpus;
    spare.memory_mb = whole.memory_mb;
    for (size_t i = 0; i < resource_count; i++)
        spare.of[i] = MAX(spare.of[i], 0);
    return spare;
}

static bool backfills(const struct reservation *marks, const struct applicant *job, int64_t now)
{
    if (job->limit > 0 && job->limit <= marks->backfill_until - now &&
        !list_has(marks->overrun_owners, ",", or_blank(job->owner)))
        return true;
    return now < marks->backfill_until && !job->wide &&
           backfill_lists(marks->backfill_owners, job->owner, job->limit, job->origin);
}

bool names_gpu_kind(struct shape shape)
{
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < resource_count; i++) {
        if (shape.of[i] > 0 && is_gpu_kind(i))
            return true;
    }
    return false;
}

/* Of everything that the job uses, it leaves enough free. */
static bool is_beside(const struct machine *machine, struct shape kept, struct shape job)
{
    kept.gpus = names_gpu_kind(kept) ? 0 : kept.gpus;
    for (size_t i = 0; i < resource_count; i++) {
        if (kept.of[i] > 0 && (job.of[i] > 0 || !is_optional(i)) &&
            machine->free.of[i] - job.of[i] < kept.of[i])
            return false;
    }
    return true;
}

/* A job that accepts every kind of GPU may be given any. */
static struct shape at_most(struct shape job)
{
    if (job.gpus == 0 || names_gpu_kind(job))
        return job;
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < resource_count; i++)
        job.of[i] = is_gpu_kind(i) ? job.gpus : job.of[i];
    return job;
}

static bool leads(const struct machine *machine, const struct reservation *marks,
                  const struct applicant *job)
{
    return marks->lead.cpus > 0 && same_text(job->owner, marks->owner) &&
           same_text(job->accounting_group, marks->accounting_group) &&
           is_beside(machine, awaited_size(marks), at_most(job->shape));
}

bool booking_refuses(const struct machine *machine, const struct applicant *job, int64_t now)
{
    const struct booked *booked = machine->booked;
    if (!booked_holds(booked, now) || is_closed(booked, now))
        return is_closed(booked, now);
    if (booked_admits(booked, job->bookings) || backfills(&booked->marks, job, now))
        return false;
    const int64_t awaited = booked_awaited(machine);
    return is_whole(booked) ||
           (awaited > 0 &&
            !is_beside(machine, shape_times(booked->marks.shape, awaited), at_most(job->shape)));
}

static bool has_first_turn(const struct machine *machine, enum place place,
                           const struct reservation *marks, int64_t awaited, int64_t now)
{
    if (place == PLACE_CLEARING)
        return marks->ready != 0 && now < marks->ready + machine->keep_seconds;
    return machine->free.cpus - awaited * marks->shape.cpus <=
           machine->total.cpus / FULL_MACHINE_SPARES;
}

const struct reservation *start_refusal_by(const struct machine *machine,
                                           const struct reservation reservations[PLACES],
                                           const struct applicant *job, int64_t now)
{
    if (booking_refuses(machine, job, now))
        return &machine->booked->marks;
    if (is_leased(reservations, now) && drain_is_coming(machine, reservations))
        return reservations;
    for (enum place place = 0; place < PLACES; place++) {
        const struct reservation *marks = &reservations[place];
        const int64_t awaited = start_awaited(machine, reservations, place, now);
        if (awaited == 0 || outranks(job->rank, marks) ||
            (place != PLACE_CLEARING && now >= left_room_kept_until(machine, reservations, now)))
            continue;
        if (may_take(at_most(job->shape), awaited_size(marks)))
            return NULL;
        const bool fits_beside =
            is_beside(machine, shape_times(marks->shape, awaited), at_most(job->shape)) &&
            !(job->negotiated && has_first_turn(machine, place, marks, awaited, now));
        if (!backfills(marks, job, now) && !leads(machine, marks, job) && !fits_beside &&
            !(marks->spare_gpus > 0 && job->shape.gpus > 0 &&
              shape_covers(spare_for_gpu_jobs(machine, reservations, now), job->shape)))
            return marks;
    }
    return NULL;
}

bool claim_closes(const struct machine *machine, const struct reservation reservations[PLACES],
                  const struct job *job, int64_t now)
{
    if (booked_holds(machine->booked, now))
        return true;
    for (enum place place = 0; place < PLACES; place++) {
        const struct reservation *marks = &reservations[place];
        /* A dynamic slot cannot tell that the awaited jobs have come. */
        if (is_leased(marks, now) && !outranks(job->rank, marks) &&
            (place == PLACE_CLEARING ||
             (marks->closes == 1 && shape_covers(job->shape, marks->shape))))
            return true;
    }
    return false;
}
