/* Finds out from the ads who is clearing which machine. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"
#include "policy/room.h"

#include <sys/param.h>

#define KEEP_SECONDS 210 /* as long as execute.conf keeps the room by default */

int64_t protection(const struct planner *planner, const struct machine *machine)
{
    int64_t least = NEVER;
    for (size_t i = 0; i < machine->job_count && !planner->settings->evict; i++)
        least =
            MIN(least, machine->jobs[i].retirement - machine->vacate - planner->settings->lease);
    return least;
}

static bool drained_by_daemon(const struct machine *machine)
{
    return starts_with(machine->drain_reason, "Defrag ");
}

static bool is_our_drain(const struct planner *planner, const struct machine *machine)
{
    return machine->draining &&
           (starts_with(machine->drain_reason, "elbowroom") ||
            starts_with(machine->drain_reason, "Defrag elbowroom") ||
            (planner->settings->method == METHOD_DEFRAG && drained_by_daemon(machine)));
}

/* Its own host would have ended it by now, so past max_duration it is anybody's to end. */
static bool is_another_hosts(const struct planner *planner, const struct marks *marks)
{
    const struct settings *settings = planner->settings;
    return marks_are_live(marks, planner->now) && !is_blank(marks->host) &&
           !same_text(marks->host, planner->pool->cycle.host) &&
           (marks->until != 0 ||
            planner->now - marks->since < settings->max_duration + settings->lease);
}

static struct clearing_record *add_clearing(struct planner *planner, const struct site *site)
{
    struct plan *plan = planner->plan;
    struct clearing_record *clearing =
        ARENA_PUSH(planner->arena, plan->clearings, plan->clearing_count);
    if (clearing != NULL)
        clearing->machine = site->machine->name;
    return clearing;
}

void record_clearing(struct planner *planner, struct site *site, const char *reason)
{
    if (site->row == 0)
        return;
    struct clearing_record *clearing = &planner->plan->clearings[site->row - 1];
    clearing->marks = site->marks;
    clearing->reason = reason;
}

static void list_marked(struct planner *planner, struct site *site, bool ours, bool idling)
{
    struct clearing_record *clearing = add_clearing(planner, site);
    if (clearing == NULL)
        return;
    clearing->ours = ours;
    clearing->marks = site->marks;
    clearing->idle_cpus = idling ? site->machine->free.cpus : 0;
    if (ours)
        site->row = (int64_t)planner->plan->clearing_count;
    else
        clearing->reason = arena_printf(planner->arena, "elbowroom on %s", site->marks.host);
}

static bool drain_is_marked(const struct site *site)
{
    const struct machine *machine = site->machine;
    const struct marks *marks = &site->marks;
    return marks->since != 0 && marks->until == 0 &&
           (machine->draining || machine->drain_stopped >= marks->since) &&
           (marks->ended == 0 || machine->drain_started <= marks->ended);
}

/* A drain costs until the wide job is in, as a clearing of ours does. */
static bool keeps_room(const struct planner *planner, const struct site *site)
{
    const struct machine *machine = site->machine;
    const struct pool *pool = planner->pool;
    if (planner->now - machine->drain_stopped >= KEEP_SECONDS ||
        marks_are_live(&site->marks, planner->now))
        return false;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (machine->jobs[i].started >= machine->drain_stopped)
            return false;
    }
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        const struct shape *need = at->wide ? demand_need(at, machine) : NULL;
        if (need != NULL && shape_covers(machine->free, *need))
            return true;
    }
    return false;
}

static void list_others_drain(struct planner *planner, const struct site *site)
{
    const struct machine *machine = site->machine;
    const bool recent =
        machine->drain_started != 0 && planner->now - machine->drain_stopped <= RECENT_SECONDS;
    if (machine->draining ? site->our_drain : !recent || drain_is_marked(site))
        return;
    struct clearing_record *clearing = add_clearing(planner, site);
    if (clearing == NULL)
        return;
    clearing->marks.since = machine->drain_started;
    if (machine->draining || keeps_room(planner, site)) {
        clearing->idle_cpus = machine->free.cpus;
        clearing->reason = machine->drain_reason;
    } else {
        clearing->marks.ended = MAX(machine->drain_stopped, machine->drain_started);
    }
}

/* Gives marks to a drain of ours that has none; review.c then finds it a demand. */
static void adopt_drain(struct planner *planner, struct site *site)
{
    const int64_t started = site->machine->drain_started;
    site->marks = (struct marks){.since = started != 0 ? MIN(started, planner->now) : planner->now,
                                 .earlier_starts = starts_to_carry(planner, site),
                                 .backoffs = site->marks.backoffs};
}

/* Marks that were written by hand, or in part, lack some of these. */
static void complete_marks(const struct planner *planner, struct site *site)
{
    struct marks *marks = &site->marks;
    const enum method chosen = planner->settings->method;
    marks->jobs = MAX(marks->jobs, 1);
    marks->host = planner->pool->cycle.host;
    if (marks->until != 0)
        marks->method = METHOD_RESERVE;
    else if (site->our_drain)
        marks->method = drained_by_daemon(site->machine) ? METHOD_DEFRAG : METHOD_DRAIN;
    else if (marks->method == METHOD_NONE || marks->method == METHOD_RESERVE)
        marks->method = chosen == METHOD_DEFRAG ? METHOD_DEFRAG : METHOD_DRAIN;
}

static void survey_site(struct planner *planner, struct site *site)
{
    const struct machine *machine = site->machine;
    struct marks *marks = &site->marks;
    struct owner *owner = marks->since == 0 ? NULL : find_owner(planner, marks->owner);
    if (owner != NULL)
        owner->last_served = MAX(owner->last_served, marks->since);
    site->stale = machine_is_stale(machine, planner->now, planner->settings);
    site->our_drain = is_our_drain(planner, machine);
    site->foreign = machine->draining && !site->our_drain;
    if (site->stale)
        return;
    list_others_drain(planner, site);
    /* We never begin on such a slot, but the daemon may have. */
    if (machine->type != SLOT_PARTITIONABLE && !site->our_drain)
        return;
    if (is_another_hosts(planner, marks)) {
        list_marked(planner, site, false, !site->foreign);
        site->foreign = true;
        site->our_drain = false;
        enlist(planner, site, first_want(planner, marks->demand));
        return;
    }
    if (marks->since == 0 && marks->until > planner->now)
        marks->since = planner->now;
    if (site->our_drain && !drain_is_marked(site))
        adopt_drain(planner, site);
    site->live = marks->since != 0 && marks->ended == 0;
    if (site->live)
        complete_marks(planner, site);
    const bool idling = site->our_drain || (!site->foreign && marks_are_live(marks, planner->now) &&
                                            (marks->until != 0 || drain_is_marked(site)));
    if (site->live || site->our_drain ||
        (marks->since != 0 && planner->now - marks->ended <= RECENT_SECONDS))
        list_marked(planner, site, true, idling);
}

void survey(struct planner *planner)
{
    const struct pool *pool = planner->pool;
    for (size_t i = 0; i < pool->schedd_count; i++) {
        if (!pool->schedds[i].answered && planner->silent == NULL)
            planner->silent = &pool->schedds[i];
    }
    for (size_t i = 0; i < planner->site_count; i++)
        survey_site(planner, &planner->sites[i]);
}
