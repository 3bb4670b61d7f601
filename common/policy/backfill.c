/* Which small jobs may run in the cores that a reservation gathers, until the room is due. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OWNER_LIMIT 20 /* in one machine's marks */

/* An owner of idle small jobs that declare no limit, and how long those usually take at most. */
struct filler {
    const char *owner;
    int64_t seconds;
};

static int shortest_first(const void *left, const void *right)
{
    const struct filler *a = left;
    const struct filler *b = right;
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
static void heed_running(struct planner *planner, const struct index *owners)
{
    for (size_t i = 0; i < planner->site_count; i++) {
        const struct machine *machine = planner->sites[i].machine;
        for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count;
             job++) {
            if (job->wide || job->limit != 0 || job->started == 0)
                continue;
            const size_t number = index_find(owners, or_blank(job->owner));
            if (number < planner->filler_count &&
                (planner->now - job->started) / 2 > planner->fillers[number].seconds)
                planner->fillers[number].seconds = NEVER;
        }
    }
}

static void learn_fillers(struct planner *planner)
{
    const struct pool *pool = planner->pool;
    struct index owners = {.arena = planner->arena};
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->wide || at->limit != 0 || !can_be_listed(at->owner))
            continue;
        const size_t number = index_add(&owners, at->owner);
        if (number == planner->filler_count)
            ARENA_PUSH(planner->arena, planner->fillers, planner->filler_count);
        if (planner->arena->failed)
            return;
        struct filler *filler = &planner->fillers[number];
        const int64_t seconds =
            usual_longest(planner->forecaster.estimates, at->owner, at->shape.cpus);
        *filler = (struct filler){at->owner, MAX(filler->seconds, seconds)};
    }
    if (planner->filler_count == 0)
        return;
    heed_running(planner, &owners);
    qsort(planner->fillers, planner->filler_count, sizeof *planner->fillers, shortest_first);
}

void list_fillers(struct planner *planner)
{
    const struct pool *pool = planner->pool;
    if (planner->settings->method != METHOD_RESERVE || planner->want_count == 0)
        return;
    if (planner->settings->learn_backfill)
        learn_fillers(planner);
    int64_t shortest = planner->filler_count > 0 ? planner->fillers[0].seconds : NEVER;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (!at->wide && at->limit > 0)
            shortest = MIN(shortest, at->limit);
    }
    planner->forecaster.backfill = shortest < NEVER ? shortest : 0;
}

const char *backfill_owners(const struct planner *planner, const struct marks *marks)
{
    /* Each job that overruns puts the room off, which must not let in more of them for ever. */
    const int64_t latest = marks->expected + (marks->expected - marks->since);
    const int64_t seconds = MIN(marks->backfill_until, latest) - planner->now;
    const size_t most = MIN(planner->filler_count, OWNER_LIMIT);
    struct text text = {.arena = planner->arena};
    for (size_t i = 0; i < most && planner->fillers[i].seconds <= seconds; i++)
        text_printf(&text, "%s%s", i > 0 ? "," : "", planner->fillers[i].owner);
    return text_string(&text);
}
