/* Decides for whom room is made, where, and whether it is worth its idle cores. */
#include "policy/planner.h"

#include "base/units.h"

#include <math.h>
#include <sys/param.h>

#define SHORT_LIST 10

/* A clearing moves only to a machine that costs less than this share, and this much less. */
#define MOVE_SHARE 0.5
#define MOVE_CORE_HOURS 2.0

#define LAST_RESORT 1e6

/* The room for one more job: on a machine that begins, or on one that is clearing already. */
struct choice {
    struct site *site;
    struct offer offer;
    double cost;
};

static double hours(int64_t seconds)
{
    return (double)seconds / (double)HOUR;
}

/* Clearing it would take its free cores from a wide job that fits them now. */
static bool is_promised(const struct planner *planner, const struct site *site)
{
    const struct machine *machine = site->machine;
    for (size_t i = 0; i < planner->want_count && machine->free.cpus > 0 && !site->live; i++) {
        const struct want *want = &planner->wants[i];
        const struct shape *need = want->fitting > 0 ? demand_need(want->demand, machine) : NULL;
        if (need != NULL && shape_covers(machine->free, *need))
            return true;
    }
    return false;
}

static double cost_of(const struct planner *planner, const struct site *site, struct offer offer)
{
    const struct settings *settings = planner->settings;
    const struct machine *machine = site->machine;
    /* Never quite nothing, or a machine that takes days with no core idle would look free. */
    double cost = offer.idle_core_hours + MAX(settings->wait_cost, 0.25) * hours(offer.wait);
    const int64_t time_left = settings->method == METHOD_RESERVE
                                  ? settings->max_duration
                                  : MIN(settings->max_duration, protection(planner, machine));
    if (offer.due > time_left)
        cost *= 4;
    /* Other things being nearly equal, large machines are left for jobs that need them. */
    cost = (cost + 0.01) * (1 + 0.01 * log2((double)machine->total.cpus + 1));
    return is_promised(planner, site) ? cost + LAST_RESORT : cost;
}

static void consider(struct planner *planner, struct site *site, struct shape need, size_t job,
                     struct choice *best)
{
    const struct forecast *forecast = site_forecast(planner, site, need);
    if (job >= forecast->count)
        return;
    const double cost = cost_of(planner, site, forecast->offers[job]);
    if (best->site == NULL || cost < best->cost || (cost == best->cost && site < best->site))
        *best = (struct choice){site, forecast->offers[job], cost};
}

static struct choice best_fresh(struct planner *planner, const struct want *want)
{
    struct site *list[SHORT_LIST];
    struct choice best = {0};
    const size_t count = short_list(planner, want, list, SHORT_LIST);
    for (size_t i = 0; i < count; i++)
        consider(planner, list[i], *demand_need(want->demand, list[i]->machine), 0, &best);
    return best;
}

static struct choice best_choice(struct planner *planner, const struct want *want)
{
    struct choice best = best_fresh(planner, want);
    for (struct site *site = want->clearings; site != NULL; site = site->next) {
        if (site->live)
            consider(planner, site, site->marks.shape, (size_t)pending(site), &best);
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

static const char *not_worth_it(const struct planner *planner, struct supply supply,
                                struct offer offer)
{
    const double saved = hours_saved(supply, offer.wait);
    if (supply.last == NEVER || planner->settings->wait_cost * saved > offer.idle_core_hours)
        return NULL;
    const char *last = format_duration(planner->arena, supply.last);
    if (saved == 0)
        return arena_printf(planner->arena,
                            "room that wide jobs leave should serve them within %s, sooner than "
                            "another clearing could",
                            last);
    return arena_printf(planner->arena,
                        "room that wide jobs leave should serve them within %s; another clearing "
                        "would idle %.1f core-hours to save %.1f hours of waiting (see wait_cost)",
                        last, offer.idle_core_hours, saved);
}

/* Makes room for one more job, or sets the want's refusal. */
static void serve(struct planner *planner, struct want *want)
{
    const char *no_start = start_refusal(planner);
    want->refusal = share_refusal(planner, want);
    if (want->refusal != NULL)
        return;
    const struct choice choice = best_choice(planner, want);
    if (no_start != NULL && (choice.site == NULL || !choice.site->live)) {
        want->refusal = no_start;
        return;
    }
    if (choice.site == NULL) {
        want->refusal = explain_obstacles(planner, want);
        want->closed = true;
        return;
    }
    want->refusal = not_worth_it(planner, expect_supply(planner, want), choice.offer);
    if (want->refusal != NULL)
        return;
    if (!choice.site->live) {
        start_clearing(planner, choice.site, want);
        return;
    }
    discharge(planner, choice.site);
    choice.site->marks.jobs++;
    enlist(planner, choice.site, want);
}

static bool has_turn_before(const struct want *a, const struct want *b)
{
    if (a->demand->priority != b->demand->priority)
        return a->demand->priority > b->demand->priority;
    if (a->owner->machines != b->owner->machines)
        return a->owner->machines < b->owner->machines;
    if (a->owner->last_served != b->owner->last_served)
        return a->owner->last_served < b->owner->last_served;
    /* Nor does an owner's one size of job keep their others waiting. */
    return a->owner == b->owner && (a->owner->widths & width_bit(a->demand->shape)) == 0 &&
           (b->owner->widths & width_bit(b->demand->shape)) != 0;
}

static bool is_open(const struct planner *planner, const struct want *want)
{
    /* At a limit on machines, only one that is clearing already can take on another job. */
    const bool may_start = planner->machines_left > 0 && planner->starts_left > 0;
    return !want->closed && want->backoff_until <= planner->now && unserved(want) > 0 &&
           (may_start || want->clearings != NULL);
}

static size_t keep_open(const struct planner *planner, struct want **open, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_open(planner, open[i]))
            open[kept++] = open[i];
    }
    return kept;
}

/* Serves wants in turn until all have been refused. Returns whether any got something. */
static bool serve_round(struct planner *planner, struct want **open)
{
    bool served = false;
    for (size_t i = 0; i < planner->want_count; i++)
        open[i] = &planner->wants[i];
    size_t count = keep_open(planner, open, planner->want_count);
    while (count > 0) {
        size_t next = 0;
        for (size_t i = 1; i < count; i++) {
            if (has_turn_before(open[i], open[next]) ||
                (open[i] < open[next] && !has_turn_before(open[next], open[i])))
                next = i;
        }
        serve(planner, open[next]);
        served = served || open[next]->refusal == NULL;
        if (open[next]->refusal != NULL)
            open[next] = open[--count];
        count = keep_open(planner, open, count);
    }
    return served;
}

/* What it has cost so far is spent either way, so only the rest is compared. */
static void move_if_better(struct planner *planner, struct site *site)
{
    struct want *want = site->want;
    struct choice present = {0};
    if (planner->now - site->marks.since < MAX(planner->settings->grace, 1) ||
        site->marks.ready != 0 || site->taken > 0 || want->blocked == 0)
        return;
    consider(planner, site, site->marks.shape, 0, &present);
    if (present.site == NULL || present.cost < MOVE_CORE_HOURS)
        return;
    const struct choice other = best_fresh(planner, want);
    if (other.site == NULL || other.cost >= MOVE_SHARE * present.cost ||
        other.cost > present.cost - MOVE_CORE_HOURS)
        return;
    discharge(planner, site);
    end_clearing(planner, site, ENDING_UNNEEDED,
                 arena_printf(planner->arena, "%s will have room for %s at far less cost",
                              other.site->machine->name, want->demand->id));
    site->obstacle = OBSTACLE_RESTING;
    start_clearing(planner, other.site, want);
}

static bool move_round(struct planner *planner)
{
    const int64_t starts_left = planner->starts_left;
    for (struct site *site = planner->sites; site < planner->sites + planner->site_count; site++) {
        if (site->live && site->want != NULL && planner->starts_left > 0 &&
            planner->machines_left >= 0)
            move_if_better(planner, site);
    }
    return planner->starts_left != starts_left;
}

void choose_machines(struct planner *planner)
{
    struct want **open = arena_alloc(planner->arena, planner->want_count, sizeof(struct want *));
    if (open == NULL || planner->want_count == 0 || planner->pool->cycle.paused)
        return;
    for (size_t i = 0; i < planner->site_count; i++)
        planner->sites[i].obstacle = find_obstacle(planner, &planner->sites[i]);
    /* Each choice changes what is best for the rest, so go on until nothing changes. */
    for (bool changed = true; changed && !planner->arena->failed;) {
        changed = move_round(planner);
        changed = serve_round(planner, open) || changed;
    }
}
