/* Says, once in a plan, which machines' execute.conf is out of date or has no effect. */
#include "plan/steps.h"

#include "base/text.h"
#include "model/startd.h"

#include <inttypes.h>
#include <sys/param.h>

struct some_machines {
    const struct machine *first;
    int64_t count;
};

static void count_machine(struct some_machines *some, const struct machine *machine)
{
    if (some->count++ == 0)
        some->first = machine;
}

static void add_note(struct some_machines some, const char *code, const char *text,
                     struct plan *plan, struct arena *arena)
{
    struct note *note = some.count > 0 ? ARENA_PUSH(arena, plan->notes, plan->note_count) : NULL;
    if (note != NULL)
        *note = (struct note){
            .machine = some.first->name,
            .count = some.count,
            .code = code,
            .reason = some.count == 1
                          ? text
                          : arena_printf(arena, "on this machine and %" PRId64 " more: %s",
                                         some.count - 1, text)};
}

static const char *how_to_mend(const struct machine *machine, struct arena *arena)
{
    const char *knob =
        arena_printf(arena, "SLOT_TYPE_%" PRId64 "_START", MAX(machine->slot_type_id, 1));
    return arena_printf(arena,
                        "execute.conf has no effect on the slot. If %s is set, add after it: %s = "
                        "($(%s)) && (MY.ElbowroomRefuses =!= true). If not, move execute.conf "
                        "behind the last file that sets START",
                        knob, knob, knob);
}

void note_execute_conf(const struct given *given, struct plan *plan)
{
    const struct pool *pool = given->pool;
    struct some_machines replaced = {0};
    struct some_machines old = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->conf_version == 0 || !slot_can_be_cleared(at) || at->excluded)
            continue;
        if (!at->has_elbowroom)
            count_machine(&replaced, at);
        /* One file serves all slots of a startd. */
        if (at->conf_version < CONF_VERSION && drained_slot(at) == at)
            count_machine(&old, at);
    }
    if (replaced.count > 0)
        add_note(replaced, "start-replaced", how_to_mend(replaced.first, given->arena), plan,
                 given->arena);
    add_note(
        old, "old-execute-conf",
        "execute.conf is of an earlier release; install the new one. Until then, a refused job may "
        "have its NumShadowStarts raised, and the room that a wide job leaves is not kept",
        plan, given->arena);
}
