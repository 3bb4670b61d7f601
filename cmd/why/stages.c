#include "stages.h"

#include "demand/limits.h"
#include "demand/verdicts.h"
#include "plan/planner.h"
#include "stream/stream.h"

bool is_of_group(const struct demand *trial, const struct demand *group)
{
    /* The analysis changes the matches of a group that is not offered. */
    return group->count > 0 && same_text(trial->id, group->id) && trial->wide == group->wide &&
           trial->priority == group->priority && trial->limit == group->limit &&
           trial->not_before == group->not_before &&
           (group->ahead > 0 || same_matches(trial, group));
}

/* The queue is read in groups, whose ads may tell less than the job's own. The plan goes by them.
 */
static void follow_group(const struct pool *pool, struct demand *trial)
{
    const struct demand *like = NULL;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (is_of_group(trial, at))
            return;
        if (like == NULL && at->count > 0 && same_text(at->id, trial->id) &&
            at->not_before == trial->not_before)
            like = at;
    }
    if (like == NULL)
        return;
    const char *name = trial->first_job;
    *trial = *like;
    trial->first_job = name;
    trial->count = 0;
}

struct demand *trial_in(const struct stages *stages, size_t number)
{
    const size_t found =
        index_find(&stages->trials, arena_printf(stages->arena, TRIAL_PREFIX "%zu", number));
    return found == NOT_FOUND ? NULL : stages->tried[found];
}

const struct demand *group_of_part(const struct stages *stages, const struct demand *part)
{
    const struct pool *pool = &stages->snapshot;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->id == part->id)
            return at;
    }
    return part;
}

/* Groups may have equal ids. Each gets a copy of its own, by which its parts lead back to it. */
static int number_groups(struct stages *stages, struct error *error)
{
    const struct pool *pool = &stages->snapshot;
    struct arena *arena = stages->arena;
    stages->trials = (struct index){.arena = arena};
    stages->tried = arena_alloc(arena, pool->demand_count, sizeof(void *));
    for (size_t i = 0; i < pool->demand_count && !arena->failed; i++) {
        struct demand *demand = &pool->demands[i];
        demand->id = arena_strdup(arena, or_blank(demand->id));
        const size_t number = starts_with(demand->first_job, TRIAL_PREFIX)
                                  ? index_add(&stages->trials, demand->first_job)
                                  : NOT_FOUND;
        if (number != NOT_FOUND)
            stages->tried[number] = demand;
    }
    return arena_check(arena, error);
}

/* The negotiator starts the wide jobs that fit, and a small job gets what they leave. */
static int open_accounts(struct stages *stages, struct error *error)
{
    const struct pool *pool = &stages->analysed;
    stages->accounts = arena_alloc(stages->arena, 1, sizeof *stages->accounts);
    if (stages->accounts == NULL)
        return fail_memory(error);
    *stages->accounts = accounts_of(&stages->snapshot, stages->settings, stages->arena);
    for (size_t i = 0; i < pool->demand_count && !stages->arena->failed; i++) {
        const struct demand *at = &pool->demands[i];
        if (at->verdict == VERDICT_FITS && at->hosts == 0 && !is_put_off(stages->accounts, at))
            limits_promise(stages->accounts, at, NULL, at->count);
    }
    return arena_check(stages->arena, error);
}

int run_stages(struct stages *stages, const struct inquiry *inquiry, struct error *error)
{
    struct arena *arena = stages->arena;
    const struct settings *settings = stages->settings;
    if (number_groups(stages, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at) {
        struct demand *trial = trial_in(stages, at->trial);
        if (trial != NULL)
            follow_group(&stages->snapshot, trial);
        else if (at->trial != 0)
            return fail(error, "snapshot did not match job %s", at->answer.job);
    }
    struct pool *pool = &stages->analysed;
    *pool = stages->snapshot;
    const struct estimates *estimates = estimates_learn(pool, arena);
    if (estimates == NULL)
        return fail_memory(error);
    stages->estimates = estimates;
    if (analyze_demand(pool, settings, arena, error) < 0 || open_accounts(stages, error) < 0 ||
        plan_drain(pool, settings, estimates, machine_cost, &stages->next, arena, error) < 0)
        return -1;
    stages->rooms = list_rooms(pool, &stages->next, settings, arena);
    struct pool paused = *pool;
    paused.cycle.paused = true;
    return plan_drain(&paused, settings, estimates, machine_cost, &stages->under_way, arena, error);
}
