/* Requests for the jobs that wait in the queue. */
#include "request/request.h"

#include "base/units.h"

#include <sys/param.h>

static bool could_run(const struct demand *demand)
{
    return demand->verdict == VERDICT_FITS || demand->verdict == VERDICT_BLOCKED ||
           demand->verdict == VERDICT_WAITING_TURN;
}

/* Verdicts gate new clearings only. One under way lasts while it has idle jobs that may run. */
static bool is_wanted(const struct demand *demand, const struct index *under_way)
{
    return could_run(demand) || (demand->wide && demand->verdict != VERDICT_LIMITED &&
                                 index_find(under_way, or_blank(demand->id)) != NOT_FOUND);
}

static bool is_same_request(const struct demand *a, const struct demand *b)
{
    return a->not_before == b->not_before && closings_key(a) == closings_key(b) &&
           same_matches(a, b);
}

/* The analysis splits a group of jobs by verdict. Its parts make one request. */
static struct request *request_for(struct requests *requests, const struct demand *demand)
{
    const size_t number = index_add(&requests->ids, or_blank(demand->id));
    if (number == NOT_FOUND)
        return NULL;
    struct request **link = &requests->first_with_id[number];
    while (*link != NULL && !is_same_request((*link)->demand, demand))
        link = &(*link)->same_id;
    if (*link == NULL) {
        *link = &requests->items[requests->count++];
        **link = (struct request){
            .demand = demand,
            .from = demand->not_before,
            .together = demand->hosts,
            .not_helped = {"behind-large-jobs", "only jobs at least as large are in the way"}};
    }
    return *link;
}

/* Each host of a parallel job needs a room. Such jobs get theirs one after another. */
static void add_part(struct request *request, const struct demand *part)
{
    const int64_t hosts = MAX(part->hosts, 1);
    const int64_t count = part->hosts > 1 && part->verdict != VERDICT_FITS
                              ? hosts
                              : MIN(part->count, QUANTITY_MAX / hosts) * hosts;
    const int64_t ready = part->verdict == VERDICT_FITS ? count : MIN(part->hosts_ready, count);
    request->rooms += count;
    if (same_text(part->code, CODE_RESERVED))
        request->reserved = part->reason;
    else if (part->verdict == VERDICT_WAITING_TURN && !is_blank(part->code) &&
             !same_text(part->code, request->not_helped.code))
        request->not_helped = (struct reason){part->code, or_blank(part->reason)};
    request->fitting += ready;
    request->blocked += part->verdict == VERDICT_BLOCKED ? count - ready : 0;
    request->in_turn += part->verdict == VERDICT_WAITING_TURN ? count - ready : 0;
}

struct requests request_waiting_jobs(const struct pool *pool, const struct settings *settings,
                                     struct arena *arena)
{
    const size_t most = pool->demand_count;
    struct requests requests = {.items = arena_alloc(arena, most, sizeof *requests.items),
                                .ids = {.arena = arena},
                                .first_with_id =
                                    arena_alloc(arena, most, sizeof(struct request *))};
    struct owner_plan *owners = arena_alloc(arena, most, sizeof *owners);
    struct index under_way = {.arena = arena};
    struct index names = {.arena = arena};
    const struct machine *end = pool->machines + pool->machine_count;
    for (const struct machine *at = pool->machines; at < end; at++) {
        if (is_clearing(at, pool->cycle.time) && !is_blank(marks_of(at)->demand))
            index_add(&under_way, marks_of(at)->demand);
    }
    for (size_t i = 0; i < most && !arena->failed; i++) {
        const struct demand *demand = &pool->demands[i];
        struct request *request =
            is_wanted(demand, &under_way) ? request_for(&requests, demand) : NULL;
        const size_t owner =
            request == NULL ? NOT_FOUND : index_add(&names, or_blank(request->demand->owner));
        if (owner == NOT_FOUND)
            continue;
        if (request->owner == NULL) {
            request->same_owner = owners[owner].requests;
            owners[owner].requests = request;
        }
        request->owner = &owners[owner];
        add_part(request, demand);
    }
    if (requests.count == 0)
        return requests;
    for (const struct machine *at = pool->machines; at < end; at++) {
        const struct reservation *marks = marks_of(at);
        const size_t owner =
            marks->since == 0 ? NOT_FOUND : index_find(&names, or_blank(marks->owner));
        if (owner == NOT_FOUND)
            continue;
        owners[owner].last_served = MAX(owners[owner].last_served, marks->since);
        if (marks->starved > 0 && marks->since <= pool->cycle.time)
            owners[owner].last_starved = MAX(owners[owner].last_starved, marks->since);
    }
    struct backoffs backoffs = backoffs_read(pool, settings, arena);
    for (struct request *at = requests.items; at < requests.items + requests.count; at++)
        at->standing = standing_of(&backoffs, at->demand);
    requests.likes_count = backoffs.likes_count;
    return requests;
}
