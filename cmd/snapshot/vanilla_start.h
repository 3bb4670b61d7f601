/* A schedd's START_VANILLA_UNIVERSE, as further clauses of the Requirements of its jobs. */
#ifndef ELBOWROOM_SNAPSHOT_VANILLA_START_H
#define ELBOWROOM_SNAPSHOT_VANILLA_START_H

#include "queue.h"

#define VANILLA_START "START_VANILLA_UNIVERSE"

/* Start from `{.arena = arena}` in `attributes` and `users`. */
struct vanilla_start {
    const char *clauses;       /* to add to Requirements; NULL if the schedd bars nothing */
    struct classad attributes; /* that they refer to */
    bool reads_owner;
    struct index users;
    struct classad *owners; /* what OWNER is for each user */
    size_t owner_count;
};

/* Takes the knob's value, and tells the queue what else is relevant. Failure sticks to its arena.
 */
void vanilla_start_set(struct vanilla_start *start, const char *value, struct queue *queue);

/* Takes an ad of `condor_qusers -long`. A user who has none gets the verdict unknown. */
void vanilla_start_take_user(struct vanilla_start *start, struct ad_rules *rules,
                             const struct classad *ad);

/* Changes the ad of a group of that schedd, once every job is in the queue. */
void vanilla_start_apply(const struct vanilla_start *start, struct queue *queue,
                         struct group *group);

#endif
