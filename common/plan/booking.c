#include "plan/booking.h"

#include "demand/service.h"
#include "model/startd.h"

#include <inttypes.h>

#define JOBS_NAMED 5
#define MACHINES_NAMED 400 /* bytes */

const struct node *node_summed(const struct booker *booker, struct node *node)
{
    if (node->summed)
        return node;
    size_t jobs = 0;
    int64_t cpus = 0;
    int64_t last = 0;
    double busy = 0;
    for (size_t i = 0; i < node->slot_count; i++)
        jobs += machine_of(node->slots[i])->job_count;
    for (size_t i = 0; i < node->slot_count; i++) {
        const struct machine *machine = machine_of(node->slots[i]);
        cpus += slot_idle(machine).cpus;
        for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count;
             job++) {
            const struct runtime_distribution runs =
                job_distribution(booker->given->wary->estimates, job, booker->given->now);
            /* Each job has its share of the risk. */
            node->late = MAX(node->late, seconds_left(&runs, 5 * jobs - 1, 5 * jobs));
            last = MAX(last, seconds_left(&runs, jobs - 1, jobs));
            busy += (double)job->shape.cpus * hours(seconds_left(&runs, 0, 1));
            cpus += job->shape.cpus;
        }
    }
    node->idle_core_hours = (double)cpus * hours(last) - busy;
    node->summed = true;
    return node;
}

static bool ends_before(struct window a, struct window b)
{
    return a.until != 0 && a.until <= b.from;
}

const struct booking *booking_before(const struct booker *booker, const struct booking *booking,
                                     const struct machine_plan *plan)
{
    const struct given *given = booker->given;
    const struct booked *booked = machine_of(plan)->booked;
    const struct booking *other = plan->booked.booking;
    const size_t number = other == NULL && booked_holds(booked, given->now)
                              ? index_find(&booker->booking_names, booked->terms.booking)
                              : NOT_FOUND;
    /* A later one has yet to be planned. */
    if (number != NOT_FOUND && &given->pool->bookings[number] > booking)
        other = &given->pool->bookings[number];
    if (other == NULL || other == booking || window_is_over(other->window, given->now))
        return NULL;
    /* A host that is out of service may be rebooting, or unfit for any job. */
    if (is_closed(booked, given->now) && same_text(booked->terms.booking, other->name))
        return other;
    return ends_before(other->window, booking->window) ||
                   (!ends_before(booking->window, other->window) && other < booking)
               ? other
               : NULL;
}

struct reason booking_obstacle(const struct booker *booker, const struct booking *booking,
                               const struct machine_plan *plan)
{
    const struct given *given = booker->given;
    const struct machine *machine = machine_of(plan);
    const struct booking *before = booking_before(booker, booking, plan);
    const struct reason ignored = reservation_ignored(machine, METHOD_RESERVE, given->settings);
    if (plan->booked.wanted != NULL && plan->booked.booking == NULL)
        return REASON(given->arena, "running", "the program of %s still runs for %s",
                      plan->booked.wanted->terms.booking, machine->name);
    if (before != NULL)
        return REASON(given->arena, "taken-first", "%s is taken by %s, which comes first",
                      machine->name, before->name);
    /* A restart would end somebody's drain. */
    if (machine_is_away(machine, given->now, given->settings) ||
        (plan->clearing.drain == OTHERS && (!is_maintenance(booking) || !is_blank(booking->run))))
        return why_out_of_service(machine, given->now, given->settings, given->arena);
    if (machine->excluded)
        return REASON(given->arena, "excluded", "the machines setting leaves %s out",
                      machine->name);
    return ignored.code == NULL
               ? ignored
               : REASON(given->arena, ignored.code, "%s: %s", machine->name, ignored.text);
}

struct booked booked_for(const struct booker *booker, const struct booking *booking,
                         const struct machine_plan *plan)
{
    const struct booked *present = machine_of(plan)->booked;
    struct booked booked = {0};
    if (present != NULL && same_text(present->terms.booking, booking->name))
        booked = *present;
    if (booked.marks.since == 0 || booked.marks.since > booker->given->now)
        booked.marks.since = booker->given->now;
    booked.terms.booking = booking->name;
    booked.terms.admits = booking->admits;
    booked.terms.window = booking->window;
    return booked;
}

/* As far as the machine's answers to jobs go, apart from the lease and backfill. */
static bool same_terms(const struct booked *a, const struct booked *b)
{
    return same_text(a->terms.admits, b->terms.admits) &&
           same_text(a->terms.served, b->terms.served) && a->marks.jobs == b->marks.jobs &&
           shape_equal(a->marks.shape, b->marks.shape) &&
           memcmp(&a->terms.window, &b->terms.window, sizeof a->terms.window) == 0 &&
           memcmp(&a->terms.closed, &b->terms.closed, sizeof a->terms.closed) == 0;
}

/*
 * One job in twenty outlasts its history, and a machine takes hundreds. So history is trusted for
 * only a part of the time, and for less before a set time. A declared limit may use all of it.
 */
static int64_t learned_due(const struct given *given, const struct booked *booked, int64_t due)
{
    const int64_t left = due - given->now;
    const int64_t trusted =
        due == booked->terms.window.from ? (left - booking_margin(given)) / 4 : left * 3 / 4;
    return left > 0 ? given->now + MAX(trusted, 1) : due;
}

void book(struct booker *booker, const struct booking *booking, struct machine_plan *plan,
          struct booked booked, int64_t due, struct reason reason)
{
    const struct given *given = booker->given;
    const struct booked *present = machine_of(plan)->booked;
    struct reservation *marks = &booked.marks;
    const int64_t end = booked.terms.window.until != 0 ? booked.terms.window.until : NEVER;
    marks->host = given->pool->cycle.host;
    marks->until = MIN(given->now + given->settings->lease, end);
    marks->expected = MAX(due, given->now);
    backfill_mark(booker->backfill, learned_due(given, &booked, due), given->now, marks,
                  given->arena);
    marks->backfill_until = marks->backfill_until != 0 ? due : 0;
    enum verb verb = VERB_NONE;
    if (!booked_holds(present, given->now) ||
        !same_text(present->terms.booking, booked.terms.booking))
        verb = VERB_RESERVE;
    else if (!same_terms(present, &booked) ||
             backfill_differs(marks, &present->marks, given->now) ||
             (present->marks.until != end &&
              lease_needs_renewal(&present->marks, given->settings, given->now)))
        verb = VERB_RENEW;
    plan->booked = (struct booked_plan){.booking = booking, .verb = verb, .reason = reason};
    plan->booked.wanted = arena_alloc(given->arena, 1, sizeof booked);
    if (plan->booked.wanted != NULL)
        *plan->booked.wanted = booked;
}

void let_go(struct machine_plan *plan, struct reason reason)
{
    if (plan->booked.wanted == NULL)
        plan->booked.reason = reason;
}

void name_jobs_in_the_way(const struct booker *booker, const struct booking *booking,
                          const struct machine *machine, int64_t seconds, struct text *text,
                          size_t *named)
{
    const struct given *given = booker->given;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        const struct runtime_distribution runs =
            job_distribution(given->wary->estimates, job, given->now);
        if (same_text(job->bookings, booking->name) ||
            seconds_left(&runs, machine->job_count - 1, machine->job_count) < seconds ||
            ++*named > JOBS_NAMED + 1)
            continue;
        if (*named > JOBS_NAMED)
            text_add(text, ", and more");
        else
            text_printf(text, "%s%.*s of %s on %s", *named > 1 ? ", " : "",
                        is_blank(job->id) || strrchr(job->id, '#') == NULL
                            ? (int)strlen("a job")
                            : (int)(strrchr(job->id, '#') - job->id),
                        is_blank(job->id) ? "a job" : job->id, or_blank(job->owner), machine->name);
    }
}

struct action booking_action(const struct booking *booking, const struct machine *machine,
                             const struct node *node)
{
    struct action action = {.machine = machine->name,
                            .startd = machine->startd,
                            .address = machine->address,
                            .start_terms = machine->start_terms};
    if (booking != NULL && is_maintenance(booking))
        action.taken = (struct taken_node){
            .node = node->name, .occasion = booking->occasion, .startds = node->startds};
    return action;
}

void note_in_file(struct booker *booker, const struct taken_node *taken, struct reason reason,
                  bool alone)
{
    add_state(booker,
              (struct booking_state){.booking = taken->booking,
                                     .node = alone ? taken->node : NULL,
                                     .window.from = taken->occasion,
                                     .code = reason.code,
                                     .reason = reason.text},
              NULL);
}

void name_machine(struct booking_state *whole, const char *name, struct arena *arena)
{
    const size_t length = strlen(or_blank(whole->machines));
    if (length < MACHINES_NAMED)
        whole->machines =
            arena_printf(arena, "%s%s%s%s", or_blank(whole->machines), length == 0 ? "" : " ", name,
                         length + strlen(name) + 1 < MACHINES_NAMED ? "" : " ...");
}

void add_state(struct booker *booker, struct booking_state state, struct booking_state *whole)
{
    struct plan *plan = booker->plan;
    struct arena *arena = booker->given->arena;
    if (whole != NULL) {
        state.booking = whole->booking;
        state.window = whole->window;
        whole->ready += state.ready;
        whole->idle_cpus += state.idle_cpus;
        whole->expected = MAX(whole->expected, state.expected);
        name_machine(whole, state.node, arena);
    }
    if (ARENA_PUSH(arena, plan->bookings, plan->booking_count) != NULL)
        plan->bookings[plan->booking_count - 1] = state;
}
