#include "demand/memo.h"

#include "base/units.h"

#include <sys/param.h>

#define ENTRIES_TRIED 64 /* of one kind; more would cost as much as a look at the machines */

/* The needs, on the machines of one match, for which an answer holds. */
struct range {
    struct shape low, high;
};

struct memo memo_new(struct arena *arena)
{
    return (struct memo){.kinds = {.arena = arena}, .key = {.arena = arena}};
}

static void add_to_key(struct text *key, const struct match *matches, size_t count)
{
    text_add_bytes(key, (const char *)&count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        struct match match = matches[i];
        match.shape.memory_mb = match.shape.disk_kb = 0;
        match.rounded = 0;
        text_add_bytes(key, (const char *)&match, sizeof match);
    }
}

static bool holds_for(const struct memo_entry *entry, const struct demand *demand)
{
    for (size_t i = 0; i < demand->match_count; i++) {
        const struct shape need = demand->matches[i].shape;
        if (!shape_covers(need, entry->ranges[i].low) || !shape_covers(entry->ranges[i].high, need))
            return false;
    }
    return entry->known;
}

struct memo_entry *memo_find(struct memo *memo, const struct demand *demand, const void *also,
                             size_t also_length, size_t answer_size)
{
    struct arena *arena = memo->kinds.arena;
    text_clear(&memo->key);
    add_to_key(&memo->key, demand->matches, demand->match_count);
    add_to_key(&memo->key, demand->exceptions, demand->exception_count);
    if (also != NULL)
        text_add_bytes(&memo->key, also, also_length);
    const size_t kind = index_add_bytes(&memo->kinds, text_string(&memo->key), memo->key.length);
    if (kind == memo->count)
        arena_push(arena, &memo->newest, &memo->count, sizeof(void *));
    if (arena->failed)
        return NULL;
    struct memo_entry *entry = memo->newest[kind];
    for (size_t tried = 0; entry != NULL && tried < ENTRIES_TRIED; entry = entry->older, tried++) {
        if (holds_for(entry, demand))
            return entry;
    }
    entry = arena_alloc(arena, 1, sizeof *entry);
    struct range *ranges = arena_alloc(arena, demand->match_count, sizeof *ranges);
    void *answer = arena_alloc(arena, 1, answer_size);
    if (arena->failed)
        return NULL;
    *entry = (struct memo_entry){answer, false, ranges, memo->newest[kind]};
    for (size_t i = 0; i < demand->match_count; i++) {
        ranges[i].low = ranges[i].high = demand->matches[i].shape;
        /* Most kinds have one demand, so the first is spared the work of finding its range. */
        if (entry->older == NULL)
            continue;
        ranges[i].low.memory_mb = ranges[i].low.disk_kb = 0;
        ranges[i].high.memory_mb = ranges[i].high.disk_kb = QUANTITY_MAX;
    }
    return memo->newest[kind] = entry;
}

/* Leaves the needs that the room covers if it covers `need`, and else some that it does not. */
static void narrow(struct range *range, struct shape need, struct shape room)
{
    if (!shape_covers(room, range->low))
        return;
    if (room.memory_mb < need.memory_mb) {
        range->low.memory_mb = room.memory_mb + 1;
    } else if (room.disk_kb < need.disk_kb) {
        range->low.disk_kb = room.disk_kb + 1;
    } else {
        range->high.memory_mb = MIN(range->high.memory_mb, room.memory_mb);
        range->high.disk_kb = MIN(range->high.disk_kb, room.disk_kb);
    }
}

void memo_looked_at(struct memo_entry *entry, const struct demand *demand,
                    const struct machine *machine)
{
    const struct match *match = entry->older != NULL ? demand_match(demand, machine) : NULL;
    if (match == NULL)
        return;
    struct range *range = &entry->ranges[match - demand->matches];
    narrow(range, match->shape, machine->total);
    narrow(range, match->shape, machine->free);
    for (size_t i = 0; i < machine->job_count; i++)
        narrow(range, match->shape, room_left_by(&machine->jobs[i], machine));
    struct shape room = room_without_smaller(machine, match->shape);
    narrow(range, match->shape, room);
    if (!shape_covers(machine->free, match->shape))
        return;
    /* Where there is room for one job, it matters whether there could be for a second. */
    for (size_t i = 0; i < resource_count; i++)
        room.of[i] /= 2;
    narrow(range, match->shape, room);
}

bool some_machine(struct memo *memo, const struct pool *pool, const struct demand *demand,
                  machine_test *test, const void *context)
{
    struct memo_entry *entry = memo_find(memo, demand, NULL, 0, sizeof(bool));
    if (entry == NULL)
        return false;
    bool *found = entry->answer;
    for (size_t i = 0; !entry->known && !*found && i < pool->machine_count; i++) {
        memo_looked_at(entry, demand, &pool->machines[i]);
        *found = test(context, demand, &pool->machines[i]);
    }
    entry->known = true;
    return *found;
}
