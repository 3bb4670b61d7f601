#include "ads/waits.h"

#include <sys/param.h>

/* Its Requirements hold from DeferralPrepTime before DeferralTime. */
int64_t job_deferred_until(struct ad_rules *rules, const struct classad *job)
{
    rules->evaluator.read_clock = false;
    const int64_t start = ad_quantity(rules, job, "DeferralTime", 0);
    /* A time that moves with the clock never comes. */
    if (start == 0 || rules->evaluator.read_clock)
        return 0;
    return MAX(start - ad_quantity(rules, job, "DeferralPrepTime", 0), 1);
}

bool job_was_held(struct ad_rules *rules, const struct classad *job)
{
    return ad_quantity(rules, job, "NumHolds", 0) > 0;
}

int64_t idle_job_queued(struct ad_rules *rules, const struct classad *job)
{
    const int64_t submitted = ad_quantity(rules, job, "QDate", 0);
    const int64_t entered = ad_quantity(rules, job, "EnteredCurrentStatus", 0);
    const int64_t deferred = job_deferred_until(rules, job);
    return MAX(MAX(submitted, entered), deferred <= rules->evaluator.now ? deferred : 0);
}

int64_t running_job_queued(struct ad_rules *rules, const struct classad *job, int64_t submitted)
{
    if (job_was_held(rules, job))
        return 0;
    const int64_t vacated = ad_quantity(rules, job, "LastVacateTime", 0);
    /* A job that exits and is tried again has not been vacated. */
    const int64_t ended = ad_quantity(rules, job, "JobLastStartDate", 0) +
                          ad_quantity(rules, job, "LastRemoteWallClockTime", 0);
    const int64_t deferred = job_deferred_until(rules, job);
    return MAX(MAX(submitted, deferred), MAX(vacated, ended));
}
