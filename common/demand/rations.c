#include "demand/rations.h"

#include "base/text.h"
#include "clearing/clearing.h"
#include "demand/backoff.h"
#include "demand/limits.h"
#include "model/startd.h"

#include <sys/param.h>

/* A clearing under way, and the jobs whose room is not free yet. */
struct under_way {
    const struct machine *machine;
    int64_t jobs;
    struct under_way *next; /* for the same demand */
};

struct clearings {
    struct index demands;
    struct under_way **first; /* numbered as the demands */
    bool *could_begin;        /* for each machine */
};

static struct clearings list_clearings(const struct pool *pool, const struct settings *settings,
                                       struct arena *arena)
{
    struct clearings found = {{.arena = arena},
                              arena_alloc(arena, pool->machine_count, sizeof(struct under_way *)),
                              arena_alloc(arena, pool->machine_count, sizeof(bool))};
    for (size_t i = 0; i < pool->machine_count && !arena->failed; i++) {
        const struct machine *machine = &pool->machines[i];
        if (!phase_holds(phase_of(machine, &machine->marks, pool->cycle.time))) {
            found.could_begin[i] = slot_can_be_cleared(machine) && !machine->excluded &&
                                   !machine->draining &&
                                   !machine_is_stale(machine, pool->cycle.time, settings);
            continue;
        }
        const struct clearing clearing = clearing_of(machine, &pool->cycle, settings);
        const size_t number = index_add(&found.demands, or_blank(machine->marks.demand));
        struct under_way *added = arena_alloc(arena, 1, sizeof *added);
        if (number == NOT_FOUND || added == NULL)
            break;
        *added = (struct under_way){machine, clearing_still_coming(&clearing), found.first[number]};
        found.first[number] = added;
    }
    return found;
}

static void grant_under_way(struct ration *ration, const struct clearings *clearings,
                            struct accounts *accounts)
{
    const size_t number = index_find(&clearings->demands, or_blank(ration->demand->id));
    for (struct under_way *at = number == NOT_FOUND ? NULL : clearings->first[number]; at != NULL;
         at = at->next) {
        const int64_t jobs =
            limits_promise(accounts, ration->demand, ration->has_room ? NULL : at->machine,
                           MIN(at->jobs, ration->wanted - ration->granted));
        at->jobs -= jobs;
        ration->granted += jobs;
    }
}

static void grant_rest(struct ration *ration, bool *could_begin, struct accounts *accounts)
{
    struct demand *demand = ration->demand;
    const int64_t rest = ration->wanted - ration->granted;
    const int64_t jobs = limits_promise(accounts, demand, NULL, rest);
    ration->granted += jobs;
    /* Not both in one cycle, or the planner could not tell which job needs which machine. */
    if (rest > 0 && jobs == 0 && ration->blocked && !ration->has_room)
        ration->granted +=
            limits_promise_freed(accounts, demand, could_begin, rest, &demand->machines);
}

/* No room is made for these now, so they must not hold what others could use. */
static void find_backed_off(struct ration *rations, size_t count, const struct accounts *accounts,
                            const struct settings *settings)
{
    struct arena *arena = accounts->arena;
    struct pool pool = *accounts->pool;
    bool has_backoffs = false;
    for (size_t i = 0; i < pool.machine_count; i++)
        has_backoffs = has_backoffs || !is_blank(pool.machines[i].marks.backoffs);
    pool.demands = arena_alloc(arena, count, sizeof *pool.demands);
    const struct estimates *none = estimates_learn(&(struct pool){0}, arena);
    if (!has_backoffs || arena->failed)
        return;
    for (pool.demand_count = 0; pool.demand_count < count; pool.demand_count++) {
        pool.demands[pool.demand_count] = *rations[pool.demand_count].demand;
        pool.demands[pool.demand_count].verdict = VERDICT_BLOCKED;
    }
    struct demand_plans plans = list_demand_plans(&pool, arena);
    if (!arena->failed)
        backoffs_read(&plans, &pool, settings, none, arena);
    for (size_t i = 0; i < count && !arena->failed; i++) {
        const struct demand_plan *plan = first_with_id(&plans, rations[i].demand->id);
        if (plan != NULL && plan->backoff_until > pool.cycle.time)
            rations[i].blocked = false;
    }
}

void grant_rations(struct ration *rations, size_t count, struct accounts *accounts,
                   const struct settings *settings)
{
    if (count == 0)
        return;
    const struct clearings clearings = list_clearings(accounts->pool, settings, accounts->arena);
    if (accounts->tree.root != NULL || accounts->pool->books.limit_count > 0)
        find_backed_off(rations, count, accounts, settings);
    if (accounts->arena->failed)
        return;
    /* What a clearing has cost is spent, so its jobs go before more urgent ones. */
    for (size_t i = 0; i < count; i++)
        grant_under_way(&rations[i], &clearings, accounts);
    for (int blocked = 1; blocked >= 0; blocked--) {
        for (size_t i = 0; i < count; i++) {
            if (rations[i].blocked == (blocked == 1))
                grant_rest(&rations[i], clearings.could_begin, accounts);
        }
    }
}
