/* One evaluation, as its operators and functions see it. Not for use outside classad/. */
#ifndef ELBOWROOM_CLASSAD_RUN_H
#define ELBOWROOM_CLASSAD_RUN_H

#include "classad/bounds.h"
#include "classad/eval.h"
#include "classad/syntax.h"

/* An ad, and where else its expressions look for names. */
struct classad_scope {
    const struct classad *ad;
    const struct classad_scope *parent; /* of a nested ad */
    const struct classad_scope *other;  /* of MY it is TARGET, and the reverse; may be NULL */
};

/*
 * When countMatches() finds its first argument in another ad, HTCondor stays in that ad: until the
 * attribute that holds the call ends, the names of `from` are read as if they stood in `to`.
 */
struct classad_stray {
    const struct classad_scope *from, *to;
};

/*
 * Whatever is evaluated bears on the result, so the first unknown makes the whole run unknown.
 * From then on everything evaluates to error at once, and nothing else need know of unknown.
 */
struct classad_run {
    struct classad_evaluator *evaluator;
    struct arena *arena;
    const char *unknown;
    uint64_t steps;
    int depth;
    struct classad_stray stray;
};

#define UNDEFINED_VALUE ((struct classad_value){.type = CLASSAD_UNDEFINED})
#define ERROR_VALUE ((struct classad_value){.type = CLASSAD_ERROR})

#define IS_NAMED(name, word)                                                                       \
    ((name)->length == sizeof(word) - 1 && strcasecmp((name)->text, (word)) == 0)

static inline struct classad_value boolean_value(bool boolean)
{
    return (struct classad_value){CLASSAD_BOOLEAN, .boolean = boolean};
}

static inline struct classad_value integer_value(int64_t integer)
{
    return (struct classad_value){CLASSAD_INTEGER, .integer = integer};
}

static inline struct classad_value real_value(double real)
{
    return (struct classad_value){CLASSAD_REAL, .real = real};
}

static inline struct classad_value string_value(const char *string)
{
    return (struct classad_value){CLASSAD_STRING, .string = string};
}

static inline bool is_number(struct classad_value value)
{
    return value.type == CLASSAD_BOOLEAN || value.type == CLASSAD_INTEGER ||
           value.type == CLASSAD_REAL;
}

/* Makes the run unknown, for that reason. Returns error. */
struct classad_value run_give_up(struct classad_run *run, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* Counts work against the limit. Returns whether the run may go on. */
static inline bool run_charge(struct classad_run *run, uint64_t steps)
{
    run->steps += steps;
    if (run->steps > CLASSAD_STEP_LIMIT)
        run_give_up(run, "evaluation takes more than %d steps", CLASSAD_STEP_LIMIT);
    return run->unknown == NULL;
}

/* Returns zeroed memory, charged for; NULL if the run may not go on. */
void *run_allocate(struct classad_run *run, size_t count, size_t size);

/* Appends to a string that is being built, within the limits. */
void run_append(struct classad_run *run, struct text *text, const char *bytes, size_t length);

struct classad_value run_substring(struct classad_run *run, const char *bytes, size_t length);
struct classad_value run_list(struct classad_run *run, const struct classad_value *items,
                              size_t count);

struct classad_value run_evaluate(struct classad_run *run, const struct classad_expr *expr,
                                  const struct classad_scope *scope);

/* HTCondor's functions evaluate a list's items where the call stands, not where the list does. */
struct classad_value run_item(struct classad_run *run, const struct classad_list *list,
                              size_t index, const struct classad_scope *scope);

/* Evaluates the second operand if the first is true, else the third. */
struct classad_value run_choose(struct classad_run *run, const struct classad_expr *expr,
                                const struct classad_scope *scope);

/* A name is either defined in `scope`, or has a `value` that is built in, or is not `found`. */
struct classad_binding {
    bool found;
    struct classad_definition *definition;
    const struct classad_scope *scope;
    struct classad_value value;
};

/* Searches the scope and those around it. */
struct classad_binding run_search(struct classad_run *run, const struct classad_scope *scope,
                                  const struct classad_name *name);

/* Finds what a reference or a selection stands for. */
struct classad_binding run_resolve(struct classad_run *run, const struct classad_expr *expr,
                                   const struct classad_scope *scope);

struct classad_value run_bound(struct classad_run *run, struct classad_binding binding,
                               const struct classad_name *name);
struct classad_value run_subscript(struct classad_run *run, struct classad_value whole,
                                   struct classad_value index);

/* Returns whether ?: binds tightly (1) or loosely (0) for these ads; -1 if they do not tell. */
int run_elvis_is_tight(struct classad_run *run, const struct classad_scope *scope);

struct classad_value classad_unary(enum classad_kind kind, struct classad_value value);
struct classad_value classad_binary(struct classad_run *run, enum classad_kind kind,
                                    struct classad_value left, struct classad_value right);

struct classad_value run_call(struct classad_run *run, const struct classad_expr *expr,
                              const struct classad_scope *scope);

void classad_patterns_free(struct classad_patterns *patterns);

#endif
