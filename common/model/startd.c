#include "model/startd.h"

#include "base/index.h"
#include "base/text.h"

#include <sys/param.h>

void link_slots(struct pool *pool, struct arena *scratch)
{
    struct index startds = {.arena = scratch};
    struct machine **last = arena_alloc(scratch, pool->machine_count, sizeof(struct machine *));
    for (size_t i = 0; last != NULL && i < pool->machine_count; i++) {
        struct machine *machine = &pool->machines[i];
        const size_t number =
            index_add(&startds, is_blank(machine->startd) ? machine->name : machine->startd);
        if (number == NOT_FOUND)
            return;
        if (last[number] != NULL) {
            machine->first_slot = last[number]->first_slot = first_slot(last[number]);
            last[number]->next_slot = machine;
        }
        last[number] = machine;
        pool->machines[first_slot(machine) - pool->machines].lends |=
            machine->type == SLOT_BACKFILL;
    }
}

/* No ad says whose cores a backfill job has, so the slots lend theirs in order. */
struct shape slot_backfilled(const struct machine *machine)
{
    struct shape used = {0};
    if (machine->type == SLOT_BACKFILL || !first_slot(machine)->lends)
        return used;
    EACH_SLOT (machine, at) {
        for (size_t i = 0; at->type == SLOT_BACKFILL && i < at->job_count; i++)
            used = shape_plus(used, at->jobs[i].shape);
        if (at->type != SLOT_BACKFILL && at < machine)
            used = shape_minus(used, at->free);
    }
    for (size_t i = 0; i < resource_count; i++)
        used.of[i] = MIN(MAX(used.of[i], 0), machine->free.of[i]);
    return used;
}

struct shape slot_idle(const struct machine *machine)
{
    return machine->type == SLOT_BACKFILL ? (struct shape){0}
                                          : shape_minus(machine->free, slot_backfilled(machine));
}
