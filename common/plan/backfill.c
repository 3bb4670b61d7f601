#include "plan/backfill.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"
#include "reservation/backfill_name.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NAME_LIMIT 20   /* in one list of a machine's marks */
#define LIST_BYTES 1000 /* of backfill_owners, which every dynamic slot's ad has twice */
#define START_SECONDS 5 /* that a job may take to start and to leave, beyond its run */

/* Idle small jobs that START can tell from others: see reservation/backfill_name.h. */
struct backfill_set {
    const char *name;
    int64_t seconds; /* that they usually take at most */
    int64_t limit;   /* that they declare */
    size_t wider;    /* while learning: the set that it is part of, or NOT_FOUND */
    int64_t seconds_of_wider;
};

static int shortest_first(const void *left, const void *right)
{
    const struct backfill_set *a = left;
    const struct backfill_set *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* History holds only the jobs that have ended. One that runs far longer shows that it is past. */
static void heed_job(struct backfill *backfill, const struct index *known, const struct job *job,
                     int64_t age)
{
    struct backfill_names names;
    backfill_names(&names, job->owner, job->limit, job->origin);
    for (size_t i = 0; i < names.count; i++) {
        const size_t number = index_find_bytes(known, names.text, names.lengths[i]);
        if (number >= backfill->count)
            return;
        if (age / 2 > backfill->sets[number].seconds)
            backfill->sets[number].seconds = NEVER;
    }
}

static void heed_running(struct backfill *backfill, const struct pool *pool,
                         const struct index *known)
{
    int64_t least = NEVER;
    for (size_t i = 0; i < backfill->count; i++)
        least = MIN(least, backfill->sets[i].seconds);
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            const int64_t age = pool->cycle.time - job->started;
            if (!job->wide && job->started != 0 && age / 2 > least)
                heed_job(backfill, known, job, age);
        }
    }
}

/* A name admits jobs that are yet to be queued, so a wide one goes by its whole history too. */
static void learn_origin(struct backfill *backfill, struct index *known,
                         const struct estimates *estimates, const struct demand *demand,
                         struct origin origin)
{
    struct backfill_names names;
    backfill_names(&names, demand->owner, demand->limit, origin);
    const int64_t own = usual_longest(estimates, demand, origin);
    size_t wider = NOT_FOUND;
    for (size_t i = 0; i < names.count; i++) {
        const size_t number = index_add_bytes(known, names.text, names.lengths[i]);
        if (number == backfill->count)
            ARENA_PUSH(known->arena, backfill->sets, backfill->count);
        if (number >= backfill->count)
            return;
        const bool is_exact = i == 2 || (i == 1 && is_blank(origin.batch));
        const struct origin all = {.program = i > 0 ? origin.program : NULL};
        const int64_t seconds = is_exact ? own : MAX(own, usual_longest(estimates, demand, all));
        struct backfill_set *set = &backfill->sets[number];
        *set = (struct backfill_set){known->entries[number].key, MAX(set->seconds, seconds),
                                     demand->limit, wider, NEVER};
        wider = number;
    }
}

static void learn_sets(struct backfill *backfill, const struct pool *pool,
                       const struct estimates *estimates, struct arena *arena)
{
    struct index known = {.arena = arena};
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        for (size_t i = 0; !at->wide && i < MAX(at->origin_count, 1); i++)
            learn_origin(backfill, &known, estimates, at,
                         i < at->origin_count ? at->origins[i] : (struct origin){0});
    }
    if (backfill->count == 0)
        return;
    heed_running(backfill, pool, &known);
    for (struct backfill_set *set = backfill->sets; set < backfill->sets + backfill->count; set++) {
        /* Their limit lets them in as soon, or they overrun it. */
        if (set->limit != 0 && set->seconds >= set->limit)
            set->seconds = NEVER;
        if (set->wider != NOT_FOUND)
            set->seconds_of_wider = MIN(backfill->sets[set->wider].seconds,
                                        backfill->sets[set->wider].seconds_of_wider);
    }
    qsort(backfill->sets, backfill->count, sizeof *backfill->sets, shortest_first);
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
        if (++count > NAME_LIMIT || !can_be_listed(owners->entries[i].key))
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
        learn_sets(&backfill, pool, estimates, arena);
    int64_t shortest = backfill.count > 0 ? backfill.sets[0].seconds : NEVER;
    for (const struct demand *at = pool->demands;
         at < pool->demands + pool->demand_count && !arena->failed; at++) {
        if (!at->wide && at->limit > 0 && !overruns[index_find(&declaring, or_blank(at->owner))])
            shortest = MIN(shortest, at->limit);
    }
    backfill.shortest = shortest < NEVER ? shortest : 0;
    return backfill;
}

/* Names the widest sets that end within `seconds`. */
static const char *list_sets(const struct backfill *backfill, int64_t seconds, struct arena *arena)
{
    struct text text = {.arena = arena};
    size_t count = 0;
    for (size_t i = 0; i < backfill->count && backfill->sets[i].seconds <= seconds; i++) {
        const struct backfill_set *set = &backfill->sets[i];
        if (set->seconds_of_wider <= seconds)
            continue;
        if (++count > NAME_LIMIT || text.length + strlen(set->name) >= LIST_BYTES)
            break;
        text_printf(&text, "%s%s", count > 1 ? "," : "", set->name);
    }
    return text_string(&text);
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
    marks->backfill_owners = list_sets(backfill, seconds, arena);
}

bool backfill_differs(const struct reservation *fresh, const struct reservation *marks, int64_t now)
{
    return !same_text(fresh->backfill_owners, marks->backfill_owners) ||
           !same_text(fresh->overrun_owners, marks->overrun_owners) ||
           (fresh->backfill_until == 0 && marks->backfill_until > now);
}
