/* A demand's name, such as bob-8c-3fa9c1. */
#ifndef ELBOWROOM_SNAPSHOT_DEMAND_ID_H
#define ELBOWROOM_SNAPSHOT_DEMAND_ID_H

#include "match.h"
#include "queue.h"

/*
 * Marks in the machines' ads carry the name from one cycle to the next, and across upgrades. So it
 * depends only on the schedd, the owner, the accounting group and concurrency limits if any, the
 * requests and the job's own Requirements; not on what START reads, which a drain hides. The result
 * is in `scratch`.
 */
const char *demand_id(struct names *names, const struct group *group,
                      const struct matching *matching, struct arena *scratch);

#endif
