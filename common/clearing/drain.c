/* The methods that drain: the machine starts no job, and evicts those that outlive retirement. */
#include "clearing/clearing.h"

#include "base/text.h"
#include "base/units.h"
#include "model/startd.h"

#include <sys/param.h>

bool drain_is_ours(const struct machine *machine, const struct settings *settings)
{
    const char *daemon = defrag_draining(machine);
    if (daemon != NULL)
        return settings->method == METHOD_DEFRAG || starts_with(daemon, DRAIN_REASON);
    return machine->draining && starts_with(machine->drain_reason, DRAIN_REASON);
}

bool drain_has_begun(const struct machine *machine, const struct marks *marks)
{
    return machine->drain_started >= marks->since || machine->drain_stopped > marks->since;
}

bool drain_is_marked(const struct machine *machine, const struct marks *marks)
{
    return marks->since != 0 && !marks_reserve(marks) &&
           (machine->draining || drain_has_begun(machine, marks)) &&
           (marks->ended == 0 || machine->drain_started <= marks->ended);
}

static int64_t marked_since(const struct machine *slot)
{
    return slot_can_be_cleared(slot) && drain_is_marked(slot, &slot->marks) ? slot->marks.since : 0;
}

static int64_t cpus_to_clear(const struct machine *slot)
{
    return slot_can_be_cleared(slot) ? slot->total.cpus : 0;
}

const struct machine *drained_slot(const struct machine *machine)
{
    const struct machine *best = first_slot(machine);
    for (const struct machine *at = best->next_slot; at != NULL; at = at->next_slot) {
        if (marked_since(at) != marked_since(best) ? marked_since(at) > marked_since(best)
                                                   : cpus_to_clear(at) > cpus_to_clear(best))
            best = at;
    }
    return best;
}

bool drain_made_room(const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    struct shape room = machine->free;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (machine->jobs[i].started >= machine->drain_stopped)
            room = shape_plus(room, machine->jobs[i].shape);
    }
    return clearing->marks.ready != 0 || shape_covers(room, clearing->marks.shape);
}

int64_t seconds_until_eviction(const struct machine *machine, const struct settings *settings)
{
    int64_t least = NEVER;
    EACH_SLOT (machine, at) {
        if (at->type == SLOT_BACKFILL || settings->evict)
            continue;
        /* Just before it drains, condor_defrag checks the jobs of one slot only. */
        if (settings->method == METHOD_DEFRAG && at != machine && at->no_retirement &&
            !at->draining)
            return 0;
        for (size_t i = 0; i < at->job_count; i++)
            least = MIN(least, at->jobs[i].retirement - at->vacate - settings->lease);
    }
    return least;
}
