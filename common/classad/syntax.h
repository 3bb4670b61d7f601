/* What the lexer, the parser and the writer of expressions share. Not for use outside classad/. */
#ifndef ELBOWROOM_CLASSAD_SYNTAX_H
#define ELBOWROOM_CLASSAD_SYNTAX_H

#include "base/text.h"
#include "classad/ad.h"

/*
 * In ads, constraints and knobs a backslash in a string is just a backslash, unless a quote
 * follows. Only eval() and string() use the escapes of C.
 */
enum classad_dialect { CLASSAD_PLAIN, CLASSAD_ESCAPED };

struct classad_operator {
    const char *text;
    enum classad_kind kind;
    int precedence; /* between two operands, higher binds tighter; 0 before one operand */
};

/* Each returns NULL if there is none. */
const struct classad_operator *classad_operator_of(enum classad_kind kind);
const struct classad_operator *classad_operator_spelled(const char *text, size_t length);

enum classad_token_kind {
    TOKEN_END,
    TOKEN_LITERAL,
    TOKEN_NAME,
    TOKEN_OPERATOR,
    TOKEN_MARK, /* one of ( ) [ ] { } , ; . ? : = */
    TOKEN_BAD,
    TOKEN_TOO_LARGE,
};

struct classad_token {
    enum classad_token_kind kind;
    const char *start, *end;
    union {
        struct classad_value value;
        const char *quoted_name; /* NULL if the name is just the text from start to end */
        const struct classad_operator *operation;
        const char *problem;
    };
};

/* Returns the first token of `text`. Where an operand is due, a minus can start a number. */
struct classad_token classad_lex(struct arena *arena, const char *text,
                                 enum classad_dialect dialect, bool operand_due);

static inline bool classad_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool classad_is_name_char(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || classad_is_digit(c);
}

enum classad_parse_result { CLASSAD_PARSED, CLASSAD_MALFORMED, CLASSAD_PAST_LIMIT };

enum classad_parse_result classad_parse_dialect(struct arena *arena, const char *text,
                                                enum classad_dialect dialect,
                                                const struct classad_expr **expr,
                                                struct error *error);

bool classad_same_name(const struct classad_name *a, const struct classad_name *b);

/* Makes room for that many attributes in all. */
bool classad_reserve(struct classad *ad, uint32_t capacity);

/* Takes away its own attributes after the first `count`. */
void classad_cut(struct classad *ad, uint32_t count);

/* For the members of a record, which have no text of their own. */
void classad_set_member(struct classad *record, const char *name, const struct classad_expr *expr);

/* Returns NULL if the evaluator lacks it. */
const struct classad_function *classad_function_named(const char *name);

void classad_write_value(struct text *text, struct classad_value value,
                         enum classad_dialect dialect);
void classad_write_record(struct text *text, const struct classad *record);

#endif
