/* What the pipeline makes of the pool now. */
#ifndef ELBOWROOM_WHY_STAGES_H
#define ELBOWROOM_WHY_STAGES_H

#include "question.h"

#include "forecast/estimates.h"

struct stages {
    const struct settings *settings;
    struct arena *arena;
    struct pool snapshot; /* with the trials */
    struct index trials;  /* their names; numbered as `tried` */
    struct demand **tried;
    struct pool analysed;
    const struct estimates *estimates;
    struct accounts *accounts; /* charged with the wide jobs that fit */
    struct plan next;          /* what a cycle would do now */
    struct plan under_way;     /* the same, if nothing new began */
    struct room_list rooms;
};

/* `snapshot` has been read. */
int run_stages(struct stages *stages, const struct inquiry *inquiry, struct error *error);

/* Returns the snapshot's trial of that number, or NULL. */
struct demand *trial_in(const struct stages *stages, size_t number);

/* Whether the trial is one of the group's jobs. */
bool is_of_group(const struct demand *trial, const struct demand *group);

/* Returns the snapshot's group that an analysed demand is a part of. */
const struct demand *group_of_part(const struct stages *stages, const struct demand *part);

#endif
