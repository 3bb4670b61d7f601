#include "plan/short_list.h"

#include "forecast/timeline.h"
#include "plan/obstacles.h"
#include "request/sieve.h"

#include <stdlib.h>

struct rank {
    int64_t late; /* 0 if in time; else 1, until order_late asks how late */
    double cost;
    const struct machine_plan *machine;
    int64_t cpus, class_number; /* of that machine, which lies far away in memory */
};

struct ranking {
    struct rank *ranks;
    size_t count;
    struct shape need;
    bool late_in_order;
};

static int cheapest_first(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    if (a->late != b->late)
        return a->late < b->late ? -1 : 1;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->cpus != b->cpus)
        return a->cpus < b->cpus ? -1 : 1;
    return (a->machine > b->machine) - (a->machine < b->machine);
}

static struct ranking rank_machines(const struct given *given, const struct machine_plan *machines,
                                    struct rankings *rankings, struct shape need)
{
    struct ranking ranking = {
        .ranks = arena_alloc(given->arena, given->pool->machine_count, sizeof *ranking.ranks),
        .need = need};
    if (ranking.ranks == NULL)
        return ranking;
    for (size_t i = 0; i < given->pool->machine_count; i++) {
        const struct machine *machine = &given->pool->machines[i];
        if (rankings->count == 1)
            rankings->barred[i] = find_obstacle(given, &machines[i], NULL, NULL) != NULL;
        if (rankings->barred[i])
            continue;
        const struct offer offer =
            whole_offer(given->forecaster, method_on(machine, given->settings), machine,
                        rough_offer(given->wary, machine, need), 0);
        ranking.ranks[ranking.count++] = (struct rank){
            offer.due > given->settings->max_duration, rough_cost(given->settings, offer),
            &machines[i], machine->total.cpus, machine->class_number};
    }
    qsort(ranking.ranks, ranking.count, sizeof *ranking.ranks, cheapest_first);
    return ranking;
}

/* This takes a second forecast, and most short lists are full before they get so far. */
static void order_late(const struct given *given, struct ranking *ranking, size_t first)
{
    for (struct rank *at = ranking->ranks + first; at < ranking->ranks + ranking->count; at++) {
        const int64_t due =
            rough_offer(given->forecaster, at->machine->clearing.machine, ranking->need).due;
        at->late = timeline_step(due) <= timeline_step(given->settings->max_duration) ? 1 : due;
    }
    qsort(ranking->ranks + first, ranking->count - first, sizeof *ranking->ranks, cheapest_first);
    ranking->late_in_order = true;
}

static int magnitude(int64_t amount)
{
    return amount <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)amount - 1);
}

static bool is_promised(const struct machine *machine, const struct requests *requests,
                        const struct sieve *fitting)
{
    EACH_SIFTED (fitting, machine, &machine->free, i) {
        const struct shape *need = demand_need(requests->items[i].demand, machine);
        if (requests->items[i].fitting > 0 && need != NULL && shape_covers(machine->free, *need))
            return true;
    }
    return false;
}

struct rankings rankings_new(const struct given *given, const struct requests *requests)
{
    const struct pool *pool = given->pool;
    struct rankings rankings = {
        .sizes = {.arena = given->arena},
        .barred = arena_alloc(given->arena, pool->machine_count, sizeof(bool)),
        .promised = arena_alloc(given->arena, pool->machine_count, sizeof(bool))};
    struct sieve fitting = sieve_new(requests->count, given->arena);
    for (size_t i = 0; i < requests->count; i++) {
        if (requests->items[i].fitting > 0)
            sieve_add(&fitting, i, requests->items[i].demand);
    }
    for (size_t i = 0; rankings.promised != NULL && i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        rankings.promised[i] = is_promised(machine, requests, &fitting);
        rankings.any[rankings.promised[i] ? LAST_RESORT : FIRST_CHOICE] = true;
        rankings.any[AS_GUEST] |= machine->has_owners;
    }
    return rankings;
}

static bool is_guest(const struct match *match, const struct machine *machine)
{
    bool outranked = match->rank <= 0;
    for (size_t i = 0; machine->has_owners && i < machine->job_count; i++)
        outranked = outranked || machine->jobs[i].rank > match->rank;
    return machine->has_owners && outranked;
}

struct short_list short_list(const struct given *given, const struct machine_plan *machines,
                             struct rankings *rankings, const struct demand *demand,
                             enum preference preference)
{
    struct short_list list = {0};
    if (!rankings->any[preference])
        return list;
    /* Jobs within a factor of two of each other share the ranking of the first that asks. */
    const struct shape shape = demand->shape;
    const int64_t size[] = {magnitude(shape.cpus), magnitude(shape.memory_mb / 1024),
                            shape.gpus > 0, shape_custom_key(shape)};
    const size_t number = index_add_bytes(&rankings->sizes, size, sizeof size);
    if (number == rankings->count &&
        ARENA_PUSH(given->arena, rankings->items, rankings->count) != NULL)
        rankings->items[number] = rank_machines(given, machines, rankings, shape);
    if (number >= rankings->count)
        return list;
    struct ranking *ranking = &rankings->items[number];
    for (size_t i = 0; i < ranking->count && list.count < SHORT_LIST; i++) {
        if (ranking->ranks[i].late && !ranking->late_in_order)
            order_late(given, ranking, i);
        const struct machine_plan *machine = ranking->ranks[i].machine;
        if (rankings->promised[machine - machines] != (preference == LAST_RESORT))
            continue;
        const struct match *match = demand_match_in(demand, ranking->ranks[i].class_number);
        if (match != NULL &&
            (preference == LAST_RESORT ||
             (preference == AS_GUEST) == is_guest(match, machine->clearing.machine)) &&
            demand_may_clear(demand, machine->clearing.machine) &&
            find_obstacle(given, machine, demand, &match->shape) == NULL)
            list.items[list.count++] = &machine->clearing;
    }
    return list;
}
