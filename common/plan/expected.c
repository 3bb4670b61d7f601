#include "plan/expected.h"

struct demand_queue {
    const struct demand *first;
    const struct demand_plan **with_room; /* the members that fit, or have had a clearing */
    size_t count;
    int64_t idle;
    bool left_counted, all_counted;
    struct rooms left; /* by running wide jobs */
    struct rooms all;  /* with the free ones, and those of clearings */
};

struct demand_queues {
    const struct demand_plan *first;
    struct demand_queue **of; /* in step with the demands; NULL for one that is backed off */
    bool *listed;             /* likewise: it is among its queue's with_room */
    struct ending_wide_jobs ending;
};

const struct demand_queues *form_queues(const struct given *given,
                                        const struct machine_plan *machines,
                                        const struct demand_plans *demands)
{
    struct arena *arena = given->arena;
    struct index keys = {.arena = arena};
    struct demand_queue *all = arena_alloc(arena, demands->count, sizeof *all);
    struct demand_queues *queues = arena_alloc(arena, 1, sizeof *queues);
    if (queues == NULL || demands->count == 0)
        return queues;
    queues->first = demands->items;
    queues->of = arena_alloc(arena, demands->count, sizeof(struct demand_queue *));
    queues->listed = arena_alloc(arena, demands->count, sizeof(bool));
    EACH_MACHINE (given, machines, at) {
        if (!is_foreign(at) && !machine_is_stale(at->clearing.machine, given->now, given->settings))
            ending_jobs_add(&queues->ending, &given->forecaster, at->clearing.machine);
    }
    ending_jobs_trim(&queues->ending);
    for (size_t i = 0; i < demands->count && !arena->failed; i++) {
        const struct demand *demand = demands->items[i].demand;
        const int64_t key[] = {demand->match_count > 0 ? (intptr_t)demand->matches[0].classes : 0,
                               demand->shape.cpus, demand->shape.memory_mb / 1024,
                               demand->shape.gpus, shape_custom_key(demand->shape)};
        const size_t number = demands->items[i].backoff_until > given->now
                                  ? NOT_FOUND
                                  : index_add_bytes(&keys, key, sizeof key);
        if (number == NOT_FOUND)
            continue;
        if (all[number].first == NULL)
            all[number].first = demand;
        all[number].idle += demands->items[i].idle;
        queues->of[i] = &all[number];
        if (demands->items[i].fitting > 0 || demands->items[i].clearings != NULL)
            supply_changed(given, queues, &demands->items[i]);
    }
    for (size_t i = 0; i < keys.count && !arena->failed; i++)
        ending_jobs_claim(&queues->ending, all[i].first, all[i].idle);
    return queues;
}

static void add_clearings(const struct given *given, const struct demand_plan *demand,
                          struct rooms *rooms)
{
    rooms->in_step[0] += (float)MAX(demand->fitting - (demand->held - demand->coming), 0);
    for (const struct assignment *at = demand->clearings; at != NULL; at = at->next) {
        const struct forecast *forecast = clearing_forecast(given, at->clearing);
        for (size_t i = 0; i < forecast->count && i < (size_t)clearing_pending(at->clearing); i++)
            rooms->in_step[timeline_step(forecast->offers[i].wait)]++;
    }
}

struct supply expect_supply(const struct given *given, const struct demand_queues *queues,
                            const struct demand_plan *demand)
{
    struct demand_queue *queue = queues->of[demand - queues->first];
    if (queue == NULL)
        return (struct supply){.first = NEVER, .last = NEVER, .run_time = NEVER};
    if (!queue->left_counted)
        queue->left = ending_jobs_rooms(&queues->ending, queue->first, queue->idle);
    if (!queue->all_counted) {
        queue->all = queue->left;
        for (size_t i = 0; i < queue->count; i++)
            add_clearings(given, queue->with_room[i], &queue->all);
    }
    queue->left_counted = queue->all_counted = true;
    const int64_t run_time = mean_run_time(given->forecaster.estimates, demand->demand);
    return (struct supply){time_of_job(&queue->left, run_time, 1),
                           time_of_job(&queue->all, run_time, queue->idle), run_time, queue->all};
}

void supply_changed(const struct given *given, const struct demand_queues *queues,
                    const struct demand_plan *demand)
{
    struct demand_queue *queue = queues->of[demand - queues->first];
    bool *listed = &queues->listed[demand - queues->first];
    if (queue == NULL)
        return;
    queue->all_counted = false;
    if (!*listed && ARENA_PUSH(given->arena, queue->with_room, queue->count) != NULL)
        queue->with_room[queue->count - 1] = demand;
    *listed = true;
}
