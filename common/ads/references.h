/* What an expression of a slot's leads to in the slot's own ad. */
#ifndef ELBOWROOM_ADS_REFERENCES_H
#define ELBOWROOM_ADS_REFERENCES_H

#include "classad/eval.h"

/* Whether it refers, by way of other attributes too, to one whose name begins with `prefix`. */
bool refers_to(const struct classad *ad, const struct classad_expr *expr, const char *prefix);

/* Whether it is false whatever the job: some term of its && is, and reads nothing of a job. */
bool is_false_for_every_job(struct classad_evaluator *evaluator, const struct classad *ad,
                            const struct classad_expr *expr);

#endif
