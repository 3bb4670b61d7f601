/* With method = defrag: whether condor_defrag runs, and which machines it may drain. */
#include "plan/steps.h"

#include "base/text.h"
#include "demand/memo.h"
#include "request/starving.h"

#include <inttypes.h>
#include <string.h>

static struct action switch_on(const struct request *request, struct arena *arena)
{
    const struct demand *demand = request->demand;
    return (struct action){
        .verb = VERB_DEFRAG_ON,
        .reservations[PLACE_CLEARING] = {.demand = demand->id,
                                         .shape = request->clearings != NULL
                                                      ? request->clearings->clearing->marks.shape
                                                      : demand->shape},
        .code = "clearing",
        .reason = arena_printf(arena, "%" PRId64 " job%s of %s (%s) wait%s for room",
                               request->rooms, plural(request->rooms), demand->id,
                               shape_text(arena, demand->shape), request->rooms == 1 ? "s" : "")};
}

static struct action stay_on(const struct machine_plan *machine)
{
    const struct reservation *marks = &machine->clearing.marks;
    return (struct action){
        .verb = VERB_DEFRAG_ON,
        .reservations[PLACE_CLEARING] = {.demand = marks->demand, .shape = marks->shape},
        .code = machine->unseen.code,
        .reason = machine->unseen.text};
}

static struct action switch_off(const struct given *given, const struct requests *requests)
{
    const struct cycle *cycle = &given->pool->cycle;
    const bool silence_keeps_it_on =
        first_silent_schedd(given->pool) != NULL && !cycle->paused &&
        (cycle->defrag_since == 0 ||
         given->now - cycle->defrag_since < given->settings->max_duration);
    if (cycle->defrag == DAEMON_OFF || silence_keeps_it_on)
        return (struct action){.verb = VERB_NONE};
    const struct reason why =
        cycle->paused ? (struct reason){"paused", "elbowroom is paused"}
        : requests->count == 0
            ? (struct reason){"no-demand", "no wide job waits that a drain could help"}
            : (struct reason){"nothing-to-drain",
                              "no machine is to be drained for the wide jobs that wait"};
    return (struct action){.verb = VERB_DEFRAG_OFF, .code = why.code, .reason = why.text};
}

/* `context` is the machines' plans. */
static bool suits(const void *context, const struct demand *demand, const struct machine *machine)
{
    const struct machine_plan *plans = context;
    const struct shape *need = demand_need(demand, machine);
    return need != NULL && shape_covers(machine->total, *need) &&
           !is_foreign(&plans[machine - plans->clearing.machine]) && !machine->excluded;
}

/* Unsteered, the daemon picks the machines, so it runs whenever a demand could use one. */
static const struct request *unsteered_request(const struct given *given,
                                               const struct machine_plan *machines,
                                               const struct budget *budget,
                                               struct requests *requests)
{
    struct memo memo = memo_new(given->arena);
    for (struct request *at = requests->items; at < requests->items + requests->count; at++) {
        if (unserved(at) == 0 || at->backoff_until != 0)
            continue;
        /* The daemon's drains are not for one request, so a starving one gets them if none runs. */
        if (budget->machines_left == budget->machine_limit &&
            starves_at(at, given->settings) <= given->now)
            at->starved = time_starved(at, given->now);
        at->refusal =
            given->pool->cycle.paused ? start_refusal(budget) : request_refusal(budget, at);
        if (at->refusal.code == NULL &&
            !some_machine(&memo, given->pool, at->demand, suits, machines))
            at->refusal = (struct reason){
                "excluded", "each machine that suits it is left out by the machines setting, or "
                            "is being drained by somebody else"};
        if (at->refusal.code == NULL) {
            at->refusal = (struct reason){
                "unsteered", "condor_defrag is on, and chooses machines by the site's own knobs"};
            return at;
        }
    }
    return NULL;
}

struct action switch_defrag(const struct given *given, const struct machine_plan *machines,
                            const struct budget *budget, struct requests *requests)
{
    const bool paused = given->pool->cycle.paused;
    const bool steered = given->settings->steer_defrag;
    const struct request *urgent =
        steered ? NULL : unsteered_request(given, machines, budget, requests);
    const struct machine_plan *some = NULL;
    struct text names = {.arena = given->arena};
    EACH_MACHINE (given, machines, at) {
        const struct machine *machine = at->clearing.machine;
        const struct request *request = at->assignment.request;
        if (!clearing_is_open(&at->clearing) || at->clearing.marks.method != METHOD_DEFRAG ||
            (!steered && (paused || machine->excluded)))
            continue;
        some = at;
        if (request != NULL && (urgent == NULL || request < urgent))
            urgent = request;
        /* Machines past the limit wait for the next cycle. */
        if (drain_is_coming(machine, &at->clearing.marks) && !paused &&
            names.length + strlen(machine->name) < DEFRAG_LIST_BYTES)
            text_printf(&names, "%s%s", names.length > 0 ? " " : "", machine->name);
    }
    if (urgent == NULL && some == NULL)
        return switch_off(given, requests);
    struct action action = urgent != NULL ? switch_on(urgent, given->arena) : stay_on(some);
    action.machines = text_string(&names);
    return action;
}
