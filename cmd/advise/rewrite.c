#include "rewrite.h"

#include "sample.h"

#include <strings.h>

static bool is_choice(const struct classad_expr *expr)
{
    static const char function[] = "ifThenElse";
    return expr->kind == CLASSAD_CHOICE ||
           (expr->kind == CLASSAD_CALL && expr->count == 3 &&
            expr->name.length == sizeof function - 1 &&
            strncasecmp(expr->name.text, function, expr->name.length) == 0);
}

const char *with_usual_value(struct advice *advice, const struct classad_expr *expr,
                             const struct classad *slot, const struct classad *job, int64_t value)
{
    expr = classad_unbracketed(expr);
    if (!mentions(expr, "*"))
        return WORDS(advice, "%" PRId64, value);
    if (!is_choice(expr)) {
        const char *text = classad_unparse(advice->arena, expr);
        return WORDS(advice, "ifThenElse((%s) == %s, %" PRId64 ", %s)", text,
                     classad_value_text(advice->arena, value_of(advice, expr, slot, job)), value,
                     text);
    }
    const char *parts[3];
    const size_t taken = holds(advice, expr->operands[0], slot, job) ? 1 : 2;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = i == taken ? with_usual_value(advice, expr->operands[i], slot, job, value)
                              : classad_unparse(advice->arena, expr->operands[i]);
    return WORDS(advice, "ifThenElse(%s, %s, %s)", parts[0], parts[1], parts[2]);
}

const struct classad_expr *with_constants(struct advice *advice, const struct classad_expr *expr,
                                          const char *pattern, const struct classad *machine)
{
    if (!mentions(expr, pattern))
        return expr;
    if (expr->kind == CLASSAD_REFERENCE) {
        const struct classad_expr *constant = parsed(
            advice, classad_value_text(advice->arena, value_of(advice, expr, machine, NULL)));
        return constant != NULL && expr->scope != CLASSAD_TARGET ? constant : expr;
    }
    struct classad_expr *copy = arena_alloc(advice->arena, 1, sizeof *copy);
    const struct classad_expr **operands =
        arena_alloc(advice->arena, expr->count + 1, sizeof(const struct classad_expr *));
    if (copy == NULL || operands == NULL)
        return expr;
    for (size_t i = 0; i < expr->count; i++)
        operands[i] = with_constants(advice, expr->operands[i], pattern, machine);
    *copy = *expr;
    copy->operands = operands;
    if (copy->kind == CLASSAD_ELVIS || copy->kind == CLASSAD_CHOICE)
        copy->tight = NULL;
    return copy;
}
