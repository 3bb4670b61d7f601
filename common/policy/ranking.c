/* Orders the machines roughly, once for each size of job, so that few need a full forecast. */
#include "policy/planner.h"

#include "base/units.h"

#include <stdlib.h>

struct rank {
    double cost;
    struct site *site;
};

struct ranking {
    struct rank *ranks;
    size_t count;
    size_t first; /* all before it have begun clearing */
};

struct rankings {
    struct index sizes;
    struct ranking *items;
    size_t count;
};

static int cheapest_first(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->site->machine->total.cpus != b->site->machine->total.cpus)
        return a->site->machine->total.cpus < b->site->machine->total.cpus ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

static void rank_machines(struct planner *planner, struct shape need, struct ranking *ranking)
{
    ranking->ranks = arena_alloc(planner->arena, planner->site_count, sizeof *ranking->ranks);
    if (ranking->ranks == NULL)
        return;
    for (struct site *site = planner->sites; site < planner->sites + planner->site_count; site++) {
        if (site->obstacle != OBSTACLE_NONE)
            continue;
        if (site->sketch == NULL)
            site->sketch = sketch_machine(&planner->forecaster, site->machine);
        if (site->sketch == NULL)
            return;
        const struct offer offer = sketch_offer(site->sketch, need);
        const double hours = (double)offer.wait / (double)HOUR;
        ranking->ranks[ranking->count++] =
            (struct rank){offer.idle_core_hours + (planner->settings->wait_cost + 1) * hours, site};
    }
    qsort(ranking->ranks, ranking->count, sizeof *ranking->ranks, cheapest_first);
}

static int magnitude(int64_t amount)
{
    return amount <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)amount - 1);
}

/* Jobs within a factor of two of each other share the ranking of the first that asks. */
static struct ranking *ranking_for(struct planner *planner, struct shape need)
{
    if (planner->rankings == NULL)
        planner->rankings = arena_alloc(planner->arena, 1, sizeof *planner->rankings);
    struct rankings *rankings = planner->rankings;
    if (rankings == NULL)
        return NULL;
    const int size[] = {magnitude(need.cpus), magnitude(need.memory_mb / 1024), need.gpus > 0};
    rankings->sizes.arena = planner->arena;
    const size_t number = index_add_bytes(&rankings->sizes, size, sizeof size);
    if (number < rankings->count)
        return &rankings->items[number];
    struct ranking *ranking = ARENA_PUSH(planner->arena, rankings->items, rankings->count);
    if (ranking != NULL)
        rank_machines(planner, need, ranking);
    return ranking;
}

size_t short_list(struct planner *planner, const struct want *want, struct site **list, size_t most)
{
    struct ranking *ranking = ranking_for(planner, want->demand->shape);
    size_t count = 0;
    if (ranking == NULL)
        return 0;
    while (ranking->first < ranking->count &&
           ranking->ranks[ranking->first].site->obstacle != OBSTACLE_NONE)
        ranking->first++;
    for (size_t i = ranking->first; i < ranking->count && count < most; i++) {
        struct site *site = ranking->ranks[i].site;
        const struct shape *need = demand_need(want->demand, site->machine);
        if (need != NULL && obstacle_for(site, *need) == OBSTACLE_NONE)
            list[count++] = site;
    }
    return count;
}
