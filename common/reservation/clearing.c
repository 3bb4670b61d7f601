#include "reservation/clearing.h"

#include "base/text.h"
#include "model/startd.h"

#include <sys/param.h>

enum phase phase_of(const struct machine *machine, const struct reservation *marks, int64_t now)
{
    if (marks->since == 0 && marks->until <= now)
        return PHASE_NONE;
    if (marks->ended != 0)
        return PHASE_ENDED;
    return marks->until > now || (machine->draining && drain_is_marked(machine, marks))
               ? PHASE_HOLDS
               : PHASE_LAPSED;
}

bool is_clearing(const struct machine *machine, int64_t now)
{
    return phase_of(machine, marks_of(machine), now) == PHASE_HOLDS;
}

/* Once its host has let the lease run out, a drain is anybody's to go on with. */
static bool is_another_hosts(const struct reservation *marks, const struct cycle *cycle)
{
    return marks->until > cycle->time && marks->ended == 0 && !is_blank(marks->host) &&
           !same_text(marks->host, cycle->host);
}

static enum method method_of(const struct clearing *clearing)
{
    if (clearing->drain == OURS)
        return defrag_draining(clearing->machine) != NULL ? METHOD_DEFRAG : METHOD_DRAIN;
    return clearing->marks.method != METHOD_NONE ? clearing->marks.method : METHOD_RESERVE;
}

static void count_taken(struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    struct reservation *marks = &clearing->marks;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!took_room(job, marks))
            continue;
        /* Room for the next job has stood ready no longer than since the last one came. */
        if (++clearing->taken < marks->jobs && marks->ready != 0)
            marks->ready = MAX(marks->ready, job->started);
    }
}

struct clearing clearing_of(const struct machine *machine, const struct cycle *cycle,
                            const struct settings *settings)
{
    const int64_t now = cycle->time;
    struct clearing clearing = {.machine = machine, .marks = *marks_of(machine)};
    struct reservation *marks = &clearing.marks;
    if (machine->draining && !drain_is_ours(machine, settings))
        clearing.drain = OTHERS;
    else if (machine->draining && is_drained_slot(machine))
        clearing.drain = OURS;
    /* We never begin on such a slot, but the daemon may have. */
    if (machine_is_stale(machine, now, settings) ||
        (!slot_can_be_cleared(machine) && clearing.drain != OURS))
        return clearing;
    if (is_another_hosts(marks, cycle)) {
        clearing.phase = PHASE_HOLDS;
        clearing.whose = OTHERS;
        return clearing;
    }
    if (marks->since == 0 && marks->until > now)
        marks->since = now;
    if (clearing.drain == OURS)
        marks->method = method_of(&clearing);
    if (clearing.drain == OURS && !drain_is_marked(machine, marks))
        *marks = (struct reservation){
            .since = machine->drain_started != 0 ? MIN(machine->drain_started, now) : now,
            .method = marks->method,
            .backoffs = marks->backoffs};
    clearing.phase = phase_of(machine, marks, now);
    clearing.whose = clearing.phase == PHASE_NONE ? NOBODYS : OURS;
    if (clearing_is_open(&clearing)) {
        marks->jobs = MAX(marks->jobs, 1);
        marks->host = cycle->host;
        marks->method = method_of(&clearing);
        count_taken(&clearing);
    }
    return clearing;
}

bool clearing_is_open(const struct clearing *clearing)
{
    return clearing->whose == OURS && clearing->phase != PHASE_ENDED;
}

/* Rooms that are of use only together are claimed one by one, and stand idle until the last. */
static int64_t claimed_rooms(const struct clearing *clearing)
{
    const struct reservation *marks = &clearing->marks;
    return marks->together > 0 ? idle_claims(clearing->machine, marks->owner, marks->shape) : 0;
}

/* Then the room has been on offer, and `grace` has to run although the lead holds part of it. */
static bool lead_has_started(const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const struct reservation *marks = &clearing->marks;
    if (marks->lead.cpus == 0 || !shape_covers(machine->free, awaited_size(marks)))
        return false;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (job->started > MAX(marks->since, marks->backfill_until) && !job->wide &&
            clearing->taken == 0 && same_text(job->owner, marks->owner))
            return true;
    }
    return false;
}

bool clearing_has_room(const struct clearing *clearing)
{
    const struct shape need = clearing->marks.shape;
    return need.cpus > 0 && (shape_covers(clearing->machine->free, need) ||
                             claimed_rooms(clearing) > 0 || lead_has_started(clearing));
}

int64_t clearing_pending(const struct clearing *clearing)
{
    return MAX(clearing->marks.jobs - clearing->taken, 1);
}

int64_t clearing_still_coming(const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const int64_t there = machine->draining ? 0 : shape_count(machine->free, clearing->marks.shape);
    return MAX(clearing_pending(clearing) - there - claimed_rooms(clearing), 0);
}

enum verb clearing_begin(struct clearing *clearing, enum method method, const struct cycle *cycle)
{
    clearing->marks =
        (struct reservation){.since = cycle->time, .host = cycle->host, .method = method};
    clearing->phase = PHASE_HOLDS;
    clearing->whose = OURS;
    clearing->taken = 0;
    return method == METHOD_RESERVE ? VERB_RESERVE
           : method == METHOD_DRAIN ? VERB_DRAIN
                                    : VERB_MARK;
}

enum verb clearing_end(struct clearing *clearing, enum ending ending, int64_t now)
{
    struct reservation *marks = &clearing->marks;
    const enum phase phase = clearing->phase;
    clearing->phase = PHASE_ENDED;
    marks->ending = ending;
    marks->ended = phase == PHASE_LAPSED ? MAX(marks->until, marks->since) : now;
    marks->until = MIN(marks->until, now);
    marks->backfill_until = 0;
    marks->backfill_owners = marks->overrun_owners = NULL;
    marks->unseen = 0;
    return clearing->drain == OURS ? VERB_CANCEL
           : phase == PHASE_HOLDS  ? VERB_UNRESERVE
                                   : VERB_MARK;
}

void marks_end(struct reservation *marks, int64_t now)
{
    if (marks->until == 0 || marks->until > now)
        marks->until = now;
    if (marks->ended == 0)
        marks->ended = now;
    if (marks->ending == ENDING_NONE)
        marks->ending = ENDING_UNNEEDED;
}

bool marks_same_clearing(const struct reservation *a, const struct reservation *b)
{
    return a->since != 0 && a->since == b->since;
}

/* Marks from the future are nobody's, and must not keep us from stopping a clearing. */
bool marks_changed_between(const struct reservation *marks, int64_t from, int64_t to)
{
    const int64_t changed = MAX(marks->since, MAX(marks->ready, marks->ended));
    return changed > from && changed <= to;
}
