/* The origins of the idle jobs. They split neither groups nor demands. */
#ifndef ELBOWROOM_SNAPSHOT_ORIGINS_H
#define ELBOWROOM_SNAPSHOT_ORIGINS_H

#include "ads/origin.h"

/* Each program and batch of each set of jobs, once. Start from `{.keys.arena = arena, ...}`. */
struct origins {
    struct index keys, strings;
    struct set_origin {
        size_t set; /* the number of a group, or of a demand */
        struct origin origin;
    } * items;
    size_t count;
};

/* Takes the ad of a job, a factory, or a row of `condor_q -group-by`. */
void origins_note(struct origins *origins, size_t group, struct ad_rules *rules,
                  const struct classad *ad, const char *schedd, struct arena *scratch);

/* Gives each demand the origins of its groups. `demand_of` is by their numbers in origins_note,
 * and NOT_FOUND for a group that is not on offer here. */
void origins_give(const struct origins *origins, const size_t *demand_of, size_t group_count,
                  struct pool *pool, struct arena *arena);

#endif
