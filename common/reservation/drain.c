/* The methods that drain: a draining startd starts no job at all. */
#include "reservation/clearing.h"

#include "base/units.h"
#include "model/startd.h"

#include <sys/param.h>

/* However short `grace` is, a drain gets this long to show in the ads. */
#define BEGIN_SECONDS (5 * MINUTE)
/* And the ads get this long to show that the jobs are protected. */
#define PROTECT_SECONDS MINUTE

/* A drain locks a machine's owners out. It also reaches the startd's other slots, where a job that
 * gives up its retirement time could start at the last moment. */
enum method method_on(const struct machine *machine, const struct settings *settings)
{
    return settings->evict || (!machine->has_owners && machine->type != SLOT_SHARED)
               ? settings->method
               : METHOD_RESERVE;
}

bool drain_is_ours(const struct machine *machine, const struct settings *settings)
{
    const char *daemon = defrag_draining(machine);
    return daemon != NULL ? defrag_is_ours(daemon, settings)
                          : machine->draining && starts_with(machine->drain_reason, DRAIN_REASON);
}

bool drain_is_marked(const struct machine *machine, const struct reservation *marks)
{
    return marks->since != 0 && marks->method != METHOD_RESERVE &&
           drain_has_begun(machine, marks) &&
           (marks->ended == 0 || machine->drain_started <= marks->ended);
}

/* A startd's ads reach the collector one by one, so the drain may show on another slot first. */
static int64_t marked_since(const struct machine *slot)
{
    const struct reservation *marks = marks_of(slot);
    const bool is_awaited = marks->ended == 0 && drain_is_coming(slot, marks);
    return slot_can_be_cleared(slot) && (drain_is_marked(slot, marks) || is_awaited) ? marks->since
                                                                                     : 0;
}

static int64_t cpus_to_clear(const struct machine *slot)
{
    return slot_can_be_cleared(slot) ? slot->total.cpus : 0;
}

bool is_drained_slot(const struct machine *machine)
{
    const int64_t since = marked_since(machine);
    const int64_t cpus = cpus_to_clear(machine);
    EACH_SLOT (machine, at) {
        if (marked_since(at) != since   ? marked_since(at) > since
            : cpus_to_clear(at) != cpus ? cpus_to_clear(at) > cpus
                                        : at < machine)
            return false;
    }
    return true;
}

bool drain_is_given_up(const struct clearing *clearing, const struct settings *settings,
                       const struct cycle *cycle)
{
    const struct machine *machine = clearing->machine;
    const struct reservation *marks = &clearing->marks;
    const bool harms = !settings->evict && !machine->jobs_protected &&
                       cycle->time - marks->since >= MIN(PROTECT_SECONDS, settings->lease / 2);
    return machine->has_elbowroom && drain_is_coming(machine, marks) &&
           (harms || cycle->paused || clearing_has_room(clearing) ||
            marks->method != method_on(machine, settings));
}

bool drain_is_overdue(const struct clearing *clearing, const struct settings *settings, int64_t now)
{
    return drain_is_coming(clearing->machine, &clearing->marks) && !clearing_has_room(clearing) &&
           now - clearing->marks.since >= MAX(settings->grace, BEGIN_SECONDS);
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
