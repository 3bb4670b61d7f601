/*
 * When a demand's jobs will start if no more machines are cleared: in free room, in room on its
 * way, and in the room that wide jobs leave, each of which serves again after one run time.
 */
#include "policy/planner.h"

#include "base/units.h"
#include "policy/room.h"
#include "policy/timeline.h"

#include <stdlib.h>
#include <sys/param.h>

#define CASES 8
#define LEAVER_LIMIT 2048 /* the soonest; counting on fewer only errs towards clearing */

/* Wants of one size that match the same machines queue for the same room. */
struct lane {
    const struct demand *demand; /* the first */
    struct want **wants;
    size_t want_count;
    int64_t idle;
    bool counted;
    float left[TIMELINE_STEPS]; /* rooms that running wide jobs leave to it */
};

/* A running wide job whose end can be foreseen. */
struct leaver {
    const struct machine *machine;
    const struct job *job;
    uint8_t steps[CASES];
    int64_t claimants; /* idle jobs that could use its room */
};

struct leavers {
    struct leaver *items;
    size_t count;
};

static int soonest_first(const void *left, const void *right)
{
    const struct leaver *a = left;
    const struct leaver *b = right;
    if (a->steps[CASES / 2] != b->steps[CASES / 2])
        return a->steps[CASES / 2] - b->steps[CASES / 2];
    if (a->machine != b->machine)
        return a->machine < b->machine ? -1 : 1;
    return (a->job > b->job) - (a->job < b->job);
}

static void list_leavers(struct planner *planner, struct leavers *leavers)
{
    for (const struct site *site = planner->sites; site < planner->sites + planner->site_count;
         site++) {
        const struct machine *machine = site->machine;
        for (size_t i = 0; i < machine->job_count && !site->stale && !site->foreign; i++) {
            const struct job *job = &machine->jobs[i];
            if (!job->wide)
                continue;
            const struct outlook outlook =
                job_outlook(planner->forecaster.estimates, job, planner->now);
            struct leaver *leaver =
                outlook.known ? ARENA_PUSH(planner->arena, leavers->items, leavers->count) : NULL;
            if (leaver == NULL)
                continue;
            *leaver = (struct leaver){.machine = machine, .job = job};
            for (size_t step = 0; step < CASES; step++)
                leaver->steps[step] =
                    (uint8_t)timeline_step(outlook_remaining(&outlook, step, CASES));
        }
    }
    if (leavers->count > LEAVER_LIMIT) {
        qsort(leavers->items, leavers->count, sizeof *leavers->items, soonest_first);
        leavers->count = LEAVER_LIMIT;
    }
}

static int64_t rooms_left(const struct leaver *leaver, const struct demand *demand)
{
    const struct shape *need = demand_need(demand, leaver->machine);
    if (need == NULL || !is_as_large(leaver->job, leaver->machine, *need))
        return 0;
    return MAX(shape_count(leaver->job->shape, *need), 1);
}

static void join_lane(struct planner *planner, struct want *want, struct index *keys,
                      struct lane *lanes)
{
    const struct demand *demand = want->demand;
    const int64_t key[] = {demand->match_count > 0 ? (intptr_t)demand->matches[0].classes : 0,
                           demand->shape.cpus, demand->shape.memory_mb / 1024, demand->shape.gpus};
    const size_t number = index_add_bytes(keys, key, sizeof key);
    if (number == NOT_FOUND)
        return;
    struct lane *lane = &lanes[number];
    struct want **member = ARENA_PUSH(planner->arena, lane->wants, lane->want_count);
    if (member == NULL)
        return;
    *member = want;
    want->lane = lane;
    if (lane->demand == NULL)
        lane->demand = demand;
    lane->idle += want->idle;
}

static void form_lanes(struct planner *planner)
{
    struct index keys = {.arena = planner->arena};
    struct lane *lanes = arena_alloc(planner->arena, planner->want_count, sizeof *lanes);
    struct leavers *leavers = planner->leavers = arena_alloc(planner->arena, 1, sizeof *leavers);
    if (lanes == NULL || leavers == NULL)
        return;
    list_leavers(planner, leavers);
    for (size_t i = 0; i < planner->want_count; i++) {
        if (planner->wants[i].backoff_until <= planner->now)
            join_lane(planner, &planner->wants[i], &keys, lanes);
    }
    for (size_t i = 0; i < keys.count && !planner->arena->failed; i++) {
        for (size_t j = 0; j < leavers->count; j++) {
            if (rooms_left(&leavers->items[j], lanes[i].demand) > 0)
                leavers->items[j].claimants += lanes[i].idle;
        }
    }
}

/* Lanes that could use the same room share it by the length of their queues. */
static void count_left(const struct leavers *leavers, struct lane *lane)
{
    lane->counted = true;
    for (const struct leaver *at = leavers->items; at < leavers->items + leavers->count; at++) {
        const float rooms = (float)rooms_left(at, lane->demand);
        for (size_t i = 0; i < CASES && rooms > 0; i++)
            lane->left[at->steps[i]] += rooms * (float)lane->idle / (float)at->claimants / CASES;
    }
}

static void add_clearings(struct planner *planner, const struct want *want, float *rooms)
{
    rooms[0] += (float)MAX(want->fitting - (want->held - want->coming), 0);
    for (struct site *site = want->clearings; site != NULL; site = site->next) {
        const struct forecast *forecast = site_forecast(planner, site, site->marks.shape);
        for (size_t i = 0; i < forecast->count && i < (size_t)pending(site); i++)
            rooms[timeline_step(forecast->offers[i].wait)]++;
    }
}

static int64_t mean_run_time(const struct planner *planner, const struct demand *demand)
{
    const struct outlook outlook = outlook_of(planner->forecaster.estimates, demand->owner,
                                              demand->shape.cpus, demand->limit, 0);
    int64_t sum = 0;
    for (size_t i = 0; i < CASES; i++)
        sum += outlook_remaining(&outlook, i, CASES);
    return outlook.known ? MAX(sum / CASES, 1) : NEVER;
}

static double started_by(const float *rooms, int64_t run_time, int64_t time)
{
    double jobs = 0;
    for (size_t step = 0; step < TIMELINE_STEPS && timeline_middle(step) <= time; step++) {
        const int64_t turns = rooms[step] > 0 ? 1 + (time - timeline_middle(step)) / run_time : 0;
        jobs += rooms[step] * (double)turns;
    }
    return jobs;
}

static int64_t time_of_job(const float *rooms, int64_t run_time, int64_t number)
{
    const double wanted = (double)number - 0.5;
    int64_t low = 0;
    int64_t high = 365 * DAY;
    if (started_by(rooms, run_time, high) < wanted)
        return NEVER;
    while (high - low > MINUTE) {
        const int64_t middle = (low + high) / 2;
        if (started_by(rooms, run_time, middle) >= wanted)
            high = middle;
        else
            low = middle;
    }
    return high;
}

struct supply expect_supply(struct planner *planner, struct want *want)
{
    if (planner->leavers == NULL)
        form_lanes(planner);
    struct lane *lane = want->lane;
    if (lane == NULL || planner->arena->failed)
        return (struct supply){NEVER, NEVER, NEVER};
    if (!lane->counted)
        count_left(planner->leavers, lane);
    float rooms[TIMELINE_STEPS];
    for (size_t step = 0; step < TIMELINE_STEPS; step++)
        rooms[step] = lane->left[step];
    const int64_t run_time = mean_run_time(planner, want->demand);
    const int64_t first = time_of_job(rooms, run_time, 1);
    for (size_t i = 0; i < lane->want_count; i++)
        add_clearings(planner, lane->wants[i], rooms);
    return (struct supply){first, time_of_job(rooms, run_time, lane->idle), run_time};
}
