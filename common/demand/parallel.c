#include "demand/parallel.h"

#include <sys/param.h>

struct host_rooms count_host_rooms(const struct pool *pool, const struct demand *demand)
{
    struct host_rooms rooms = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const struct shape *need = demand_need(demand, at);
        if (need == NULL)
            continue;
        const int64_t most = at->type == SLOT_STATIC ? 1 : JOBS_PER_MACHINE_LIMIT;
        const int64_t claimed = idle_claims(at, demand->owner, *need);
        const struct shape room =
            at->type == SLOT_STATIC ? at->free : room_without_smaller(at, *need);
        rooms.claimed += claimed;
        rooms.clearable += claimed + MIN(shape_count(room, *need), most);
        rooms.ever += MIN(shape_count(at->total, *need), most);
    }
    return rooms;
}
