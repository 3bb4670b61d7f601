/* Evaluates expressions as HTCondor does, within the limits in docs/limits.md. */
#ifndef ELBOWROOM_CLASSAD_EVAL_H
#define ELBOWROOM_CLASSAD_EVAL_H

#include "classad/ad.h"

/*
 * Start from `{.now = now}` and end with classad_evaluator_free. The strings and lists in results
 * are good until classad_evaluator_reset, and while the ads and the expression last. Call that now
 * and then in a long loop: it is cheap, and nothing else frees what evaluations made.
 */
struct classad_evaluator {
    int64_t now; /* for time() and CurrentTime */

    /*
     * Optional. Called for each search of `my` or `target` (`ad` is that very pointer) for a name,
     * with what was found or NULL. A bare name may be sought in both. The result depends on
     * nothing but these searches and, if `read_clock` gets set, on `now`.
     */
    void (*observe)(void *context, const struct classad *ad, const struct classad_name *name,
                    struct classad_definition *found);
    void *context;
    bool read_clock; /* only the caller clears it */

    uint64_t steps; /* the work of all evaluations so far, for a caller's own budget */
    struct arena scratch;
    struct classad_patterns *patterns;
};

void classad_evaluator_reset(struct classad_evaluator *evaluator);
void classad_evaluator_free(struct classad_evaluator *evaluator);

/* Evaluates `expr` as if it stood in `my`. Either ad may be NULL. Out of memory is unknown. */
struct classad_value classad_eval(struct classad_evaluator *evaluator,
                                  const struct classad_expr *expr, const struct classad *my,
                                  const struct classad *target);

/* Evaluates MY.name. A plain literal costs no more than finding it. */
struct classad_value classad_get_named(struct classad_evaluator *evaluator,
                                       struct classad_name name, const struct classad *my,
                                       const struct classad *target);

HASHES_NAME struct classad_value classad_get(struct classad_evaluator *evaluator, const char *name,
                                             const struct classad *my, const struct classad *target)
{
    return classad_get_named(evaluator, classad_name(name), my, target);
}

/* These three return MY.name with no target, or `otherwise` when it is not of that kind. */
HASHES_NAME int64_t classad_integer(struct classad_evaluator *evaluator, const struct classad *ad,
                                    const char *name, int64_t otherwise)
{
    int64_t integer = 0;
    return classad_as_integer(classad_get(evaluator, name, ad, NULL), &integer) ? integer
                                                                                : otherwise;
}

HASHES_NAME const char *classad_string(struct classad_evaluator *evaluator,
                                       const struct classad *ad, const char *name,
                                       const char *otherwise)
{
    const struct classad_value value = classad_get(evaluator, name, ad, NULL);
    return value.type == CLASSAD_STRING ? value.string : otherwise;
}

HASHES_NAME bool classad_boolean(struct classad_evaluator *evaluator, const struct classad *ad,
                                 const char *name, bool otherwise)
{
    const struct classad_value value = classad_get(evaluator, name, ad, NULL);
    double number = 0;
    return classad_as_real(value, &number) ? classad_is_true(value) : otherwise;
}

/* Returns an attribute of a value of type CLASSAD_AD. */
struct classad_value classad_member(struct classad_evaluator *evaluator,
                                    struct classad_value nested, const char *name);

/* Whether the nested ad itself has it. If not, classad_member looks in the ads around it. */
bool classad_has_member(struct classad_value nested, const char *name);

#endif
