/* Finds which request gets the next clearing. The order changes each time that one is served. */
#ifndef ELBOWROOM_REQUEST_TURNS_H
#define ELBOWROOM_REQUEST_TURNS_H

#include "request/request.h"

/* Requests whose order cannot change form a line. Only the first of each line is in the heap. */
struct turns {
    const struct requests *requests;
    struct request **behind; /* in step with the requests: the next in line, or NULL */
    struct request **firsts, **heap;
    size_t lines, count;
};

struct turns turns_new(const struct requests *requests, struct arena *arena);

/* Lines all the requests up again. */
void turns_restart(struct turns *turns);

/* Returns NULL if none is left. */
struct request *turns_first(const struct turns *turns);
void turns_drop_first(struct turns *turns);

/* Call it when one of the owner's requests has been served, which moves them all back. */
void turns_reorder(struct turns *turns, const struct owner_plan *owner);

#endif
