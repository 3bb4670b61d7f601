#include "forecast/estimates.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <sys/param.h>

/* Fewer runs than these say too little: in all, and beyond a job's age. */
#define ENOUGH_RUNS 5
#define ENOUGH_LONGER 2

/* To be trusted with backfill, jobs must have run this often. */
#define SURE_RUNS 20

struct history {
    float *runs;
    size_t count;
};

/* From the most particular to the least. */
enum level {
    SAME_LIMIT,     /* the owner's jobs of the same cores and limit, or lack of one */
    SHARE_OF_LIMIT, /* the owner's run times as shares of their limits */
    SAME_CORES,
    SAME_OWNER,
    ANYBODY
};

struct key {
    int64_t level, owner, cpus, limit;
};

struct estimates {
    struct index owners;
    struct index keys;
    struct history *histories; /* by key */
    size_t history_count;
};

static struct key key_of(enum level level, size_t owner, int64_t cpus, int64_t limit)
{
    return (struct key){level, level == ANYBODY ? 0 : (int64_t)owner,
                        level == SAME_LIMIT || level == SAME_CORES ? cpus : 0,
                        level == SAME_LIMIT ? limit : 0};
}

static void learn(struct estimates *estimates, const struct runtime *run, struct arena *arena)
{
    const size_t owner = index_add(&estimates->owners, or_blank(run->owner));
    for (enum level level = SAME_LIMIT; level <= ANYBODY; level++) {
        if (level == SHARE_OF_LIMIT && run->limit == 0)
            continue;
        const struct key key = key_of(level, owner, run->cpus, run->limit);
        const size_t number = index_add_bytes(&estimates->keys, &key, sizeof key);
        if (number == estimates->history_count)
            ARENA_PUSH(arena, estimates->histories, estimates->history_count);
        if (arena->failed)
            return;
        struct history *history = &estimates->histories[number];
        float *value = ARENA_PUSH(arena, history->runs, history->count);
        if (value != NULL)
            *value = (float)run->seconds / (level == SHARE_OF_LIMIT ? (float)run->limit : 1);
    }
}

static int ascending(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

struct estimates *estimates_learn(const struct runtime *runtimes, size_t count, struct arena *arena)
{
    struct estimates *estimates = arena_alloc(arena, 1, sizeof *estimates);
    if (estimates == NULL)
        return NULL;
    estimates->owners.arena = estimates->keys.arena = arena;
    for (size_t i = 0; i < count; i++) {
        if (runtimes[i].seconds > 0)
            learn(estimates, &runtimes[i], arena);
    }
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < estimates->history_count; i++)
        qsort(estimates->histories[i].runs, estimates->histories[i].count, sizeof(float),
              ascending);
    return estimates;
}

static size_t count_up_to(const struct history *history, float value)
{
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (history->runs[middle] <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct runtime_distribution runtime_distribution(const struct estimates *estimates,
                                                 const char *owner, int64_t cpus, int64_t limit,
                                                 int64_t age)
{
    /* HTCondor does not enforce the limit, so one that has passed says nothing. */
    struct runtime_distribution runs = {.age = age, .limit = limit >= age ? limit : 0};
    runs.known = runs.limit != 0;
    const size_t number = index_find(&estimates->owners, or_blank(owner));
    /* A job's own word is better than other people's history. */
    const enum level last = runs.limit != 0 ? SAME_CORES : ANYBODY;
    for (enum level level = number == NOT_FOUND ? ANYBODY : SAME_LIMIT; level <= last; level++) {
        if (level == SHARE_OF_LIMIT && limit == 0)
            continue;
        const struct key key = key_of(level, number, cpus, limit);
        const size_t found = index_find_bytes(&estimates->keys, &key, sizeof key);
        if (found == NOT_FOUND || estimates->histories[found].count < ENOUGH_RUNS)
            continue;
        const struct history *history = &estimates->histories[found];
        runs.scale = level == SHARE_OF_LIMIT ? (float)limit : 1;
        const size_t shorter = count_up_to(history, (float)age / runs.scale);
        if (history->count - shorter < ENOUGH_LONGER)
            continue;
        runs.values = history->runs + shorter;
        runs.count = history->count - shorter;
        runs.known = runs.known || level <= SAME_CORES;
        break;
    }
    return runs;
}

struct runtime_distribution job_distribution(const struct estimates *estimates,
                                             const struct job *job, int64_t now)
{
    const int64_t age = job->started == 0 ? 0 : MAX(now - job->started, 0);
    return runtime_distribution(estimates, job->owner, job->shape.cpus, job->limit, age);
}

int64_t usual_longest(const struct estimates *estimates, const char *owner, int64_t cpus)
{
    const struct runtime_distribution runs = runtime_distribution(estimates, owner, cpus, 0, 0);
    if (!runs.known || runs.count < SURE_RUNS)
        return NEVER;
    return MAX(seconds_left(&runs, 9, 10), 1);
}

struct declared_runs declared_runs(const struct estimates *estimates, const char *owner)
{
    const struct key key =
        key_of(SHARE_OF_LIMIT, index_find(&estimates->owners, or_blank(owner)), 0, 0);
    const size_t found = index_find_bytes(&estimates->keys, &key, sizeof key);
    if (found == NOT_FOUND)
        return (struct declared_runs){0};
    const struct history *history = &estimates->histories[found];
    return (struct declared_runs){history->count, history->count - count_up_to(history, OVERRUN)};
}
