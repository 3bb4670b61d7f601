/* Bookings of a size: on which machines their rooms are gathered, and from when. */
#include "plan/booking.h"

#include "config/window.h"
#include "model/startd.h"

#include <inttypes.h>
#include <stdlib.h>

/* Besides one for each job, so many more machines are forecast. */
#define SPARE_CANDIDATES 16

/* Every room has to come in time, and each forecast is for one. */
#define LEAD_FACTOR 2

/* Whether another booking wants all of a machine. The least wanted are taken first. */
enum contest { WANTED_BY_NONE, WANTED_LATER, WANTED_NOW };

struct candidate {
    struct machine_plan *plan;
    struct shape size; /* of one room there */
    int64_t served;    /* rooms that the booking's jobs have */
    int64_t held, most, rooms;
    enum contest contest;
    struct offer offer; /* for `rooms` */
    struct offer next;  /* for one more */
    int64_t key;        /* of that: the least goes first */
};

struct search {
    struct booker *booker;
    const struct booking *booking;
    int64_t left; /* until its window */
    struct candidate *candidates;
    size_t count;
    struct reason obstacle; /* the first */
    int64_t later;          /* rooms on machines that an earlier booking gives back in time */
};

static bool is_served(const struct booking *booking, const struct job *job)
{
    return same_text(job->bookings, booking->name) && !is_blank(job->id) &&
           strpbrk(job->id, ", \t") == NULL;
}

/* A machine holds one booking at a time, so room there stops its emptying for a later one. */
static enum contest contest_for(const struct search *search, const struct machine *machine)
{
    const struct pool *pool = search->booker->given->pool;
    const struct window window = search->booking->window;
    enum contest contest = WANTED_BY_NONE;
    if (booked_holds(machine->booked, pool->cycle.time) && is_whole(machine->booked) &&
        !same_text(machine->booked->terms.booking, search->booking->name))
        return WANTED_NOW;
    for (const struct booking *at = pool->bookings; at < pool->bookings + pool->booking_count;
         at++) {
        if (at->jobs != 0 || !class_set_has(at->classes, machine->class_number) ||
            window_is_over(at->window, MAX(pool->cycle.time, window.from)))
            continue;
        if (!window_is_over(window, at->window.from))
            return WANTED_NOW;
        contest = WANTED_LATER;
    }
    return contest;
}

/* A room that is being gathered is given up only for one that is clearly sooner. */
static void forecast_next(const struct search *search, struct candidate *candidate)
{
    const int64_t rooms = candidate->rooms + 1;
    candidate->key = NEVER;
    if (rooms > candidate->most)
        return;
    const struct offer next = candidate->next =
        forecast_free(search->booker->given->wary, machine_of(candidate->plan),
                      shape_times(candidate->size, MAX(rooms - candidate->served, 0)),
                      search->booking->name, NEVER);
    if (next.late == NEVER)
        return;
    candidate->key = rooms <= candidate->held ? MAX(next.due, search->left)
                                              : MAX(next.late, search->left) + 1 + next.late;
    candidate->key += rooms > candidate->served ? candidate->contest * QUANTITY_MAX : 0;
}

static bool suits(struct search *search, const struct machine_plan *plan, struct shape *size)
{
    const struct booking *booking = search->booking;
    const struct given *given = search->booker->given;
    const struct machine *machine = machine_of(plan);
    *size = booked_size(booking, machine->total);
    if (!class_set_has(booking->classes, machine->class_number) || !slot_can_be_cleared(machine) ||
        !shape_covers(machine->total, *size) ||
        (machine->accepts_until != 0 &&
         machine->accepts_until <=
             MAX(MAX(booking->window.from, booking->window.until), given->now)))
        return false;
    /* The marks of a whole startd have to go before those of one slot can come. */
    if (booked_holds(machine->booked, given->now) && is_whole(machine->booked) &&
        machine->first_slot != NULL)
        return false;
    const struct reason obstacle = booking_obstacle(search->booker, booking, plan);
    const struct booking *before = booking_before(search->booker, booking, plan);
    if (before != NULL && window_is_over(before->window, booking->window.from))
        search->later += shape_count(machine->total, *size);
    if (search->obstacle.code == NULL)
        search->obstacle = obstacle;
    return obstacle.code == NULL;
}

static void consider(struct search *search, struct machine_plan *plan, int64_t held)
{
    const struct machine *machine = machine_of(plan);
    struct candidate candidate = {.plan = plan, .held = held};
    if (!suits(search, plan, &candidate.size) ||
        ARENA_PUSH(search->booker->given->arena, search->candidates, search->count) == NULL)
        return;
    candidate.contest = contest_for(search, machine);
    candidate.most = shape_count(machine->total, candidate.size);
    for (size_t i = 0; i < machine->job_count; i++)
        candidate.served += is_served(search->booking, &machine->jobs[i]);
    forecast_next(search, &candidate);
    search->candidates[search->count - 1] = candidate;
}

struct ranked {
    struct machine_plan *plan;
    bool has_gpus;
    int64_t free_cpus;
    double cost;
};

static int soonest_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->has_gpus != b->has_gpus)
        return a->has_gpus ? 1 : -1;
    if (a->free_cpus != b->free_cpus)
        return a->free_cpus > b->free_cpus ? -1 : 1;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return (a->plan > b->plan) - (a->plan < b->plan);
}

/* No room is made for a waiting job on a booked machine, so those that it needs most come last. */
static const struct ranked *ranking(struct booker *booker)
{
    const struct given *given = booker->given;
    if (booker->ranked != NULL)
        return booker->ranked;
    booker->ranked = arena_alloc(given->arena, given->pool->machine_count, sizeof *booker->ranked);
    if (booker->ranked == NULL)
        return NULL;
    EACH_MACHINE (given, booker->machines, at) {
        const struct machine *machine = machine_of(at);
        booker->ranked[at - booker->machines] = (struct ranked){
            at, machine->total.gpus > 0, clearing_is_open(&at->clearing) ? -1 : machine->free.cpus,
            node_summed(booker, node_of(booker, at))->idle_core_hours /
                (double)MAX(machine->total.cpus, 1)};
    }
    qsort(booker->ranked, given->pool->machine_count, sizeof *booker->ranked, soonest_first);
    return booker->ranked;
}

static void list_candidates(struct search *search, const struct holding *holding)
{
    const struct given *given = search->booker->given;
    const struct booking *booking = search->booking;
    for (size_t i = 0; i < holding->machine_count; i++) {
        struct machine_plan *plan = holding->machines[i];
        const struct booked *booked = machine_of(plan)->booked;
        /* After a change of the window, or its end, the choice is made afresh. */
        consider(search, plan,
                 booked->terms.window.from == booking->window.from ? booked->marks.jobs : 0);
        let_go(plan, (struct reason){"replaced", "it has failed, or the booking does not need it"});
    }
    const struct ranked *ranked = given->pool->cycle.paused ? NULL : ranking(search->booker);
    for (enum contest contest = 0; contest <= WANTED_NOW && ranked != NULL; contest++) {
        const size_t most = search->count + (size_t)booking->jobs + SPARE_CANDIDATES;
        for (size_t i = 0; i < given->pool->machine_count && search->count < most; i++) {
            const size_t number = (size_t)(ranked[i].plan - search->booker->machines);
            const struct machine *machine = &given->pool->machines[number];
            if (class_set_has(booking->classes, search->booker->class_of[number]) &&
                contest_for(search, machine) == contest &&
                !(booked_holds(machine->booked, given->now) &&
                  same_text(machine->booked->terms.booking, booking->name)))
                consider(search, ranked[i].plan, 0);
        }
        if (search->count == most)
            break;
    }
}

/* Returns how many rooms could be had. */
static int64_t choose_rooms(struct search *search)
{
    int64_t rooms = 0;
    for (; rooms < search->booking->jobs && search->count > 0; rooms++) {
        struct candidate *best = search->candidates;
        for (struct candidate *at = best; at < search->candidates + search->count; at++)
            best = at->key < best->key ? at : best;
        if (best->key == NEVER)
            break;
        best->rooms++;
        best->offer = best->next;
        forecast_next(search, best);
    }
    return rooms;
}

static const char *served_ids(const struct search *search, const struct machine *machine)
{
    struct text ids = {.arena = search->booker->given->arena};
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (is_served(search->booking, job))
            text_printf(&ids, "%s%s", ids.length > 0 ? "," : "", job->id);
    }
    return text_string(&ids);
}

static void hold(struct search *search, const struct candidate *candidate,
                 struct booking_state *whole)
{
    const struct given *given = search->booker->given;
    const struct booking *booking = search->booking;
    const struct machine *machine = machine_of(candidate->plan);
    struct booked booked = booked_for(search->booker, booking, candidate->plan);
    booked.terms.served = served_ids(search, machine);
    booked.terms.closed = (struct window){0};
    booked.marks.shape = candidate->size;
    booked.marks.jobs = candidate->rooms;
    struct booking_state state = {
        .node = machine->name,
        .wanted = candidate->rooms,
        .ready =
            MIN(candidate->served + shape_count(machine->free, candidate->size), candidate->rooms),
        .expected = given->now + candidate->offer.due,
        .idle_cpus = candidate->held > 0 ? booked_idle_cpus(machine, given->now) : 0};
    state.code = state.ready == state.wanted                                        ? "ready"
                 : booking->window.from != 0 && candidate->offer.due > search->left ? "late"
                                                                                    : "emptying";
    state.reason = arena_printf(
        given->arena, "%" PRId64 " of %" PRId64 " rooms (%s) are free or in its jobs' use",
        state.ready, state.wanted, shape_text(given->arena, candidate->size));
    const int64_t due =
        booking->window.from != 0
            ? booking->window.from
            : given->now + forecast_free(given->wary, machine,
                                         shape_times(candidate->size,
                                                     MAX(candidate->rooms - candidate->served, 0)),
                                         booking->name, booked.marks.since)
                               .due;
    book(search->booker, booking, candidate->plan, booked, due,
         REASON(given->arena, state.code, "%s: %s", booking->name, state.reason));
    add_state(search->booker, state, whole);
}

static struct reason sum_up(const struct search *search, int64_t rooms,
                            const struct booking_state *whole, bool begun)
{
    const struct given *given = search->booker->given;
    const struct booking *booking = search->booking;
    struct arena *arena = given->arena;
    struct text jobs = {.arena = arena};
    size_t named = 0;
    if (rooms < booking->jobs && given->pool->cycle.paused)
        return (struct reason){"paused", "paused: nothing new starts"};
    if (rooms + (begun ? 0 : search->later) < booking->jobs)
        return REASON(arena, "cannot-be-met",
                      "the machines that it can have hold %" PRId64 " of its %" PRId64 " jobs%s%s",
                      rooms, booking->jobs, search->obstacle.code != NULL ? "; " : "",
                      or_blank(search->obstacle.text));
    if (!begun)
        return REASON(arena, CODE_TOO_EARLY, "making room begins at about %s",
                      format_local(arena, whole->expected));
    const char *progress = arena_printf(arena, "%" PRId64 " of %" PRId64 " rooms are ready",
                                        whole->ready, booking->jobs);
    if (whole->ready == rooms || booking->window.from == 0 ||
        (search->left > 0 && whole->expected <= booking->window.from))
        return (struct reason){whole->ready == rooms ? "ready" : "under-way", progress};
    for (const struct candidate *at = search->candidates; at < search->candidates + search->count;
         at++) {
        if (at->rooms > 0 && at->offer.due > search->left)
            name_jobs_in_the_way(search->booker, booking, machine_of(at->plan), search->left, &jobs,
                                 &named);
    }
    return REASON(arena, "late", "%s, and the rest not until about %s, because of %s", progress,
                  format_local(arena, whole->expected), text_string(&jobs));
}

void book_rooms(struct booker *booker, const struct booking *booking, struct booking_state *whole)
{
    const struct given *given = booker->given;
    struct search search = {
        .booker = booker, .booking = booking, .left = MAX(booking->window.from - given->now, 0)};
    list_candidates(&search, &booker->holdings[booking - given->pool->bookings]);
    const int64_t rooms = choose_rooms(&search);
    const struct candidate *end = search.candidates + search.count;
    int64_t lead = 0;
    bool begun = false;
    for (const struct candidate *at = search.candidates; at < end; at++) {
        lead = MAX(lead, at->rooms > 0 ? at->offer.late : 0);
        begun |= at->held > 0;
    }
    const int64_t begins = booking->window.from - LEAD_FACTOR * lead - booking_margin(given);
    begun |= begins <= given->now;
    for (const struct candidate *at = search.candidates; at < end; at++) {
        if (at->rooms > 0 && begun)
            hold(&search, at, whole);
        else if (at->rooms > 0)
            name_machine(whole, machine_of(at->plan)->name, given->arena);
    }
    whole->wanted = booking->jobs;
    whole->expected = begun ? whole->expected : begins;
    const struct reason reason = sum_up(&search, rooms, whole, begun);
    whole->needs_hand = same_text(reason.code, "cannot-be-met");
    whole->code = reason.code;
    whole->reason = reason.text;
}
