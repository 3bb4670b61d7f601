#include "ads/offer.h"

struct offer_key offer_key_of(struct classad_evaluator *evaluator, const struct classad *job)
{
    static const char *const names[] = {"PreJobPrio1", "PreJobPrio2", "JobPrio", "PostJobPrio1",
                                        "PostJobPrio2"};
    struct offer_key key = {.cluster = classad_integer(evaluator, job, "ClusterId", 0),
                            .proc = classad_integer(evaluator, job, "ProcId", 0)};
    for (size_t i = 0; i < COUNT_OF(key.priorities); i++)
        key.priorities[i] = classad_integer(evaluator, job, names[i], 0);
    return key;
}

int in_offer_order(const struct offer_key *a, const struct offer_key *b)
{
    for (size_t i = 0; i < COUNT_OF(a->priorities); i++) {
        if (a->priorities[i] != b->priorities[i])
            return a->priorities[i] > b->priorities[i] ? -1 : 1;
    }
    if (a->cluster != b->cluster)
        return a->cluster < b->cluster ? -1 : 1;
    return (a->proc > b->proc) - (a->proc < b->proc);
}
