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
    SAME_CLUSTER, /* these three are parts of SAME_GROUP */
    SAME_BATCH,   /* and the same program: a DAG's nodes share a batch name */
    SAME_PROGRAM,
    SAME_GROUP, /* as the next, and of one accounting group: an owner may run many people's jobs */
    SAME_LIMIT, /* the owner's jobs of the same cores and limit, or lack of one */
    SHARE_OF_LIMIT, /* the owner's run times as shares of their limits */
    SAME_CORES,
    SAME_OWNER,
    ANYBODY,
    LEVELS
};

/* Names are numbers of `estimates.names`, or NOT_FOUND. */
struct key {
    size_t level, owner, group, program, part; /* the last is a cluster or a batch */
    int64_t cpus, limit;
};

/* The keys of the histories that a job may be in, from the most particular. */
struct keys {
    struct key at[LEVELS];
    size_t count;
};

struct estimates {
    struct index names; /* of owners, accounting groups and the parts of origins */
    struct index keys;
    struct history *histories; /* by key */
    size_t history_count;
};

static size_t number_of(const struct estimates *estimates, const char *name)
{
    return is_blank(name) ? NOT_FOUND : index_find(&estimates->names, name);
}

static void add_key(struct keys *keys, bool applies, struct key key)
{
    if (applies)
        keys->at[keys->count++] = key;
}

static void find_keys(const struct estimates *estimates, const struct runtime *job,
                      struct keys *keys)
{
    const size_t owner = index_find(&estimates->names, job->owner);
    const int64_t cpus = job->cpus;
    const int64_t limit = job->limit;
    keys->count = 0;
    if (owner != NOT_FOUND) {
        const size_t group = number_of(estimates, job->accounting_group);
        const size_t program = number_of(estimates, job->origin.program);
        const size_t batch = number_of(estimates, job->origin.batch);
        const size_t cluster = number_of(estimates, job->origin.cluster);
        add_key(keys, cluster != NOT_FOUND,
                (struct key){SAME_CLUSTER, owner, group, 0, cluster, cpus, limit});
        add_key(keys, batch != NOT_FOUND,
                (struct key){SAME_BATCH, owner, group, program, batch, cpus, limit});
        add_key(keys, program != NOT_FOUND,
                (struct key){SAME_PROGRAM, owner, group, program, 0, cpus, limit});
        add_key(keys, group != NOT_FOUND,
                (struct key){SAME_GROUP, owner, group, 0, 0, cpus, limit});
        add_key(keys, true, (struct key){SAME_LIMIT, owner, 0, 0, 0, cpus, limit});
        add_key(keys, limit != 0, (struct key){.level = SHARE_OF_LIMIT, .owner = owner});
        add_key(keys, true, (struct key){.level = SAME_CORES, .owner = owner, .cpus = cpus});
        add_key(keys, true, (struct key){.level = SAME_OWNER, .owner = owner});
    }
    add_key(keys, true, (struct key){.level = ANYBODY});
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
    const char *const names[] = {run->owner, run->accounting_group, run->origin.program,
                                 run->origin.batch, run->origin.cluster};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        index_add(&estimates->names, or_blank(names[i]));
    struct keys keys;
    find_keys(estimates, run, &keys);
    for (const struct key *key = keys.at; key < keys.at + keys.count; key++) {
        const size_t number = index_add_bytes(&estimates->keys, key, sizeof *key);
        if (number == estimates->history_count)
            ARENA_PUSH(arena, estimates->histories, estimates->history_count);
        if (arena->failed)
            return;
        struct history *history = &estimates->histories[number];
        history->since = history->ended++ == 0 ? run->ended : MIN(history->since, run->ended);
        history->overrun += (float)run->seconds / scale_of(key->level, run->limit) > OVERRUN;
    }
}

/* `run` has ended at, or is still running at, its time `ended`. The running come first. */
static void watch(struct estimates *estimates, const struct runtime *run, bool ended, size_t weight,
                  struct arena *arena)
{
    struct keys keys;
    find_keys(estimates, run, &keys);
    int64_t since = 0;
    for (size_t i = keys.count; i-- > 0;) {
        const size_t level = keys.at[i].level;
        struct history *history = find_history(estimates, keys.at[i]);
        if (history == NULL || history->ended < ENOUGH_RUNS)
            continue;
        /* A cluster, say, was watched for as long as its owner's other jobs were. */
        since = level >= SAME_GROUP ? history->since : since;
        if (!ended && since == 0)
            continue;
        /* Where none runs, none is missing, and the ended ones count whole. */
        history->running = history->running || !ended;
        const int64_t unwatched =
            history->running ? MAX(run->seconds - (run->ended - since), 0) : 0;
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
                            .ended = now,
                            .origin = job->origin};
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
        if (history->count > 0)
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

/* Narrows `runs` to that history, if it has enough to say of a job of that age and `limit`. */
static bool go_by(const struct estimates *estimates, struct key key, int64_t limit,
                  struct runtime_distribution *runs)
{
    const struct history *history = find_history(estimates, key);
    if (history == NULL || history->ended < ENOUGH_RUNS)
        return false;
    runs->scale = scale_of(key.level, limit);
    const size_t shorter = count_up_to(history, (float)runs->age / runs->scale);
    if (history->count - shorter < ENOUGH_LONGER)
        return false;
    runs->values = history->runs + shorter;
    runs->count = history->count - shorter;
    runs->ended = history->ended;
    runs->known = runs->known || key.level <= SAME_CORES;
    return true;
}

/* `job` has run for its `seconds` so far. */
static struct runtime_distribution look_up(const struct estimates *estimates,
                                           const struct runtime *job)
{
    const int64_t age = job->seconds;
    /* HTCondor does not enforce the limit, so one that has passed says nothing. */
    struct runtime_distribution runs = {.age = age, .limit = job->limit >= age ? job->limit : 0};
    runs.known = runs.limit != 0;
    struct keys keys;
    find_keys(estimates, job, &keys);
    /* A job's own word is better than other people's history. */
    const size_t last = runs.limit != 0 ? SAME_CORES : ANYBODY;
    for (size_t i = 0; i < keys.count && keys.at[i].level <= last; i++) {
        if (go_by(estimates, keys.at[i], job->limit, &runs))
            break;
    }
    return runs;
}

static struct runtime run_to_come(const struct demand *demand, struct origin origin)
{
    return (struct runtime){.owner = demand->owner,
                            .accounting_group = demand->accounting_group,
                            .cpus = demand->shape.cpus,
                            .limit = demand->limit,
                            .origin = origin};
}

struct runtime_distribution demand_distribution(const struct estimates *estimates,
                                                const struct demand *demand)
{
    const struct runtime run = run_to_come(demand, demand_origin(demand));
    return look_up(estimates, &run);
}

struct runtime_distribution job_distribution(const struct estimates *estimates,
                                             const struct job *job, int64_t now)
{
    const struct runtime run = run_so_far(job, now);
    return look_up(estimates, &run);
}

/* A few runs cannot show that such jobs are short, but they can show that they are long. */
int64_t usual_longest(const struct estimates *estimates, const struct demand *demand,
                      struct origin origin)
{
    const struct runtime run = run_to_come(demand, origin);
    struct keys keys;
    find_keys(estimates, &run, &keys);
    const size_t last = run.limit != 0 ? SHARE_OF_LIMIT : SAME_CORES;
    int64_t seconds = 1;
    for (size_t i = 0; i < keys.count && keys.at[i].level <= last; i++) {
        struct runtime_distribution runs = {0};
        if (!go_by(estimates, keys.at[i], run.limit, &runs))
            continue;
        seconds = MAX(seconds, seconds_left(&runs, 9, 10));
        if (runs.ended >= SURE_RUNS)
            return seconds;
    }
    return NEVER;
}

struct declared_runs declared_runs(const struct estimates *estimates, const char *owner)
{
    const struct key key = {.level = SHARE_OF_LIMIT, .owner = index_find(&estimates->names, owner)};
    const struct history *history = find_history(estimates, key);
    if (history == NULL)
        return (struct declared_runs){0};
    return (struct declared_runs){history->ended, history->overrun};
}
