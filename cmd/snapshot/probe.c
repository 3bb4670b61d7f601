#include "probe.h"

/* What the book-keeping costs, in the evaluator's steps. */
#define ROUND_STEPS 20
#define PARTITION_STEPS 20

/* Machines that agree in some attributes. A large cell is quicker as a set. */
struct cell {
    uint32_t first, count; /* in the partition's `members` */
    uint64_t *set;
};

struct partition {
    uint32_t *cell_of; /* by machine */
    uint32_t *members;
    struct cell *cells;
};

static void observe(void *context, const struct classad *ad, const struct classad_name *name,
                    struct classad_definition *found)
{
    (void)found;
    struct probe *probe = context;
    const size_t number = name_number(probe->names, name);
    if (number == NOT_FOUND)
        return;
    struct name *entry = &probe->names->items[number];
    if (ad == probe->job && probe->job_read != NULL) {
        probe->job_read(probe->context, number);
    } else if (ad != probe->job && entry->on_machine && entry->read_in != probe->round) {
        entry->read_in = probe->round;
        text_add_bytes(&probe->reads, (const char *)&number, sizeof number);
    }
}

void probe_start(struct probe *probe, const struct slots *slots, size_t count, struct names *names)
{
    struct arena *arena = slots->arena;
    *probe = (struct probe){.arena = arena,
                            .names = names,
                            .evaluator = &slots->rules->evaluator,
                            .ads = slots->ads,
                            .count = count,
                            .words = bits_words(count),
                            .sets = {.arena = arena},
                            .reads = {.arena = arena},
                            .partition_keys = {.arena = arena},
                            .stop_at = UINT64_MAX};
    uint64_t *all = arena_alloc(arena, probe->words, sizeof *all);
    for (size_t i = 0; all != NULL && i < count; i++)
        bits_add(all, i);
    probe->all = all;
    for (size_t i = 0; i < slots->store->name_count; i++) {
        const size_t number = name_number(names, slots->store->name_list[i]);
        if (number != NOT_FOUND)
            names->items[number].on_machine = true;
    }
}

void probe_end(struct probe *probe)
{
    arena_free(&probe->scratch);
}

uint64_t *probe_new_set(struct probe *probe)
{
    return arena_alloc(&probe->scratch, probe->words, sizeof(uint64_t));
}

size_t probe_keep_set(struct probe *probe, const uint64_t *set)
{
    return index_add_bytes(&probe->sets, set, probe->words * sizeof *set);
}

uint64_t probe_work(const struct probe *probe)
{
    return probe->evaluator->steps + probe->overhead;
}

bool probe_must_stop(const struct probe *probe)
{
    return probe_work(probe) >= probe->stop_at || probe->arena->failed || probe->scratch.failed;
}

void probe_next_round(struct probe *probe)
{
    probe->round++;
    probe->overhead += ROUND_STEPS;
    text_clear(&probe->reads);
    classad_evaluator_reset(probe->evaluator);
}

struct classad_value probe_eval(struct probe *probe, const struct classad_expr *expr,
                                enum side side, size_t machine)
{
    const struct classad *ad = probe->ads[machine];
    probe->evaluator->observe = observe;
    probe->evaluator->context = probe;
    const struct classad_value value = side == SIDE_JOB
                                           ? classad_eval(probe->evaluator, expr, probe->job, ad)
                                           : classad_eval(probe->evaluator, expr, ad, probe->job);
    probe->evaluator->observe = NULL;
    return value;
}

/* Numbers the machines' distinct values of the named attributes; returns how many there are. */
static size_t number_cells(struct probe *probe, const struct index_entry *key, uint32_t *cell_of)
{
    const size_t *names = (const size_t *)(const void *)key->key;
    const size_t name_count = key->length / sizeof *names;
    struct arena arena = {0};
    struct index values = {.arena = &arena};
    const void **definitions = arena_alloc(&arena, name_count, sizeof *definitions);
    for (size_t machine = 0; !arena.failed && machine < probe->count; machine++) {
        for (size_t i = 0; i < name_count; i++)
            definitions[i] = classad_find(probe->ads[machine], &probe->names->items[names[i]].name);
        cell_of[machine] =
            (uint32_t)index_add_bytes(&values, definitions, name_count * sizeof *definitions);
    }
    probe->overhead += probe->count * (PARTITION_STEPS + name_count);
    probe->arena->failed |= arena.failed;
    arena_free(&arena);
    return values.count;
}

static void build_partition(struct probe *probe, const struct index_entry *key,
                            struct partition *partition)
{
    struct arena *arena = probe->arena;
    uint32_t *cell_of = arena_alloc(arena, probe->count, sizeof *cell_of);
    uint32_t *members = arena_alloc(arena, probe->count, sizeof *members);
    if (cell_of == NULL || members == NULL)
        return;
    const size_t cell_count = number_cells(probe, key, cell_of);
    struct cell *cells = arena_alloc(arena, cell_count, sizeof *cells);
    if (cells == NULL || arena->failed)
        return;
    for (size_t machine = 0; machine < probe->count; machine++)
        cells[cell_of[machine]].count++;
    uint32_t end = 0;
    for (struct cell *cell = cells; cell < cells + cell_count; cell++) {
        end += cell->count;
        cell->first = end;
        if (cell->count > probe->words)
            cell->set = arena_alloc(arena, probe->words, sizeof *cell->set);
    }
    for (uint32_t machine = 0; machine < probe->count; machine++) {
        struct cell *cell = &cells[cell_of[machine]];
        members[--cell->first] = machine;
        if (cell->set != NULL)
            bits_add(cell->set, machine);
    }
    *partition = (struct partition){cell_of, members, cells};
}

void probe_move_alike(struct probe *probe, size_t machine, uint64_t *from, uint64_t *to)
{
    struct index *keys = &probe->partition_keys;
    const size_t number = index_add_bytes(keys, text_string(&probe->reads), probe->reads.length);
    if (number == probe->partition_count &&
        ARENA_PUSH(probe->arena, probe->partitions, probe->partition_count) != NULL)
        build_partition(probe, &keys->entries[number], &probe->partitions[number]);
    if (probe->arena->failed)
        return;
    const struct partition *partition = &probe->partitions[number];
    const struct cell *cell = &partition->cells[partition->cell_of[machine]];
    if (cell->set != NULL) {
        for (size_t i = 0; to != NULL && i < probe->words; i++)
            to[i] |= from[i] & cell->set[i];
        bits_remove(from, cell->set, probe->words);
        return;
    }
    for (uint32_t i = 0; i < cell->count; i++) {
        const size_t member = partition->members[cell->first + i];
        if (!bits_has(from, member))
            continue;
        bits_flip(from, member);
        if (to != NULL)
            bits_add(to, member);
    }
}
