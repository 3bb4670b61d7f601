#include "clause.h"

#include "named_machines.h"

#include <ctype.h>
#include <sys/param.h>

/* So much of each evaluation of a machine's clause is the site's doing, and no job's. */
#define SITE_STEPS 1000

/* With fewer machines than this, asking each kind is as quick as sorting them. */
#define SORTING_LEAST 8

void clause_evaluator_start(struct clause_evaluator *evaluator, struct probe *probe)
{
    *evaluator = (struct clause_evaluator){.probe = probe, .sorted_names = {.arena = probe->arena}};
    uint64_t **sets[] = {&evaluator->left, &evaluator->pending, &evaluator->cell,
                         &evaluator->range};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        *sets[i] = arena_alloc(probe->arena, probe->words, sizeof(uint64_t));
}

/* What each comparison says when its left side is the less, and when it is the greater. */
static const struct comparison {
    enum classad_kind kind;
    bool if_less, if_greater;
} comparisons[] = {
    {CLASSAD_EQUAL, false, false},  {CLASSAD_NOT_EQUAL, true, true}, {CLASSAD_IS, false, false},
    {CLASSAD_ISNT, true, true},     {CLASSAD_LESS, true, false},     {CLASSAD_AT_MOST, true, false},
    {CLASSAD_GREATER, false, true}, {CLASSAD_AT_LEAST, false, true},
};

static const struct comparison *comparison_of(const struct classad_expr *expr)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (comparisons[i].kind == expr->kind)
            return &comparisons[i];
    }
    return NULL;
}

static void note_job_read(void *read, size_t name)
{
    (void)name;
    *(bool *)read = true;
}

static const char *lower_copy(struct arena *arena, const char *string)
{
    char *copy = arena_alloc(arena, strlen(string) + 1, 1);
    for (size_t i = 0; copy != NULL && string[i] != '\0'; i++)
        copy[i] = (char)tolower((unsigned char)string[i]);
    return or_blank(copy);
}

/* Sorts those of the clause's machines on which the operand does not depend on the job. */
static const struct sorted_values *sort_by(struct probe *probe, const struct clause *clause,
                                           const struct classad_expr *operand)
{
    struct machine_value *items =
        arena_alloc(probe->arena, bits_count(clause->holders, probe->words), sizeof *items);
    uint64_t *left = probe_new_set(probe);
    uint64_t *alike = probe_new_set(probe);
    if (items == NULL || left == NULL || alike == NULL)
        return NULL;
    const struct probe before = *probe;
    const struct classad no_job = {0};
    const uint64_t work = probe_work(probe);
    bool read_job = false;
    size_t count = 0;
    probe->job = &no_job;
    probe->job_read = note_job_read;
    probe->context = &read_job;
    probe->evaluator->read_clock = false;
    bits_copy(left, clause->holders, probe->words);
    for (size_t machine = 0; !probe->arena->failed &&
                             (machine = bits_first(left, machine, probe->words)) != NOT_FOUND;) {
        struct machine_value item;
        read_job = false;
        probe_next_round(probe);
        const bool sorts =
            machine_value_from(probe_eval(probe, operand, clause->side, machine), machine, &item) &&
            !read_job;
        if (sorts && item.string != NULL)
            item.string = lower_copy(probe->arena, item.string);
        probe_move_alike(probe, machine, left, sorts ? alike : NULL);
        while (sorts &&
               (item.machine = bits_first(alike, item.machine, probe->words)) != NOT_FOUND) {
            bits_flip(alike, item.machine);
            items[count++] = item;
        }
    }
    probe->excused += probe_work(probe) - work; /* it serves every later job too */
    probe->job = before.job;
    probe->job_read = before.job_read;
    probe->context = before.context;
    struct sorted_values *sorted =
        count < SORTING_LEAST ? NULL : sorted_values_new(items, count, probe->words, probe->arena);
    if (sorted != NULL)
        sorted->timed = probe->evaluator->read_clock;
    return sorted;
}

/* Jobs write endless clauses but name few attributes, so their clauses share the sorted values. */
const struct sorted_values *machines_sorted_by(struct clause_evaluator *evaluator,
                                               const struct classad_name *attribute)
{
    struct probe *probe = evaluator->probe;
    const struct classad_expr operand = {
        .kind = CLASSAD_REFERENCE, .scope = CLASSAD_TARGET, .name = *attribute};
    const struct clause of_all = {.side = SIDE_JOB, .holders = probe->all};
    const size_t name = name_number(probe->names, attribute);
    if (name == NOT_FOUND || !probe->names->items[name].on_machine)
        return NULL;
    const size_t number = index_add_bytes(&evaluator->sorted_names, &name, sizeof name);
    if (number == evaluator->sorted_count &&
        arena_push(probe->arena, &evaluator->sorted, &evaluator->sorted_count,
                   sizeof(const struct sorted_values *)) != NULL)
        evaluator->sorted[number] = sort_by(probe, &of_all, &operand);
    return number < evaluator->sorted_count ? evaluator->sorted[number] : NULL;
}

static void count_own_reference(const struct classad_expr *node, void *count)
{
    if (node->kind == CLASSAD_REFERENCE && node->scope != CLASSAD_TARGET &&
        !is_named(&node->name, "CurrentTime"))
        ++*(size_t *)count;
}

static void examine(struct clause_evaluator *evaluator, struct clause *clause)
{
    struct probe *probe = evaluator->probe;
    clause->examined = true;
    clause->few_holders = bits_count(clause->holders, probe->words) < NAMING_LEAST;
    if (comparison_of(clause->expr) == NULL ||
        bits_count(clause->holders, probe->words) < SORTING_LEAST)
        return;
    for (uint32_t i = 0; i < 2 && clause->sorted == NULL; i++) {
        const struct classad_expr *operand = classad_unbracketed(clause->expr->operands[i]);
        size_t own_references = 0;
        classad_walk(operand, count_own_reference, &own_references);
        clause->other = 1 - i;
        if (clause->side == SIDE_JOB && operand->kind == CLASSAD_REFERENCE &&
            operand->scope == CLASSAD_TARGET)
            clause->sorted = machines_sorted_by(evaluator, &operand->name);
        else if (clause->side == SIDE_MACHINE && own_references > 0)
            clause->sorted = sort_by(probe, clause, operand);
    }
}

/* Call it after each evaluation, with what probe_work was before. */
static void excuse_site_work(struct probe *probe, const struct clause *clause, uint64_t before)
{
    if (clause->side == SIDE_MACHINE && probe->ahead == 0)
        probe->excused += MIN(probe_work(probe) - before, SITE_STEPS);
}

/* Settles the machines of the cell that lie in the range. */
static void answer_for_range(struct clause_evaluator *evaluator, bool passes,
                             struct answers *answers)
{
    const size_t words = evaluator->probe->words;
    bits_keep(evaluator->range, evaluator->cell, words);
    bits_remove(evaluator->left, evaluator->range, words);
    if (!passes)
        bits_join(answers->refused, evaluator->range, words);
}

/*
 * Machines differ in such things as their disk, so `TARGET.Disk >= RequestDisk` would cost an
 * evaluation for each machine and request. Those whose value is plainly less or greater need none.
 */
static void evaluate_by_order(struct clause_evaluator *evaluator, const struct clause *clause,
                              struct answers *answers)
{
    struct probe *probe = evaluator->probe;
    const struct comparison *comparison = comparison_of(clause->expr);
    const bool machine_is_left = clause->other == 1;
    bits_copy(evaluator->pending, evaluator->left, probe->words);
    for (size_t machine = 0; !probe_must_stop(probe);) {
        machine = bits_first(evaluator->pending, machine, probe->words);
        if (machine == NOT_FOUND)
            return;
        const uint64_t before = probe_work(probe);
        probe_next_round(probe);
        struct machine_value value;
        const bool has_order = machine_value_from(
            probe_eval(probe, clause->expr->operands[clause->other], clause->side, machine),
            machine, &value);
        bits_clear(evaluator->cell, probe->words);
        probe_move_alike(probe, machine, evaluator->pending, evaluator->cell);
        probe->overhead += has_order ? probe->words / 4 : 0;
        excuse_site_work(probe, clause, before);
        if (!has_order)
            continue;
        sorted_values_below(clause->sorted, &value, evaluator->range);
        answer_for_range(evaluator, machine_is_left ? comparison->if_less : comparison->if_greater,
                         answers);
        sorted_values_above(clause->sorted, &value, evaluator->range);
        answer_for_range(evaluator, machine_is_left ? comparison->if_greater : comparison->if_less,
                         answers);
    }
}

/* Evaluates `expr` once for each kind of machine in `left`, which it empties. */
static void evaluate_by_kind(struct probe *probe, const struct clause *clause,
                             const struct classad_expr *expr, uint64_t *left,
                             struct answers *answers)
{
    for (size_t machine = 0; !probe_must_stop(probe);) {
        machine = bits_first(left, machine, probe->words);
        if (machine == NOT_FOUND)
            return;
        const uint64_t before = probe_work(probe);
        probe_next_round(probe);
        const struct classad_value value = probe_eval(probe, expr, clause->side, machine);
        uint64_t *to = classad_is_true(value) ? NULL : answers->refused;
        if (value.type == CLASSAD_UNKNOWN) {
            to = answers->unknown;
            if (answers->why == NULL)
                answers->why = arena_strdup(probe->arena, value.why);
        }
        probe_move_alike(probe, machine, left, to);
        excuse_site_work(probe, clause, before);
    }
}

static void evaluate_unnamed(struct clause_evaluator *evaluator, const struct clause *clause,
                             struct answers *answers)
{
    struct probe *probe = evaluator->probe;
    uint64_t *named = evaluator->pending;
    const uint64_t before = probe_work(probe);
    bits_clear(named, probe->words);
    const struct classad_expr *rest = clause_without_names(evaluator, clause, named);
    excuse_site_work(probe, clause, before);
    if (rest == clause->expr)
        return;
    bits_keep(named, evaluator->left, probe->words);
    bits_remove(evaluator->left, named, probe->words);
    evaluate_by_kind(probe, clause, rest, evaluator->left, answers);
    bits_copy(evaluator->left, named, probe->words);
}

void clause_evaluate(struct clause_evaluator *evaluator, struct clause *clause,
                     struct answers *answers)
{
    struct probe *probe = evaluator->probe;
    if (!clause->examined)
        examine(evaluator, clause);
    bits_copy(evaluator->left, clause->holders, probe->words);
    probe->evaluator->read_clock = clause->sorted != NULL && clause->sorted->timed;
    if (clause->sorted != NULL)
        evaluate_by_order(evaluator, clause, answers);
    else if (!clause->few_holders)
        evaluate_unnamed(evaluator, clause, answers);
    evaluate_by_kind(probe, clause, clause->expr, evaluator->left, answers);
    answers->timed |= probe->evaluator->read_clock;
}
