/* The planner's steps, in order. */
#include "policy/planner.h"

#include "base/text.h"

static void list_actions(struct planner *planner)
{
    struct plan *plan = planner->plan;
    for (const struct site *site = planner->sites; site < planner->sites + planner->site_count;
         site++) {
        struct action *action = site->verb == VERB_NONE
                                    ? NULL
                                    : ARENA_PUSH(planner->arena, plan->actions, plan->action_count);
        if (action != NULL)
            *action = (struct action){
                .verb = site->verb,
                .machine = site->machine->name,
                .startd = site->machine->startd,
                .drain_id = site->verb == VERB_CANCEL ? site->machine->drain_id : NULL,
                .reason = site->reason,
                .marks = site->marks,
                .expected_idle_core_hours = site->expected_idle_core_hours,
            };
    }
}

int plan_drain(const struct pool *pool, const struct settings *settings,
               const struct estimates *estimates, struct plan *plan, struct arena *arena,
               struct error *error)
{
    const bool switches_daemon = settings->method == METHOD_DEFRAG;
    struct planner planner = {
        .pool = pool,
        .settings = settings,
        .plan = plan,
        .arena = arena,
        .now = pool->cycle.time,
        .forecaster = {.estimates = estimates, .now = pool->cycle.time, .arena = arena},
        .sites = arena_alloc(arena, pool->machine_count, sizeof(struct site)),
        .site_count = pool->machine_count,
        .want_ids = {.arena = arena},
        .owner_names = {.arena = arena},
    };
    *plan = (struct plan){.cycle = pool->cycle,
                          .totals = {.method = settings->method},
                          .schedds = pool->schedds,
                          .schedd_count = pool->schedd_count};
    list_wants(&planner);
    if (arena_check(arena, error) < 0)
        return -1;
    for (size_t i = 0; i < pool->machine_count; i++) {
        planner.sites[i].machine = &pool->machines[i];
        planner.sites[i].marks = pool->machines[i].marks;
    }
    read_backoffs(&planner);
    list_fillers(&planner);
    survey(&planner);
    stop_clearings(&planner);
    set_limits(&planner);
    assign_clearings(&planner);
    if (settings->steer_defrag || !switches_daemon)
        choose_machines(&planner);
    tend_clearings(&planner);
    list_actions(&planner);
    if (switches_daemon)
        switch_daemon(&planner);
    write_notes(&planner);
    return arena_check(arena, error);
}
