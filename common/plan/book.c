/* Plans the bookings in the file's order, and lets go what none of them wants any more. */
#include "plan/booking.h"
#include "plan/steps.h"

#include "config/window.h"
#include "model/startd.h"

static bool list_nodes(struct booker *booker)
{
    const struct given *given = booker->given;
    booker->nodes = arena_alloc(given->arena, given->pool->machine_count, sizeof *booker->nodes);
    booker->class_of = arena_alloc(given->arena, given->pool->machine_count, sizeof(int64_t));
    booker->node_of = arena_alloc(given->arena, given->pool->machine_count, sizeof(size_t));
    EACH_MACHINE (given, booker->machines, at) {
        const struct machine *machine = machine_of(at);
        const size_t number = index_add(&booker->names, node_name(machine));
        if (given->arena->failed)
            return false;
        struct node *node = &booker->nodes[number];
        if (arena_push(given->arena, &node->slots, &node->slot_count, sizeof(void *)) == NULL)
            return false;
        node->name = node_name(machine);
        node->slots[node->slot_count - 1] = at;
        node->startds += first_slot(machine) == machine;
        booker->class_of[at - booker->machines] = machine->class_number;
        booker->node_of[at - booker->machines] = number;
    }
    return true;
}

static bool is_bad_file(const struct pool *pool)
{
    return pool->booking_count > 0 && is_blank(pool->bookings[0].name);
}

static struct holding *holding_named(const struct booker *booker, const char *name)
{
    const size_t number = index_find(&booker->booking_names, name);
    return number == NOT_FOUND ? NULL : &booker->holdings[number];
}

/* A reboot may begin a little after the program that asks for it has ended. */
static bool program_runs(const struct given *given, const struct taken_node *taken)
{
    const int64_t end =
        taken->ended != 0 ? taken->ended : taken->ran + given->settings->run_timeout;
    return taken->ran != 0 && taken->done == 0 && given->now < end + booking_margin(given);
}

/* Whatever becomes of its booking, a host takes no job while its program runs. */
static void keep_closed(struct booker *booker, const struct taken_node *taken)
{
    const struct given *given = booker->given;
    const size_t number = index_find(&booker->names, or_blank(taken->node));
    for (size_t i = 0; number != NOT_FOUND && i < booker->nodes[number].slot_count; i++) {
        struct machine_plan *plan = booker->nodes[number].slots[i];
        const struct booked *present = machine_of(plan)->booked;
        if (present == NULL || plan->booked.wanted != NULL ||
            !same_text(present->terms.booking, taken->booking))
            continue;
        struct booked booked = *present;
        booked.terms.window.until = 0;
        booked.terms.closed.until = CLOSED_FOR_GOOD;
        book(booker, NULL, plan, booked, 0,
             REASON(given->arena, "running", "it stays closed while the program of %s runs",
                    taken->booking));
    }
}

/* The files are in the order of their folders. */
static void forget(struct booker *booker, const struct taken_node *first,
                   const struct taken_node *end)
{
    static const struct reason gone = {CODE_FORGOTTEN, "its section or its window has gone"};
    bool any_runs = false;
    for (const struct taken_node *at = first; at < end; at++) {
        if (program_runs(booker->given, at)) {
            keep_closed(booker, at);
            any_runs = true;
        }
    }
    if (!any_runs)
        note_in_file(booker, first, gone, false);
}

static void find_holdings(struct booker *booker)
{
    const struct given *given = booker->given;
    const struct pool *pool = given->pool;
    const struct taken_node *end = pool->taken + pool->taken_count;
    for (const struct taken_node *at = pool->taken, *first = at; at < end; at++) {
        struct holding *holding = holding_named(booker, or_blank(at->booking));
        const struct booking *booking =
            holding != NULL ? &pool->bookings[holding - booker->holdings] : NULL;
        const bool is_last = at + 1 == end || !same_text(at[1].booking, at->booking) ||
                             at[1].occasion != at->occasion;
        if (booking == NULL || !is_maintenance(booking) || booking->occasion != at->occasion ||
            window_is_over(booking->window, given->now)) {
            if (is_last)
                forget(booker, first, at + 1);
        } else if (arena_push(given->arena, &holding->taken, &holding->taken_count,
                              sizeof(void *)) != NULL) {
            holding->taken[holding->taken_count - 1] = at;
        }
        first = is_last ? at + 1 : first;
    }
    EACH_MACHINE (given, booker->machines, at) {
        const struct booked *booked = machine_of(at)->booked;
        struct holding *holding = booked_holds(booked, given->now) && at->booked.wanted == NULL
                                      ? holding_named(booker, booked->terms.booking)
                                      : NULL;
        if (holding != NULL && arena_push(given->arena, &holding->machines, &holding->machine_count,
                                          sizeof(void *)) != NULL)
            holding->machines[holding->machine_count - 1] = at;
    }
}

static void plan_booking(struct booker *booker, const struct booking *booking)
{
    const struct given *given = booker->given;
    struct booking_state whole = {.booking = booking->name, .window = booking->window};
    if (window_is_over(booking->window, given->now)) {
        whole.code = "over";
        whole.reason = arena_printf(given->arena, "its window ended at %s",
                                    format_local(given->arena, booking->window.until));
    } else if (booking->jobs == 0) {
        book_hosts(booker, booking, &whole);
    } else {
        book_rooms(booker, booking, &whole);
    }
    add_state(booker, whole, NULL);
}

static bool is_ours(const struct booker *booker, const struct booked *booked)
{
    return same_text(booked->marks.host, booker->given->pool->cycle.host) ||
           holding_named(booker, booked->terms.booking) != NULL;
}

static bool has_ended(const struct booked *booked, int64_t now)
{
    return window_is_over(booked->terms.window, now) || window_is_over(booked->terms.closed, now);
}

/* A mistake in the file must not give machines back, so each goes on by its own marks. */
static void hold_on(struct booker *booker, const char *problem)
{
    const struct given *given = booker->given;
    struct booking_state whole = {.code = CODE_BAD_BOOKINGS, .reason = problem, .needs_hand = true};
    EACH_MACHINE (given, booker->machines, at) {
        const struct booked *booked = machine_of(at)->booked;
        if (booked == NULL || !is_ours(booker, booked) || has_ended(booked, given->now))
            continue;
        book(booker, NULL, at, *booked, booked->marks.backfill_until,
             (struct reason){CODE_BAD_BOOKINGS, "it goes on as it is until the file is mended"});
        whole.idle_cpus += booked_idle_cpus(machine_of(at), given->now);
    }
    for (size_t i = 0; i < given->pool->taken_count; i++) {
        if (program_runs(given, &given->pool->taken[i]))
            keep_closed(booker, &given->pool->taken[i]);
    }
    add_state(booker, whole, NULL);
}

static struct reason why_let_go(const struct booker *booker, const struct booked *booked)
{
    const struct given *given = booker->given;
    if (has_ended(booked, given->now))
        return (struct reason){"window-ended", "its window has ended"};
    if (holding_named(booker, booked->terms.booking) == NULL)
        return (struct reason){"booking-deleted", "its section has been deleted"};
    return (struct reason){"not-needed", "the booking does not need it now"};
}

static void release_the_rest(struct booker *booker)
{
    EACH_MACHINE (booker->given, booker->machines, at) {
        const struct booked *booked = machine_of(at)->booked;
        if (booked == NULL || at->booked.wanted != NULL || !is_ours(booker, booked) ||
            machine_is_away(machine_of(at), booker->given->now, booker->given->settings))
            continue;
        at->booked.verb = VERB_UNRESERVE;
        at->clearing.given_back = true;
        if (at->booked.reason.code == NULL)
            at->booked.reason = why_let_go(booker, booked);
    }
}

/* Whether the slot's action is for all of its startd. */
static bool covers_startd(const struct machine_plan *plan)
{
    return plan->booked.wanted != NULL
               ? is_whole(plan->booked.wanted)
               : plan->booked.verb != VERB_NONE && is_whole(machine_of(plan)->booked);
}

static bool has_action(const struct machine_plan *plan)
{
    const struct machine *machine = machine_of(plan);
    EACH_SLOT (machine, at) {
        const struct machine_plan *other = plan + (at - machine);
        if (covers_startd(other) && other->booked.verb != VERB_NONE)
            return other == plan;
    }
    return plan->booked.verb != VERB_NONE;
}

static void add_actions(struct booker *booker)
{
    EACH_MACHINE (booker->given, booker->machines, at) {
        if (at->booked.verb == VERB_NONE || !has_action(at))
            continue;
        const struct machine *machine = machine_of(at);
        const struct booked *booked =
            at->booked.wanted != NULL ? at->booked.wanted : machine->booked;
        const size_t number = index_find(&booker->booking_names, booked->terms.booking);
        const struct booking *booking = at->booked.wanted != NULL ? at->booked.booking
                                        : number != NOT_FOUND
                                            ? &booker->given->pool->bookings[number]
                                            : NULL;
        struct action action = booking_action(booking, machine, node_of(booker, at));
        action.verb = at->booked.verb;
        action.code = at->booked.reason.code;
        action.reason = at->booked.reason.text;
        action.booked = booked->terms;
        action.reservations[PLACE_CLEARING] = booked->marks;
        action.shares_startd = machine->type == SLOT_SHARED && !is_whole(booked);
        plan_add_action(booker->plan, action, booker->given->arena);
    }
    for (size_t i = 0; i < booker->run_count; i++)
        plan_add_action(booker->plan, booker->runs[i], booker->given->arena);
}

void plan_bookings(const struct given *given, const struct backfill *backfill,
                   struct machine_plan *machines, struct plan *plan)
{
    const struct pool *pool = given->pool;
    struct booker booker = {.given = given,
                            .backfill = backfill,
                            .machines = machines,
                            .names = {.arena = given->arena},
                            .booking_names = {.arena = given->arena},
                            .plan = plan};
    booker.holdings = arena_alloc(given->arena, pool->booking_count, sizeof *booker.holdings);
    for (size_t i = 0; i < pool->booking_count && !is_bad_file(pool); i++)
        index_add(&booker.booking_names, pool->bookings[i].name);
    if (!list_nodes(&booker))
        return;
    if (is_bad_file(pool)) {
        hold_on(&booker, pool->bookings[0].problem);
    } else {
        find_holdings(&booker);
        for (size_t i = 0; i < pool->booking_count; i++)
            plan_booking(&booker, &pool->bookings[i]);
    }
    release_the_rest(&booker);
    add_actions(&booker);
}
