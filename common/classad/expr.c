/* Walking expressions, and writing them as text. */
#include "classad/syntax.h"

#include <string.h>

const struct classad_expr *classad_unbracketed(const struct classad_expr *expr)
{
    while (expr->kind == CLASSAD_BRACKETS)
        expr = expr->operands[0];
    return expr;
}

static void add_conjuncts(struct arena *arena, const struct classad_expr *expr,
                          struct classad_clauses *clauses)
{
    expr = classad_unbracketed(expr);
    if (expr->kind == CLASSAD_AND) {
        for (size_t i = 0; i < expr->count; i++)
            add_conjuncts(arena, expr->operands[i], clauses);
        return;
    }
    const struct classad_expr **slot = ARENA_PUSH(arena, clauses->items, clauses->count);
    if (slot != NULL)
        *slot = expr;
}

struct classad_clauses classad_conjuncts(struct arena *arena, const struct classad_expr *expr)
{
    struct classad_clauses clauses = {0};
    add_conjuncts(arena, expr, &clauses);
    return clauses;
}

void classad_walk(const struct classad_expr *expr,
                  void (*visit)(const struct classad_expr *node, void *context), void *context)
{
    visit(expr, context);
    for (size_t i = 0; i < expr->count; i++)
        classad_walk(expr->operands[i], visit, context);
    if (expr->kind == CLASSAD_RECORD)
        for (size_t i = 0; i < expr->record->count; i++)
            classad_walk(expr->record->attributes[i].definition->expr, visit, context);
}

static void write_name(struct text *text, const struct classad_name *name)
{
    const struct classad_token token = classad_lex(text->arena, name->text, CLASSAD_PLAIN, false);
    if (token.kind == TOKEN_NAME && token.quoted_name == NULL && token.start == name->text &&
        *token.end == '\0') {
        text_add(text, name->text);
        return;
    }
    text_add(text, "'");
    for (const char *at = name->text; *at != '\0'; at++)
        text_printf(text, "%s%c", *at == '\'' ? "\\" : "", *at);
    text_add(text, "'");
}

static void write_expr(struct text *text, const struct classad_expr *expr);

static void write_operands(struct text *text, const struct classad_expr *expr, const char *open,
                           const char *between, const char *close)
{
    text_add(text, open);
    for (size_t i = 0; i < expr->count; i++) {
        text_add(text, i > 0 ? between : "");
        write_expr(text, expr->operands[i]);
    }
    text_add(text, close);
}

void classad_write_record(struct text *text, const struct classad *record)
{
    const char *before = "";
    text_add(text, "[");
    for (size_t i = 0; i < record->count; i++) {
        if (record->attributes[i].definition == NULL)
            continue;
        text_add(text, before);
        write_name(text, record->attributes[i].name);
        text_add(text, " = ");
        write_expr(text, classad_parsed(record->attributes[i].definition));
        before = "; ";
    }
    text_add(text, "]");
}

static bool starts_with_literal(const struct classad_expr *expr)
{
    while (expr->kind == CLASSAD_SELECT || expr->kind == CLASSAD_SUBSCRIPT)
        expr = expr->operands[0];
    return expr->kind == CLASSAD_LITERAL;
}

static void write_operation(struct text *text, const struct classad_expr *expr)
{
    const char *spelling = classad_operator_of(expr->kind)->text;
    /* A minus that touches a number is part of it. */
    if (expr->kind == CLASSAD_NEGATE && starts_with_literal(expr->operands[0]))
        spelling = "- ";
    char between[8] = " ";
    strlcat(between, spelling, sizeof between);
    strlcat(between, " ", sizeof between);
    write_operands(text, expr, expr->count == 1 ? spelling : "", between, "");
}

static void write_expr(struct text *text, const struct classad_expr *expr)
{
    static const char *const prefixes[] = {[CLASSAD_BARE] = "",
                                           [CLASSAD_MY] = "MY.",
                                           [CLASSAD_TARGET] = "TARGET.",
                                           [CLASSAD_ROOT] = "."};
    switch (expr->kind) {
    case CLASSAD_LITERAL:
        classad_write_value(text, expr->value, CLASSAD_PLAIN);
        break;
    case CLASSAD_REFERENCE:
        text_add(text, prefixes[expr->scope]);
        write_name(text, &expr->name);
        break;
    case CLASSAD_SELECT:
        /* `1.x` would read as a number. */
        write_operands(text, expr, "", "", expr->operands[0]->kind == CLASSAD_LITERAL ? " ." : ".");
        write_name(text, &expr->name);
        break;
    case CLASSAD_SUBSCRIPT:
        write_operands(text, expr, "", "[", "]");
        break;
    case CLASSAD_CALL:
        write_name(text, &expr->name);
        write_operands(text, expr, "(", ", ", ")");
        break;
    case CLASSAD_LIST_OF:
        write_operands(text, expr, "{", ", ", "}");
        break;
    case CLASSAD_RECORD:
        classad_write_record(text, expr->record);
        break;
    case CLASSAD_BRACKETS:
        write_operands(text, expr, "(", "", ")");
        break;
    case CLASSAD_CHOICE:
        for (size_t i = 0; i < 3; i++) {
            text_add(text, (const char *const[]){"", " ? ", " : "}[i]);
            write_expr(text, expr->operands[i]);
        }
        break;
    default:
        write_operation(text, expr);
    }
}

const char *classad_unparse(struct arena *arena, const struct classad_expr *expr)
{
    struct text text = {.arena = arena};
    write_expr(&text, expr);
    return text_string(&text);
}

const struct classad_expr *classad_rewrite(
    struct arena *arena, const struct classad_expr *expr,
    const struct classad_expr *(*replace)(const struct classad_expr *reference, void *context),
    void *context)
{
    if (expr->kind == CLASSAD_REFERENCE)
        return replace(expr, context);
    struct classad_expr *copy = arena_alloc(arena, 1, sizeof *copy);
    const struct classad_expr **operands = arena_alloc(arena, expr->count, sizeof(void *));
    if (copy == NULL || operands == NULL)
        return expr;
    *copy = *expr;
    copy->operands = operands;
    bool differs = false;
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] = classad_rewrite(arena, expr->operands[i], replace, context);
        differs |= operands[i] != expr->operands[i];
    }
    return differs ? copy : expr;
}
