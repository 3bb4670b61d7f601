/* Which idle jobs a schedd offers the negotiator. */
#ifndef ELBOWROOM_ADS_OFFER_H
#define ELBOWROOM_ADS_OFFER_H

#include "classad/eval.h"

#include <string.h>

/* None that the job router has taken, or that cools down. */
#define JOB_ON_OFFER "Managed =!= \"External\" && (JobCoolDownExpiration > time()) =!= true"

/* From this version, the last knob is also the most jobs of a submitter in one negotiation. */
#define FIRST_TO_LIMIT_OFFERS "25.11"
#define OFFER_KNOBS                                                                                \
    "CONDOR_VERSION", "SCHEDD_ENABLE_PER_USER_MATCH_LIMITS", "MAX_CONCURRENT_UPLOADS_PER_USER"

static inline bool limits_offers(const char *version)
{
    return strverscmp(version, FIRST_TO_LIMIT_OFFERS) >= 0;
}

/* Where a job stands among its submitter's. */
struct offer_key {
    int64_t priorities[5];
    int64_t cluster, proc;
};
#define OFFER_KEY_PRIORITIES "PreJobPrio1,PreJobPrio2,JobPrio,PostJobPrio1,PostJobPrio2"

struct offer_key offer_key_of(struct classad_evaluator *evaluator, const struct classad *job);

/* As for qsort. */
int in_offer_order(const struct offer_key *a, const struct offer_key *b);

#endif
