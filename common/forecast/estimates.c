#include "forecast/estimates.h"

#include "base/index.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "forecast/survival.h"

#include <sys/param.h>

/* Fewer runs than these say too little: in all, and beyond a job's age. */
#define ENOUGH_RUNS 5
#define ENOUGH_LONGER 2

/* To be trusted with backfill, jobs must have run this often. */
#define SURE_RUNS 20

/* Of more running jobs than this, a sample stands for all. */
#define RUNNING_SAMPLE 4096

struct history {
    float *runs;
    size_t count;
    size_t ended, overrun; /* of the jobs in the history */
    /* While learning: */
    struct watched *jobs;
    bool running;
    int64_t since; /* its jobs are watched from this time on; 0 if it is not known */
};

/* From the most particular to the least. */
enum level {
    SAME_GROUP, /* as the next, and of one accounting group: an owner may run many people's jobs */
    SAME_LIMIT, /* the owner's jobs of the same cores and limit, or lack of one */
    SHARE_OF_LIMIT, /* the owner's run times as shares of their limits */
    SAME_CORES,
    SAME_OWNER,
    ANYBODY
};

/* Names are numbers of `estimates.names`. */
struct key {
    size_t level, owner, group;
    int64_t cpus, limit;
};

struct estimates {
    struct index names; /* of owners and accounting groups */
    struct index keys;
    struct history *histories; /* by key */
    size_t history_count;
};

/* Returns the job's whole key, at the most particular level that it may have a history in. */
static struct key find_key(const struct estimates *estimates, const struct runtime *job)
{
    struct key key = {SAME_LIMIT, index_find(&estimates->names, job->owner), NOT_FOUND, job->cpus,
                      job->limit};
    if (!is_blank(job->accounting_group))
        key.group = index_find(&estimates->names, job->accounting_group);
    if (key.group != NOT_FOUND)
        key.level = SAME_GROUP;
    if (key.owner == NOT_FOUND)
        key.level = ANYBODY;
    return key;
}

static size_t next_level(size_t level, struct key whole)
{
    return level + 1 == SHARE_OF_LIMIT && whole.limit == 0 ? level + 2 : level + 1;
}

static struct key key_at(size_t level, struct key whole)
{
    return (struct key){level, level == ANYBODY ? 0 : whole.owner,
                        level == SAME_GROUP ? whole.group : 0,
                        level <= SAME_LIMIT || level == SAME_CORES ? whole.cpus : 0,
                        level <= SAME_LIMIT ? whole.limit : 0};
}

static float scale_of(size_t level, int64_t limit)
{
    return level == SHARE_OF_LIMIT ? (float)limit : 1;
}

static struct history *find_history(const struct estimates *estimates, struct key key)
{
    const size_t found = index_find_bytes(&estimates->keys, &key, sizeof key);
    return found == NOT_FOUND ? NULL : &estimates->histories[found];
}

/* A history covers the time since its first run ended. */
static void count_run(struct estimates *estimates, const struct runtime *run, struct arena *arena)
{
    index_add(&estimates->names, run->owner);
    index_add(&estimates->names, run->accounting_group);
    const struct key whole = find_key(estimates, run);
    for (size_t level = whole.level; level <= ANYBODY; level = next_level(level, whole)) {
        const struct key key = key_at(level, whole);
        const size_t number = index_add_bytes(&estimates->keys, &key, sizeof key);
        if (number == estimates->history_count)
            ARENA_PUSH(arena, estimates->histories, estimates->history_count);
        if (arena->failed)
            return;
        struct history *history = &estimates->histories[number];
        history->since = history->ended++ == 0 ? run->ended : MIN(history->since, run->ended);
        history->overrun += (float)run->seconds / scale_of(level, run->limit) > OVERRUN;
    }
}

/* `run` has ended at, or is still running at, its time `ended`. The running come first. */
static void watch(struct estimates *estimates, const struct runtime *run, bool ended, size_t weight,
                  struct arena *arena)
{
    const struct key whole = find_key(estimates, run);
    for (size_t level = whole.level; level <= ANYBODY; level = next_level(level, whole)) {
        struct history *history = find_history(estimates, key_at(level, whole));
        if (history == NULL || (!ended && history->since == 0))
            continue;
        /* Where none runs, none is missing, and the ended ones count whole. */
        history->running = history->running || !ended;
        const int64_t unwatched =
            history->running ? MAX(run->seconds - (run->ended - history->since), 0) : 0;
        const float scale = scale_of(level, run->limit);
        struct watched *job = ARENA_PUSH(arena, history->jobs, history->count);
        if (job != NULL)
            *job = (struct watched){(float)unwatched / scale, (float)run->seconds / scale,
                                    (float)weight, ended};
    }
}

/* A running job, as if it ended now. */
static struct runtime run_so_far(const struct job *job, int64_t now)
{
    return (struct runtime){.owner = job->owner,
                            .accounting_group = job->accounting_group,
                            .cpus = job->shape.cpus,
                            .limit = job->limit,
                            .seconds = job->started == 0 ? 0 : MAX(now - job->started, 0),
                            .ended = now};
}

static void watch_running(struct estimates *estimates, const struct pool *pool, struct arena *arena)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->machine_count; i++)
        count += pool->machines[i].job_count;
    const size_t stride = count / RUNNING_SAMPLE + 1;
    size_t number = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            const struct runtime run = run_so_far(job, pool->cycle.time);
            if (scramble(number++) % stride == 0 && run.seconds > 0)
                watch(estimates, &run, false, stride, arena);
        }
    }
}

struct estimates *estimates_learn(const struct pool *pool, struct arena *arena)
{
    struct estimates *estimates = arena_alloc(arena, 1, sizeof *estimates);
    if (estimates == NULL)
        return NULL;
    estimates->names.arena = estimates->keys.arena = arena;
    const struct runtime *end = pool->runtimes + pool->runtime_count;
    for (const struct runtime *run = pool->runtimes; run < end; run++) {
        if (run->seconds > 0)
            count_run(estimates, run, arena);
    }
    if (!arena->failed)
        watch_running(estimates, pool, arena);
    for (const struct runtime *run = pool->runtimes; run < end && !arena->failed; run++) {
        if (run->seconds > 0)
            watch(estimates, run, true, 1, arena);
    }
    for (size_t i = 0; i < estimates->history_count && !arena->failed; i++) {
        struct history *history = &estimates->histories[i];
        history->runs = likely_runs(history->jobs, history->count, arena);
    }
    return arena->failed ? NULL : estimates;
}

/* A binary search in the form that needs no branch. The history is not empty. */
static size_t count_up_to(const struct history *history, float value)
{
    const float *low = history->runs;
    for (size_t count = history->count; count > 1; count -= count / 2)
        low += low[count / 2 - 1] <= value ? count / 2 : 0;
    return (size_t)(low - history->runs) + (*low <= value);
}

/* `job` has run for its `seconds` so far. */
static struct runtime_distribution look_up(const struct estimates *estimates,
                                           const struct runtime *job)
{
    const int64_t age = job->seconds;
    const int64_t limit = job->limit;
    /* HTCondor does not enforce the limit, so one that has passed says nothing. */
    struct runtime_distribution runs = {.age = age, .limit = limit >= age ? limit : 0};
    runs.known = runs.limit != 0;
    const struct key whole = find_key(estimates, job);
    /* A job's own word is better than other people's history. */
    const size_t last = runs.limit != 0 ? SAME_CORES : ANYBODY;
    for (size_t level = whole.level; level <= last; level = next_level(level, whole)) {
        const struct history *history = find_history(estimates, key_at(level, whole));
        if (history == NULL || history->ended < ENOUGH_RUNS)
            continue;
        runs.scale = scale_of(level, limit);
        const size_t shorter = count_up_to(history, (float)age / runs.scale);
        if (history->count - shorter < ENOUGH_LONGER)
            continue;
        runs.values = history->runs + shorter;
        runs.count = history->count - shorter;
        runs.ended = history->ended;
        runs.known = runs.known || level <= SAME_CORES;
        break;
    }
    return runs;
}

struct runtime_distribution runtime_distribution(const struct estimates *estimates,
                                                 const char *owner, int64_t cpus, int64_t limit,
                                                 int64_t age)
{
    return look_up(estimates,
                   &(struct runtime){.owner = owner, .cpus = cpus, .limit = limit, .seconds = age});
}

struct runtime_distribution job_distribution(const struct estimates *estimates,
                                             const struct job *job, int64_t now)
{
    const struct runtime run = run_so_far(job, now);
    return look_up(estimates, &run);
}

int64_t usual_longest(const struct estimates *estimates, const char *owner, int64_t cpus)
{
    const struct runtime_distribution runs = runtime_distribution(estimates, owner, cpus, 0, 0);
    if (!runs.known || runs.ended < SURE_RUNS)
        return NEVER;
    return MAX(seconds_left(&runs, 9, 10), 1);
}

struct declared_runs declared_runs(const struct estimates *estimates, const char *owner)
{
    const struct key key = {.level = SHARE_OF_LIMIT, .owner = index_find(&estimates->names, owner)};
    const struct history *history = find_history(estimates, key);
    if (history == NULL)
        return (struct declared_runs){0};
    return (struct declared_runs){history->ended, history->overrun};
}
