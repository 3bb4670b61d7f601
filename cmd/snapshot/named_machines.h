/*
 * A clause such as stringListMember(Machine, "a,b") reads what sets each machine apart, but tells
 * apart only the few that it names. For all the others, the test is a constant.
 */
#ifndef ELBOWROOM_SNAPSHOT_NAMED_MACHINES_H
#define ELBOWROOM_SNAPSHOT_NAMED_MACHINES_H

#include "clause.h"

/* With fewer machines or values than this, asking each kind is as quick. */
#define NAMING_LEAST 16

/*
 * For the probe's job. Adds to `named` every machine that such a test may single out, and returns
 * the clause as it is for the rest, in scratch memory. That is the clause itself if it has no test.
 */
const struct classad_expr *clause_without_names(struct clause_evaluator *evaluator,
                                                const struct clause *clause, uint64_t *named);

#endif
