/* One cycle of elbowroom: what snapshot would see goes to the planner, whose plan is applied. */
#include "booked.h"

#include "base/text.h"
#include "base/units.h"
#include "demand/verdicts.h"
#include "plan/planner.h"
#include "reservation/marks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A real cycle learns afresh each time. After the first day, an hour changes very little. */
#define RELEARN_SECONDS HOUR

static void add_demand(struct world *world, const struct queue *queue)
{
    struct demand *demand = &world->demands[world->pool.demand_count++];
    *demand = queue->demand;
    demand->count = queue->count;
    demand->queued = queue_oldest(world, queue);
    demand->limit = queue_limit(world, queue);
}

static void take_snapshot(struct world *world, int64_t now)
{
    struct pool *pool = &world->pool;
    pool->cycle.time = now;
    pool->demands = world->demands;
    pool->demand_count = 0;
    queues_sort(world);
    books_rank_submitters(world);
    for (size_t i = 0; i < world->waiting_count; i++)
        add_demand(world, world->waiting[i]);
    for (size_t i = 0; i < world->endless_count; i++)
        add_demand(world, world->endless[i]);
    for (size_t i = 0; i < pool->machine_count; i++)
        pool->machines[i].heard = now;
    if (world->section_count > 0 && !world->trial->policy->plain_drain)
        booked_snapshot(world, now);
    pool->runtimes = world->history;
    pool->runtime_count = MIN(world->finished, (size_t)world->settings.history_jobs);
}

static int learn(struct world *world, int64_t now, struct error *error)
{
    const int64_t good_for = MIN(RELEARN_SECONDS, (now - world->trial->start) / 20);
    if (world->estimates != NULL && now - world->learned < good_for)
        return 0;
    arena_reset(&world->estimates_arena);
    world->estimates = estimates_learn(&world->pool, &world->estimates_arena);
    world->learned = now;
    return world->estimates == NULL ? fail_memory(error) : 0;
}

static int by_name(const void *name, const void *machine)
{
    return strcmp(name, ((const struct machine *)machine)->name);
}

static struct node *find_node(struct world *world, const char *name)
{
    const struct pool *pool = &world->pool;
    const struct machine *machine =
        bsearch(name, pool->machines, pool->machine_count, sizeof *machine, by_name);
    return machine == NULL ? NULL : &world->nodes[machine - pool->machines];
}

static void write_marks(struct world *world, struct node *node, const struct action *action)
{
    for (enum place place = 0; place < PLACES; place++) {
        if (!action_writes(action, place))
            continue;
        node->enforced[place] = action->reservations[place];
        marks_keep(&node->enforced[place], &world->strings);
        node->machine->reservations[place] = node->enforced[place];
    }
}

static void switch_daemon(struct world *world, const struct action *action, int64_t now)
{
    struct cycle *cycle = &world->pool.cycle;
    const bool on = action->verb == VERB_DEFRAG_ON;
    if (on && cycle->defrag != DAEMON_ON)
        cycle->defrag_since = now;
    if (!on)
        cycle->defrag_since = 0;
    cycle->defrag = on ? DAEMON_ON : DAEMON_OFF;
    world->orders_lapse = now + world->settings.lease;
    for (size_t i = 0; i < world->pool.machine_count; i++)
        world->nodes[i].ordered = false;
    const char *rest = action->machines;
    for (const char *name; (name = list_next(&world->cycle_arena, &rest, " ")) != NULL;) {
        struct node *node = find_node(world, name);
        if (node != NULL)
            node->ordered = true;
    }
}

static int apply(struct world *world, const struct action *action, int64_t now, struct error *error)
{
    if (action->verb == VERB_DEFRAG_ON || action->verb == VERB_DEFRAG_OFF) {
        switch_daemon(world, action, now);
        return 0;
    }
    struct node *node = find_node(world, or_blank(action->machine));
    if (node == NULL)
        return fail(error, "the plan names an unknown machine, %s", or_blank(action->machine));
    if (is_for_booking(action)) {
        booked_apply(world, node, action, now);
        return 0;
    }
    node_count_idle(world, node, now);
    write_marks(world, node, action);
    node_note_room(node, now);
    ad_send(node);
    if (action_starts_clearing(action, &world->pool.cycle)) {
        world->clearings++;
        due_begin(node, now);
    }
    due_check(world, node, now);
    if (action->verb == VERB_DRAIN)
        node_drain(world, node, DRAIN_REASON, now);
    if (action->verb == VERB_CANCEL)
        node_stop_drain(world, node, now);
    return 0;
}

static int record(struct world *world, struct plan *plan, bool dry_run, struct error *error)
{
    for (size_t i = 0; i < plan->action_count; i++)
        plan->actions[i].outcome = dry_run ? OUTCOME_DRY_RUN : OUTCOME_DONE;
    if (plan_account(&world->pool, &world->settings, plan, &world->cycle_arena, error) < 0)
        return -1;
    return ledger_append(world->trial->ledger, plan, dry_run, error);
}

/* With no wide job idle, no booking and no clearing under way, the plan is empty. */
static bool has_work(const struct world *world, int64_t now)
{
    if (world->wide_idle > 0 || world->pool.cycle.defrag == DAEMON_ON ||
        (world->section_count > 0 && !world->trial->policy->plain_drain))
        return true;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        if (node_keeps_room(&world->nodes[i]) || world->pool.machines[i].draining ||
            world->pool.machines[i].reservations[PLACE_KEEP].until > now)
            return true;
    }
    return false;
}

int elbowroom_cycle(struct world *world, int64_t now, struct error *error)
{
    /* Beside a peer, elbowroom only watches, as on a site's first day. */
    const bool dry_run = world->trial->policy->method == METHOD_NONE;
    if (world->trial->policy->plain_drain)
        plain_drain(world, now);
    if (world->trial->ledger == NULL && (dry_run || !has_work(world, now)))
        return 0;
    struct plan plan = {0};
    struct arena *arena = &world->cycle_arena;
    arena_reset(arena);
    take_snapshot(world, now);
    if (learn(world, now, error) < 0 ||
        analyze_demand(&world->pool, &world->settings, arena, error) < 0 ||
        plan_drain(&world->pool, &world->settings, world->estimates, machine_cost, &plan, arena,
                   error) < 0 ||
        (world->trial->ledger != NULL && record(world, &plan, dry_run, error) < 0))
        return -1;
    for (size_t i = 0; i < plan.action_count && !dry_run; i++) {
        if (apply(world, &plan.actions[i], now, error) < 0)
            return -1;
    }
    booked_forget(world, &plan);
    return arena_check(arena, error);
}
