/* ClassAd expressions as trees, in the syntax of `-long` output, constraints and knobs. */
#ifndef ELBOWROOM_CLASSAD_EXPR_H
#define ELBOWROOM_CLASSAD_EXPR_H

#include "classad/name.h"
#include "classad/value.h"

enum classad_kind {
    CLASSAD_LITERAL,   /* `value` */
    CLASSAD_REFERENCE, /* `name`, in `scope` */
    CLASSAD_SELECT,    /* operands[0].name */
    CLASSAD_SUBSCRIPT, /* operands[0][operands[1]] */
    CLASSAD_CALL,      /* name(operands) */
    CLASSAD_LIST_OF,   /* {operands} */
    CLASSAD_RECORD,    /* [name = value; ...], which is `record` */
    CLASSAD_BRACKETS,  /* (operands[0]) */
    CLASSAD_CHOICE,    /* operands[0] ? operands[1] : operands[2] */

    /* One operand. */
    CLASSAD_NOT,
    CLASSAD_NEGATE,
    CLASSAD_PLUS,
    CLASSAD_BIT_NOT,

    /* Two operands or more: `a && b && c` is one node. */
    CLASSAD_OR,
    CLASSAD_AND,

    /* Two operands. */
    CLASSAD_ELVIS,
    CLASSAD_BIT_OR,
    CLASSAD_BIT_XOR,
    CLASSAD_BIT_AND,
    CLASSAD_EQUAL,
    CLASSAD_NOT_EQUAL,
    CLASSAD_IS,
    CLASSAD_ISNT,
    CLASSAD_LESS,
    CLASSAD_AT_MOST,
    CLASSAD_GREATER,
    CLASSAD_AT_LEAST,
    CLASSAD_SHIFT_LEFT,
    CLASSAD_SHIFT_RIGHT,
    CLASSAD_SHIFT_RIGHT_UNSIGNED,
    CLASSAD_ADD,
    CLASSAD_SUBTRACT,
    CLASSAD_MULTIPLY,
    CLASSAD_DIVIDE,
    CLASSAD_REMAINDER,
};

/* A bare name is looked for in its own ad, then in the other one. */
enum classad_prefix { CLASSAD_BARE, CLASSAD_MY, CLASSAD_TARGET, CLASSAD_ROOT /* .name */ };

struct classad_expr {
    enum classad_kind kind;
    enum classad_prefix scope;
    uint32_t count; /* of operands */
    uint32_t height;
    const struct classad_expr *const *operands;
    struct classad_name name;
    union {
        struct classad_value value;
        const struct classad *record;
        const struct classad_function *function; /* NULL if the evaluator lacks it */
        /* Of ELVIS and CHOICE: NULL, or the same text as read by releases where ?: binds tightly.
         */
        const struct classad_expr *tight;
    };
};

/* Fails with a message such as "column 12: expected ')' but found the end". Copies what it needs.
 */
int classad_parse(struct arena *arena, const char *text, const struct classad_expr **expr,
                  struct error *error);

/* Returns the expression on one line, with the brackets that it was written with. */
const char *classad_unparse(struct arena *arena, const struct classad_expr *expr);

/* Returns the expression inside any brackets around the whole of it. */
const struct classad_expr *classad_unbracketed(const struct classad_expr *expr);

struct classad_clauses {
    const struct classad_expr **items;
    size_t count;
};

/* Returns what the top-level && joins, looking through brackets: a, b || c, d for
 * `(a && (b || c)) && d`. The clauses come without their outer brackets. */
struct classad_clauses classad_conjuncts(struct arena *arena, const struct classad_expr *expr);

/* Calls `visit` for each node, parents first, the values inside records too. It follows no
 * reference. A node of kind CLASSAD_REFERENCE has the name and scope of an attribute. */
void classad_walk(const struct classad_expr *expr,
                  void (*visit)(const struct classad_expr *node, void *context), void *context);

/*
 * Returns a copy with each reference outside records replaced by what `replace` returns for it, or
 * the expression itself if that changes nothing. Failure sticks to the arena.
 */
const struct classad_expr *classad_rewrite(
    struct arena *arena, const struct classad_expr *expr,
    const struct classad_expr *(*replace)(const struct classad_expr *reference, void *context),
    void *context);

#endif
