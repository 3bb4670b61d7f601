/* One host of a maintenance, or of a booking of whole hosts: its marks, its closure and its
 * program. */
#ifndef ELBOWROOM_PLAN_BOOK_HOST_H
#define ELBOWROOM_PLAN_BOOK_HOST_H

#include "plan/booking.h"

/* A host that the booking picks, has, or has had. */
struct entry {
    const char *name;
    struct node *node; /* NULL if it has left the pool */
    const struct taken_node *taken;
    bool picked, marked;
    bool clearing; /* for a waiting job */
};

struct roll {
    struct booker *booker;
    const struct booking *booking;
    struct booking_state *whole;
    struct entry *entries;
    size_t count;
    struct index names;
    int64_t out, done, waiting, begins;
    struct reason obstacle, hand; /* the first of each */
    struct text in_the_way;
    size_t jobs_in_the_way;
    bool late;
};

#define EACH_NODE_SLOT(node, at)                                                                   \
    for (struct machine_plan * *(at) = (node)->slots; (at) < (node)->slots + (node)->slot_count;   \
         (at)++)

/* Whether all of it is in the collector. */
bool host_is_present(const struct entry *entry);

/* Returns why the booking cannot have the host, or no reason. */
struct reason host_obstacle(const struct roll *roll, const struct node *node);

/* Takes the host or goes on with it, and says how far it has come. */
void hold_host(struct roll *roll, const struct entry *entry);

#endif
