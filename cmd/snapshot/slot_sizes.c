#include "slot_sizes.h"

#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

void slot_sizes_start(struct slot_sizes *sizes, struct probe *probe, const struct pool *pool)
{
    *sizes = (struct slot_sizes){.probe = probe};
    for (size_t i = 0; i < resource_count; i++) {
        struct machine_value *items = arena_alloc(probe->arena, probe->count, sizeof *items);
        if (items == NULL)
            return;
        for (size_t machine = 0; machine < probe->count; machine++)
            items[machine] =
                (struct machine_value){NULL, (double)pool->machines[machine].total.of[i], machine};
        sizes->sorted[i] = sorted_values_new(items, probe->count, probe->words, probe->arena);
    }
}

void slot_sizes_keep_covering(struct slot_sizes *sizes, struct shape shape, uint64_t *set)
{
    uint64_t *smaller = probe_new_set(sizes->probe);
    for (size_t i = 0; smaller != NULL && i < resource_count; i++) {
        const struct machine_value value = {.number = (double)shape.of[i]};
        sorted_values_below(sizes->sorted[i], &value, smaller);
        bits_remove(set, smaller, sizes->probe->words);
    }
}

static const char *amount_text(struct arena *arena, size_t resource, int64_t amount)
{
    if (resource == RESOURCE_MEMORY)
        return arena_printf(arena, "%s of memory", format_megabytes(arena, amount));
    if (resource == RESOURCE_DISK)
        return disk_text(arena, amount);
    if (resource >= RESOURCE_FIRST_CUSTOM)
        return arena_printf(arena, "%" PRId64 " %s", amount, resources[resource].name);
    return arena_printf(arena, "%" PRId64 " %s%s", amount,
                        resource == RESOURCE_CPUS ? "core" : "GPU", plural(amount));
}

const char *slot_sizes_shortfall(const struct slot_sizes *sizes, struct shape shape)
{
    struct arena *scratch = &sizes->probe->scratch;
    for (size_t i = 0; i < resource_count; i++) {
        const struct sorted_values *sorted = sizes->sorted[i];
        const int64_t most = (int64_t)sorted->items[sorted->count - 1].number;
        const char *asked = amount_text(scratch, i, shape.of[i]);
        if (shape.of[i] > most && most == 0)
            return arena_printf(scratch, "it asks for %s, and no machine has any", asked);
        if (shape.of[i] > most)
            return arena_printf(scratch, "it asks for %s, and the largest slot has %s", asked,
                                amount_text(scratch, i, most));
    }
    return arena_printf(scratch, "no one slot has %s and %s", shape_text(scratch, shape),
                        amount_text(scratch, RESOURCE_DISK, shape.disk_kb));
}
