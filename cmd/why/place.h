/* Where jobs stand in the analysis and the plan: the one way to an answer, whatever was asked. */
#ifndef ELBOWROOM_WHY_PLACE_H
#define ELBOWROOM_WHY_PLACE_H

#include "stages.h"

/* The analysis splits a group of jobs into parts, by verdict. */
struct job_place {
    const struct demand *job;  /* the snapshot's trial of it, or its group */
    const struct demand *part; /* NULL if the job is not on offer */
    int64_t number;            /* in the part, from 0 */
    bool last;                 /* no part of the group follows */
};

extern const struct reason not_on_offer;

/* For the question's job, or one like it, that has so many like jobs before it. */
struct job_place find_place(const struct stages *stages, const struct question *question,
                            int64_t like_ahead);

struct job_place first_place_in(const struct stages *stages, const struct demand *part);

/* Fills in the verdict, the quota, the jobs ahead, the clearings and the expected start. */
void answer_from(const struct stages *stages, struct job_place place, struct answer *answer);

#endif
