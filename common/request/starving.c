#include "request/starving.h"

#include "base/units.h"

#include <stdlib.h>
#include <sys/param.h>

static int64_t waits_since(const struct request *request)
{
    return MAX(request->demand->queued, request->from);
}

/* An owner's turn starts the clock again, so that their many kinds of job cannot take every turn.
 */
int64_t starves_at(const struct request *request, const struct settings *settings)
{
    if (request->demand->queued == 0 || request->blocked == 0 || request->backoff_until != 0 ||
        request->fitting >= MAX(request->together, 1) || like_runs(request))
        return NEVER;
    return MAX(waits_since(request), request->owner->last_starved) + settings->max_duration;
}

int64_t time_starved(const struct request *request, int64_t now)
{
    return now - waits_since(request);
}

bool is_for_starving(const struct clearing *clearing)
{
    return clearing->marks.starved > 0 && clearing->taken == 0;
}

static int longest_first(const void *left, const void *right)
{
    const struct starving_request *a = left;
    const struct starving_request *b = right;
    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    if (waits_since(a->request) != waits_since(b->request))
        return waits_since(a->request) < waits_since(b->request) ? -1 : 1;
    return (a->request > b->request) - (a->request < b->request);
}

struct starving find_starving(const struct requests *requests, const struct settings *settings,
                              int64_t now, struct arena *arena)
{
    struct starving starving = {0};
    for (struct request *at = requests->items; at < requests->items + requests->count; at++) {
        const int64_t since = starves_at(at, settings);
        if (since <= now && ARENA_PUSH(arena, starving.items, starving.count) != NULL)
            starving.items[starving.count - 1] = (struct starving_request){at, since};
    }
    if (starving.count > 1)
        qsort(starving.items, starving.count, sizeof *starving.items, longest_first);
    return starving;
}
