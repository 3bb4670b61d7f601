#include "booked.h"

#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* An endless queue runs this long before anything counts, to mix job ages and fill the history. */
#define WARM_UP DAY

static void advance(struct world *world, int64_t now)
{
    queues_receive(world, now);
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        for (int64_t time; (time = MIN(node->next_event, node->ad_due)) <= now;) {
            node_advance(world, node, time);
            if (node->ad_due <= time)
                ad_send(node);
        }
    }
}

static void warm_up(struct world *world)
{
    const int64_t start = world->trial->start;
    fill_pool(world, start - WARM_UP);
    for (int64_t now = start - WARM_UP; now < start; now += world->knobs->negotiator_interval) {
        advance(world, now);
        negotiate(world, now);
    }
}

/* Returns whether the clock has come round, and if so winds it on. */
static bool is_due(int64_t *clock, int64_t interval, int64_t now)
{
    if (*clock > now)
        return false;
    *clock += interval;
    return true;
}

/* Brings `end` forward if every booking is over by then. */
static int run_clocks(struct world *world, int64_t *end, struct error *error)
{
    const struct trial *trial = world->trial;
    const struct knobs *knobs = world->knobs;
    /* Real daemons keep no step with each other, so each acts midway between the other's turns. */
    int64_t negotiator = trial->start;
    int64_t cron = negotiator + MIN(knobs->negotiator_interval, knobs->cycle_interval) / 2;
    int64_t daemon = negotiator + MIN(knobs->negotiator_interval, knobs->defrag_interval) / 2;
    int64_t hour = trial->start;
    for (int64_t now = trial->start; now < *end;
         now = MIN(MIN(negotiator, sections_next_event(world, now)), MIN(cron, daemon))) {
        advance(world, now);
        if (sections_watch(world, now, error) < 0)
            return -1;
        if (is_due(&negotiator, knobs->negotiator_interval, now))
            negotiate(world, now);
        if (is_due(&cron, knobs->cycle_interval, now) && elbowroom_cycle(world, now, error) < 0)
            return -1;
        if (is_due(&daemon, knobs->defrag_interval, now))
            daemon_poll(world, now);
        if (is_due(&hour, HOUR, now) && trial->progress != NULL)
            trial->progress(trial->context, trial, now - trial->start);
        if (trial->ledger == NULL && sections_are_over(world))
            *end = now;
    }
    advance(world, *end);
    return 0;
}

static int ascending(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void sum_up_dues(struct world *world, struct result *result)
{
    int64_t *percents = world->due_percents;
    const size_t count = world->due_count;
    if (count == 0)
        return;
    qsort(percents, count, sizeof *percents, ascending);
    result->rooms_due = (int64_t)count;
    for (size_t i = 0; i < count; i++)
        result->rooms_in_time += percents[i] <= 100;
    result->due_p10 = percents[count / 10];
    result->due_p90 = percents[count * 9 / 10];
}

static int sum_up(struct world *world, int64_t end, struct result *result, struct error *error)
{
    const struct workload *workload = world->workload;
    for (size_t i = 0; i < world->pool.machine_count; i++)
        node_count_idle(world, &world->nodes[i], end);
    result->clearing_idle_core_hours = world->clearing_core_seconds / HOUR;
    result->idle_core_hours = world->idle_core_seconds / HOUR;
    result->clearings = world->clearings;
    result->killed = world->killed;
    sections_finish(world, end);
    sum_up_dues(world, result);
    int64_t *waits = arena_alloc(&world->arena, workload->job_count, sizeof *waits);
    if (waits == NULL)
        return fail_memory(error);
    size_t count = 0;
    double total = 0;
    for (size_t i = 0; i < workload->job_count; i++) {
        if (!world->queues[workload->jobs[i].group].demand.wide)
            continue;
        const int64_t started = world->first_started[i];
        result->never_started += started == 0;
        waits[count] =
            (started == 0 ? end : started) - world->trial->start - workload->jobs[i].time;
        total += (double)waits[count++];
    }
    result->wide_jobs = (int64_t)count;
    if (count > 0) {
        qsort(waits, count, sizeof *waits, ascending);
        result->mean_wait = llround(total / (double)count);
        result->p95_wait = waits[howmany(95 * count, 100) - 1];
    }
    return arena_check(&world->arena, error);
}

int run_trial(const struct trial *trial, struct result *result, struct error *error)
{
    struct world world;
    int64_t end = trial->start + trial->workload->length;
    int status = world_init(&world, trial, error);
    *result = (struct result){0};
    world.result = result;
    if (status == 0 && world.endless_count > 0)
        warm_up(&world);
    if (status == 0)
        status = run_clocks(&world, &end, error);
    if (status == 0)
        status = sum_up(&world, end, result, error);
    world_free(&world);
    return status;
}
