#include "job_terms.h"

#include "ads/waits.h"
#include "base/units.h"

#include <sys/param.h>

#define PARALLEL_UNIVERSE 11

static int64_t apply_deferral(struct ad_rules *rules, struct classad *job)
{
    const int64_t until = job_deferred_until(rules, job);
    if (until != 0)
        classad_set_integer(job, "DeferralPrepTime", QUANTITY_MAX);
    return until;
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
