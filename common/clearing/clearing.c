#include "clearing/clearing.h"

#include "base/text.h"
#include "model/startd.h"

#include <sys/param.h>

enum phase phase_of(const struct machine *machine, const struct marks *marks, int64_t now)
{
    if (marks->since == 0 && marks->until <= now)
        return PHASE_NONE;
    if (marks->ended != 0)
        return PHASE_ENDED;
    if (marks_reserve(marks))
        return marks->until > now ? PHASE_RESERVED : PHASE_LAPSED;
    if (machine->draining)
        return PHASE_DRAINING;
    return marks->ready != 0 || drain_has_begun(machine, marks) ? PHASE_DRAINED : PHASE_MARKED;
}

bool phase_holds(enum phase phase)
{
    return phase != PHASE_NONE && phase != PHASE_ENDED && phase != PHASE_LAPSED;
}

bool room_is_kept(const struct machine *machine, int64_t now)
{
    return phase_holds(phase_of(machine, &machine->marks, now)) &&
           start_awaited(machine, &machine->marks) > 0;
}

/* Its own host would have ended a drain by now, so past max_duration it is anybody's to end. */
static bool is_another_hosts(const struct clearing *clearing, const struct cycle *cycle,
                             const struct settings *settings)
{
    const struct marks *marks = &clearing->marks;
    return phase_holds(clearing->phase) && !is_blank(marks->host) &&
           !same_text(marks->host, cycle->host) &&
           (clearing->phase == PHASE_RESERVED ||
            cycle->time - marks->since < settings->max_duration + settings->lease);
}

/* Marks that were written by hand, or in part, lack their method. */
static enum method method_of(const struct clearing *clearing, enum method chosen)
{
    const enum method marked = clearing->marks.method;
    if (marks_reserve(&clearing->marks))
        return METHOD_RESERVE;
    if (clearing->drain == OURS)
        return defrag_draining(clearing->machine) != NULL ? METHOD_DEFRAG : METHOD_DRAIN;
    if (marked == METHOD_DEFRAG || marked == METHOD_DRAIN)
        return marked;
    return chosen == METHOD_DEFRAG ? METHOD_DEFRAG : METHOD_DRAIN;
}

static void count_taken(struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    struct marks *marks = &clearing->marks;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!took_room(job, marks))
            continue;
        /* Room for the next job has stood ready no longer than since the last one came. */
        if (++clearing->taken < marks_awaited(marks) && marks->ready != 0)
            marks->ready = MAX(marks->ready, job->started);
    }
}

struct clearing clearing_of(const struct machine *machine, const struct cycle *cycle,
                            const struct settings *settings)
{
    const int64_t now = cycle->time;
    struct clearing clearing = {.machine = machine, .marks = machine->marks};
    struct marks *marks = &clearing.marks;
    if (machine->draining && !drain_is_ours(machine, settings))
        clearing.drain = OTHERS;
    else if (machine->draining && drained_slot(machine) == machine)
        clearing.drain = OURS;
    /* We never begin on such a slot, but the daemon may have. */
    if (machine_is_stale(machine, now, settings) ||
        (!slot_can_be_cleared(machine) && clearing.drain != OURS))
        return clearing;
    clearing.phase = phase_of(machine, marks, now);
    if (is_another_hosts(&clearing, cycle, settings)) {
        clearing.whose = OTHERS;
        return clearing;
    }
    if (marks->since == 0 && marks->until > now)
        marks->since = now;
    if (clearing.drain == OURS && !drain_is_marked(machine, marks))
        *marks = (struct marks){
            .since = machine->drain_started != 0 ? MIN(machine->drain_started, now) : now,
            .backoffs = marks->backoffs};
    clearing.phase = phase_of(machine, marks, now);
    clearing.whose = clearing.phase == PHASE_NONE ? NOBODYS : OURS;
    if (clearing_is_open(&clearing)) {
        marks->jobs = MAX(marks->jobs, 1);
        marks->host = cycle->host;
        marks->method = method_of(&clearing, settings->method);
        count_taken(&clearing);
    }
    return clearing;
}

bool clearing_is_open(const struct clearing *clearing)
{
    return clearing->whose == OURS && clearing->phase != PHASE_ENDED;
}

/* The dedicated scheduler claims each room as it comes, and starts the job when it has them all. */
static int64_t claimed_rooms(const struct clearing *clearing)
{
    const struct marks *marks = &clearing->marks;
    return marks->hosts > 0 ? idle_claims(clearing->machine, marks->owner, marks->shape) : 0;
}

bool clearing_has_room(const struct clearing *clearing)
{
    const struct shape need = clearing->marks.shape;
    return need.cpus > 0 &&
           (shape_covers(clearing->machine->free, need) || claimed_rooms(clearing) > 0);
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
    clearing->marks = (struct marks){.since = cycle->time, .host = cycle->host, .method = method};
    clearing->phase = method == METHOD_RESERVE ? PHASE_RESERVED : PHASE_MARKED;
    clearing->whose = OURS;
    clearing->taken = 0;
    return method == METHOD_RESERVE ? VERB_RESERVE
           : method == METHOD_DRAIN ? VERB_DRAIN
                                    : VERB_MARK;
}

void clearing_give(struct clearing *clearing, const struct demand *demand, int64_t now)
{
    const struct shape *need = demand_need(demand, clearing->machine);
    clearing->marks.demand = demand->id;
    clearing->marks.owner = demand->owner;
    clearing->marks.accounting_group = demand->accounting_group;
    clearing->marks.schedd = demand->schedd;
    clearing->marks.shape = need != NULL ? *need : demand->shape;
    clearing->marks.hosts = demand->hosts;
    clearing->marks.jobs = 1;
    clearing->marks.unseen = 0;
    clearing_set_ready(clearing, 0, now);
}

void clearing_set_ready(struct clearing *clearing, int64_t ready, int64_t now)
{
    if (clearing->marks.ready == ready)
        return;
    clearing->marks.ready = ready;
    clearing->phase = phase_of(clearing->machine, &clearing->marks, now);
}

enum verb clearing_end(struct clearing *clearing, enum ending ending, int64_t now)
{
    struct marks *marks = &clearing->marks;
    const enum phase phase = clearing->phase;
    clearing->phase = PHASE_ENDED;
    marks->ending = ending;
    marks->ended = phase == PHASE_LAPSED ? MAX(marks->until, marks->since) : now;
    marks->until = MIN(marks->until, now);
    marks->backfill_until = 0;
    marks->backfill_owners = marks->overrun_owners = NULL;
    marks->unseen = 0;
    return clearing->drain == OURS   ? VERB_CANCEL
           : phase == PHASE_RESERVED ? VERB_UNRESERVE
                                     : VERB_MARK;
}

bool marks_same_clearing(const struct marks *a, const struct marks *b)
{
    return a->since != 0 && a->since == b->since;
}

/* Marks from the future are nobody's, and must not keep us from stopping a clearing. */
bool marks_changed_between(const struct marks *marks, int64_t from, int64_t to)
{
    const int64_t changed = MAX(marks->since, MAX(marks->ready, marks->ended));
    return changed > from && changed <= to;
}
