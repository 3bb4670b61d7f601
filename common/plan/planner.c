#include "plan/planner.h"

#include "plan/steps.h"

void plan_add_action(struct plan *plan, struct action action, struct arena *arena)
{
    struct action *added =
        action.verb == VERB_NONE ? NULL : ARENA_PUSH(arena, plan->actions, plan->action_count);
    if (added != NULL)
        *added = action;
}

static struct action action_on(const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    struct action action = {.verb = plan->verb,
                            .machine = machine->name,
                            .startd = machine->startd,
                            .address = machine->address,
                            .shares_startd = machine->type == SLOT_SHARED,
                            .start_terms = machine->start_terms,
                            .drain_id = plan->verb == VERB_CANCEL ? machine->drain_id : NULL,
                            .code = plan->reason.code,
                            .reason = plan->reason.text,
                            .expected_idle_core_hours = plan->expected_idle_core_hours};
    if (plan->kept != NULL)
        memcpy(action.reservations, plan->kept, sizeof action.reservations);
    if (action_writes(&action, PLACE_CLEARING))
        action.reservations[PLACE_CLEARING] = plan->clearing.marks;
    if (plan->begins)
        action.progress = progress_of(plan->clearing.marks.shape, machine->free);
    return action;
}

int plan_drain(const struct pool *pool, const struct settings *settings,
               const struct estimates *estimates, cost_function cost, struct plan *plan,
               struct arena *arena, struct error *error)
{
    struct requests requests = request_waiting_jobs(pool, settings, arena);
    const bool booked = has_bookings(pool);
    const struct backfill backfill = requests.count > 0 || booked
                                         ? find_backfill(pool, settings, estimates, arena)
                                         : (struct backfill){0};
    const int64_t shortest = settings->method == METHOD_RESERVE ? backfill.shortest : 0;
    struct forecaster forecaster =
        forecaster_new(pool, estimates, shortest, settings->max_duration, arena);
    struct forecaster wary = forecaster_new(pool, estimates, shortest, NEVER, arena);
    const struct given given = {pool, settings, pool->cycle.time, &forecaster, &wary, cost, arena};
    struct machine_plan *machines = find_clearings(&given);
    if (arena_check(arena, error) < 0)
        return -1;
    *plan = (struct plan){.cycle = pool->cycle,
                          .totals = {.method = settings->method},
                          .schedds = pool->schedds,
                          .schedd_count = pool->schedd_count};
    if (booked)
        plan_bookings(&given, &backfill, machines, plan);
    stop_clearings(&given, machines, &requests);
    struct budget budget = budget_of(pool, &requests, settings, arena);
    struct rivals rivals = find_rivals(&given, &requests);
    form_queues(&given, machines, &requests);
    if (arena_check(arena, error) < 0)
        return -1;
    const char *awaited_schedd = assign_clearings(&given, &rivals, machines, &requests, &budget);
    if (planner_chooses_machines(settings))
        choose_machines(&given, &rivals, machines, &requests, &budget);
    continue_clearings(&given, &backfill, machines);
    keep_left_room(&given, &requests, budget, machines);

    EACH_MACHINE (&given, machines, at) {
        if (at->verb != VERB_NONE)
            plan_add_action(plan, action_on(at), arena);
    }
    if (settings->method == METHOD_DEFRAG)
        plan_add_action(plan, switch_defrag(&given, machines, &budget, &requests), arena);
    list_clearings(&given, machines, plan);
    write_notes(&given, &requests, &budget, awaited_schedd, plan);
    return arena_check(arena, error);
}
