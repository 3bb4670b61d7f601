#include "demand/parallel.h"

#include "base/text.h"
#include "demand/bracket.h"

#include <sys/param.h>

/* For the demands of one bracket, whoever their owners. */
struct host_bounds {
    struct host_rooms least, most;
};

/* A machine on which an owner has claims that run nothing. */
struct claim_host {
    const struct machine *machine;
    struct claim_host *next;
};

/* Counts rooms for `need`, where the jobs that are as large as `staying` stay. */
static void add_rooms(struct host_rooms *rooms, const struct machine *machine, struct shape need,
                      struct shape staying)
{
    const bool is_static = machine->type == SLOT_STATIC;
    const int64_t most = is_static ? 1 : JOBS_PER_MACHINE_LIMIT;
    const struct shape room = is_static ? machine->free : room_without_smaller(machine, staying);
    rooms->clearable += MIN(shape_count(room, need), most);
    rooms->ever += MIN(shape_count(machine->total, need), most);
}

static struct host_bounds find_bounds(const struct pool *pool, const struct bracket *bracket)
{
    struct host_bounds bounds = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (!class_set_has(bracket->classes, at->class_number))
            continue;
        add_rooms(&bounds.least, at, bracket->high, bracket->low);
        add_rooms(&bounds.most, at, bracket->low, bracket->high);
    }
    return bounds;
}

static const struct host_bounds *bounds_for(struct host_counts *counts, const struct pool *pool,
                                            const struct demand *demand)
{
    struct bracket bracket;
    bracket_of(demand, &bracket);
    const size_t number = bracket.classes == NULL
                              ? NOT_FOUND
                              : index_add_bytes(&counts->brackets, &bracket, sizeof bracket);
    if (number == counts->count &&
        ARENA_PUSH(counts->brackets.arena, counts->bounds, counts->count) != NULL)
        counts->bounds[number] = find_bounds(pool, &bracket);
    return number < counts->count ? &counts->bounds[number] : NULL;
}

static void find_claims(struct host_counts *counts, const struct pool *pool)
{
    struct arena *arena = counts->claimants.arena = counts->brackets.arena;
    size_t count = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (job->started != 0)
                continue;
            const size_t number = index_add(&counts->claimants, or_blank(job->owner));
            if (number == count)
                arena_push(arena, &counts->claims, &count, sizeof(void *));
            struct claim_host *host = arena_alloc(arena, 1, sizeof *host);
            if (arena->failed)
                return;
            *host = (struct claim_host){at, counts->claims[number]};
            if (host->next == NULL || host->next->machine != at)
                counts->claims[number] = host;
        }
    }
}

static int64_t count_claims(struct host_counts *counts, const struct pool *pool,
                            const struct demand *demand)
{
    if (counts->claimants.arena == NULL)
        find_claims(counts, pool);
    const size_t number = index_find(&counts->claimants, or_blank(demand->owner));
    if (number == NOT_FOUND || counts->claimants.arena->failed)
        return 0;
    int64_t claims = 0;
    for (const struct claim_host *at = counts->claims[number];
         at != NULL && claims / MAX(demand->hosts, 1) <= demand->count; at = at->next) {
        const struct shape *need = demand_need(demand, at->machine);
        claims += need != NULL ? idle_claims(at->machine, demand->owner, *need) : 0;
    }
    return claims;
}

static struct host_rooms count_unclaimed(struct host_counts *counts, const struct pool *pool,
                                         const struct demand *demand)
{
    const struct host_bounds *bounds = bounds_for(counts, pool, demand);
    if (bounds != NULL && (bounds->least.clearable / MAX(demand->hosts, 1) > demand->count ||
                           (bounds->least.clearable == bounds->most.clearable &&
                            bounds->least.ever == bounds->most.ever)))
        return bounds->least;
    struct host_rooms rooms = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const struct shape *need = demand_need(demand, at);
        if (need != NULL)
            add_rooms(&rooms, at, *need, *need);
    }
    return rooms;
}

struct host_rooms count_host_rooms(struct host_counts *counts, const struct pool *pool,
                                   const struct demand *demand)
{
    struct host_rooms rooms = count_unclaimed(counts, pool, demand);
    rooms.claimed = count_claims(counts, pool, demand);
    rooms.clearable += rooms.claimed;
    return rooms;
}
