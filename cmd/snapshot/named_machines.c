#include "named_machines.h"

#include "pattern_filter.h"

/* How many parts of one clause are looked at. The rest stay as they are. */
#define NODE_LIMIT 4000
#define DEPTH_LIMIT 64

struct naming {
    struct clause_evaluator *evaluator;
    struct probe *probe;
    const struct clause *clause;
    uint64_t *named;
    size_t nodes;
};

/* Returns the job's definition, if that is what the expression names. */
static struct classad_definition *job_attribute(struct naming *naming,
                                                const struct classad_expr *expr)
{
    struct probe *probe = naming->probe;
    if (expr->kind != CLASSAD_REFERENCE || naming->clause->side != SIDE_JOB ||
        (expr->scope != CLASSAD_BARE && expr->scope != CLASSAD_MY))
        return NULL;
    if (probe->job_read != NULL)
        probe->job_read(probe->context, name_number(probe->names, &expr->name));
    return classad_find(probe->job, &expr->name);
}

/* Returns the machines' values, if the operand is an attribute of theirs that has many strings. */
static const struct sorted_values *machine_strings(struct naming *naming,
                                                   const struct classad_expr *operand)
{
    operand = classad_unbracketed(operand);
    const enum classad_prefix prefix =
        naming->clause->side == SIDE_JOB ? CLASSAD_TARGET : CLASSAD_MY;
    if (operand->kind != CLASSAD_REFERENCE ||
        (operand->scope != prefix && operand->scope != CLASSAD_BARE) ||
        job_attribute(naming, operand) != NULL)
        return NULL;
    const struct sorted_values *sorted = machines_sorted_by(naming->evaluator, &operand->name);
    return sorted != NULL && sorted->distinct_strings >= NAMING_LEAST ? sorted : NULL;
}

/* Returns the operand's value if it is the same on every machine, or else undefined. */
static struct classad_value common_value(struct naming *naming, const struct classad_expr *operand)
{
    struct probe *probe = naming->probe;
    probe->read_machine = false;
    const struct classad_value value = probe_eval(probe, operand, naming->clause->side, 0);
    return probe->read_machine ? (struct classad_value){.type = CLASSAD_UNDEFINED} : value;
}

static bool find_equal(const struct sorted_values *sorted, struct classad_value value,
                       uint64_t *found)
{
    if (value.type == CLASSAD_STRING)
        sorted_values_add_equal(sorted, value.string, found);
    return value.type == CLASSAD_STRING;
}

static bool find_listed(struct naming *naming, const struct sorted_values *sorted,
                        struct classad_value list, uint64_t *found)
{
    if (list.type != CLASSAD_STRING || strpbrk(list.string, "\t\r\n\v\f") != NULL)
        return false;
    for (const char *word; (word = list_next(&naming->probe->scratch, &list.string, " ,")) != NULL;)
        sorted_values_add_equal(sorted, word, found);
    sorted_values_add_equal(sorted, "", found);
    return true;
}

static bool find_members(const struct sorted_values *sorted, struct classad_value list,
                         uint64_t *found)
{
    bool all_strings = list.type == CLASSAD_LIST;
    for (size_t i = 0; all_strings && i < list.list->count; i++)
        all_strings = find_equal(sorted, list.list->items[i], found);
    return all_strings;
}

static bool find_matching(struct naming *naming, const struct sorted_values *sorted,
                          const struct classad_expr *call, uint64_t *found)
{
    if (call->count == 3) {
        const struct classad_value options = common_value(naming, call->operands[2]);
        if (options.type != CLASSAD_STRING || strpbrk(options.string, "xX") != NULL)
            return false;
    }
    const struct classad_value pattern = common_value(naming, call->operands[0]);
    return pattern.type == CLASSAD_STRING &&
           pattern_filter(naming->probe, sorted, pattern.string, found);
}

static bool is_call(const struct classad_expr *expr, const char *function)
{
    return expr->kind == CLASSAD_CALL && is_named(&expr->name, function);
}

/* Returns the values that the test looks through, with those it may find in `found`; or NULL. */
static const struct sorted_values *find_named(struct naming *naming,
                                              const struct classad_expr *test, uint64_t *found)
{
    const bool compares = test->kind >= CLASSAD_EQUAL && test->kind <= CLASSAD_ISNT;
    const bool in_text = is_call(test, "stringListMember") || is_call(test, "stringListIMember");
    if (is_call(test, "regexp") && (test->count == 2 || test->count == 3)) {
        const struct sorted_values *sorted = machine_strings(naming, test->operands[1]);
        return sorted != NULL && find_matching(naming, sorted, test, found) ? sorted : NULL;
    }
    if (test->count != 2 || !(compares || in_text || is_call(test, "member")))
        return NULL;
    const size_t side = compares && machine_strings(naming, test->operands[0]) == NULL;
    const struct sorted_values *sorted = machine_strings(naming, test->operands[side]);
    if (sorted == NULL)
        return NULL;
    const struct classad_value other = common_value(naming, test->operands[1 - side]);
    const bool is_plain = compares  ? find_equal(sorted, other, found)
                          : in_text ? find_listed(naming, sorted, other, found)
                                    : find_members(sorted, other, found);
    return is_plain ? sorted : NULL;
}

/* Returns what the test says of every machine that it does not name, or the test itself. */
static const struct classad_expr *settle_test(struct naming *naming,
                                              const struct classad_expr *test)
{
    struct probe *probe = naming->probe;
    uint64_t *found = naming->evaluator->cell;
    uint64_t *others = naming->evaluator->range;
    bits_clear(found, probe->words);
    probe_next_round(probe);
    const struct sorted_values *sorted = find_named(naming, test, found);
    if (sorted == NULL)
        return test;
    sorted_values_strings(sorted, others);
    bits_remove(others, found, probe->words);
    const size_t one = bits_first(others, 0, probe->words);
    struct classad_expr *constant = arena_alloc(&probe->scratch, 1, sizeof *constant);
    if (one == NOT_FOUND || constant == NULL)
        return test;
    constant->kind = CLASSAD_LITERAL;
    constant->value = probe_eval(probe, test, naming->clause->side, one);
    if (constant->value.type != CLASSAD_BOOLEAN)
        return test;
    for (size_t i = 0; i < probe->words; i++)
        naming->named[i] |= probe->all[i] & ~others[i];
    return constant;
}

static const struct classad_expr *without_names(struct naming *naming,
                                                const struct classad_expr *expr, int depth)
{
    struct arena *scratch = &naming->probe->scratch;
    if (++naming->nodes > NODE_LIMIT || depth > DEPTH_LIMIT || probe_must_stop(naming->probe))
        return expr;
    struct classad_definition *definition = job_attribute(naming, expr);
    if (definition != NULL) {
        const struct classad_expr *own = classad_parsed(definition);
        const struct classad_expr *rest = without_names(naming, own, depth + 1);
        return rest == own ? expr : rest;
    }
    if (expr->kind != CLASSAD_AND && expr->kind != CLASSAD_OR && expr->kind != CLASSAD_NOT &&
        expr->kind != CLASSAD_BRACKETS && !is_call(expr, "ifThenElse"))
        return expr->count >= 2 ? settle_test(naming, expr) : expr;
    struct classad_expr *copy = arena_alloc(scratch, 1, sizeof *copy);
    const struct classad_expr **operands = arena_alloc(scratch, expr->count, sizeof(void *));
    if (copy == NULL || operands == NULL)
        return expr;
    bool changed = false;
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = without_names(naming, expr->operands[i], depth + 1);
        changed |= operands[i] != expr->operands[i];
    }
    *copy = *expr;
    copy->operands = operands;
    return changed ? copy : expr;
}

const struct classad_expr *clause_without_names(struct clause_evaluator *evaluator,
                                                const struct clause *clause, uint64_t *named)
{
    struct naming naming = {evaluator, evaluator->probe, clause, NULL, 0};
    naming.named = named;
    return without_names(&naming, clause->expr, 0);
}
