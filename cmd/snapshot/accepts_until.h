/* Finds when each machine will stop accepting jobs, as a pilot does before its time is up. */
#ifndef ELBOWROOM_SNAPSHOT_ACCEPTS_UNTIL_H
#define ELBOWROOM_SNAPSHOT_ACCEPTS_UNTIL_H

#include "requirements_cache.h"

/* Goes by the clauses of START that the clock alone turns false, whatever the job. */
void find_accepts_until(struct requirements_cache *cache, struct pool *pool);

#endif
