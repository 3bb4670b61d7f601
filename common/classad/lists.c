/* The language's functions on lists. */
#include "classad/call.h"

#include <string.h>

static struct classad_value item_of(const struct classad_call *call, size_t argument, size_t index)
{
    return run_item(call->run, call->arguments[argument].list, index, call->scope);
}

static struct classad_value size(const struct classad_call *call)
{
    const struct classad_value value = call->arguments[0];
    if (value.type == CLASSAD_STRING)
        return integer_value((int64_t)strlen(value.string));
    if (value.type == CLASSAD_LIST)
        return integer_value((int64_t)value.list->count);
    if (value.type != CLASSAD_AD)
        return ERROR_VALUE;
    /* The ads at hand may hold only some of their attributes. */
    if (value.nested->parent == NULL)
        return run_give_up(call->run, "size() of a whole ad is not supported");
    return integer_value(value.nested->ad->count);
}

/* The variant is the operator that compares. */
static struct classad_value member(const struct classad_call *call)
{
    const enum classad_kind kind = (enum classad_kind)call->variant;
    const struct classad_value wanted = call->arguments[0], list = call->arguments[1];
    if (list.type == CLASSAD_UNDEFINED ||
        (kind == CLASSAD_EQUAL && wanted.type == CLASSAD_UNDEFINED))
        return UNDEFINED_VALUE;
    if (list.type != CLASSAD_LIST || wanted.type == CLASSAD_LIST || wanted.type == CLASSAD_AD ||
        (kind == CLASSAD_EQUAL && wanted.type == CLASSAD_ERROR))
        return ERROR_VALUE;
    for (size_t i = 0; i < list.list->count && call->run->unknown == NULL; i++)
        if (classad_is_true(classad_binary(call->run, kind, item_of(call, 1, i), wanted)))
            return boolean_value(true);
    return boolean_value(false);
}

/* The lesser or the greater of two numbers, in the type that their sum would have. */
static struct classad_value extreme(struct classad_run *run, enum classad_kind kind,
                                    struct classad_value a, struct classad_value b)
{
    const struct classad_value chosen = classad_is_true(classad_binary(run, kind, b, a)) ? b : a;
    if (a.type == CLASSAD_REAL || b.type == CLASSAD_REAL)
        return classad_to_real(chosen);
    return chosen.type == CLASSAD_BOOLEAN ? integer_value(chosen.boolean) : chosen;
}

/* The variant is ADD for the sum, DIVIDE for the mean, LESS for the least, GREATER for the most. */
static struct classad_value summarize(const struct classad_call *call)
{
    const enum classad_kind kind = (enum classad_kind)call->variant;
    const bool adds = kind == CLASSAD_ADD || kind == CLASSAD_DIVIDE;
    struct classad_value result = adds ? integer_value(0) : UNDEFINED_VALUE;
    size_t counted = 0;
    for (size_t i = 0; i < call->arguments[0].list->count; i++) {
        const struct classad_value item = item_of(call, 0, i);
        if (item.type == CLASSAD_UNDEFINED)
            continue;
        if (!is_number(item))
            return ERROR_VALUE;
        if (counted++ == 0)
            result = item;
        else if (adds)
            result = classad_binary(call->run, CLASSAD_ADD, result, item);
        else
            result = extreme(call->run, kind, result, item);
    }
    if (kind == CLASSAD_DIVIDE && counted > 0)
        return classad_binary(call->run, kind, result, real_value((double)counted));
    return result;
}

static const struct classad_operator *comparison(const char *text)
{
    static const char *const allowed[] = {"<", "<=", "==", "!=", ">=", ">", "is", "isnt"};
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (strcmp(text, allowed[i]) == 0)
            return classad_operator_spelled(text, strlen(text));
    return NULL;
}

/* The variant is the outcome of one comparison that settles the call: true for any, false for all.
 */
static struct classad_value compare_each(const struct classad_call *call)
{
    const struct classad_operator *operation = comparison(call_string(call, 0, ""));
    const struct classad_value list = call->arguments[1];
    if (operation == NULL)
        return call->arguments[0].type == CLASSAD_UNDEFINED ? UNDEFINED_VALUE : ERROR_VALUE;
    if (list.type != CLASSAD_LIST)
        return list.type == CLASSAD_UNDEFINED ? list : ERROR_VALUE;
    for (size_t i = 0; i < list.list->count && call->run->unknown == NULL; i++) {
        const struct classad_value outcome =
            classad_binary(call->run, operation->kind, item_of(call, 1, i), call->arguments[2]);
        if (outcome.type != CLASSAD_BOOLEAN)
            return outcome.type == CLASSAD_UNDEFINED ? boolean_value(false) : outcome;
        if (outcome.boolean == call->variant)
            return outcome;
    }
    return boolean_value(!call->variant);
}

/* Names are sought in the ad, in those around it, and then in the other side of the match. */
static struct classad_value
evaluate_inside(struct classad_run *run, const struct classad_expr *expr, struct classad_value ad)
{
    if (ad.type != CLASSAD_AD)
        return ad.type == CLASSAD_UNDEFINED ? ad : ERROR_VALUE;
    struct classad_scope *scope = run_allocate(run, 1, sizeof *scope);
    if (scope == NULL)
        return ERROR_VALUE;
    *scope = *ad.nested;
    for (const struct classad_scope *outer = scope->parent; outer != NULL; outer = outer->parent) {
        scope->other = outer->other;
        run->steps++;
    }
    return run_evaluate(run, expr, scope);
}

/* The variant is true to count the matches, and false to list the results. */
static struct classad_value in_each_context(const struct classad_call *call)
{
    struct classad_run *run = call->run;
    const struct classad_expr *expr = call->expr->operands[0];
    /* The name of an attribute stands for its expression, not for its value. */
    if (expr->kind == CLASSAD_REFERENCE || expr->kind == CLASSAD_SELECT) {
        const struct classad_binding binding = run_resolve(run, expr, call->scope);
        if (binding.definition != NULL) {
            expr = classad_parsed(binding.definition);
            run->stray = (struct classad_stray){call->scope, binding.scope};
        }
    }
    const struct classad_value ads = run_evaluate(run, call->expr->operands[1], call->scope);
    if (ads.type == CLASSAD_UNDEFINED)
        return call->variant ? integer_value(0) : ads;
    if (ads.type != CLASSAD_LIST)
        return ERROR_VALUE;
    struct classad_value *results = run_allocate(run, ads.list->count, sizeof *results);
    int64_t matches = 0;
    for (size_t i = 0; results != NULL && i < ads.list->count; i++) {
        results[i] = evaluate_inside(run, expr, run_item(run, ads.list, i, call->scope));
        matches += classad_is_true(results[i]);
    }
    return call->variant ? integer_value(matches) : run_list(run, results, ads.list->count);
}

const struct classad_function classad_list_functions[] = {
    {"size", "x", UNDEFINED_WINS, 0, size},
    {"member", "xx", PASSED, CLASSAD_EQUAL, member},
    {"identicalMember", "xx", PASSED, CLASSAD_IS, member},
    {"sum", "l", UNDEFINED_WINS, CLASSAD_ADD, summarize},
    {"avg", "l", UNDEFINED_WINS, CLASSAD_DIVIDE, summarize},
    {"min", "l", UNDEFINED_WINS, CLASSAD_LESS, summarize},
    {"max", "l", UNDEFINED_WINS, CLASSAD_GREATER, summarize},
    {"anyCompare", "xxx", PASSED, true, compare_each},
    {"allCompare", "xxx", PASSED, false, compare_each},
    {"countMatches", "xx", UNEVALUATED, true, in_each_context},
    {"evalInEachContext", "xx", UNEVALUATED, false, in_each_context},
    {0},
};
