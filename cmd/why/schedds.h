/* Reads job ads from the schedds, or from saved files. */
#ifndef ELBOWROOM_WHY_SCHEDDS_H
#define ELBOWROOM_WHY_SCHEDDS_H

#include "ads/rules.h"
#include "base/child.h"
#include "config/program.h"

#define JOBS_COMMAND "condor_q -allusers -long"

struct schedds {
    const struct invocation *call;
    struct ad_rules *rules;
    const struct given *files; /* none, to ask the pool */
    const char *wanted;        /* --schedd, or NULL */
    const char *collector;
    struct index names, silent;
};

/* The ad is good only during the call. Equal names of schedds are one pointer. */
typedef int job_taker(const struct classad *ad, const char *schedd, void *context,
                      struct error *error);

/*
 * Runs the command on the `only` schedd or, if that is NULL, on each that is wanted. Saved files
 * give all ads of those schedds, whatever the command. A schedd that does not answer is no failure.
 */
int read_jobs(struct schedds *schedds, struct command command, const char *only, job_taker *take,
              void *context, struct error *error);

bool schedd_is_wanted(const struct schedds *schedds, const char *name);

/* Warns of it once, and asks it nothing more. */
void schedd_is_silent(struct schedds *schedds, const char *name, const char *problem);

/* Fails if --schedd names none of those that are known so far. */
int check_wanted_schedd(const struct schedds *schedds, struct error *error);

#endif
