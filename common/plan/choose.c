/* Decides for whom room is made, where, and whether it is worth its idle cores. */
#include "plan/steps.h"

#include "plan/in_time.h"
#include "plan/obstacles.h"
#include "plan/short_list.h"
#include "request/starving.h"
#include "request/turns.h"

#include <inttypes.h>

/* A clearing moves only to a machine that costs less than this share, and this much less. */
#define MOVE_SHARE 0.5
#define MOVE_CORE_HOURS 2.0

#define UNDONE_FREELY 256 /* rooms; so few take no time to speak of */

/* For rooms that are needed together. */
struct tries {
    size_t undone;         /* rooms that were planned, and given up for lack of the rest */
    int64_t most_together; /* that are still tried for */
};

struct choosing {
    const struct given *given;
    struct machine_plan *machines;
    struct requests *requests;
    struct budget *budget;
    struct rankings rankings;
    bool *hopeless; /* in step with the requests: no machine can begin for it in this plan */
    struct rivals *rivals;
    struct surveys surveys;
    struct tries first_tries, later_tries; /* of each owner, so that one cannot use up another's */
};

/* The room for one more job: on a machine that begins, or on one that is clearing already. */
struct choice {
    struct machine_plan *machine;
    struct offer offer;
    double cost;
    enum preference preference;
    const struct machine *too_slow; /* the first that was passed over for that */
};

static void consider(const struct choosing *choosing, const struct demand *demand,
                     const struct clearing *clearing, struct shape need, size_t job,
                     struct choice *best)
{
    const struct given *given = choosing->given;
    const struct machine *machine = clearing->machine;
    const struct forecast *forecast = forecast_room(given->forecaster, machine, need, job + 1);
    if (job >= forecast->count ||
        (job > 0 && forecast->offers[job].due >= accepted_for(demand, machine, given->now)))
        return;
    const enum method method = method_on(machine, given->settings);
    const struct offer offer = whole_forecast(given->forecaster, method, machine, forecast, job);
    const struct offer at_worst =
        forecast->hopeful ? whole_forecast(given->forecaster, method, machine,
                                           forecast_room(given->wary, machine, need, job + 1), job)
                          : offer;
    struct choice choice = {&choosing->machines[machine - given->pool->machines], offer,
                            given->cost(given->settings, machine, at_worst), FIRST_CHOICE, NULL};
    if (best->machine == NULL || best->preference != FIRST_CHOICE || choice.cost < best->cost ||
        (choice.cost == best->cost && choice.machine < best->machine))
        *best = choice;
}

static struct choice best_fresh(struct choosing *choosing, const struct request *request)
{
    const struct given *given = choosing->given;
    /* For room that is wanted later, the question is not asked until its clearing could begin. */
    const int64_t seconds =
        MAX(MAX(given->settings->max_duration, request->starved), request->from - given->now);
    struct choice best = {0};
    if (known_to_be_obstructed(given, &choosing->surveys, request->demand))
        return best;
    for (enum preference preference = 0; preference < PREFERENCES && best.machine == NULL;
         preference++) {
        const struct short_list list =
            short_list(given, choosing->machines, &choosing->rankings, request->demand, preference);
        for (size_t i = 0; i < list.count; i++) {
            const struct machine *machine = list.items[i]->machine;
            const struct shape need = *demand_need(request->demand, machine);
            if (room_is_in_time(given, machine, need, seconds))
                consider(choosing, request->demand, list.items[i], need, 0, &best);
            else if (best.too_slow == NULL)
                best.too_slow = machine;
        }
        best.preference = best.machine != NULL ? preference : FIRST_CHOICE;
    }
    return best;
}

static struct choice best_choice(struct choosing *choosing, const struct request *request)
{
    /* One room can wait for a cheaper machine to be allowed. Rooms that are needed together cannot.
     */
    const bool must_share = request->together > 1 && request->clearings != NULL &&
                            start_refusal(choosing->budget).code != NULL;
    struct choice best = must_share ? (struct choice){0} : best_fresh(choosing, request);
    for (const struct assignment *at = request->clearings; at != NULL; at = at->next) {
        const struct clearing *clearing = at->clearing;
        if (clearing->whose == OURS)
            consider(choosing, request->demand, clearing, clearing->marks.shape,
                     (size_t)clearing_pending(clearing), &best);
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

/* The room should stand ready when it is wanted, and not long before. */
static struct reason too_early(const struct given *given, const struct request *request,
                               struct offer offer)
{
    const struct settings *settings = given->settings;
    const int64_t lead =
        MIN(offer.late + settings->lease / 3, settings->max_duration - settings->grace);
    if (given->now + lead >= request->from)
        return (struct reason){0};
    return REASON(given->arena, CODE_TOO_EARLY,
                  "its room is not wanted until %s, so a clearing need not begin before about %s",
                  format_utc(given->arena, request->from),
                  format_utc(given->arena, request->from - lead));
}

/* Returns why this room is not worth making now, or no reason. */
static struct reason reason_against(struct choosing *choosing, struct request *request,
                                    const struct choice *choice)
{
    const struct given *given = choosing->given;
    struct reason refusal = {0};
    if (request->starved > 0)
        return refusal;
    /* Room that wide jobs leave is not kept until a later time, or until more of it has come. */
    if (takes_any_room(request, given->now))
        refusal = not_worth_it(given, expect_supply(given, request), choice->offer);
    else if (request->from > given->now)
        refusal = too_early(given, request, choice->offer);
    return refusal.code != NULL
               ? refusal
               : queue_jump_refusal(given, choosing->rivals, request,
                                    choice->machine->clearing.machine, choice->offer);
}

/* A machine's plan as it was before it took on a room. */
struct before {
    struct machine_plan *machine;
    struct machine_plan plan;
};

static const struct reason no_machine = {.code = ""};

/* What it learns of the machines is remembered, so no step may be left to undo. */
static struct reason explained(struct choosing *choosing, const struct request *request,
                               struct reason refusal)
{
    return refusal.code != no_machine.code ? refusal
                                           : explain_obstacles(choosing->given, choosing->machines,
                                                               &choosing->surveys, request->demand)
                                                 .reason;
}

/* Makes one more room, or returns why not, for `explained`. */
static struct reason serve_one(struct choosing *choosing, struct request *request,
                               struct before *before)
{
    const struct given *given = choosing->given;
    struct reason refusal = request_refusal(choosing->budget, request);
    if (refusal.code != NULL)
        return refusal;
    const struct choice choice = best_choice(choosing, request);
    const bool widens = choice.machine != NULL && clearing_is_open(&choice.machine->clearing);
    refusal = start_refusal(choosing->budget);
    if (refusal.code != NULL && !widens)
        return refusal;
    if (choice.machine == NULL) {
        /* As machines begin, others come onto the short list, and one of those may be in time. */
        choosing->hopeless[request - choosing->requests->items] = choice.too_slow == NULL;
        return choice.too_slow != NULL ? too_slow_to_begin(given, choice.too_slow, request)
                                       : no_machine;
    }
    refusal = reason_against(choosing, request, &choice);
    if (refusal.code != NULL)
        return refusal;
    *before = (struct before){choice.machine, *choice.machine};
    struct machine_plan draft = *choice.machine;
    if (widens)
        draft.clearing.marks.jobs++;
    else
        begin_clearing(given, &draft, request);
    commit(choosing->budget, choice.machine, draft);
    return refusal;
}

/* Rooms that are needed together are all made, or none. */
static struct reason serve(struct choosing *choosing, struct request *request)
{
    struct arena *arena = choosing->given->arena;
    struct before only;
    if (request->together <= 1)
        return explained(choosing, request, serve_one(choosing, request, &only));
    struct tries *tries =
        request->owner->tried_in_vain ? &choosing->later_tries : &choosing->first_tries;
    if (unserved(request) > tries->most_together)
        return REASON(arena, "not-all-hosts",
                      "it needs room on %" PRId64
                      " more hosts at once, and many parallel jobs before it could not get theirs",
                      unserved(request));
    const struct owner_plan owner = *request->owner;
    struct before *steps = NULL;
    size_t count = 0;
    struct reason refusal = {0};
    while (refusal.code == NULL && unserved(request) > 0 && ARENA_PUSH(arena, steps, count) != NULL)
        refusal = serve_one(choosing, request, &steps[count - 1]);
    if (refusal.code == NULL || count == 1)
        return explained(choosing, request, refusal);
    for (size_t i = count - 1; i-- > 0;)
        commit(choosing->budget, steps[i].machine, steps[i].plan);
    *request->owner = owner;
    request->owner->tried_in_vain = true;
    /* Tries in vain must not cost much more than the rest of the plan. */
    tries->undone += count;
    if (tries->undone > MAX(choosing->given->pool->machine_count, UNDONE_FREELY))
        tries->most_together = MIN(tries->most_together / 2, (int64_t)count - 1);
    return REASON(arena, "not-all-hosts",
                  "it needs room on %" PRId64 " more hosts at once, and only %zu can be had: %s",
                  unserved(request), count - 1, explained(choosing, request, refusal).text);
}

static bool wants_more(const struct choosing *choosing, const struct request *request)
{
    /* At a limit on machines, only one that is clearing already can take on another job. */
    const bool may_start = choosing->budget->machines_left > 0 && choosing->budget->starts_left > 0;
    return !choosing->hopeless[request - choosing->requests->items] && unserved(request) > 0 &&
           (may_start || request->clearings != NULL);
}

/* Serves requests in turn until all have been refused. Returns whether any got something. */
static bool serve_round(struct choosing *choosing, struct turns *turns)
{
    bool served = false;
    turns_restart(turns);
    for (struct request *request; (request = turns_first(turns)) != NULL;) {
        if (!wants_more(choosing, request) ||
            (request->refusal = serve(choosing, request)).code != NULL) {
            turns_drop_first(turns);
            continue;
        }
        turns_reorder(turns, request->owner);
        served = true;
    }
    return served;
}

/* Lets the clearings that a starving request has already last longer. Returns whether it has any.
 */
static bool prolong(struct choosing *choosing, struct request *request)
{
    const struct given *given = choosing->given;
    const struct assignment *next = request->clearings;
    for (const struct assignment *at; (at = next) != NULL;) {
        struct machine_plan *machine =
            &choosing->machines[at->clearing->machine - given->pool->machines];
        struct machine_plan draft = *machine;
        next = at->next;
        if (at->clearing->whose != OURS ||
            (request->together <= 1 && !may_serve_starving(choosing->budget, request)))
            continue;
        draft.clearing.marks.starved = request->starved;
        commit(choosing->budget, machine, draft);
    }
    return request->clearings != NULL;
}

/* Whether a starving request that got nothing keeps its turn, as that will soon change. */
static bool keeps_turn(struct choosing *choosing, const struct request *request)
{
    return request->together <= 1 && (start_refusal(choosing->budget).code != NULL ||
                                      (choosing->hopeless[request - choosing->requests->items] &&
                                       explain_obstacles(choosing->given, choosing->machines,
                                                         &choosing->surveys, request->demand)
                                           .will_pass));
}

/* Serves starving requests in turn, while there is a place. Returns whether one keeps its turn. */
static bool serve_starving(struct choosing *choosing, const struct starving *starving)
{
    for (size_t i = 0; i < starving->count; i++) {
        struct request *request = starving->items[i].request;
        struct reason refusal = {0};
        if (!may_serve_starving(choosing->budget, request))
            continue;
        request->starved = time_starved(request, choosing->given->now);
        if (!prolong(choosing, request) && unserved(request) > 0)
            request->refusal = refusal = serve(choosing, request);
        request->starved = 0;
        if (refusal.code != NULL && keeps_turn(choosing, request))
            return true;
    }
    return false;
}

/* What it has cost so far is spent either way, so only the rest is compared. */
static bool move_if_better(struct choosing *choosing, struct machine_plan *machine)
{
    const struct given *given = choosing->given;
    const struct clearing *clearing = &machine->clearing;
    struct request *request = machine->assignment.request;
    struct choice present = {0};
    if (given->now - clearing->marks.since < MAX(given->settings->grace, 1) ||
        clearing->marks.ready != 0 || clearing->taken > 0 || request->blocked == 0)
        return false;
    consider(choosing, request->demand, clearing, clearing->marks.shape, 0, &present);
    if (present.machine == NULL || present.cost < MOVE_CORE_HOURS)
        return false;
    const struct choice other = best_fresh(choosing, request);
    if (other.machine == NULL || other.preference != FIRST_CHOICE ||
        other.cost >= MOVE_SHARE * present.cost || other.cost > present.cost - MOVE_CORE_HOURS)
        return false;
    struct machine_plan draft = *machine;
    end_clearing(given, &draft, ENDING_UNNEEDED,
                 REASON(given->arena, "moved", "%s will have room for %s at far less cost",
                        other.machine->clearing.machine->name, request->demand->id));
    commit(choosing->budget, machine, draft);
    draft = *other.machine;
    begin_clearing(given, &draft, request);
    commit(choosing->budget, other.machine, draft);
    return true;
}

void choose_machines(const struct given *given, struct rivals *rivals,
                     struct machine_plan *machines, struct requests *requests,
                     struct budget *budget)
{
    struct choosing choosing = {given,
                                machines,
                                requests,
                                budget,
                                rankings_new(given, requests),
                                arena_alloc(given->arena, requests->count, sizeof(bool)),
                                rivals,
                                {.brackets = {.arena = given->arena}},
                                {0, QUANTITY_MAX},
                                {0, QUANTITY_MAX}};
    struct turns turns = turns_new(requests, given->arena);
    const struct starving starving =
        find_starving(requests, given->settings, given->now, given->arena);
    /* Each choice changes what is best for the rest, so go on until nothing changes. */
    for (bool changed = requests->count > 0 && !given->pool->cycle.paused;
         changed && !given->arena->failed;) {
        changed = false;
        /* A move starts a clearing's time anew, so it could keep a starving request out for ever.
         */
        const bool may_move = !serve_starving(&choosing, &starving);
        EACH_MACHINE (given, machines, at) {
            if (may_move && clearing_is_open(&at->clearing) && !is_for_starving(&at->clearing) &&
                at->assignment.request != NULL && budget->starts_left > 0 &&
                budget->machines_left >= 0)
                changed = move_if_better(&choosing, at) || changed;
        }
        changed = serve_round(&choosing, &turns) || changed;
    }
}
