#include "plan/expected.h"

struct request_queue {
    const struct demand *first;
    const struct ending_wide_jobs *ending;
    const struct request *with_room; /* a list of the members that fit, or have had a clearing */
    int64_t idle;
    bool left_counted, all_counted;
    struct rooms left; /* by running wide jobs */
    struct rooms all;  /* with the free ones, and those of clearings */
};

void form_queues(const struct given *given, const struct machine_plan *machines,
                 struct requests *requests)
{
    struct arena *arena = given->arena;
    struct index keys = {.arena = arena};
    struct request_queue *all = arena_alloc(arena, requests->count, sizeof *all);
    struct ending_wide_jobs *ending = arena_alloc(arena, 1, sizeof *ending);
    if (ending == NULL || requests->count == 0)
        return;
    EACH_MACHINE (given, machines, at) {
        if (!is_foreign(at) && !machine_is_away(at->clearing.machine, given->now, given->settings))
            ending_jobs_add(ending, given->forecaster, at->clearing.machine);
    }
    ending_jobs_trim(ending);
    for (size_t i = 0; i < requests->count && !arena->failed; i++) {
        struct request *request = &requests->items[i];
        const struct demand *demand = request->demand;
        const int64_t key[] = {demand->match_count > 0 ? (intptr_t)demand->matches[0].classes : 0,
                               demand->shape.cpus, demand->shape.memory_mb / 1024,
                               demand->shape.gpus, shape_custom_key(demand->shape)};
        const size_t number =
            request->backoff_until != 0 ? NOT_FOUND : index_add_bytes(&keys, key, sizeof key);
        if (number == NOT_FOUND)
            continue;
        if (all[number].first == NULL)
            all[number] = (struct request_queue){.first = demand, .ending = ending};
        all[number].idle += request->rooms;
        request->queue = &all[number];
        if (request->fitting > 0)
            supply_changed(request);
    }
    for (size_t i = 0; i < keys.count && !arena->failed; i++)
        ending_jobs_claim(ending, all[i].first, all[i].idle);
}

static void add_clearings(const struct given *given, const struct request *request,
                          struct rooms *rooms)
{
    rooms->in_step[0] += (float)MAX(request->fitting - (request->held - request->coming), 0);
    for (const struct assignment *at = request->clearings; at != NULL; at = at->next) {
        const struct forecast *forecast = clearing_forecast(given, at->clearing);
        for (size_t i = 0; i < forecast->count && i < (size_t)clearing_pending(at->clearing); i++) {
            const size_t step = timeline_step(forecast->offers[i].wait);
            rooms->in_step[step]++;
            rooms->guessed[step] += forecast->offers[i].guessed ? 1 : 0;
        }
    }
}

struct supply expect_supply(const struct given *given, struct request *request)
{
    struct request_queue *queue = request->queue;
    if (queue == NULL)
        return (struct supply){.first = NEVER, .last = NEVER, .run_time = NEVER};
    if (!queue->left_counted)
        queue->left = ending_jobs_rooms(queue->ending, queue->first, queue->idle);
    if (!queue->all_counted) {
        queue->all = queue->left;
        for (const struct request *at = queue->with_room; at != NULL; at = at->next_with_room)
            add_clearings(given, at, &queue->all);
    }
    queue->left_counted = queue->all_counted = true;
    const int64_t run_time = mean_run_time(given->forecaster->estimates, request->demand);
    return (struct supply){time_of_job(&queue->left, run_time, 1),
                           time_of_job(&queue->all, run_time, queue->idle), run_time, queue->all};
}

bool first_is_guessed(const struct request *request, int64_t first)
{
    return request->queue != NULL && time_is_guessed(&request->queue->left, false, 1, first);
}

void supply_changed(struct request *request)
{
    struct request_queue *queue = request->queue;
    if (queue == NULL)
        return;
    queue->all_counted = false;
    if (!request->has_had_room) {
        request->next_with_room = queue->with_room;
        queue->with_room = request;
    }
    request->has_had_room = true;
}
