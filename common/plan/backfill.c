#include "plan/backfill.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OWNER_LIMIT 20 /* in one machine's marks */

/* An owner of idle small jobs that declare no limit, and how long those usually take at most. */
struct backfill_owner {
    const char *owner;
    int64_t seconds;
};

static int shortest_first(const void *left, const void *right)
{
    const struct backfill_owner *a = left;
    const struct backfill_owner *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return strcmp(a->owner, b->owner);
}

/* The marks hold a list that commas part and that HTCondor trims. */
static bool can_be_listed(const char *owner)
{
    return !is_blank(owner) && strpbrk(owner, ", \t\r\n") == NULL;
}

/* History holds only the jobs that have ended. One that runs far longer shows that it is past. */
static void heed_running(struct backfill *backfill, const struct pool *pool,
                         const struct index *owners)
{
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count;
             job++) {
            if (job->wide || job->limit != 0 || job->started == 0)
                continue;
            const size_t number = index_find(owners, or_blank(job->owner));
            if (number < backfill->count &&
                (pool->cycle.time - job->started) / 2 > backfill->owners[number].seconds)
                backfill->owners[number].seconds = NEVER;
        }
    }
}

static void learn_owners(struct backfill *backfill, const struct pool *pool,
                         const struct estimates *estimates, struct arena *arena)
{
    struct index owners = {.arena = arena};
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->wide || at->limit != 0 || !can_be_listed(at->owner))
            continue;
        const size_t number = index_add(&owners, at->owner);
        if (number == backfill->count)
            ARENA_PUSH(arena, backfill->owners, backfill->count);
        if (arena->failed)
            return;
        struct backfill_owner *known = &backfill->owners[number];
        const int64_t seconds = usual_longest(estimates, at->owner, at->shape.cpus);
        *known = (struct backfill_owner){at->owner, MAX(known->seconds, seconds)};
    }
    if (backfill->count == 0)
        return;
    heed_running(backfill, pool, &owners);
    qsort(backfill->owners, backfill->count, sizeof *backfill->owners, shortest_first);
}

struct backfill find_backfill(const struct pool *pool, const struct settings *settings,
                              const struct estimates *estimates, struct arena *arena)
{
    struct backfill backfill = {0};
    if (settings->method != METHOD_RESERVE)
        return backfill;
    if (settings->learn_backfill)
        learn_owners(&backfill, pool, estimates, arena);
    int64_t shortest = backfill.count > 0 ? backfill.owners[0].seconds : NEVER;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (!at->wide && at->limit > 0)
            shortest = MIN(shortest, at->limit);
    }
    backfill.shortest = shortest < NEVER ? shortest : 0;
    return backfill;
}

const char *backfill_owners(const struct backfill *backfill, const struct marks *marks, int64_t now,
                            struct arena *arena)
{
    /* Each job that overruns puts the room off, which must not let in more of them for ever. */
    const int64_t latest = marks->expected + (marks->expected - marks->since);
    const int64_t seconds = MIN(marks->backfill_until, latest) - now;
    const size_t most = MIN(backfill->count, OWNER_LIMIT);
    struct text text = {.arena = arena};
    for (size_t i = 0; i < most && backfill->owners[i].seconds <= seconds; i++)
        text_printf(&text, "%s%s", i > 0 ? "," : "", backfill->owners[i].owner);
    return text_string(&text);
}
