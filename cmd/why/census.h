/* Who has how many jobs in the queues, in each state. */
#ifndef ELBOWROOM_WHY_CENSUS_H
#define ELBOWROOM_WHY_CENSUS_H

#include "question.h"

struct census {
    struct census_entry {
        const char *owner, *accounting_group;
        struct headcount jobs;
    } * entries;
    size_t count;
};

int take_census(struct inquiry *inquiry, struct census *census, struct error *error);

/* Adds the job, or the jobs of an ad from -group-by. */
void count_jobs(struct inquiry *inquiry, const struct classad *ad, const char *schedd,
                struct headcount *jobs);

void headcount_add(struct headcount *sum, struct headcount more);

#endif
