/* A recursive-descent parser. Each function returns NULL once the parse has failed. */
#include "classad/bounds.h"
#include "classad/syntax.h"

#include <string.h>
#include <strings.h>

struct parser {
    struct arena *arena;
    const char *text;
    enum classad_dialect dialect;
    struct classad_token token;
    bool tight;             /* ?: binds tighter than any other operator, not looser */
    int operators, elvises; /* inside the innermost brackets */
    int depth, nodes;
    enum classad_parse_result result;
    struct error *error;
};

struct operands {
    const struct classad_expr **items;
    size_t count;
};

static struct classad_expr *parse_enclosed(struct parser *parser);
static struct classad_expr *parse_choice(struct parser *parser);

static void *refuse(struct parser *parser, enum classad_parse_result result, const char *cause)
{
    if (parser->result == CLASSAD_PARSED) {
        parser->result = result;
        error_set(parser->error, "column %td: %s", parser->token.start - parser->text + 1, cause);
    }
    return NULL;
}

static void *expected(struct parser *parser, const char *wanted)
{
    const struct classad_token *token = &parser->token;
    if (token->kind == TOKEN_BAD)
        return refuse(parser, CLASSAD_MALFORMED, token->problem);
    if (token->kind == TOKEN_TOO_LARGE)
        return refuse(parser, CLASSAD_PAST_LIMIT, "the number does not fit in 64 bits");
    struct arena *arena = parser->arena;
    const int length = token->end - token->start < 30 ? (int)(token->end - token->start) : 30;
    const char *found = token->kind == TOKEN_END ? "the end"
                        : *token->start == '=' && length == 1
                            ? "'=' (to compare, write ==)"
                            : printable(arena, arena_printf(arena, "'%.*s'", length, token->start));
    return refuse(parser, CLASSAD_MALFORMED,
                  arena_printf(arena, "expected %s but found %s", wanted, found));
}

static void advance(struct parser *parser)
{
    const struct classad_token *last = &parser->token;
    const bool operand_due = last->kind == TOKEN_OPERATOR ||
                             (last->kind == TOKEN_MARK && strchr(")]}", *last->start) == NULL);
    parser->token = classad_lex(parser->arena, last->end, parser->dialect, operand_due);
}

static bool take(struct parser *parser, char mark)
{
    if (parser->token.kind != TOKEN_MARK || *parser->token.start != mark)
        return false;
    advance(parser);
    return true;
}

static bool take_operator(struct parser *parser, enum classad_kind kind)
{
    if (parser->token.kind != TOKEN_OPERATOR || parser->token.operation->kind != kind)
        return false;
    parser->operators++;
    advance(parser);
    return true;
}

static bool take_name(struct parser *parser, struct classad_name *name)
{
    const struct classad_token *token = &parser->token;
    if (token->kind != TOKEN_NAME) {
        expected(parser, "a name");
        return false;
    }
    *name = classad_name(
        token->quoted_name != NULL
            ? token->quoted_name
            : arena_strndup(parser->arena, token->start, (size_t)(token->end - token->start)));
    advance(parser);
    return true;
}

static void *allocate(struct parser *parser, size_t count, size_t size)
{
    void *memory = arena_alloc(parser->arena, count, size);
    return memory != NULL ? memory : refuse(parser, CLASSAD_PAST_LIMIT, "out of memory");
}

static void *too_deep(struct parser *parser)
{
    return refuse(parser, CLASSAD_PAST_LIMIT,
                  arena_printf(parser->arena, "it nests more than %d deep", CLASSAD_HEIGHT_LIMIT));
}

static struct classad_expr *rise_above(struct parser *parser, struct classad_expr *node,
                                       const struct classad_expr *operand)
{
    if (node == NULL || operand == NULL)
        return NULL;
    if (node->height <= operand->height)
        node->height = operand->height + 1;
    return node->height > CLASSAD_HEIGHT_LIMIT ? too_deep(parser) : node;
}

/* Copies the array of operands. */
static struct classad_expr *make(struct parser *parser, enum classad_kind kind,
                                 const struct classad_expr *const *operands, size_t count)
{
    if (++parser->nodes > CLASSAD_NODE_LIMIT)
        return refuse(parser, CLASSAD_PAST_LIMIT,
                      arena_printf(parser->arena, "it has more than %d parts", CLASSAD_NODE_LIMIT));
    struct classad_expr *node = allocate(parser, 1, sizeof *node + count * sizeof(void *));
    if (node == NULL)
        return NULL;
    const struct classad_expr **copy = (void *)(node + 1);
    *node = (struct classad_expr){.kind = kind, .count = (uint32_t)count, .operands = copy};
    for (size_t i = 0; i < count; i++) {
        copy[i] = operands[i];
        if (rise_above(parser, node, operands[i]) == NULL)
            return NULL;
    }
    return node;
}

static struct classad_expr *make_one(struct parser *parser, enum classad_kind kind,
                                     const struct classad_expr *operand)
{
    return make(parser, kind, &operand, 1);
}

static struct classad_expr *make_two(struct parser *parser, enum classad_kind kind,
                                     const struct classad_expr *left,
                                     const struct classad_expr *right)
{
    return make(parser, kind, (const struct classad_expr *const[]){left, right}, 2);
}

static bool append(struct parser *parser, struct operands *operands,
                   const struct classad_expr *operand)
{
    const struct classad_expr **slot =
        operand == NULL ? NULL : ARENA_PUSH(parser->arena, operands->items, operands->count);
    if (slot != NULL)
        *slot = operand;
    return slot != NULL;
}

/* Every recursion passes through here, so that the stack is bounded. */
static struct classad_expr *descend(struct parser *parser,
                                    struct classad_expr *(*parse)(struct parser *))
{
    if (parser->depth >= CLASSAD_HEIGHT_LIMIT)
        return too_deep(parser);
    parser->depth++;
    struct classad_expr *expr = parse(parser);
    parser->depth--;
    return expr;
}

static struct classad_expr *parse_items(struct parser *parser, enum classad_kind kind)
{
    const bool call = kind == CLASSAD_CALL;
    const char close = call ? ')' : '}';
    struct operands items = {0};
    for (bool more = true; !take(parser, close);) {
        if (!more)
            return expected(parser, call ? "',' or ')'" : "',' or '}'");
        if (!append(parser, &items, parse_enclosed(parser)))
            return NULL;
        more = take(parser, ',') || (call && take(parser, ';'));
    }
    return make(parser, kind, items.items, items.count);
}

static struct classad_expr *parse_record(struct parser *parser)
{
    struct classad_expr *node = make(parser, CLASSAD_RECORD, NULL, 0);
    struct classad *record = allocate(parser, 1, sizeof *record);
    if (node == NULL || record == NULL)
        return NULL;
    record->arena = parser->arena;
    node->record = record;
    for (bool more = true;;) {
        while (take(parser, ';'))
            more = true;
        if (take(parser, ']'))
            return node;
        struct classad_name name;
        if (!more)
            return expected(parser, "';' or ']'");
        if (!take_name(parser, &name))
            return NULL;
        if (!take(parser, '='))
            return expected(parser, "'='");
        const struct classad_expr *value = parse_enclosed(parser);
        if (rise_above(parser, node, value) == NULL)
            return NULL;
        classad_set_member(record, name.text, value);
        more = false;
    }
}

/* A reference or a call. */
static struct classad_expr *parse_named(struct parser *parser, enum classad_prefix scope)
{
    struct classad_name name;
    if (!take_name(parser, &name))
        return NULL;
    const bool call = scope == CLASSAD_BARE && take(parser, '(');
    struct classad_expr *node =
        call ? parse_items(parser, CLASSAD_CALL) : make(parser, CLASSAD_REFERENCE, NULL, 0);
    if (node == NULL)
        return NULL;
    node->name = name;
    node->scope = scope;
    if (call)
        node->function = classad_function_named(name.text);
    return node;
}

static struct classad_expr *make_literal(struct parser *parser)
{
    struct classad_expr *node = make(parser, CLASSAD_LITERAL, NULL, 0);
    if (node != NULL) {
        node->value = parser->token.value;
        /* The evaluator charges for a long string by this. */
        node->name.length = (uint32_t)(parser->token.end - parser->token.start);
    }
    return node;
}

static struct classad_expr *parse_primary(struct parser *parser)
{
    if (parser->token.kind == TOKEN_NAME)
        return parse_named(parser, CLASSAD_BARE);
    if (take(parser, '.'))
        return parse_named(parser, CLASSAD_ROOT);
    if (take(parser, '{'))
        return parse_items(parser, CLASSAD_LIST_OF);
    if (take(parser, '['))
        return parse_record(parser);
    if (take(parser, '(')) {
        struct classad_expr *node = make_one(parser, CLASSAD_BRACKETS, parse_enclosed(parser));
        return node == NULL || take(parser, ')') ? node : expected(parser, "')'");
    }
    if (parser->token.kind != TOKEN_LITERAL)
        return expected(parser, "a value");
    struct classad_expr *node = make_literal(parser);
    advance(parser);
    return node;
}

static struct classad_expr *parse_selection(struct parser *parser, struct classad_expr *left)
{
    const bool bare = left->kind == CLASSAD_REFERENCE && left->scope == CLASSAD_BARE;
    if (bare && strcasecmp(left->name.text, "MY") == 0)
        left->scope = CLASSAD_MY;
    else if (bare && strcasecmp(left->name.text, "TARGET") == 0)
        left->scope = CLASSAD_TARGET;
    else
        left = make_one(parser, CLASSAD_SELECT, left);
    return left != NULL && take_name(parser, &left->name) ? left : NULL;
}

static struct classad_expr *parse_postfix(struct parser *parser)
{
    struct classad_expr *left = parse_primary(parser);
    while (left != NULL) {
        if (take(parser, '.')) {
            left = parse_selection(parser, left);
        } else if (take(parser, '[')) {
            left = make_two(parser, CLASSAD_SUBSCRIPT, left, parse_enclosed(parser));
            if (left != NULL && !take(parser, ']'))
                return expected(parser, "']'");
        } else if (parser->tight && take_operator(parser, CLASSAD_ELVIS)) {
            left = make_two(parser, CLASSAD_ELVIS, left, descend(parser, parse_postfix));
        } else {
            break;
        }
    }
    return left;
}

static struct classad_expr *parse_unary(struct parser *parser)
{
    static const enum classad_kind read_as[][2] = {
        {CLASSAD_NOT, CLASSAD_NOT},
        {CLASSAD_BIT_NOT, CLASSAD_BIT_NOT},
        {CLASSAD_ADD, CLASSAD_PLUS},
        {CLASSAD_SUBTRACT, CLASSAD_NEGATE},
    };
    for (size_t i = 0; i < COUNT_OF(read_as); i++)
        if (take_operator(parser, read_as[i][0]))
            return make_one(parser, read_as[i][1], descend(parser, parse_unary));
    return parse_postfix(parser);
}

static struct classad_expr *parse_binary(struct parser *parser, int loosest)
{
    struct classad_expr *left = parse_unary(parser);
    while (left != NULL && parser->token.kind == TOKEN_OPERATOR &&
           parser->token.operation->precedence >= loosest) {
        const enum classad_kind kind = parser->token.operation->kind;
        const int tighter = parser->token.operation->precedence + 1;
        if (kind != CLASSAD_AND && kind != CLASSAD_OR) {
            take_operator(parser, kind);
            left = make_two(parser, kind, left, parse_binary(parser, tighter));
            continue;
        }
        struct operands chain = {0};
        bool whole = append(parser, &chain, left);
        while (whole && take_operator(parser, kind))
            whole = append(parser, &chain, parse_binary(parser, tighter));
        left = whole ? make(parser, kind, chain.items, chain.count) : NULL;
    }
    return left;
}

static struct classad_expr *parse_choice(struct parser *parser)
{
    struct classad_expr *first = parse_binary(parser, 1);
    if (first != NULL && take_operator(parser, CLASSAD_ELVIS)) {
        parser->elvises++;
        return make_two(parser, CLASSAD_ELVIS, first, descend(parser, parse_choice));
    }
    if (first == NULL || !take(parser, '?'))
        return first;
    parser->operators++;
    const struct classad_expr *operands[3] = {first, descend(parser, parse_choice)};
    if (operands[1] == NULL || !take(parser, ':'))
        return expected(parser, "':'");
    operands[2] = descend(parser, parse_choice);
    return make(parser, CLASSAD_CHOICE, operands, 3);
}

/*
 * A whole expression, or one inside brackets. HTCondor changed the precedence of ?:, so where it
 * stands beside another operator, the text is read both ways.
 */
static struct classad_expr *parse_enclosed(struct parser *parser)
{
    struct parser outer = *parser;
    parser->operators = parser->elvises = 0;
    struct classad_expr *expr = descend(parser, parse_choice);
    const bool ambiguous = parser->elvises > 0 && parser->operators > parser->elvises;
    parser->operators = outer.operators;
    parser->elvises = outer.elvises;
    if (expr == NULL || !ambiguous)
        return expr;
    outer.tight = true;
    outer.nodes = parser->nodes;
    expr->tight = descend(&outer, parse_choice);
    parser->nodes = outer.nodes;
    /* Text that is malformed when read tightly can only come from the older releases. */
    if (outer.result != CLASSAD_PAST_LIMIT)
        return expr;
    parser->result = outer.result;
    return NULL;
}

enum classad_parse_result classad_parse_dialect(struct arena *arena, const char *text,
                                                enum classad_dialect dialect,
                                                const struct classad_expr **expr,
                                                struct error *error)
{
    *expr = NULL;
    if (strnlen(text, CLASSAD_TEXT_LIMIT + 1) > CLASSAD_TEXT_LIMIT ||
        strcmp(text, CLASSAD_TOO_LONG) == 0) {
        error_set(error, "it is longer than %zu MB", CLASSAD_TEXT_LIMIT >> 20);
        return CLASSAD_PAST_LIMIT;
    }
    struct parser parser = {.arena = arena, .text = text, .dialect = dialect, .error = error};
    parser.token = classad_lex(arena, text, dialect, true);
    /* Most values are a lone literal, which need not descend through every level of precedence. */
    const bool lone = parser.token.kind == TOKEN_LITERAL && *parser.token.end == '\0';
    const struct classad_expr *whole = lone ? make_literal(&parser) : parse_enclosed(&parser);
    if (arena_check(arena, error) < 0)
        return CLASSAD_PAST_LIMIT;
    if (!lone && parser.token.kind != TOKEN_END)
        expected(&parser, "an operator");
    if (parser.result == CLASSAD_PARSED)
        *expr = whole;
    return parser.result;
}

int classad_parse(struct arena *arena, const char *text, const struct classad_expr **expr,
                  struct error *error)
{
    return classad_parse_dialect(arena, text, CLASSAD_PLAIN, expr, error) == CLASSAD_PARSED ? 0
                                                                                            : -1;
}
