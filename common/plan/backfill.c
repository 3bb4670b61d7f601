#include "plan/backfill.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OWNER_LIMIT 20  /* in one list of a machine's marks */
#define START_SECONDS 5 /* that a job may take to start and to leave, beyond its run */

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
        if (number >= backfill->count)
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

/* Numbers the owners of idle jobs that declare a limit, and finds those who overrun theirs. */
static const bool *find_overrunners(struct index *owners, const struct pool *pool,
                                    const struct estimates *estimates)
{
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->limit > 0)
            index_add(owners, or_blank(at->owner));
    }
    size_t *running = arena_alloc(owners->arena, owners->count, sizeof *running);
    bool *overruns = arena_alloc(owners->arena, owners->count, sizeof *overruns);
    if (running == NULL || overruns == NULL)
        return NULL;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const int64_t seen = at->heard != 0 ? MIN(at->heard, pool->cycle.time) : pool->cycle.time;
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            const bool late =
                job->limit > 0 && job->started > 0 &&
                (float)(seen - job->started - START_SECONDS) > OVERRUN * (float)job->limit;
            const size_t number = late ? index_find(owners, or_blank(job->owner)) : NOT_FOUND;
            if (number != NOT_FOUND)
                running[number]++;
        }
    }
    /* More than one in ten of the runs whose length is known. */
    for (size_t i = 0; i < owners->count; i++) {
        const struct declared_runs runs = declared_runs(estimates, owners->entries[i].key);
        overruns[i] = 10 * (runs.overrun + running[i]) > runs.all + running[i];
    }
    return overruns;
}

static const char *list_overrunners(const struct index *owners, const bool *overruns)
{
    struct text text = {.arena = owners->arena};
    size_t count = 0;
    for (size_t i = 0; i < owners->count; i++) {
        if (!overruns[i])
            continue;
        if (++count > OWNER_LIMIT || !can_be_listed(owners->entries[i].key))
            return NULL;
        text_printf(&text, "%s%s", count > 1 ? "," : "", owners->entries[i].key);
    }
    return text_string(&text);
}

struct backfill find_backfill(const struct pool *pool, const struct settings *settings,
                              const struct estimates *estimates, struct arena *arena)
{
    struct backfill backfill = {0};
    struct index declaring = {.arena = arena};
    const bool *overruns = find_overrunners(&declaring, pool, estimates);
    if (overruns == NULL)
        return backfill;
    backfill.overrun_owners = list_overrunners(&declaring, overruns);
    if (settings->learn_backfill)
        learn_owners(&backfill, pool, estimates, arena);
    int64_t shortest = backfill.count > 0 ? backfill.owners[0].seconds : NEVER;
    for (const struct demand *at = pool->demands;
         at < pool->demands + pool->demand_count && !arena->failed; at++) {
        if (!at->wide && at->limit > 0 && !overruns[index_find(&declaring, or_blank(at->owner))])
            shortest = MIN(shortest, at->limit);
    }
    backfill.shortest = shortest < NEVER ? shortest : 0;
    return backfill;
}

void backfill_mark(const struct backfill *backfill, int64_t due, int64_t now,
                   struct reservation *marks, struct arena *arena)
{
    /* Where the overrunning owners cannot be named, everybody is. */
    const bool open = due > now && backfill->overrun_owners != NULL;
    marks->backfill_until = open ? due : 0;
    marks->overrun_owners = open ? backfill->overrun_owners : NULL;
    /* History promises less than a limit does, so it is trusted only while the room is on time. */
    const int64_t latest = marks->expected + (marks->expected - marks->since);
    const int64_t seconds = MIN(marks->backfill_until, latest) - now;
    const size_t most = MIN(backfill->count, OWNER_LIMIT);
    struct text text = {.arena = arena};
    for (size_t i = 0; i < most && backfill->owners[i].seconds <= seconds; i++)
        text_printf(&text, "%s%s", i > 0 ? "," : "", backfill->owners[i].owner);
    marks->backfill_owners = text_string(&text);
}

bool backfill_differs(const struct reservation *fresh, const struct reservation *marks, int64_t now)
{
    return !same_text(fresh->backfill_owners, marks->backfill_owners) ||
           !same_text(fresh->overrun_owners, marks->overrun_owners) ||
           (fresh->backfill_until == 0 && marks->backfill_until > now);
}
