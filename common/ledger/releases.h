/*
 * A running job's ad does not say when it was released. So the wait of a job that has been held
 * begins at the latest release that a cycle saw among the like jobs that waited just before it
 * started. That is exact for one job, and for jobs that were released together. Otherwise the wait
 * comes out too short; or too long, if it was released and started between two cycles while such
 * jobs waited.
 */
#ifndef ELBOWROOM_LEDGER_RELEASES_H
#define ELBOWROOM_LEDGER_RELEASES_H

#include "ledger/day.h"

/* For each item that stands in the cycle at `time`, or is gone in it. */
void note_release(struct item *item, int64_t time);

/* Returns the `queued` of a start that lacks it and is first seen at `now`, or 0 if not known. */
int64_t queued_since_release(const struct ledger_day *day, const struct entry *start, int64_t now);

#endif
