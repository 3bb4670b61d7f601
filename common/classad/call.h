/* How the functions of the language are declared. Not for use outside classad/. */
#ifndef ELBOWROOM_CLASSAD_CALL_H
#define ELBOWROOM_CLASSAD_CALL_H

#include "classad/run.h"

struct classad_call {
    struct classad_run *run;
    const struct classad_expr *expr;
    const struct classad_scope *scope;
    const struct classad_value *arguments; /* NULL for UNEVALUATED */
    size_t count;
    int variant;
};

/* What becomes of a call with an undefined argument. */
enum classad_strictness {
    PASSED,         /* it is an argument like any other */
    UNDEFINED_WINS, /* undefined */
    ERROR_WINS,     /* undefined, unless another argument is error */
    UNEVALUATED,    /* the function evaluates its own arguments */
};

struct classad_function {
    const char *name;
    /*
     * A letter for each argument: s a string, u a string or undefined, t anything made a string,
     * i a whole number, l a list, x anything. Upper case is optional, and "*" is any number of x.
     * A call that does not fit is error.
     */
    const char *signature;
    enum classad_strictness strictness;
    int variant; /* tells apart the functions that share a body */
    struct classad_value (*body)(const struct classad_call *call);
};

/* Each ends with a row of zeros. */
extern const struct classad_function classad_number_functions[], classad_string_functions[],
    classad_list_functions[], classad_string_list_functions[], classad_pattern_functions[];

/* The language's string() and real(): each leaves undefined as it is. */
struct classad_value run_to_string(struct classad_run *run, struct classad_value value);
struct classad_value classad_to_real(struct classad_value value);

/* Cuts towards 0. Past 64 bits it is unknown, as HTCondor's answer depends on the processor. */
struct classad_value run_truncate(struct classad_run *run, double real);

/* Returns the argument if it was given and is a string, else `otherwise`. */
const char *call_string(const struct classad_call *call, size_t index, const char *otherwise);

/* The words of a string such as "a, b", in the scratch arena. */
struct classad_words {
    const char **items;
    size_t count;
};

/* With `trimmed`, a word has no space at either end. There are no empty words. */
struct classad_words run_words(struct classad_run *run, const char *string, const char *separators,
                               bool trimmed);

#endif
