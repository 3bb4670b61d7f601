/*
 * The one rule against starvation. Starving requests get room in turn, before all others, and
 * only max_concurrent and per_hour hold it back. Its clearing may last as long as it has waited, so
 * a try that fails is followed by one twice as long, and none costs much more than the wait it
 * ends.
 */
#ifndef ELBOWROOM_REQUEST_STARVING_H
#define ELBOWROOM_REQUEST_STARVING_H

#include "request/request.h"

/* Returns from when the request starves if nothing changes, or NEVER. */
int64_t starves_at(const struct request *request, const struct settings *settings);

/* Returns what becomes its `starved` when its turn comes. */
int64_t time_starved(const struct request *request, int64_t now);

/* Whether the clearing is one that a starving request has. */
bool is_for_starving(const struct clearing *clearing);

struct starving {
    struct starving_request {
        struct request *request;
        int64_t since;
    } * items; /* in turn */
    size_t count;
};

struct starving find_starving(const struct requests *requests, const struct settings *settings,
                              int64_t now, struct arena *arena);

#endif
