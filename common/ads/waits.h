/*
 * Since when a job has waited: since it last became idle, so that no time held, run or deferred
 * counts. An idle job's ad says when that was. A running job's says when its last run ended, but no
 * attribute keeps the time of a release, so the ledger goes by what earlier cycles saw.
 */
#ifndef ELBOWROOM_ADS_WAITS_H
#define ELBOWROOM_ADS_WAITS_H

#include "ads/rules.h"

/* A grouped query gets a row for each second in which like jobs were submitted, released or
 * evicted. */
#define IDLE_WAIT_ATTRIBUTES "QDate,EnteredCurrentStatus,NumHolds"
#define RUNNING_WAIT_ATTRIBUTES                                                                    \
    "NumHolds,LastVacateTime,JobLastStartDate,LastRemoteWallClockTime,DeferralTime,"               \
    "DeferralPrepTime"

/* Returns when a deferred job may match, or could; otherwise 0. */
int64_t job_deferred_until(struct ad_rules *rules, const struct classad *job);

bool job_was_held(struct ad_rules *rules, const struct classad *job);

int64_t idle_job_queued(struct ad_rules *rules, const struct classad *job);

/* Returns 0 for a job that has been held. */
int64_t running_job_queued(struct ad_rules *rules, const struct classad *job, int64_t submitted);

#endif
