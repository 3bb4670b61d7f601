/* Changes the faulty part of a site's expression, and keeps the rest. */
#ifndef ELBOWROOM_ADVISE_REWRITE_H
#define ELBOWROOM_ADVISE_REWRITE_H

#include "advice.h"

/* Returns text that gives `value` in that slot to that job, and in other cases what `expr` does. */
const char *with_usual_value(struct advice *advice, const struct classad_expr *expr,
                             const struct classad *slot, const struct classad *job, int64_t value);

/* Puts their values in `machine` in place of the machine's attributes that the pattern matches. */
const struct classad_expr *with_constants(struct advice *advice, const struct classad_expr *expr,
                                          const char *pattern, const struct classad *machine);

#endif
