#include "job_terms.h"

#include "base/units.h"

#include <sys/param.h>

#define PARALLEL_UNIVERSE 11

/* Its Requirements hold from DeferralPrepTime before DeferralTime. */
static int64_t apply_deferral(struct ad_rules *rules, struct classad *job)
{
    rules->evaluator.read_clock = false;
    const int64_t start = ad_quantity(rules, job, "DeferralTime", 0);
    /* A time that moves with the clock never comes. */
    if (start == 0 || rules->evaluator.read_clock)
        return 0;
    const int64_t preparation = ad_quantity(rules, job, "DeferralPrepTime", 0);
    classad_set_integer(job, "DeferralPrepTime", QUANTITY_MAX);
    return MAX(start - preparation, 0);
}

/* The dedicated scheduler uses only the machines that name it. */
static int64_t apply_parallel(struct ad_rules *rules, struct classad *job)
{
    if (ad_quantity(rules, job, "JobUniverse", 0) != PARALLEL_UNIVERSE)
        return 0;
    const char *requirements = classad_text(job, "Requirements");
    if (requirements != NULL && classad_text(job, "Scheduler") != NULL)
        classad_set(job, "Requirements",
                    arena_printf(job->arena, "(%s) && TARGET.DedicatedScheduler == MY.Scheduler",
                                 requirements));
    return MIN(MAX(ad_quantity(rules, job, "MinHosts", 1), 1), HOSTS_LIMIT);
}

struct job_terms job_terms_apply(struct ad_rules *rules, struct classad *job)
{
    return (struct job_terms){apply_parallel(rules, job), apply_deferral(rules, job)};
}
