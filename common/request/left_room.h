/* Requests for the room that a wide job or a drain leaves, while other wide jobs wait for it. */
#ifndef ELBOWROOM_REQUEST_LEFT_ROOM_H
#define ELBOWROOM_REQUEST_LEFT_ROOM_H

#include "request/request.h"

/* The jobs that wait for such room. Returns NULL if none does, or without memory. */
struct heirs *find_heirs(const struct pool *pool, const struct settings *settings,
                         const struct requests *waiting, struct arena *arena);

/* Whether the job's end leaves room for a wide one. */
bool has_wide_claim(const struct job *job);

/* Whether room for `need` will be left there, besides any that is free already. */
bool room_will_be_left(const struct clearing *clearing, struct shape need);

/*
 * Sets a machine's requests for the places that keep room: one for the largest heir, and one for
 * the smallest. A request for no rooms is none.
 */
void request_left_room(struct heirs *heirs, const struct clearing *clearing,
                       struct request requests[PLACES]);

#endif
