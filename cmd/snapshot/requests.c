#include "requests.h"

#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

int sizes_start(struct machine_sizes *sizes, struct probe *probe, const struct pool *pool,
                struct error *error)
{
    *sizes = (struct machine_sizes){.probe = probe};
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        struct machine_value *items = arena_alloc(probe->arena, probe->count, sizeof *items);
        if (items == NULL)
            return fail_memory(error);
        for (size_t machine = 0; machine < probe->count; machine++)
            items[machine] =
                (struct machine_value){NULL, (double)pool->machines[machine].total.of[i], machine};
        sizes->sorted[i] = sorted_values_new(items, probe->count, probe->words, probe->arena);
        if (classad_parse(probe->arena, arena_printf(probe->arena, "MY.%s", resources[i].request),
                          &sizes->requests[i], error) < 0 ||
            classad_parse(
                probe->arena,
                arena_printf(probe->arena, "MY.MODIFY_REQUEST_EXPR_%s", resources[i].request),
                &sizes->roundings[i], error) < 0)
            return -1;
    }
    return arena_check(probe->arena, error);
}

void sizes_keep_covering(struct machine_sizes *sizes, struct shape shape, uint64_t *set)
{
    uint64_t *smaller = probe_new_set(sizes->probe);
    for (size_t i = 0; smaller != NULL && i < RESOURCE_COUNT; i++) {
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
        return arena_printf(arena, "%s of disk", format_megabytes(arena, (amount + 1023) / 1024));
    return arena_printf(arena, "%" PRId64 " %s%s", amount,
                        resource == RESOURCE_CPUS ? "core" : "GPU", plural(amount));
}

const char *sizes_shortfall(const struct machine_sizes *sizes, struct shape shape)
{
    struct arena *scratch = &sizes->probe->scratch;
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const struct sorted_values *sorted = sizes->sorted[i];
        const int64_t most = (int64_t)sorted->items[sorted->count - 1].number;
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

/* Returns the slot that the machine makes for a request. An ad that does not say has the default.
 */
static struct shape rounded_up(struct machine_sizes *sizes, size_t machine, struct shape shape)
{
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        const int64_t usual = MAX(roundup(shape.of[i], resources[i].step), resources[i].least);
        shape.of[i] = quantity_of(
            probe_eval(sizes->probe, sizes->roundings[i], SIDE_MACHINE, machine), usual);
    }
    return shape;
}

/* Returns false if the machine gets no answer to some request. */
static bool evaluate_requests(struct machine_sizes *sizes, size_t machine,
                              struct requests *requests, struct shape *shape)
{
    struct probe *probe = sizes->probe;
    bool answered = true;
    for (size_t i = 0; i < RESOURCE_COUNT; i++) {
        probe->read_machine = probe->evaluator->read_clock = false;
        const struct classad_value value = probe_eval(probe, sizes->requests[i], SIDE_JOB, machine);
        requests->varies[i] |= probe->read_machine || probe->evaluator->read_clock;
        const int64_t amount = quantity_of(value, value.type == CLASSAD_UNDEFINED ? 0 : -1);
        if (value.type == CLASSAD_UNKNOWN)
            requests->unknown =
                arena_printf(&probe->scratch, "%s: %s", resources[i].request, value.why);
        else if (amount < 0)
            requests->not_a_number = resources[i].request;
        answered &= amount >= 0;
        shape->of[i] = MAX(amount, i == RESOURCE_CPUS ? 1 : 0);
    }
    return answered;
}

struct requests requests_of_job(struct machine_sizes *sizes)
{
    struct probe *probe = sizes->probe;
    struct requests requests = {0};
    struct index shapes = {.arena = &probe->scratch};
    uint64_t *left = probe_new_set(probe);
    if (left != NULL)
        bits_copy(left, probe->all, probe->words);
    for (size_t machine = 0; left != NULL && requests.unknown == NULL && !probe_must_stop(probe);) {
        machine = bits_first(left, machine, probe->words);
        if (machine == NOT_FOUND)
            break;
        struct shape shape = {0};
        probe_next_round(probe);
        const bool answered = evaluate_requests(sizes, machine, &requests, &shape);
        const struct shape both[] = {shape, rounded_up(sizes, machine, shape)};
        const size_t number = index_add_bytes(&shapes, both, sizeof both);
        if (number == requests.count &&
            ARENA_PUSH(&probe->scratch, requests.items, requests.count) != NULL)
            requests.items[number] = (struct request){shape, both[1], probe_new_set(probe)};
        if (number < requests.count)
            probe_move_alike(probe, machine, left,
                             answered ? requests.items[number].machines : NULL);
        if (requests.count > SHAPE_LIMIT)
            requests.unknown = arena_printf(
                &probe->scratch,
                "its requests depend on the machine, and come to over the limit of %d shapes",
                SHAPE_LIMIT);
    }
    return requests;
}
