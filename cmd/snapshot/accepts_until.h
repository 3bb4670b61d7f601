/* Finds when each machine will stop accepting jobs, as a pilot does before its time is up. */
#ifndef ELBOWROOM_SNAPSHOT_ACCEPTS_UNTIL_H
#define ELBOWROOM_SNAPSHOT_ACCEPTS_UNTIL_H

#include "base/units.h"
#include "requirements_cache.h"

/* A clause that is false at all these times, a year on, is no rule about nights or weekends. */
#define FAR_AHEAD (366 * DAY)
#define FAR_SAMPLES 8
#define FAR_STEP (DAY + 3 * HOUR)

/* Goes by DaemonShutdown, and by the clauses of START that do not mention the job. */
void find_accepts_until(struct requirements_cache *cache, struct pool *pool);

#endif
