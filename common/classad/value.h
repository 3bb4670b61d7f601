/* What a ClassAd expression evaluates to. */
#ifndef ELBOWROOM_CLASSAD_VALUE_H
#define ELBOWROOM_CLASSAD_VALUE_H

#include "base/arena.h"

#include <stdint.h>

enum classad_type {
    CLASSAD_UNDEFINED,
    CLASSAD_ERROR,
    CLASSAD_BOOLEAN,
    CLASSAD_INTEGER,
    CLASSAD_REAL,
    CLASSAD_STRING,
    CLASSAD_LIST,
    CLASSAD_AD,
    CLASSAD_UNKNOWN, /* HTCondor has an answer, but this evaluator cannot tell which */
};

struct classad_value {
    enum classad_type type;
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *string;
        const struct classad_list *list;
        const struct classad_scope *nested; /* see classad_member */
        /* For CLASSAD_UNKNOWN, a phrase: "the function userMap() is not supported". */
        const char *why;
    };
};

struct classad_list {
    const struct classad_value *items;
    size_t count;

    /* Inside the evaluator, a list as written has no `items`: each is evaluated when asked for. */
    const struct classad_expr *const *written;
    const struct classad_scope *scope;
};

/* True, or a number other than 0: what HTCondor takes for a match. */
bool classad_is_true(struct classad_value value);

/* Each sets its result and returns true for a number or a boolean. A real is cut towards 0. */
bool classad_as_integer(struct classad_value value, int64_t *integer);
bool classad_as_real(struct classad_value value, double *real);

/* Returns the value as HTCondor writes it, a string in quotes; "unknown (WHY)" for unknown. */
const char *classad_value_text(struct arena *arena, struct classad_value value);

/*
 * Returns an expression whose value is exactly `string`, for a command line or a line of an ad.
 * It is a quoted literal, or a call of eval() for what a literal cannot hold.
 */
const char *classad_quote(struct arena *arena, const char *string);

/* The same, and also safe in the value of a knob, where HTCondor would expand `$(`. */
const char *classad_quote_for_config(struct arena *arena, const char *string);

#endif
