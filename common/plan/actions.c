/* The marks and the action that a clearing needs in order to begin or to go on. */
#include "plan/steps.h"

#include "plan/in_time.h"

#include <inttypes.h>
#include <string.h>

/* Returns when the request's job could take a room that stood ready: now, for most. */
static int64_t can_start_at(const struct given *given, const struct request *request)
{
    if (request == NULL)
        return given->now;
    int64_t time = MAX(given->now, request->from);
    for (const struct assignment *at = request->clearings; at != NULL && request->together > 1;
         at = at->next) {
        const struct reservation *marks = &at->clearing->marks;
        if (!clearing_has_room(at->clearing))
            time = MAX(time, given->now +
                                 MAX(due_without_newcomers(given->forecaster, at->clearing->machine,
                                                           marks->shape, marks->since),
                                     1));
    }
    return time;
}

/* Returns the clearing's marks with a fresh lease. */
static struct reservation leased(const struct given *given, const struct backfill *backfill,
                                 const struct clearing *clearing, int64_t can_start)
{
    struct reservation marks = clearing->marks;
    const bool closed = clearing->drain == OURS || drain_is_coming(clearing->machine, &marks);
    const int64_t due =
        closed ? 0
               : MAX(given->now + due_without_newcomers(given->forecaster, clearing->machine,
                                                        marks.shape, marks.since),
                     can_start);
    marks.until = given->now + given->settings->lease;
    backfill_mark(backfill, MIN(due, given->now + clearing_time_left(given, clearing)), given->now,
                  &marks, given->arena);
    return marks;
}

static void describe_start(const struct given *given, const struct backfill *backfill,
                           struct machine_plan *machine)
{
    struct arena *arena = given->arena;
    struct reservation *marks = &machine->clearing.marks;
    const struct forecast *forecast = clearing_forecast(given, &machine->clearing);
    const int64_t wait = forecast->offers[0].due;
    double gpu_hours = 0;
    for (size_t i = 0; i < forecast->count && i < (size_t)marks->jobs; i++) {
        const struct offer offer = whole_forecast(given->forecaster, marks->method,
                                                  machine->clearing.machine, forecast, i);
        machine->expected_idle_core_hours += offer.idle_core_hours;
        gpu_hours += offer.idle_gpu_hours;
    }
    const char *size = marks->shape.disk_kb > machine->clearing.machine->free.disk_kb
                           ? shape_text_with_disk(arena, marks->shape)
                           : shape_text(arena, marks->shape);
    const int64_t can_start = can_start_at(given, machine->assignment.request);
    marks->expected = MAX(given->now + wait, can_start);
    machine->reason = REASON(
        arena, "begun",
        "room for %" PRId64 " job%s of %s (%s): %s in about %s, for about %.1f idle core-hours%s%s",
        marks->jobs, plural(marks->jobs), marks->demand, size,
        marks->jobs == 1 ? "expected" : "the first", format_duration(arena, MAX(wait, 1)),
        machine->expected_idle_core_hours,
        gpu_hours > 0 ? arena_printf(arena, " and %.1f idle GPU-hours", gpu_hours) : "",
        marks->starved > 0 ? arena_printf(arena, "; it starves, having waited for %s",
                                          format_duration(arena, marks->starved))
                           : "");
    *marks = leased(given, backfill, &machine->clearing, can_start);
}

static bool marks_changed(const struct clearing *clearing)
{
    const struct reservation *was = marks_of(clearing->machine);
    const struct reservation *is = &clearing->marks;
    return !same_text(was->demand, is->demand) || was->since != is->since ||
           MAX(was->jobs, 1) != is->jobs || was->ready != is->ready || was->unseen != is->unseen ||
           was->rank != is->rank || was->starved != is->starved ||
           (was->method != is->method && was->method != METHOD_NONE) ||
           memcmp(was->shape.of, is->shape.of, sizeof is->shape.of) != 0;
}

/* That it has passed to another request says more. */
static void act(struct machine_plan *machine, enum verb verb, struct reason reason)
{
    machine->verb = verb;
    if (machine->reason.code == NULL)
        machine->reason = reason;
}

static void note_readiness(const struct given *given, struct machine_plan *machine, bool ready)
{
    struct reservation *marks = &machine->clearing.marks;
    /* A job that keeps starting and being refused must not put off `grace` for ever. */
    if (ready && marks->ready == 0)
        marks->ready = given->now;
    else if (!ready && (machine->assignment.request != NULL ||
                        same_text(machine->unseen.code, "silent-schedd")))
        marks->ready = 0;
}

static void go_on(const struct given *given, const struct backfill *backfill,
                  struct machine_plan *machine)
{
    struct clearing *clearing = &machine->clearing;
    struct reservation *marks = &clearing->marks;
    /* No job can come while its request is unseen, so its room does not count as ready. */
    const bool unseen = machine->assignment.request == NULL;
    const int64_t can_start = can_start_at(given, machine->assignment.request);
    const bool has_room = clearing_has_room(clearing);
    const bool ready = !unseen && can_start == given->now && has_room;
    if (drain_is_given_up(clearing, given->settings, &given->pool->cycle))
        marks->method = METHOD_RESERVE;
    note_readiness(given, machine, ready);
    const struct reason state =
        ready    ? (struct reason){"ready", "the room is ready, and is kept for the job to take"}
        : unseen ? machine->unseen
                 : (struct reason){"clearing", "its jobs still wait, and there is no room yet"};
    const struct reservation fresh = leased(given, backfill, clearing, can_start);
    /* The node may still go by an earlier evict = yes. */
    const bool may_evict =
        clearing->drain == OURS && !given->settings->evict && !clearing->machine->jobs_protected;
    if (clearing->drain == OURS && has_room && (ready || clearing->machine->has_elbowroom)) {
        machine->verb = VERB_CANCEL;
        machine->reason =
            REASON(given->arena, "ready", "there is room for a job of %s now", marks->demand);
    } else if (marks->method == METHOD_DRAIN && drain_is_coming(clearing->machine, marks) &&
               !has_room && !unseen && marks->since < given->now && !given->pool->cycle.paused) {
        act(machine, VERB_DRAIN,
            (struct reason){"drain-again", "the machine is reserved, but its drain has not begun"});
    } else if (marks_changed(clearing) || may_evict ||
               backfill_differs(&fresh, marks, given->now) ||
               lease_needs_renewal(marks, given->settings, given->now)) {
        act(machine, VERB_RENEW, state);
    }
    if (machine->verb != VERB_NONE)
        *marks = fresh;
    machine->record.marks = *marks;
}

void continue_clearings(const struct given *given, const struct backfill *backfill,
                        struct machine_plan *machines)
{
    EACH_MACHINE (given, machines, at) {
        if (at->begins)
            describe_start(given, backfill, at);
        else if (clearing_is_open(&at->clearing))
            go_on(given, backfill, at);
    }
}
