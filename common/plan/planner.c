#include "plan/planner.h"

#include "demand/backoff.h"
#include "plan/steps.h"

static void add_action(struct plan *plan, struct action action, struct arena *arena)
{
    struct action *added =
        action.verb == VERB_NONE ? NULL : ARENA_PUSH(arena, plan->actions, plan->action_count);
    if (added != NULL)
        *added = action;
}

static struct action action_on(const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    return (struct action){.verb = plan->verb,
                           .machine = machine->name,
                           .startd = machine->startd,
                           .address = machine->address,
                           .shares_startd = machine->type == SLOT_SHARED,
                           .drain_id = plan->verb == VERB_CANCEL ? machine->drain_id : NULL,
                           .code = plan->reason.code,
                           .reason = plan->reason.text,
                           .marks =
                               plan->verb == VERB_KEEP ? (struct marks){0} : plan->clearing.marks,
                           .keep = plan->keep,
                           .expected_idle_core_hours = plan->expected_idle_core_hours};
}

int plan_drain(const struct pool *pool, const struct settings *settings,
               const struct estimates *estimates, cost_function cost, struct plan *plan,
               struct arena *arena, struct error *error)
{
    struct demand_plans demands = list_demand_plans(pool, arena);
    const struct backfill backfill =
        demands.count > 0 ? find_backfill(pool, settings, estimates, arena) : (struct backfill){0};
    const struct given given = {
        pool,
        settings,
        pool->cycle.time,
        forecaster_new(pool, estimates, backfill.shortest, 0, arena),
        forecaster_new(pool, estimates, 0, settings->max_duration, arena),
        forecaster_new(pool, estimates, 0, 2 * settings->max_duration, arena),
        cost,
        arena};
    struct machine_plan *machines = find_clearings(&given);
    if (!arena->failed)
        backoffs_read(&demands, pool, settings, estimates, arena);
    if (arena_check(arena, error) < 0)
        return -1;
    stop_clearings(&given, machines, &demands);
    struct budget budget = budget_of(pool, &demands, settings, arena);
    struct rivals rivals = find_rivals(&given, &demands);
    const char *awaited_schedd = assign_clearings(&given, &rivals, machines, &demands, &budget);
    const struct demand_queues *queues = form_queues(&given, machines, &demands);
    if (arena_check(arena, error) < 0)
        return -1;
    if (planner_chooses_machines(settings))
        choose_machines(&given, &rivals, queues, machines, &demands, &budget);
    continue_clearings(&given, &backfill, machines, &budget);
    keep_left_room(&given, &demands, &budget, machines);

    *plan = (struct plan){.cycle = pool->cycle,
                          .totals = {.method = settings->method},
                          .schedds = pool->schedds,
                          .schedd_count = pool->schedd_count};
    EACH_MACHINE (&given, machines, at) {
        if (at->verb != VERB_NONE)
            add_action(plan, action_on(at), arena);
    }
    if (settings->method == METHOD_DEFRAG)
        add_action(plan, switch_defrag(&given, machines, &budget, &demands), arena);
    list_clearings(&given, machines, plan);
    write_notes(&given, &demands, queues, &budget, awaited_schedd, plan);
    return arena_check(arena, error);
}
