/* The marks and the action that a clearing needs in order to begin or to go on. */
#include "plan/steps.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Returns when the demand's job could take a room that stood ready: now, for most. */
static int64_t can_start_at(const struct given *given, const struct demand_plan *demand)
{
    if (demand == NULL)
        return given->now;
    int64_t time = MAX(given->now, demand->demand->not_before);
    for (const struct assignment *at = demand->clearings; at != NULL && demand->demand->hosts > 1;
         at = at->next) {
        const struct marks *marks = &at->clearing->marks;
        if (!clearing_has_room(at->clearing))
            time = MAX(time, given->now + MAX(due_without_newcomers(&given->forecaster,
                                                                    at->clearing->machine,
                                                                    marks->shape, marks->since),
                                              1));
    }
    return time;
}

/* Returns the clearing's marks with a fresh lease. */
static struct marks leased(const struct given *given, const struct backfill *backfill,
                           const struct clearing *clearing, int64_t can_start)
{
    struct marks marks = clearing->marks;
    const int64_t due =
        due_without_newcomers(&given->forecaster, clearing->machine, marks.shape, marks.since);
    marks.until = given->now + given->settings->lease;
    backfill_mark(
        backfill, clearing->machine,
        MIN(MAX(given->now + due, can_start), marks.since + given->settings->max_duration),
        given->now, &marks, given->arena);
    return marks;
}

static void describe_start(const struct given *given, const struct backfill *backfill,
                           struct machine_plan *machine)
{
    struct arena *arena = given->arena;
    struct marks *marks = &machine->clearing.marks;
    const struct forecast *forecast = clearing_forecast(given, &machine->clearing);
    const int64_t wait = forecast->offers[0].wait;
    double gpu_hours = 0;
    for (size_t i = 0; i < forecast->count && i < (size_t)marks->jobs; i++) {
        const struct offer offer = whole_forecast(&given->forecaster, marks->method,
                                                  machine->clearing.machine, forecast, i);
        machine->expected_idle_core_hours += offer.idle_core_hours;
        gpu_hours += offer.idle_gpu_hours;
    }
    const char *size = marks->shape.disk_kb > machine->clearing.machine->free.disk_kb
                           ? shape_text_with_disk(arena, marks->shape)
                           : shape_text(arena, marks->shape);
    const int64_t can_start = can_start_at(given, machine->assignment.demand);
    marks->expected = MAX(given->now + wait, can_start);
    machine->reason = REASON(
        arena, "begun",
        "room for %" PRId64 " job%s of %s (%s): %s in about %s, for about %.1f idle core-hours%s",
        marks->jobs, plural(marks->jobs), marks->demand, size,
        marks->jobs == 1                  ? "expected"
        : marks->method == METHOD_RESERVE ? "the first"
                                          : "a drain for each, the first",
        format_duration(arena, MAX(wait, 1)), machine->expected_idle_core_hours,
        gpu_hours > 0 ? arena_printf(arena, " and %.1f idle GPU-hours", gpu_hours) : "");
    if (marks->method == METHOD_RESERVE)
        *marks = leased(given, backfill, &machine->clearing, can_start);
}

static bool marks_changed(const struct clearing *clearing)
{
    const struct marks *was = &clearing->machine->marks;
    const struct marks *is = &clearing->marks;
    return !same_text(was->demand, is->demand) || was->since != is->since ||
           MAX(was->jobs, 1) != is->jobs || was->ready != is->ready || was->unseen != is->unseen ||
           memcmp(was->shape.of, is->shape.of, sizeof is->shape.of) != 0;
}

/* That it has passed to another demand says more. */
static void act(struct machine_plan *machine, enum verb verb, struct reason reason)
{
    machine->verb = verb;
    if (machine->reason.code == NULL)
        machine->reason = reason;
}

static void go_on(const struct given *given, const struct backfill *backfill,
                  struct machine_plan *machine, struct budget *budget)
{
    const struct settings *settings = given->settings;
    struct clearing *clearing = &machine->clearing;
    struct marks *marks = &clearing->marks;
    /* No job can come while its demand is unseen, so its room does not count as ready. */
    const bool unseen = machine->assignment.demand == NULL;
    const int64_t can_start = can_start_at(given, machine->assignment.demand);
    const bool ready = !unseen && can_start == given->now && clearing_has_room(clearing);
    /* A job that keeps starting and being refused must not put off `grace` for ever. */
    const bool resets =
        unseen ? same_text(machine->unseen.code, "silent-schedd") : marks->method == METHOD_RESERVE;
    if (ready ? marks->ready == 0 : resets)
        clearing_set_ready(clearing, ready ? given->now : 0, given->now);
    const struct reason state =
        ready    ? (struct reason){"ready", "the room is ready, and is kept for the job to take"}
        : unseen ? machine->unseen
                 : (struct reason){"clearing", "its jobs still wait, and there is no room yet"};
    if (clearing->phase == PHASE_RESERVED) {
        const struct marks fresh = leased(given, backfill, clearing, can_start);
        if (marks_changed(clearing) || backfill_differs(&fresh, marks, given->now) ||
            lease_needs_renewal(marks, settings, given->now)) {
            act(machine, VERB_RENEW, state);
            *marks = fresh;
        }
    } else if (clearing->phase == PHASE_DRAINING && ready) {
        machine->verb = VERB_CANCEL;
        machine->reason =
            REASON(given->arena, "ready", "there is room for a job of %s now", marks->demand);
    } else if (clearing->phase == PHASE_DRAINING &&
               seconds_until_eviction(clearing->machine, settings) <= 0) {
        /* It was spared for its room, which no job can take after all. */
        clearing_uncount(budget, &machine->assignment);
        end_clearing(given, machine, ENDING_TIMED_OUT, would_evict);
    } else if (clearing->phase == PHASE_MARKED && marks->method == METHOD_DRAIN &&
               settings->method != METHOD_RESERVE && !unseen && marks->since < given->now &&
               !given->pool->cycle.paused) {
        act(machine, VERB_DRAIN,
            (struct reason){"drain-again", "the machine is marked, but its drain has not begun"});
    } else if (marks_changed(clearing)) {
        act(machine, VERB_MARK, state);
    }
    machine->record.marks = *marks;
}

void continue_clearings(const struct given *given, const struct backfill *backfill,
                        struct machine_plan *machines, struct budget *budget)
{
    EACH_MACHINE (given, machines, at) {
        if (at->begins)
            describe_start(given, backfill, at);
        else if (clearing_is_open(&at->clearing))
            go_on(given, backfill, at, budget);
    }
}
