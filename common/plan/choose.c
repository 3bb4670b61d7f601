/* Decides for whom room is made, where, and whether it is worth its idle cores. */
#include "plan/steps.h"

#include "demand/backoff.h"
#include "demand/turns.h"
#include "plan/in_time.h"
#include "plan/obstacles.h"
#include "plan/short_list.h"

#include <inttypes.h>

/* A clearing moves only to a machine that costs less than this share, and this much less. */
#define MOVE_SHARE 0.5
#define MOVE_CORE_HOURS 2.0

struct choosing {
    const struct given *given;
    const struct demand_queues *queues;
    struct machine_plan *machines;
    struct demand_plans *demands;
    struct budget *budget;
    struct rankings rankings;
    bool *hopeless; /* in step with the demands: no machine can begin for it in this plan */
    struct rivals *rivals;
};

/* The room for one more job: on a machine that begins, or on one that is clearing already. */
struct choice {
    struct machine_plan *machine;
    struct offer offer;
    double cost;
    bool last_resort;               /* a waiting wide job fits the machine's free cores now */
    const struct machine *too_slow; /* the first that was passed over for that */
};

static void consider(const struct choosing *choosing, const struct clearing *clearing,
                     struct shape need, size_t job, struct choice *best)
{
    const struct given *given = choosing->given;
    const struct machine *machine = clearing->machine;
    const struct forecast *forecast = forecast_room(&given->forecaster, machine, need, job + 1);
    if (job >= forecast->count ||
        (job > 0 && !accepts_after(machine, given->now, forecast->offers[job].due)))
        return;
    const struct offer offer =
        whole_forecast(&given->forecaster, given->settings->method, machine, forecast, job);
    struct choice choice = {&choosing->machines[machine - given->pool->machines], offer,
                            given->cost(given->settings, machine, offer), false, NULL};
    if (best->machine == NULL || best->last_resort || choice.cost < best->cost ||
        (choice.cost == best->cost && choice.machine < best->machine))
        *best = choice;
}

static void consider_fresh(struct choosing *choosing, const struct demand *demand, bool promised,
                           struct choice *best)
{
    const struct given *given = choosing->given;
    const struct short_list list =
        short_list(given, choosing->machines, &choosing->rankings, demand, promised);
    /* For a deferred job, the question is not asked until its clearing could begin. */
    const int64_t seconds = MAX(given->settings->max_duration, demand->not_before - given->now);
    for (size_t i = 0; i < list.count; i++) {
        const struct machine *machine = list.items[i]->machine;
        if (room_is_in_time(given, machine, demand, seconds))
            consider(choosing, list.items[i], *demand_need(demand, machine), 0, best);
        else if (best->too_slow == NULL)
            best->too_slow = machine;
    }
}

static struct choice best_fresh(struct choosing *choosing, const struct demand *demand)
{
    struct choice best = {0};
    consider_fresh(choosing, demand, false, &best);
    if (best.machine == NULL) {
        consider_fresh(choosing, demand, true, &best);
        best.last_resort = true;
    }
    return best;
}

static struct choice best_choice(struct choosing *choosing, const struct demand_plan *demand)
{
    /* Another job can wait for a cheaper machine to be allowed. A parallel job's hosts cannot. */
    const bool must_share = demand->demand->hosts > 1 && demand->clearings != NULL &&
                            start_refusal(choosing->budget).code != NULL;
    struct choice best = must_share ? (struct choice){0} : best_fresh(choosing, demand->demand);
    for (const struct assignment *at = demand->clearings; at != NULL; at = at->next) {
        const struct clearing *clearing = at->clearing;
        if (clearing->whose == OURS && next_room_is_in_time(choosing->given, clearing))
            consider(choosing, clearing, clearing->marks.shape, (size_t)clearing_pending(clearing),
                     &best);
    }
    return best;
}

/* Each job that uses the room, one run time after another, is spared the wait of the last. */
static double hours_saved(struct supply supply, int64_t wait)
{
    if (supply.last <= wait)
        return 0;
    const int64_t uses = 1 + (supply.last - wait) / supply.run_time;
    return (double)uses * (hours(supply.last - wait) - hours((uses - 1) * supply.run_time) / 2);
}

static struct reason not_worth_it(const struct given *given, struct supply supply,
                                  struct offer offer)
{
    const double saved = hours_saved(supply, offer.wait);
    if (supply.last == NEVER || given->settings->wait_cost * saved > offer.idle_core_hours)
        return (struct reason){0};
    const char *last = format_duration(given->arena, supply.last);
    if (saved == 0)
        return REASON(given->arena, "room-coming",
                      "running wide jobs should leave enough room within %s, sooner than another "
                      "clearing would",
                      last);
    return REASON(given->arena, "not-worth-it",
                  "running wide jobs should leave enough room within %s; another clearing "
                  "would idle %.1f core-hours to save %.1f hours of waiting (see wait_cost)",
                  last, offer.idle_core_hours, saved);
}

/* A deferred job's room should stand ready when it may match, and not long before. */
static struct reason too_early(const struct given *given, const struct demand *demand,
                               struct offer offer)
{
    const struct settings *settings = given->settings;
    const int64_t lead =
        MIN(offer.late + settings->lease / 3, settings->max_duration - settings->grace);
    if (given->now + lead >= demand->not_before)
        return (struct reason){0};
    return REASON(given->arena, CODE_TOO_EARLY,
                  "it is deferred until %s, so a clearing need not begin before about %s",
                  format_utc(given->arena, demand->not_before),
                  format_utc(given->arena, demand->not_before - lead));
}

static void begin(struct choosing *choosing, struct machine_plan *machine,
                  struct demand_plan *demand)
{
    begin_clearing(choosing->given, machine, demand, choosing->budget);
    choosing->rankings.begun[machine - choosing->machines] = true;
}

/* A machine's plan as it was before it took on a job. */
struct before {
    struct machine_plan *machine;
    struct machine_plan plan;
};

/* Makes room for one more job, or returns why not. */
static struct reason serve_one(struct choosing *choosing, struct demand_plan *demand,
                               struct before *before)
{
    const struct given *given = choosing->given;
    struct budget *budget = choosing->budget;
    struct reason refusal = share_refusal(budget, demand);
    if (refusal.code == NULL)
        refusal = doubt_refusal(demand, given->arena);
    if (refusal.code != NULL)
        return refusal;
    const struct choice choice = best_choice(choosing, demand);
    const bool widens = choice.machine != NULL && clearing_is_open(&choice.machine->clearing);
    refusal = start_refusal(budget);
    if (refusal.code != NULL && !widens)
        return refusal;
    if (choice.machine == NULL) {
        /* As machines begin, others come onto the short list, and one of those may be in time. */
        choosing->hopeless[demand - choosing->demands->items] = choice.too_slow == NULL;
        return choice.too_slow != NULL
                   ? too_slow_to_begin(given, choice.too_slow,
                                       *demand_need(demand->demand, choice.too_slow))
                   : explain_obstacles(given, choosing->machines, demand->demand);
    }
    refusal = (struct reason){0};
    /* Room that wide jobs leave is not kept until a later time, or until more of it has come. */
    if (demand->demand->not_before > given->now)
        refusal = too_early(given, demand->demand, choice.offer);
    else if (demand->demand->hosts <= 1)
        refusal = not_worth_it(given, expect_supply(given, choosing->queues, demand), choice.offer);
    if (refusal.code == NULL)
        refusal = queue_jump_refusal(given, choosing->rivals, demand,
                                     choice.machine->clearing.machine, choice.offer);
    *before = (struct before){choice.machine, *choice.machine};
    if (refusal.code == NULL && widens) {
        clearing_uncount(budget, &choice.machine->assignment);
        choice.machine->clearing.marks.jobs++;
        clearing_count(budget, &choice.machine->assignment, demand);
    } else if (refusal.code == NULL) {
        begin(choosing, choice.machine, demand);
    }
    return refusal;
}

static void undo(struct choosing *choosing, struct demand_plan *demand, const struct before *before)
{
    clearing_uncount(choosing->budget, &before->machine->assignment);
    *before->machine = before->plan;
    choosing->rankings.begun[before->machine - choosing->machines] = before->plan.begins;
    if (clearing_is_open(&before->machine->clearing))
        clearing_count(choosing->budget, &before->machine->assignment, demand);
    else
        choosing->budget->starts_left++;
}

/* A parallel job gets room for all of its hosts, or for none. */
static struct reason serve(struct choosing *choosing, struct demand_plan *demand)
{
    struct arena *arena = choosing->given->arena;
    struct before only;
    if (demand->demand->hosts <= 1)
        return serve_one(choosing, demand, &only);
    const struct owner_plan owner = *demand->owner;
    struct before *steps = NULL;
    size_t count = 0;
    struct reason refusal = {0};
    while (refusal.code == NULL && unserved(demand) > 0 && ARENA_PUSH(arena, steps, count) != NULL)
        refusal = serve_one(choosing, demand, &steps[count - 1]);
    if (refusal.code == NULL || count == 1)
        return refusal;
    for (size_t i = count - 1; i-- > 0;)
        undo(choosing, demand, &steps[i]);
    *demand->owner = owner;
    return REASON(arena, "not-all-hosts",
                  "it needs room on %" PRId64 " more hosts at once, and only %zu can be had: %s",
                  unserved(demand), count - 1, refusal.text);
}

static bool wants_more(const struct choosing *choosing, const struct demand_plan *demand)
{
    /* At a limit on machines, only one that is clearing already can take on another job. */
    const bool may_start = choosing->budget->machines_left > 0 && choosing->budget->starts_left > 0;
    return !choosing->hopeless[demand - choosing->demands->items] &&
           demand->backoff_until <= choosing->given->now && unserved(demand) > 0 &&
           (may_start || demand->clearings != NULL);
}

/* Serves demands in turn until all have been refused. Returns whether any got something. */
static bool serve_round(struct choosing *choosing, struct turns *turns)
{
    bool served = false;
    turns_restart(turns);
    for (struct demand_plan *demand; (demand = turns_first(turns)) != NULL;) {
        if (!wants_more(choosing, demand) ||
            (demand->refusal = serve(choosing, demand)).code != NULL) {
            turns_drop_first(turns);
            continue;
        }
        supply_changed(choosing->given, choosing->queues, demand);
        turns_reorder(turns);
        served = true;
    }
    return served;
}

/* What it has cost so far is spent either way, so only the rest is compared. */
static bool move_if_better(struct choosing *choosing, struct machine_plan *machine)
{
    const struct given *given = choosing->given;
    const struct clearing *clearing = &machine->clearing;
    struct demand_plan *demand = machine->assignment.demand;
    struct choice present = {0};
    if (given->now - clearing->marks.since < MAX(given->settings->grace, 1) ||
        clearing->marks.ready != 0 || clearing->taken > 0 || demand->blocked == 0)
        return false;
    consider(choosing, clearing, clearing->marks.shape, 0, &present);
    if (present.machine == NULL || present.cost < MOVE_CORE_HOURS)
        return false;
    const struct choice other = best_fresh(choosing, demand->demand);
    if (other.machine == NULL || other.last_resort || other.cost >= MOVE_SHARE * present.cost ||
        other.cost > present.cost - MOVE_CORE_HOURS)
        return false;
    clearing_uncount(choosing->budget, &machine->assignment);
    end_clearing(given, machine, ENDING_UNNEEDED,
                 REASON(given->arena, "moved", "%s will have room for %s at far less cost",
                        other.machine->clearing.machine->name, demand->demand->id));
    begin(choosing, other.machine, demand);
    supply_changed(given, choosing->queues, demand);
    return true;
}

void choose_machines(const struct given *given, struct rivals *rivals,
                     const struct demand_queues *queues, struct machine_plan *machines,
                     struct demand_plans *demands, struct budget *budget)
{
    struct choosing choosing = {given,
                                queues,
                                machines,
                                demands,
                                budget,
                                rankings_new(given, demands),
                                arena_alloc(given->arena, demands->count, sizeof(bool)),
                                rivals};
    struct turns turns = turns_new(demands, given->arena);
    /* Each choice changes what is best for the rest, so go on until nothing changes. */
    for (bool changed = demands->count > 0 && !given->pool->cycle.paused;
         changed && !given->arena->failed;) {
        changed = false;
        EACH_MACHINE (given, machines, at) {
            if (clearing_is_open(&at->clearing) && at->assignment.demand != NULL &&
                budget->starts_left > 0 && budget->machines_left >= 0)
                changed = move_if_better(&choosing, at) || changed;
        }
        changed = serve_round(&choosing, &turns) || changed;
    }
}
