/* What the settings' expressions, and HTCondor's own attributes, say about one ad. */
#ifndef ELBOWROOM_ADS_RULES_H
#define ELBOWROOM_ADS_RULES_H

#include "ads/admissions.h"
#include "config/settings.h"

/* End with classad_evaluator_free on its evaluator. */
struct ad_rules {
    struct classad_evaluator evaluator;
    const struct classad_expr *wide, *priority, *machines;
    const struct classad_expr *declared_limit; /* the setting runtime_limit */
    const struct classad_expr *runtime_limit;  /* that, or allowed_execute_duration if it is less */
    struct admissions admissions;
    bool wide_by_size; /* `wide` reads nothing but the cores, memory and GPUs requested */
};

int ad_rules_start(struct ad_rules *rules, const struct settings *settings, struct arena *arena,
                   struct error *error);

/* Returns a number rounded up and kept from 0 to QUANTITY_MAX; `otherwise` for anything else. */
int64_t quantity_of(struct classad_value value, int64_t otherwise);

HASHES_NAME int64_t ad_quantity(struct ad_rules *rules, const struct classad *ad, const char *name,
                                int64_t otherwise)
{
    return quantity_of(classad_get(&rules->evaluator, name, ad, NULL), otherwise);
}

/* Returns a job's declared run time, or 0. `ad` is the job's, or its slot's. */
int64_t ad_limit(struct ad_rules *rules, const struct classad *ad);

/* Returns the value of a RANK as a startd takes it: 0 unless it is a number. */
double ad_rank(struct classad_value value);

enum job_status { JOB_IDLE = 1, JOB_RUNNING = 2, JOB_COMPLETED = 4 };

/* Returns whether the job's universe is one that runs on a machine. */
bool job_takes_slot(struct ad_rules *rules, const struct classad *job);

/* Each fails for an ad of another kind, with a message that says which command gives this one. */
int expect_slot_ad(struct ad_rules *rules, const struct classad *ad, struct error *error);
int expect_job_ad(struct ad_rules *rules, const struct classad *ad, const char *command,
                  struct error *error);

#define MACHINES_COMMAND "condor_status -long"

#endif
