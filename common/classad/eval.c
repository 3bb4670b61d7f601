#include "classad/run.h"

#include <string.h>

/* `decisive` is true for ||, and false for &&. */
static struct classad_value evaluate_chain(struct classad_run *run, const struct classad_expr *expr,
                                           const struct classad_scope *scope, bool decisive)
{
    bool undefined = false;
    for (size_t i = 0; i < expr->count; i++) {
        const struct classad_value value = run_evaluate(run, expr->operands[i], scope);
        if (value.type == CLASSAD_UNDEFINED)
            undefined = true;
        else if (!is_number(value))
            return ERROR_VALUE;
        else if (classad_is_true(value) == decisive)
            return boolean_value(decisive);
    }
    return undefined ? UNDEFINED_VALUE : boolean_value(!decisive);
}

struct classad_value run_choose(struct classad_run *run, const struct classad_expr *expr,
                                const struct classad_scope *scope)
{
    const struct classad_value test = run_evaluate(run, expr->operands[0], scope);
    if (!is_number(test))
        return test.type == CLASSAD_UNDEFINED ? test : ERROR_VALUE;
    return run_evaluate(run, expr->operands[classad_is_true(test) ? 1 : 2], scope);
}

/* ELVIS or CHOICE, as the tree has it. */
static struct classad_value evaluate_loose(struct classad_run *run, const struct classad_expr *expr,
                                           const struct classad_scope *scope)
{
    if (expr->kind == CLASSAD_CHOICE)
        return run_choose(run, expr, scope);
    const struct classad_value first = run_evaluate(run, expr->operands[0], scope);
    return first.type == CLASSAD_UNDEFINED ? run_evaluate(run, expr->operands[1], scope) : first;
}

static struct classad_value evaluate_ambiguous(struct classad_run *run,
                                               const struct classad_expr *expr,
                                               const struct classad_scope *scope)
{
    const int tight = run_elvis_is_tight(run, scope);
    const struct classad_value value =
        tight == 1 ? run_evaluate(run, expr->tight, scope) : evaluate_loose(run, expr, scope);
    if (tight >= 0)
        return value;
    const struct classad_value other = run_evaluate(run, expr->tight, scope);
    if (value.type != CLASSAD_LIST &&
        classad_is_true(classad_binary(run, CLASSAD_IS, value, other)))
        return value;
    return run_give_up(run, "?: without brackets has a different value before HTCondor 23.10");
}

static struct classad_value evaluate_list(struct classad_run *run, const struct classad_expr *expr,
                                          const struct classad_scope *scope)
{
    struct classad_list *list = run_allocate(run, 1, sizeof *list);
    if (list == NULL)
        return ERROR_VALUE;
    *list = (struct classad_list){.count = expr->count, .written = expr->operands, .scope = scope};
    return (struct classad_value){CLASSAD_LIST, .list = list};
}

static struct classad_value nested_ad(struct classad_run *run, struct classad_scope scope)
{
    struct classad_scope *copy = run_allocate(run, 1, sizeof *copy);
    if (copy == NULL)
        return ERROR_VALUE;
    *copy = scope;
    return (struct classad_value){CLASSAD_AD, .nested = copy};
}

static struct classad_value evaluate_node(struct classad_run *run, const struct classad_expr *expr,
                                          const struct classad_scope *scope)
{
    switch (expr->kind) {
    case CLASSAD_LITERAL:
        if (expr->value.type == CLASSAD_UNKNOWN)
            return run_give_up(run, "%s", expr->value.why);
        return run_charge(run, expr->name.length / CLASSAD_BYTES_PER_STEP) ? expr->value
                                                                           : ERROR_VALUE;
    case CLASSAD_REFERENCE:
    case CLASSAD_SELECT:
        return run_bound(run, run_resolve(run, expr, scope), &expr->name);
    case CLASSAD_CALL:
        return run_call(run, expr, scope);
    case CLASSAD_LIST_OF:
        return evaluate_list(run, expr, scope);
    case CLASSAD_RECORD:
        return nested_ad(run, (struct classad_scope){.ad = expr->record, .parent = scope});
    case CLASSAD_BRACKETS:
        return run_evaluate(run, expr->operands[0], scope);
    case CLASSAD_OR:
    case CLASSAD_AND:
        return evaluate_chain(run, expr, scope, expr->kind == CLASSAD_OR);
    case CLASSAD_CHOICE:
    case CLASSAD_ELVIS:
        return expr->tight == NULL ? evaluate_loose(run, expr, scope)
                                   : evaluate_ambiguous(run, expr, scope);
    default:
        break;
    }
    const struct classad_value first = run_evaluate(run, expr->operands[0], scope);
    if (expr->count == 1)
        return classad_unary(expr->kind, first);
    return classad_binary(run, expr->kind, first, run_evaluate(run, expr->operands[1], scope));
}

struct classad_value run_evaluate(struct classad_run *run, const struct classad_expr *expr,
                                  const struct classad_scope *scope)
{
    if (!run_charge(run, 1))
        return ERROR_VALUE;
    if (run->depth >= CLASSAD_DEPTH_LIMIT)
        return run_give_up(run, "evaluation nests more than %d deep", CLASSAD_DEPTH_LIMIT);
    run->depth++;
    const struct classad_value value = evaluate_node(run, expr, scope);
    run->depth--;
    return value;
}

/* Copies a scope, which may lead to the stack, into the scratch arena. */
static const struct classad_scope *lasting_scope(struct classad_run *run,
                                                 const struct classad_scope *scope)
{
    const struct classad_scope *first = NULL;
    for (const struct classad_scope **link = &first;; scope = scope->parent) {
        struct classad_scope *pair = run_allocate(run, 2, sizeof *pair);
        if (pair == NULL)
            return NULL;
        pair[0].ad = scope->ad;
        *link = pair;
        link = &pair[0].parent;
        if (scope->parent != NULL)
            continue;
        if (scope->other != NULL) {
            pair[0].other = &pair[1];
            pair[1] = (struct classad_scope){.ad = scope->other->ad, .other = &pair[0]};
        }
        return first;
    }
}

/* Returns the value as a caller sees it, with every item of a list evaluated. */
static struct classad_value settle(struct classad_run *run, struct classad_value value)
{
    if (value.type == CLASSAD_AD)
        value.nested = lasting_scope(run, value.nested);
    if (value.type != CLASSAD_LIST)
        return value;
    const struct classad_list *list = value.list;
    struct classad_value *items = run_allocate(run, list->count, sizeof *items);
    run->depth++;
    for (size_t i = 0; items != NULL && i < list->count; i++)
        items[i] = settle(run, run_item(run, list, i, list->scope));
    run->depth--;
    return run_list(run, items, list->count);
}

static struct classad_value evaluate_in(struct classad_evaluator *evaluator,
                                        const struct classad_expr *expr,
                                        const struct classad_scope *scope)
{
    struct classad_run run = {.evaluator = evaluator, .arena = &evaluator->scratch};
    const struct classad_value value = settle(&run, run_evaluate(&run, expr, scope));
    evaluator->steps += run.steps;
    if (run.arena->failed)
        run.unknown = "out of memory";
    return run.unknown == NULL ? value
                               : (struct classad_value){CLASSAD_UNKNOWN, .why = run.unknown};
}

struct classad_value classad_eval(struct classad_evaluator *evaluator,
                                  const struct classad_expr *expr, const struct classad *my,
                                  const struct classad *target)
{
    struct classad_scope scopes[2] = {{.ad = my}, {.ad = target, .other = &scopes[0]}};
    if (target != NULL)
        scopes[0].other = &scopes[1];
    return evaluate_in(evaluator, expr, &scopes[0]);
}

static struct classad_expr reference_to(struct classad_name name)
{
    return (struct classad_expr){.kind = CLASSAD_REFERENCE, .scope = CLASSAD_MY, .name = name};
}

struct classad_value classad_get_named(struct classad_evaluator *evaluator,
                                       struct classad_name name, const struct classad *my,
                                       const struct classad *target)
{
    struct classad_definition *definition = classad_find(my, &name);
    if (evaluator->observe == NULL && definition != NULL) {
        const struct classad_expr *expr = classad_parsed(definition);
        if (expr->kind == CLASSAD_LITERAL && expr->value.type != CLASSAD_UNKNOWN)
            return expr->value;
    } else if (evaluator->observe == NULL && target == NULL && !IS_NAMED(&name, "CurrentTime")) {
        return UNDEFINED_VALUE;
    }
    const struct classad_expr reference = reference_to(name);
    return classad_eval(evaluator, &reference, my, target);
}

struct classad_value classad_member(struct classad_evaluator *evaluator,
                                    struct classad_value nested, const char *name)
{
    const struct classad_expr reference = reference_to(classad_name(name));
    return nested.type == CLASSAD_AD ? evaluate_in(evaluator, &reference, nested.nested)
                                     : ERROR_VALUE;
}

bool classad_has_member(struct classad_value nested, const char *name)
{
    return nested.type == CLASSAD_AD && classad_lookup(nested.nested->ad, name) != NULL;
}

void classad_evaluator_reset(struct classad_evaluator *evaluator)
{
    arena_reset(&evaluator->scratch);
}

void classad_evaluator_free(struct classad_evaluator *evaluator)
{
    arena_free(&evaluator->scratch);
    classad_patterns_free(evaluator->patterns);
    evaluator->patterns = NULL;
}
