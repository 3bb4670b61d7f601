#include "probe.h"

/* What the book-keeping costs, in the evaluator's steps. */
#define ROUND_STEPS 20
#define PARTITION_STEPS 20

/* A number from here up to now is taken for a time. */
#define EARLIEST_TIME 1000000000

/* Machines that agree in an attribute. A large cell is quicker as a set. */
struct cell {
    uint32_t first, count; /* in the partition's `members` */
    uint64_t *set;
};

struct partition {
    uint32_t *cell_of; /* by machine */
    uint32_t *members;
    struct cell *cells;
};

static bool may_be_renewed(const struct classad_name *name, struct classad_definition *definition,
                           int64_t now)
{
    const struct classad_expr *expr = classad_parsed(definition);
    const int64_t time = expr->kind == CLASSAD_LITERAL ? quantity_of(expr->value, 0) : 0;
    return time >= EARLIEST_TIME && time <= now && !is_named(name, "DaemonStartTime");
}

static void observe(void *context, const struct classad *ad, const struct classad_name *name,
                    struct classad_definition *found)
{
    struct probe *probe = context;
    if (probe->ahead > 0 && ad != probe->job && found != NULL)
        probe->read_past |= may_be_renewed(name, found, probe->evaluator->now - probe->ahead);
    const size_t number = name_number(probe->names, name);
    if (number == NOT_FOUND)
        return;
    struct name *entry = &probe->names->items[number];
    if (ad == probe->job && probe->job_read != NULL) {
        probe->job_read(probe->context, number);
    } else if (ad != probe->job && entry->on_machine) {
        probe->read_machine = true;
        if (entry->read_in != probe->round)
            probe->reads[probe->read_count++] = number;
        entry->read_in = probe->round;
    }
}

void probe_start(struct probe *probe, const struct slots *slots, const struct classad *const *ads,
                 size_t count, struct names *names)
{
    struct arena *arena = slots->arena;
    *probe = (struct probe){.arena = arena,
                            .names = names,
                            .evaluator = &slots->rules->evaluator,
                            .ads = ads,
                            .count = count,
                            .words = bits_words(count),
                            .sets = {.arena = arena},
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
    probe->reads = arena_alloc(arena, names->count, sizeof *probe->reads);
    probe->partitions = arena_alloc(arena, names->count, sizeof *probe->partitions);
    probe->alike = arena_alloc(arena, probe->words, sizeof *probe->alike);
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
    return probe->evaluator->steps + probe->overhead - probe->excused;
}

bool probe_must_stop(const struct probe *probe)
{
    return probe_work(probe) >= probe->stop_at || probe->arena->failed || probe->scratch.failed;
}

void probe_next_round(struct probe *probe)
{
    probe->round = ++probe->names->round;
    probe->overhead += ROUND_STEPS;
    probe->read_count = 0;
    classad_evaluator_reset(probe->evaluator);
}

struct classad_value probe_eval_on(struct probe *probe, const struct classad_expr *expr,
                                   enum side side, const struct classad *machine)
{
    probe->evaluator->observe = observe;
    probe->evaluator->context = probe;
    probe->evaluator->now += probe->ahead;
    probe->read_past = false;
    const struct classad_value value =
        side == SIDE_JOB ? classad_eval(probe->evaluator, expr, probe->job, machine)
                         : classad_eval(probe->evaluator, expr, machine, probe->job);
    probe->evaluator->now -= probe->ahead;
    probe->evaluator->observe = NULL;
    return probe->read_past ? (struct classad_value){.type = CLASSAD_UNKNOWN,
                                                     .why = "it reads a time that may be renewed"}
                            : value;
}

/* Numbers the machines' distinct values of an attribute; returns how many there are. */
static size_t number_cells(struct probe *probe, const struct classad_name *name, uint32_t *cell_of)
{
    struct arena arena = {0};
    struct index values = {.arena = &arena};
    /* A loop of its own lets the processor wait for several ads at a time. */
    const void **found = arena_alloc(&arena, probe->count, sizeof *found);
    for (size_t machine = 0; found != NULL && machine < probe->count; machine++)
        found[machine] = classad_find(probe->ads[machine], name);
    for (size_t machine = 0; found != NULL && !arena.failed && machine < probe->count; machine++)
        cell_of[machine] = (uint32_t)index_add_bytes(&values, &found[machine], sizeof *found);
    probe->overhead += probe->count * PARTITION_STEPS;
    probe->arena->failed |= arena.failed;
    arena_free(&arena);
    return values.count;
}

static void build_partition(struct probe *probe, const struct classad_name *name,
                            struct partition *partition)
{
    struct arena *arena = probe->arena;
    uint32_t *cell_of = arena_alloc(arena, probe->count, sizeof *cell_of);
    uint32_t *members = arena_alloc(arena, probe->count, sizeof *members);
    if (cell_of == NULL || members == NULL)
        return;
    const size_t cell_count = number_cells(probe, name, cell_of);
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

static const struct cell *cell_in(const struct partition *partition, size_t machine)
{
    return &partition->cells[partition->cell_of[machine]];
}

static bool agree(const struct probe *probe, size_t machine, size_t other)
{
    for (size_t i = 0; i < probe->read_count; i++) {
        const struct classad_name *name = &probe->names->items[probe->reads[i]].name;
        if (classad_find(probe->ads[machine], name) != classad_find(probe->ads[other], name))
            return false;
    }
    return true;
}

static void move_members(struct probe *probe, const struct partition *partition, size_t machine,
                         uint64_t *from, uint64_t *to)
{
    const struct cell *cell = cell_in(partition, machine);
    for (uint32_t i = 0; i < cell->count; i++) {
        const size_t member = partition->members[cell->first + i];
        if (!bits_has(from, member) || (member != machine && !agree(probe, machine, member)))
            continue;
        bits_flip(from, member);
        if (to != NULL)
            bits_add(to, member);
    }
}

void probe_move_alike(struct probe *probe, size_t machine, uint64_t *from, uint64_t *to)
{
    for (size_t i = 0; i < probe->read_count; i++) {
        struct partition *partition = &probe->partitions[probe->reads[i]];
        if (partition->cells == NULL)
            build_partition(probe, &probe->names->items[probe->reads[i]].name, partition);
        if (partition->cells == NULL)
            return;
        /* Stopping here spares a partition for each name of one machine's own, such as a GPU's. */
        if (cell_in(partition, machine)->set == NULL) {
            move_members(probe, partition, machine, from, to);
            return;
        }
    }
    bits_copy(probe->alike, from, probe->words);
    for (size_t i = 0; i < probe->read_count; i++)
        bits_keep(probe->alike, cell_in(&probe->partitions[probe->reads[i]], machine)->set,
                  probe->words);
    bits_remove(from, probe->alike, probe->words);
    if (to != NULL)
        bits_join(to, probe->alike, probe->words);
}
