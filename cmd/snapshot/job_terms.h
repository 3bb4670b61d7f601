/* What the schedd asks of a match besides a job's Requirements as they stand now. */
#ifndef ELBOWROOM_SNAPSHOT_JOB_TERMS_H
#define ELBOWROOM_SNAPSHOT_JOB_TERMS_H

#include "ads/rules.h"

#define JOB_TERMS_ATTRIBUTES "MinHosts,Scheduler"

struct job_terms {
    int64_t hosts;      /* of a parallel job; otherwise 0 */
    int64_t not_before; /* when a deferred job may match; otherwise 0 */
};

/* Sets attributes of `job`, a layer over its ad, so that it matches as it will when it can. */
struct job_terms job_terms_apply(struct ad_rules *rules, struct classad *job);

#endif
