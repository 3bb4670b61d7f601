/* With method = defrag: whether condor_defrag runs, and which machines it may drain. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

/* The list travels in one knob. Machines past this wait for the next cycle. */
#define MACHINE_LIST_BYTES ((size_t)48 * 1024)

static bool awaits_drain(const struct site *site)
{
    const struct machine *machine = site->machine;
    return !machine->draining && site->marks.ready == 0 &&
           machine->drain_started < site->marks.since;
}

static void order(struct planner *planner, struct action action)
{
    struct plan *plan = planner->plan;
    struct action *added = ARENA_PUSH(planner->arena, plan->actions, plan->action_count);
    if (added != NULL)
        *added = action;
}

static struct action switch_on(const struct planner *planner, const struct want *want,
                               const struct site *site)
{
    struct action action = {.verb = VERB_DEFRAG_ON};
    if (want == NULL) {
        action.marks.demand = site->marks.demand;
        action.marks.shape = site->marks.shape;
        action.reason =
            arena_printf(planner->arena, "schedd %s is silent, so its jobs are taken to wait still",
                         or_blank(planner->awaited_schedd));
        return action;
    }
    const struct demand *demand = want->demand;
    action.marks.demand = demand->id;
    action.marks.shape = want->clearings != NULL ? want->clearings->marks.shape : demand->shape;
    action.reason =
        arena_printf(planner->arena, "%" PRId64 " job%s of %s (%s) wait%s for room", want->idle,
                     plural(want->idle), demand->id, shape_text(planner->arena, demand->shape),
                     want->idle == 1 ? "s" : "");
    return action;
}

static bool suits_a_machine(const struct planner *planner, const struct want *want)
{
    for (const struct site *site = planner->sites; site < planner->sites + planner->site_count;
         site++) {
        const struct shape *need = demand_need(want->demand, site->machine);
        if (need != NULL && shape_covers(site->machine->total, *need) && !site->foreign &&
            !site->machine->excluded)
            return true;
    }
    return false;
}

/* Unsteered, the daemon picks the machines, so it runs whenever a demand could use one. */
static const struct want *unsteered_want(struct planner *planner)
{
    for (struct want *want = planner->wants; want < planner->wants + planner->want_count; want++) {
        if (unserved(want) == 0 || want->backoff_until > planner->now)
            continue;
        want->refusal =
            planner->pool->cycle.paused ? start_refusal(planner) : share_refusal(planner, want);
        if (want->refusal == NULL && !suits_a_machine(planner, want))
            want->refusal = "each machine that suits it is left out by the machines setting, or "
                            "is being drained by somebody else";
        if (want->refusal == NULL) {
            want->refusal = "condor_defrag is on, and chooses machines by the site's own knobs";
            return want;
        }
    }
    return NULL;
}

static bool silence_keeps_it_on(const struct planner *planner)
{
    const struct cycle *cycle = &planner->pool->cycle;
    return planner->silent != NULL && !cycle->paused &&
           (cycle->defrag_since == 0 ||
            planner->now - cycle->defrag_since < planner->settings->max_duration);
}

void switch_daemon(struct planner *planner)
{
    const struct cycle *cycle = &planner->pool->cycle;
    const bool steered = planner->settings->steer_defrag;
    const struct want *urgent = steered ? NULL : unsteered_want(planner);
    const struct site *some = NULL;
    struct text machines = {.arena = planner->arena};
    for (const struct site *site = planner->sites; site < planner->sites + planner->site_count;
         site++) {
        if (!site->live || site->marks.method != METHOD_DEFRAG ||
            (!steered && (cycle->paused || site->machine->excluded)))
            continue;
        some = site;
        if (site->want != NULL && (urgent == NULL || site->want < urgent))
            urgent = site->want;
        if (awaits_drain(site) && !cycle->paused &&
            machines.length + strlen(site->machine->name) < MACHINE_LIST_BYTES)
            text_printf(&machines, "%s%s", machines.length > 0 ? " " : "", site->machine->name);
    }
    if (urgent != NULL || some != NULL) {
        struct action action = switch_on(planner, urgent, some);
        action.machines = text_string(&machines);
        order(planner, action);
    } else if (cycle->defrag != DAEMON_OFF && !silence_keeps_it_on(planner)) {
        const char *reason = cycle->paused ? "elbowroom is paused"
                             : planner->want_count == 0
                                 ? "no wide job waits that a drain could help"
                                 : "no machine is to be drained for the wide jobs that wait";
        order(planner, (struct action){.verb = VERB_DEFRAG_OFF, .reason = reason});
    }
}
