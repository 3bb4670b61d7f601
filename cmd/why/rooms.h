/* The machines that are being cleared, or would be, and what a cycle would do with each. */
#ifndef ELBOWROOM_WHY_ROOMS_H
#define ELBOWROOM_WHY_ROOMS_H

#include "config/settings.h"
#include "model/plan.h"

struct room {
    const char *machine, *demand;
    bool planned; /* and not begun */
    const char *text;
};

struct room_list {
    struct room *items;
    size_t count;
};

/* Only the machines' ads say what is under way. `next` says what a cycle would do, if one ran. */
struct room_list list_rooms(const struct pool *pool, const struct plan *next,
                            const struct settings *settings, struct arena *arena);

struct room_list rooms_for(struct room_list all, const char *demand, struct arena *arena);

/* Returns the first that is planned, or the first that has begun; or NULL. */
const struct room *first_room(struct room_list rooms, bool planned);

#endif
