#include "needs.h"

#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

int sizes_start(struct sizes *sizes, struct probe *probe, const struct pool *pool,
                struct error *error)
{
    *sizes = (struct sizes){.probe = probe};
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        struct ranked *items = arena_alloc(probe->arena, probe->count, sizeof *items);
        if (items == NULL)
            return fail_memory(error);
        for (size_t machine = 0; machine < probe->count; machine++)
            items[machine] =
                (struct ranked){NULL, (double)pool->machines[machine].total.of[i], machine};
        sizes->rankings[i] = ranking_new(items, probe->count, probe->words, probe->arena);
        if (classad_parse(probe->arena, arena_printf(probe->arena, "MY.%s", resources[i].request),
                          &sizes->requests[i], error) < 0)
            return -1;
    }
    return arena_check(probe->arena, error);
}

void sizes_keep_covering(struct sizes *sizes, struct shape shape, uint64_t *set)
{
    uint64_t *smaller = probe_new_set(sizes->probe);
    for (size_t i = 0; smaller != NULL && i < RESOURCE_COUNT; i++) {
        const struct ranked value = {.number = (double)shape.of[i]};
        ranking_below(sizes->rankings[i], &value, smaller);
        bits_remove(set, smaller, sizes->probe->words);
    }
}

static const char *amount_text(struct arena *arena, size_t resource, int64_t amount)
{
    if (resource == RESOURCE_MEMORY)
        return arena_printf(arena, "%s of memory", format_megabytes(arena, amount));
    if (resource == RESOURCE_DISK)
        return arena_printf(arena, "%s of disk", format_megabytes(arena, (amount + 1023) / 1024));
    return arena_printf(arena, "%" PRId64 " %s%s", amount,
                        resource == RESOURCE_CPUS ? "core" : "GPU", plural(amount));
}

const char *sizes_shortfall(const struct sizes *sizes, struct shape shape)
{
    struct arena *scratch = &sizes->probe->scratch;
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const struct ranking *ranking = sizes->rankings[i];
        const int64_t most = (int64_t)ranking->items[ranking->count - 1].number;
        const char *asked = amount_text(scratch, i, shape.of[i]);
        if (shape.of[i] > most && most == 0)
            return arena_printf(scratch, "it asks for %s, and no machine has any", asked);
        if (shape.of[i] > most)
            return arena_printf(scratch, "it asks for %s, and the largest machine has %s", asked,
                                amount_text(scratch, i, most));
    }
    return arena_printf(scratch, "no one machine has %s and %s", shape_text(scratch, shape),
                        amount_text(scratch, RESOURCE_DISK, shape.disk_kb));
}

struct shape rounded_up(struct shape shape)
{
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const int64_t step = resources[i].step;
        int64_t *amount = &shape.of[i];
        *amount = MAX((*amount + step - 1) / step * step, resources[i].least);
    }
    return shape;
}

/* Returns false if the machine gets no answer to some request. */
static bool work_out_shape(struct sizes *sizes, size_t machine, struct needs *needs,
                           struct shape *shape)
{
    struct probe *probe = sizes->probe;
    bool answered = true;
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        probe->read_machine = probe->evaluator->read_clock = false;
        const struct classad_value value = probe_eval(probe, sizes->requests[i], SIDE_JOB, machine);
        needs->varies[i] |= probe->read_machine || probe->evaluator->read_clock;
        const int64_t amount = quantity_of(value, value.type == CLASSAD_UNDEFINED ? 0 : -1);
        if (value.type == CLASSAD_UNKNOWN)
            needs->unknown =
                arena_printf(&probe->scratch, "%s: %s", resources[i].request, value.why);
        else if (amount < 0)
            needs->senseless = resources[i].request;
        answered &= amount >= 0;
        shape->of[i] = MAX(amount, i == RESOURCE_CPUS ? 1 : 0);
    }
    return answered;
}

struct needs needs_of_job(struct sizes *sizes)
{
    struct probe *probe = sizes->probe;
    struct needs needs = {0};
    struct index shapes = {.arena = &probe->scratch};
    uint64_t *left = probe_new_set(probe);
    if (left != NULL)
        bits_copy(left, probe->all, probe->words);
    for (size_t machine = 0; left != NULL && needs.unknown == NULL && !probe_must_stop(probe);) {
        machine = bits_first(left, machine, probe->words);
        if (machine == NOT_FOUND)
            break;
        struct shape shape = {0};
        probe_next_round(probe);
        const bool answered = work_out_shape(sizes, machine, &needs, &shape);
        const size_t number = index_add_bytes(&shapes, &shape, sizeof shape);
        if (number == needs.count && ARENA_PUSH(&probe->scratch, needs.items, needs.count) != NULL)
            needs.items[number] = (struct need){shape, probe_new_set(probe)};
        if (number < needs.count)
            probe_move_alike(probe, machine, left, answered ? needs.items[number].machines : NULL);
        if (needs.count > SHAPE_LIMIT)
            needs.unknown = arena_printf(
                &probe->scratch,
                "its requests depend on the machine, and come to over the limit of %d shapes",
                SHAPE_LIMIT);
    }
    return needs;
}
