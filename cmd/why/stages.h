/* What the pipeline makes of the pool now, and where a job stands in that. */
#ifndef ELBOWROOM_WHY_STAGES_H
#define ELBOWROOM_WHY_STAGES_H

#include "question.h"

#include "forecast/estimates.h"
#include "model/plan.h"

struct stages {
    const struct settings *settings;
    struct arena *arena;
    struct pool snapshot; /* with the trials */
    struct pool analysed;
    const struct estimates *estimates;
    struct plan next;      /* what a cycle would do now */
    struct plan under_way; /* the same, if nothing new began */
    struct room_list rooms;
};

/* `snapshot` has been read. */
int run_stages(struct stages *stages, const struct inquiry *inquiry, struct error *error);

/* Whether the trial is one of the group's jobs. */
bool is_of_group(const struct demand *trial, const struct demand *group);

/* Fills in the verdict, the jobs ahead, the clearings and the expected start. */
void place_job(const struct stages *stages, const struct demand *trial, struct question *question);

#endif
