/* Serves the requests that only keep free room. They cost no clearing, so few limits apply. */
#include "plan/steps.h"

#include "model/startd.h"
#include "request/left_room.h"
#include "reservation/marks.h"

#include <inttypes.h>
#include <stdlib.h>

#define ACTION_LIMIT 100 /* in a cycle, for this purpose alone */

#define EACH_KEEP(place) for (enum place(place) = PLACE_KEEP; (place) < PLACES; (place)++)

struct candidate {
    struct machine_plan *plan;
    int64_t seconds; /* until room is expected to be left there */
};

static bool is_keeping(const struct given *given, const struct machine *machine)
{
    return machine->reservations[PLACE_KEEP].until > given->now;
}

static bool can_keep(const struct given *given, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const char *host = machine->reservations[PLACE_KEEP].host;
    return machine->has_elbowroom && slot_can_be_cleared(machine) && clearing->whose != OTHERS &&
           !machine_is_away(machine, given->now, given->settings) &&
           (!is_keeping(given, machine) || is_blank(host) ||
            same_text(host, given->pool->cycle.host));
}

/* Returns -1 if no room will be left there, and none is being kept. */
static int64_t seconds_until_left(const struct given *given, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    if (clearing->given_back || room_is_left(machine, machine->reservations, given->now))
        return 0;
    int64_t least = NEVER;
    bool any = is_keeping(given, machine) || clearing_is_open(clearing) || machine->draining;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!has_wide_claim(job))
            continue;
        const struct runtime_distribution runs =
            job_distribution(given->forecaster->estimates, job, given->now);
        least = MIN(least, MAX(seconds_left(&runs, 0, 2), 0));
        any = true;
    }
    return any ? least : -1;
}

static int soonest_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return (a->plan > b->plan) - (a->plan < b->plan);
}

/* One wide job in the place of another changes nothing. Past a limit, some have to make way. */
static bool take_share(struct budget *budget, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    int64_t wide_cores = 0;
    int64_t wide_jobs = 0;
    int64_t added = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        wide_cores += job->wide ? job->shape.cpus - job->unused_cpus : 0;
        wide_jobs += job->wide;
        added += job->on_wide_claim && !clearing_is_open(clearing) ? job->shape.cpus : 0;
    }
    if (budget->cores_left < added || budget->jobs_left < 0) {
        budget->cores_left += wide_cores;
        budget->jobs_left += wide_jobs;
        return false;
    }
    budget->cores_left -= added;
    return true;
}

/* One that is not wanted has a lease that ends now. */
static void reserve_for(const struct given *given, const struct request *request,
                        const struct machine *machine, struct reservation *marks)
{
    *marks = (struct reservation){.until = given->now};
    if (request->rooms == 0)
        return;
    reservation_give(marks, request, machine);
    marks->shape.disk_kb = 0; /* a claim's disk says little about what is free after it */
    marks->jobs = request->rooms;
    marks->until = given->now + given->settings->lease;
    marks->host = given->pool->cycle.host;
}

static bool is_up_to_date(const struct given *given, const struct machine *machine,
                          const struct reservation wanted[PLACES])
{
    struct reservation present[PLACES];
    EACH_KEEP (place) {
        present[place] = machine->reservations[place];
        if (wanted[place].jobs == 0 && present[place].until <= given->now)
            continue;
        if (2 * (present[place].until - given->now) <= given->settings->lease)
            return false;
        present[place].until = wanted[place].until;
        if (!marks_equal(place, present, wanted))
            return false;
    }
    return true;
}

/* Returns why the machine's reservations are to become `wanted` now, or no reason. */
static struct reason reason_to_write(const struct given *given, const struct clearing *clearing,
                                     const struct reservation wanted[PLACES])
{
    const struct reservation *first = &wanted[PLACE_KEEP];
    const struct reservation *last = wanted[PLACE_KEEP2].jobs > 0 ? &wanted[PLACE_KEEP2] : first;
    if (first->jobs == 0 && is_keeping(given, clearing->machine) &&
        first_silent_schedd(given->pool) == NULL)
        return (struct reason){"keep-ended",
                               "no waiting wide job could get the room here any more"};
    /* The larger job that it is kept for has gone, and it would turn those that wait away. */
    const bool too_large =
        is_keeping(given, clearing->machine) && first_silent_schedd(given->pool) == NULL &&
        !may_take(first->shape, clearing->machine->reservations[PLACE_KEEP].shape);
    /* Room that only stands free gets no new lease: a startd may have no other clock for it. */
    if (first->jobs == 0 || given->pool->cycle.paused ||
        (!too_large && !room_will_be_left(clearing, last->shape)) ||
        is_up_to_date(given, clearing->machine, wanted))
        return (struct reason){0};
    return REASON(given->arena, "keep",
                  "the room that %s leaves here is kept for up to %" PRId64
                  " waiting job%s (%s)%s%s",
                  clearing->given_back        ? "a booking"
                  : clearing->drain == OTHERS ? "a drain"
                                              : "a wide job",
                  first->jobs, plural(first->jobs), shape_text(given->arena, first->shape),
                  last == first ? "" : ", and the rest for jobs of ",
                  last == first ? "" : shape_text(given->arena, last->shape));
}

/* Returns whether that takes an action of its own. */
static bool serve(const struct given *given, struct heirs *heirs, struct budget *budget,
                  struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    struct request requests[PLACES] = {0};
    struct reservation wanted[PLACES];
    if (heirs != NULL && !machine->excluded && plan->booked.wanted == NULL)
        request_left_room(heirs, &plan->clearing, requests);
    const bool granted = requests[PLACE_KEEP].rooms > 0 && take_share(budget, &plan->clearing);
    EACH_KEEP (place)
        reserve_for(given, granted ? &requests[place] : &(struct request){0}, machine,
                    &wanted[place]);
    const struct reason reason = reason_to_write(given, &plan->clearing, wanted);
    if (reason.code == NULL)
        return false;
    plan->kept = arena_alloc(given->arena, PLACES, sizeof *plan->kept);
    EACH_KEEP (place) {
        if (plan->kept != NULL &&
            MAX(wanted[place].until, machine->reservations[place].until) > given->now)
            plan->kept[place] = wanted[place];
    }
    if (plan->verb != VERB_NONE)
        return false;
    plan->verb = VERB_KEEP;
    plan->reason = reason;
    return true;
}

void keep_left_room(const struct given *given, const struct requests *waiting, struct budget budget,
                    struct machine_plan *machines)
{
    struct heirs *heirs = find_heirs(given->pool, given->settings, waiting, given->arena);
    struct candidate *candidates = NULL;
    size_t count = 0;
    EACH_MACHINE (given, machines, at) {
        const int64_t seconds = (heirs != NULL || is_keeping(given, at->clearing.machine)) &&
                                        can_keep(given, &at->clearing)
                                    ? seconds_until_left(given, &at->clearing)
                                    : -1;
        if (seconds >= 0 && ARENA_PUSH(given->arena, candidates, count) != NULL)
            candidates[count - 1] = (struct candidate){at, seconds};
    }
    if (count > 1)
        qsort(candidates, count, sizeof *candidates, soonest_first);
    for (size_t i = 0, actions = 0; i < count && actions < ACTION_LIMIT; i++)
        actions += serve(given, heirs, &budget, candidates[i].plan);
}
