#include "present.h"

int present_start(struct present *present, struct matcher *emptied, const struct slots *slots,
                  struct error *error)
{
    struct arena *arena = slots->arena;
    struct pool *pool = &present->pool;
    const struct pool *whole = emptied->pool;
    size_t count = 0;
    for (size_t i = 0; i < whole->machine_count; i++)
        count += slots->present_ads[i] != NULL;
    *present = (struct present){.emptied = &emptied->probe,
                                .pool.machines = arena_alloc(arena, count, sizeof *pool->machines),
                                .machine_of = arena_alloc(arena, count, sizeof(size_t)),
                                .to_present.known.arena = arena,
                                .to_emptied.known.arena = arena};
    const struct classad **ads = arena_alloc(arena, count, sizeof(const struct classad *));
    if (arena_check(arena, error) < 0)
        return -1;
    for (size_t i = 0; i < whole->machine_count; i++) {
        if (slots->present_ads[i] == NULL)
            continue;
        ads[pool->machine_count] = slots->present_ads[i];
        present->machine_of[pool->machine_count] = i;
        pool->machines[pool->machine_count++] =
            (struct machine){.name = whole->machines[i].name, .total = whole->machines[i].free};
    }
    return count == 0
               ? 0
               : matcher_start(&present->matcher, slots, ads, pool, emptied->probe.names, error);
}

void present_end(struct present *present)
{
    matcher_end(&present->matcher);
}

/* Takes and returns the number of a kept set. Many jobs have the same, so each is done once. */
static size_t translate(struct present *present, struct translations *translations, size_t set)
{
    struct probe *own = &present->matcher.probe;
    const bool to_present = translations == &present->to_present;
    struct probe *from = to_present ? present->emptied : own;
    struct probe *to = to_present ? own : present->emptied;
    const size_t number = index_add_bytes(&translations->known, &set, sizeof set);
    if (number < translations->count)
        return translations->results[number];
    uint64_t *result = probe_new_set(to);
    if (result == NULL || own->arena->failed ||
        ARENA_PUSH(own->arena, translations->results, translations->count) == NULL)
        return NOT_FOUND;
    for (size_t i = 0; i < own->count; i++) {
        const size_t machine = present->machine_of[i];
        if (bits_has(bits_at(&from->sets, set), to_present ? machine : i))
            bits_add(result, to_present ? i : machine);
    }
    return translations->results[number] = probe_keep_set(to, result);
}

static void add_exception(struct present *present, struct matching *matching, struct placing place,
                          const uint64_t *machines)
{
    struct probe *own = &present->matcher.probe;
    if (bits_none(machines, own->words))
        return;
    place.machines = translate(present, &present->to_emptied, probe_keep_set(own, machines));
    if (place.machines != NOT_FOUND &&
        ARENA_PUSH(&own->scratch, matching->exceptions, matching->exception_count) != NULL)
        matching->exceptions[matching->exception_count - 1] = place;
}

/*
 * Sets `machines` to those that match if empty. One is left out while the kinds of GPU that the job
 * would then take are busy: that is a lack of room, and other kinds may do.
 */
static void find_if_empty(struct present *present, const struct matching *matching,
                          uint64_t *machines)
{
    struct probe *own = &present->matcher.probe;
    uint64_t *each = probe_new_set(own);
    for (size_t i = 0; each != NULL && i < matching->place_count; i++) {
        const size_t set = translate(present, &present->to_present, matching->places[i].machines);
        if (set == NOT_FOUND)
            return;
        struct shape kinds = {0};
        for (size_t at = RESOURCE_FIRST_CUSTOM; at < resource_count; at++)
            kinds.of[at] = is_gpu_kind(at) ? matching->places[i].shape.of[at] : 0;
        bits_copy(each, bits_at(&own->sets, set), own->words);
        slot_sizes_keep_covering(&present->matcher.sizes, kinds, each);
        bits_join(machines, each, own->words);
    }
}

void match_present(struct present *present, const struct classad *job, uint64_t budget,
                   const char *exhausted, struct matching *matching)
{
    struct probe *own = &present->matcher.probe;
    if (own->count == 0 || matching->unknown)
        return;
    const struct matching now = match_job(&present->matcher, job, budget, exhausted);
    if (now.large_enough == NULL) {
        matching->unknown = true;
        matching->reason = now.reason;
        return;
    }
    uint64_t *if_empty = probe_new_set(own);
    uint64_t *closed = probe_new_set(own);
    uint64_t *opened = probe_new_set(own);
    if (own->scratch.failed || bits_none(now.large_enough, own->words))
        return;
    find_if_empty(present, matching, if_empty);
    bits_copy(closed, if_empty, own->words);
    bits_keep(closed, now.large_enough, own->words);
    for (size_t i = 0; i < now.place_count && !own->arena->failed; i++) {
        bits_copy(opened, bits_at(&own->sets, now.places[i].machines), own->words);
        bits_remove(closed, opened, own->words);
        bits_remove(opened, if_empty, own->words);
        add_exception(present, matching, now.places[i], opened);
    }
    add_exception(present, matching, (struct placing){0}, closed);
}
