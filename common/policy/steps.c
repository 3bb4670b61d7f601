/* Turns a decision about one machine into its marks and the action that its method takes. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

int64_t pending(const struct site *site)
{
    return MAX(site->marks.jobs - site->taken, 1);
}

const struct forecast *site_forecast(struct planner *planner, struct site *site, struct shape need)
{
    static const struct forecast none;
    if (site->forecast != NULL && memcmp(&site->forecast->need, &need, sizeof need) == 0)
        return site->forecast;
    if (site->ends == NULL)
        site->ends = deal_ends(&planner->forecaster, site->machine);
    if (site->ends != NULL && site->forecast == NULL)
        site->forecast = arena_alloc(planner->arena, 1, sizeof *site->forecast);
    if (site->forecast == NULL)
        return &none;
    forecast_room(&planner->forecaster, site->machine, site->ends, need, site->forecast);
    return site->forecast;
}

void dedicate(struct site *site, const struct want *want)
{
    const struct demand *demand = want->demand;
    const struct shape *need = demand_need(demand, site->machine);
    site->marks.demand = demand->id;
    site->marks.owner = demand->owner;
    site->marks.schedd = demand->schedd;
    site->marks.shape = need != NULL ? *need : demand->shape;
    site->marks.jobs = 1;
    site->marks.ready = 0;
}

void start_clearing(struct planner *planner, struct site *site, struct want *want)
{
    const enum method method = planner->settings->method;
    site->marks = (struct marks){.since = planner->now,
                                 .host = planner->pool->cycle.host,
                                 .method = method,
                                 .earlier_starts = starts_to_carry(planner, site),
                                 .backoffs = backoffs_to_carry(planner, site)};
    dedicate(site, want);
    site->verb = method == METHOD_RESERVE ? VERB_RESERVE
                 : method == METHOD_DRAIN ? VERB_DRAIN
                                          : VERB_MARK;
    site->reason = NULL;
    site->live = true;
    site->obstacle = OBSTACLE_CLEARING;
    site->taken = site->row = 0;
    want->owner->last_served = planner->now;
    planner->starts_left--;
    enlist(planner, site, want);
}

void end_clearing(struct planner *planner, struct site *site, enum ending ending,
                  const char *reason)
{
    struct marks *marks = &site->marks;
    const bool holds = marks->until > planner->now;
    site->verb = site->our_drain ? VERB_CANCEL : holds ? VERB_UNRESERVE : VERB_MARK;
    site->reason = reason;
    site->live = false;
    marks->ending = ending;
    marks->ended = marks->until != 0 && !holds ? MAX(marks->until, marks->since) : planner->now;
    marks->until = MIN(marks->until, planner->now);
    marks->backfill_until = 0;
    marks->backfill_owners = NULL;
    record_clearing(planner, site, reason);
}

void end_to_protect(struct planner *planner, struct site *site)
{
    end_clearing(planner, site, ENDING_TIMED_OUT,
                 "a job's retirement time is running out, and the drain would kill it");
}

/* Returns the site's marks with a fresh lease. */
static struct marks leased(struct planner *planner, struct site *site)
{
    struct marks marks = site->marks;
    const struct forecast *forecast = site_forecast(planner, site, marks.shape);
    const int64_t due = forecast->count > 0 ? forecast->offers[0].due : 0;
    const int64_t last = marks.since + planner->settings->max_duration;
    marks.until = planner->now + planner->settings->lease;
    marks.backfill_until = due > 0 ? MIN(planner->now + due, last) : 0;
    marks.backfill_owners = backfill_owners(planner, &marks);
    return marks;
}

static void describe_start(struct planner *planner, struct site *site)
{
    struct arena *arena = planner->arena;
    struct marks *marks = &site->marks;
    const struct forecast *forecast = site_forecast(planner, site, marks->shape);
    const int64_t wait = forecast->offers[0].wait;
    for (size_t i = 0; i < forecast->count && i < (size_t)marks->jobs; i++)
        site->expected_idle_core_hours += forecast->offers[i].idle_core_hours;
    marks->expected = planner->now + wait;
    site->reason = arena_printf(
        arena,
        "room for %" PRId64 " job%s of %s (%s): %s in about %s, for about %.1f idle core-hours",
        marks->jobs, plural(marks->jobs), marks->demand, shape_text(arena, marks->shape),
        marks->jobs == 1                  ? "expected"
        : marks->method == METHOD_RESERVE ? "the first"
                                          : "a drain for each, the first",
        format_duration(arena, MAX(wait, 1)), site->expected_idle_core_hours);
    if (marks->method == METHOD_RESERVE)
        *marks = leased(planner, site);
}

static bool marks_changed(const struct site *site)
{
    const struct marks *was = &site->machine->marks;
    const struct marks *is = &site->marks;
    return !same_text(was->demand, is->demand) || was->since != is->since ||
           MAX(was->jobs, 1) != is->jobs || was->ready != is->ready ||
           memcmp(&was->shape, &is->shape, sizeof is->shape) != 0;
}

static void act(struct site *site, enum verb verb, const char *reason)
{
    site->verb = verb;
    if (site->reason == NULL)
        site->reason = reason;
}

static void tend(struct planner *planner, struct site *site)
{
    struct marks *marks = &site->marks;
    const struct machine *machine = site->machine;
    /* No job can come from a silent schedd, so its room does not count as ready. */
    const bool ready = site->want != NULL && shape_covers(machine->free, marks->shape);
    if (!ready && (marks->until != 0 || site->want == NULL))
        marks->ready = 0;
    else if (ready && marks->ready == 0)
        marks->ready = planner->now;
    const char *state = ready                ? "the room is ready, and is kept for the job to take"
                        : site->want == NULL ? "its demand's schedd is silent, so it goes on"
                                             : "its demand still waits, and so does the room";
    if (marks->until != 0) {
        const struct marks fresh = leased(planner, site);
        if (marks_changed(site) || !same_text(fresh.backfill_owners, marks->backfill_owners) ||
            3 * (marks->until - planner->now) < 2 * planner->settings->lease) {
            act(site, VERB_RENEW, state);
            *marks = fresh;
        }
    } else if (site->our_drain && ready) {
        site->reason = NULL;
        act(site, VERB_CANCEL,
            arena_printf(planner->arena, "there is room for a job of %s now", marks->demand));
    } else if (site->our_drain && protection(planner, machine) <= 0) {
        /* It was spared for its room, which no job can take after all. */
        discharge(planner, site);
        end_to_protect(planner, site);
        return;
    } else if (marks->method == METHOD_DRAIN && planner->settings->method != METHOD_RESERVE &&
               !machine->draining && marks->ready == 0 && site->want != NULL &&
               machine->drain_started < marks->since && marks->since < planner->now &&
               !planner->pool->cycle.paused) {
        act(site, VERB_DRAIN, "the machine is marked, but its drain has not begun");
    } else if (marks_changed(site)) {
        act(site, VERB_MARK, state);
    }
    record_clearing(planner, site, NULL);
}

void tend_clearings(struct planner *planner)
{
    for (struct site *site = planner->sites; site < planner->sites + planner->site_count; site++) {
        if (site->live && site->verb != VERB_NONE)
            describe_start(planner, site);
        else if (site->live)
            tend(planner, site);
    }
}
