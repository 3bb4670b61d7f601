#include "demand/demand_plan.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>
#include <sys/param.h>

static bool could_run(const struct demand *demand)
{
    return demand->verdict == VERDICT_FITS || demand->verdict == VERDICT_BLOCKED ||
           demand->verdict == VERDICT_WAITING_TURN;
}

/* Verdicts gate new clearings only. One under way lasts while it has idle jobs that may run. */
static bool is_wanted(const struct demand *demand, const struct index *under_way)
{
    return could_run(demand) || (demand->wide && demand->verdict != VERDICT_LIMITED &&
                                 index_find(under_way, or_blank(demand->id)) != NOT_FOUND);
}

static bool same_matches(const struct demand *a, const struct demand *b)
{
    return a->match_count == b->match_count && a->not_before == b->not_before &&
           (a->match_count == 0 ||
            memcmp(a->matches, b->matches, a->match_count * sizeof *a->matches) == 0);
}

static struct demand_plan *plan_for(struct demand_plans *plans, const struct demand *demand)
{
    const size_t number = index_add(&plans->ids, or_blank(demand->id));
    if (number == NOT_FOUND)
        return NULL;
    struct demand_plan **link = &plans->first_with_id[number];
    while (*link != NULL && !same_matches((*link)->demand, demand))
        link = &(*link)->same_id;
    if (*link == NULL) {
        *link = &plans->items[plans->count++];
        (*link)->demand = demand;
    }
    return *link;
}

/* Each host of a parallel job counts as a job. Such jobs get room one after another. */
static void add_part(struct demand_plan *plan, const struct demand *part)
{
    const int64_t hosts = MAX(part->hosts, 1);
    const int64_t count = part->hosts > 1 && part->verdict != VERDICT_FITS
                              ? hosts
                              : MIN(part->count, QUANTITY_MAX / hosts) * hosts;
    const int64_t ready = part->verdict == VERDICT_FITS ? count : MIN(part->hosts_ready, count);
    plan->idle += count;
    if (same_text(part->code, CODE_RESERVED))
        plan->reserved = part->reason;
    plan->fitting += ready;
    plan->blocked += part->verdict == VERDICT_BLOCKED ? count - ready : 0;
    plan->in_turn += part->verdict == VERDICT_WAITING_TURN ? count - ready : 0;
}

struct demand_plans list_demand_plans(const struct pool *pool, struct arena *arena)
{
    const size_t most = pool->demand_count;
    struct demand_plans plans = {.items = arena_alloc(arena, most, sizeof *plans.items),
                                 .ids = {.arena = arena},
                                 .first_with_id =
                                     arena_alloc(arena, most, sizeof(struct demand_plan *))};
    struct owner_plan *owners = arena_alloc(arena, most, sizeof *owners);
    struct index under_way = {.arena = arena};
    struct index names = {.arena = arena};
    const struct machine *end = pool->machines + pool->machine_count;
    for (const struct machine *at = pool->machines; at < end; at++) {
        if (phase_holds(phase_of(at, &at->marks, pool->cycle.time)) && !is_blank(at->marks.demand))
            index_add(&under_way, at->marks.demand);
    }
    for (size_t i = 0; i < most && !arena->failed; i++) {
        const struct demand *demand = &pool->demands[i];
        struct demand_plan *plan = is_wanted(demand, &under_way) ? plan_for(&plans, demand) : NULL;
        const size_t owner =
            plan == NULL ? NOT_FOUND : index_add(&names, or_blank(plan->demand->owner));
        if (owner == NOT_FOUND)
            continue;
        plan->owner = &owners[owner];
        add_part(plan, demand);
    }
    for (const struct machine *at = pool->machines; at < end; at++) {
        const size_t owner =
            at->marks.since == 0 ? NOT_FOUND : index_find(&names, or_blank(at->marks.owner));
        if (owner != NOT_FOUND)
            owners[owner].last_served = MAX(owners[owner].last_served, at->marks.since);
    }
    return plans;
}

struct demand_plan *first_with_id(const struct demand_plans *plans, const char *id)
{
    const size_t number = index_find(&plans->ids, or_blank(id));
    return number == NOT_FOUND ? NULL : plans->first_with_id[number];
}

int64_t unserved(const struct demand_plan *plan)
{
    return MAX(MIN(plan->blocked - plan->coming, plan->idle - plan->held), 0);
}

uint64_t width_bit(struct shape shape)
{
    return UINT64_C(1) << (63 - __builtin_clzll((uint64_t)shape.cpus | 1));
}
