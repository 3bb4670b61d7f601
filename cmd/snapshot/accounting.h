/* The negotiator's accounting ads, as the groups, submitters and ceilings of the pool's books. */
#ifndef ELBOWROOM_SNAPSHOT_ACCOUNTING_H
#define ELBOWROOM_SNAPSHOT_ACCOUNTING_H

#include "ads/rules.h"
#include "classad/reader.h"

#define ACCOUNTING_COMMAND "condor_status -subsystem accounting -long"

#define ACCOUNTING_ATTRIBUTES                                                                      \
    "Name,NegotiatorName,DaemonStartTime,IsAccountingGroup,AccountingGroup,LastUpdate,"            \
    "WeightedResourcesUsed"
#define GROUP_ATTRIBUTES                                                                           \
    "ConfigQuota,EffectiveQuota,SubtreeQuota,Requested,GroupSortKey,SurplusPolicy,"                \
    "DaemonLastReconfigTime"
#define SUBMITTER_ATTRIBUTES "Priority,Ceiling,Floor"
#define SCHEDD_LIMIT_ATTRIBUTES "MaxJobsRunning,ShadowsRunning"

struct accounting {
    struct ad_rules *rules;
    struct pool *pool;
    struct arena *arena;
    size_t ads;
    struct index submitter_names; /* of those who have idle jobs; the others are passed over */
    bool *wide;                   /* whether each has a wide demand */
    struct negotiator *negotiators;
    size_t negotiator_count;
};

/* The pool has its demands. */
struct accounting accounting_start(struct ad_rules *rules, struct pool *pool, struct arena *arena);
struct classad_reading accounting_reading(struct accounting *accounting);

/* Sets `name` to that of the negotiator in office, or "". Fails if several run side by side. */
int accounting_negotiator(const struct accounting *accounting, const char **name,
                          struct error *error);

/* After at least one ad: adds that one's books to the pool, or fails if stale or partial. */
int accounting_finish(struct accounting *accounting, int64_t stale_after, struct error *error);

/* Adds a schedd's MAX_JOBS_RUNNING to the books, if its ad has it. */
void take_schedd_limit(struct ad_rules *rules, const struct classad *ad, struct books *books,
                       struct arena *arena);

void add_limit(struct books *books, struct limit limit, struct arena *arena);

/* Quotas and limits are read for wide demands, and for trials, which have no jobs. */
static inline bool is_judged(const struct demand *demand)
{
    return demand->wide || demand->count == 0;
}

#endif
