/* Maintenance, and bookings of whole hosts: which hosts are taken, and how far each has come. */
#include "plan/booking.h"

#include "config/window.h"
#include "model/startd.h"

#include <inttypes.h>
#include <stdlib.h>

/* So many hosts stand for what any may be running by the time that it has to begin. */
#define SAMPLE_PER_HOST 10
#define SAMPLE_LIMIT 200

/* A host that the booking picks, has, or has had. */
struct entry {
    const char *name;
    struct node *node; /* NULL if it has left the pool */
    const struct taken_node *taken;
    bool picked, marked;
    bool clearing; /* for a waiting job */
};

struct roll {
    struct booker *booker;
    const struct booking *booking;
    struct booking_state *whole;
    struct entry *entries;
    size_t count;
    struct index names;
    int64_t out, done, waiting, begins;
    struct reason obstacle, hand; /* the first of each */
    struct text in_the_way;
    size_t jobs_in_the_way;
    bool late;
};

#define EACH_NODE_SLOT(node, at)                                                                   \
    for (struct machine_plan * *(at) = (node)->slots; (at) < (node)->slots + (node)->slot_count;   \
         (at)++)

static struct entry *entry_named(struct roll *roll, const char *name)
{
    static struct entry nobodys;
    struct booker *booker = roll->booker;
    const size_t number = index_add(&roll->names, name);
    if (number == roll->count &&
        ARENA_PUSH(booker->given->arena, roll->entries, roll->count) != NULL) {
        const size_t node = index_find(&booker->names, name);
        roll->entries[number] =
            (struct entry){.name = name, .node = node != NOT_FOUND ? &booker->nodes[node] : NULL};
    }
    return number < roll->count ? &roll->entries[number] : &nobodys;
}

static void list_entries(struct roll *roll)
{
    const struct booker *booker = roll->booker;
    const struct holding *holding =
        &booker->holdings[roll->booking - booker->given->pool->bookings];
    EACH_MACHINE (booker->given, booker->machines, at) {
        if (!class_set_has(roll->booking->classes, booker->class_of[at - booker->machines]))
            continue;
        struct entry *entry = entry_named(roll, node_of(booker, at)->name);
        entry->picked = true;
        entry->clearing |= clearing_is_open(&at->clearing);
    }
    for (size_t i = 0; i < holding->machine_count; i++)
        entry_named(roll, node_of(booker, holding->machines[i])->name)->marked = true;
    for (size_t i = 0; i < holding->taken_count; i++)
        entry_named(roll, or_blank(holding->taken[i]->node))->taken = holding->taken[i];
}

/* Whether all of it is in the collector. */
static bool is_present(const struct entry *entry)
{
    return entry->node != NULL &&
           (entry->taken == NULL || entry->node->startds >= entry->taken->startds);
}

static struct reason obstacle_on(const struct roll *roll, const struct node *node)
{
    struct reason obstacle = {0};
    EACH_NODE_SLOT (node, at) {
        if (obstacle.code == NULL)
            obstacle = booking_obstacle(roll->booker, roll->booking, *at);
    }
    return obstacle;
}

/* Returns the seconds until its other jobs have gone, as likely sooner as later; 0 if it has none.
 */
static int64_t seconds_to_empty(const struct roll *roll, const struct node *node)
{
    int64_t seconds = 0;
    EACH_NODE_SLOT (node, at) {
        const struct machine *machine = machine_of(*at);
        struct shape others = {.cpus = machine->free.cpus};
        for (size_t i = 0; i < machine->job_count; i++) {
            if (!same_text(machine->jobs[i].bookings, roll->booking->name))
                others.cpus += machine->jobs[i].shape.cpus;
        }
        if (others.cpus > machine->free.cpus)
            seconds = MAX(MAX(seconds, 1), forecast_free(roll->booker->given->wary, machine, others,
                                                         roll->booking->name, NEVER)
                                               .due);
    }
    return seconds;
}

/*
 * Returns for how long one of its jobs keeps it busy anyway, three times in four. The time by which
 * all should have ended would not do: it adds up every job's small chance of a very long run.
 */
static int64_t seconds_busy(const struct roll *roll, const struct node *node, int64_t since)
{
    const struct given *given = roll->booker->given;
    int64_t seconds = 0;
    EACH_NODE_SLOT (node, at) {
        const struct machine *machine = machine_of(*at);
        for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count;
             job++) {
            struct runtime_distribution runs =
                job_distribution(given->wary->estimates, job, given->now);
            if (!runs.known)
                runs.values = NULL;
            /* Backfill that overruns counts only if it began in the first half of the time so far,
             * so that it cannot let more in for ever. */
            if (job->started - since <= runs.age && !same_text(job->bookings, roll->booking->name))
                seconds = MAX(seconds, seconds_left(&runs, 0, 2));
        }
    }
    return seconds;
}

/* In a roll, the time is that of its first hosts only. */
static bool has_set_time(const struct booking *booking, int64_t since)
{
    return booking->window.from != 0 && (booking->at_once == 0 || since < booking->window.from);
}

/* The startd itself must keep jobs off while the program runs, though the window ends meanwhile. */
static int64_t closed_until(const struct roll *roll, const struct entry *entry,
                            const struct booked *booked, bool is_out)
{
    const struct given *given = roll->booker->given;
    const struct window window = roll->booking->window;
    if (window.until == 0)
        return CLOSED_FOR_GOOD;
    if (entry->taken != NULL && entry->taken->ran != 0)
        return MAX(window.until, booked->terms.closed.until);
    if (!is_out || is_blank(roll->booking->run) || window.from > given->now)
        return window.until;
    return MAX(window.until, given->now + given->settings->run_timeout + given->settings->lease);
}

static struct window closure_of(const struct roll *roll, const struct entry *entry,
                                const struct booked *booked, int64_t since, bool is_out)
{
    const int64_t now = roll->booker->given->now;
    const int64_t until = closed_until(roll, entry, booked, is_out);
    if (!is_maintenance(roll->booking))
        return (struct window){0};
    if (has_set_time(roll->booking, since))
        return (struct window){roll->booking->window.from, until};
    /* From 1, so that it holds on a host that comes back with its clock wrong. */
    return is_out || is_closed(booked, now) ? (struct window){1, until} : (struct window){0};
}

static struct reason after_run(const struct roll *roll, const struct entry *entry, bool *needs_hand)
{
    const struct given *given = roll->booker->given;
    const struct taken_node *taken = entry->taken;
    const int64_t timeout = given->settings->run_timeout;
    const char *ago = format_duration(given->arena, MAX(given->now - taken->ran, 1));
    *needs_hand = true;
    if (!is_blank(taken->failure))
        return REASON(given->arena, "run-failed", "its program failed: %s", taken->failure);
    if (taken->ended == 0 && given->now - taken->ran > timeout + booking_margin(given))
        return REASON(given->arena, "run-failed", "its program began %s ago, and left no result",
                      ago);
    *needs_hand =
        taken->ended != 0 && given->now - taken->ran > timeout && !stays_out(roll->booking);
    if (taken->ended == 0)
        return REASON(given->arena, "running", "its program began %s ago", ago);
    if (!is_present(entry))
        return REASON(given->arena, "not-back", "its program ran %s ago, and it has not come back",
                      ago);
    return REASON(given->arena, "still-picked",
                  "its program ran %s ago, and `machines` still picks it", ago);
}

static void plan_run(struct roll *roll, const struct entry *entry, struct booking_state *state)
{
    struct booker *booker = roll->booker;
    const struct given *given = booker->given;
    struct reason obstacle = obstacle_on(roll, entry->node);
    if (!is_present(entry))
        obstacle = (struct reason){"absent", "some of its startds are not in the collector"};
    if (given->pool->cycle.paused)
        obstacle = (struct reason){"paused", "paused: nothing new starts"};
    if (obstacle.code != NULL) {
        state->code = obstacle.code;
        state->reason = arena_printf(given->arena, "its program waits: %s", obstacle.text);
        return;
    }
    struct action run =
        booking_action(roll->booking, machine_of(entry->node->slots[0]), entry->node);
    struct text addresses = {.arena = given->arena};
    EACH_NODE_SLOT (entry->node, at) {
        const struct machine *machine = machine_of(*at);
        if (first_slot(machine) == machine)
            text_printf(&addresses, "%s%s", addresses.length > 0 ? " " : "",
                        is_blank(machine->address) ? machine->startd : machine->address);
    }
    run.verb = VERB_RUN;
    run.booked = (struct booked_terms){.booking = roll->booking->name, .window = state->window};
    run.run = roll->booking->run;
    run.machines = text_string(&addresses);
    run.code = "empty";
    run.reason = arena_printf(given->arena, "%s is empty, so %s starts", entry->name, run.run);
    if (ARENA_PUSH(given->arena, booker->runs, booker->run_count) != NULL)
        booker->runs[booker->run_count - 1] = run;
}

/* Says how far a host has come whose program has yet to run. */
static void describe_emptying(struct roll *roll, const struct entry *entry, int64_t since,
                              struct booking_state *state)
{
    const struct given *given = roll->booker->given;
    const struct booking *booking = roll->booking;
    const int64_t seconds = seconds_to_empty(roll, entry->node);
    const int64_t left = booking->window.from - given->now;
    state->ready = seconds == 0;
    state->expected = given->now + seconds;
    state->code = seconds == 0 ? "empty" : "emptying";
    state->reason = seconds == 0 ? "no job is in the way"
                                 : arena_printf(given->arena, "it should be empty in about %s",
                                                format_duration(given->arena, seconds));
    if (seconds > MAX(left, 0) && has_set_time(booking, since)) {
        roll->late = true;
        state->code = "late";
        EACH_NODE_SLOT (entry->node, at)
            name_jobs_in_the_way(roll->booker, booking, machine_of(*at), left, &roll->in_the_way,
                                 &roll->jobs_in_the_way);
    }
    if (seconds == 0 && left <= 0 && !is_blank(booking->run))
        plan_run(roll, entry, state);
}

static void mark_host(struct roll *roll, const struct entry *entry, int64_t since, bool is_out,
                      struct booking_state *state)
{
    const struct given *given = roll->booker->given;
    const struct booking *booking = roll->booking;
    const int64_t due = has_set_time(booking, since) ? booking->window.from
                        : is_out                     ? 0
                                 : given->now + seconds_busy(roll, entry->node, since);
    EACH_NODE_SLOT (entry->node, at) {
        struct booked booked = booked_for(roll->booker, booking, *at);
        booked.terms.closed = closure_of(roll, entry, &booked, since, is_out);
        booked.marks.shape = (struct shape){0};
        booked.marks.jobs = 0;
        booked.marks.since = since;
        book(roll->booker, booking, *at, booked, is_closed(&booked, given->now) ? 0 : due,
             REASON(given->arena, state->code, "%s: %s", booking->name, state->reason));
        /* A startd that is going down cannot be told anything. */
        if (machine_is_away(machine_of(*at), given->now, given->settings))
            (*at)->booked.verb = VERB_NONE;
        state->idle_cpus += entry->marked ? slot_idle(machine_of(*at)).cpus : 0;
    }
}

static int64_t taken_since(const struct roll *roll, const struct entry *entry)
{
    if (entry->taken != NULL && entry->taken->since != 0)
        return entry->taken->since;
    return entry->node == NULL
               ? roll->booker->given->now
               : booked_for(roll->booker, roll->booking, entry->node->slots[0]).marks.since;
}

static void hold(struct roll *roll, const struct entry *entry)
{
    const struct given *given = roll->booker->given;
    const bool ran = entry->taken != NULL && entry->taken->ran != 0;
    const int64_t since = taken_since(roll, entry);
    struct booking_state state = {
        .node = entry->name, .window = roll->booking->window, .wanted = 1};
    struct reason reason = {"absent", "it is not in the collector"};
    if (ran)
        reason = after_run(roll, entry, &state.needs_hand);
    state.code = reason.code;
    state.reason = reason.text;
    state.ready = 1;
    if (!ran && entry->node != NULL)
        describe_emptying(roll, entry, since, &state);
    if (state.needs_hand)
        state.reason = arena_printf(
            given->arena, "%s; to try again, or to go on without it, remove %s/%s", state.reason,
            given->settings->ledger, taken_file(entry->taken, given->arena));
    if (state.needs_hand && roll->hand.code == NULL)
        roll->hand = REASON(given->arena, "needs-hand", "%s: %s", entry->name, state.reason);
    if (entry->node != NULL)
        mark_host(roll, entry, since, state.ready == 1, &state);
    roll->out++;
    add_state(roll->booker, state, roll->whole);
}

static void release(const struct entry *entry, struct reason reason)
{
    EACH_NODE_SLOT (entry->node, at)
        let_go(*at, reason);
}

/* A host that is picked again so soon may only have seemed done, as while it was starting up. */
static void stop_for(struct roll *roll, const struct entry *entry)
{
    const struct booking_state state = {.node = entry->name,
                                        .code = "picked-again",
                                        .reason =
                                            "`machines` picks it again, soon after it was done",
                                        .wanted = 1,
                                        .needs_hand = true};
    if (roll->hand.code == NULL)
        roll->hand =
            REASON(roll->booker->given->arena, "needs-hand", "%s: %s", entry->name, state.reason);
    roll->out++;
    add_state(roll->booker, state, roll->whole);
}

/* Returns whether the host is one to take, when its turn comes. */
static bool go_on(struct roll *roll, const struct entry *entry, int64_t lead)
{
    const struct given *given = roll->booker->given;
    const struct taken_node *taken = entry->taken;
    const bool ran = taken != NULL && taken->ran != 0;
    const bool unfinished = ran && (taken->ended == 0 || !is_blank(taken->failure));
    const bool was_done = taken != NULL && taken->done != 0;
    if (!entry->picked && !unfinished && (is_present(entry) || was_done)) {
        roll->done += is_maintenance(roll->booking);
        if (taken != NULL && !was_done)
            note_in_file(roll->booker, taken, (struct reason){CODE_DONE, "it is done"}, true);
        if (entry->node != NULL)
            release(entry, (struct reason){CODE_DONE, "`machines` no longer picks it"});
        return false;
    }
    if (was_done && ran && given->now - taken->done <= given->settings->run_timeout) {
        stop_for(roll, entry);
        return false;
    }
    if (was_done || (taken == NULL && !entry->marked))
        return true;
    if (!ran && entry->node != NULL) {
        const bool gives_way = booking_before(roll->booker, roll->booking, entry->node->slots[0]);
        /* The window has been put off, or this is the next one. */
        const int64_t left = roll->booking->window.from - given->now;
        const struct booked *booked = machine_of(entry->node->slots[0])->booked;
        if (gives_way ||
            (booked != NULL && booked->terms.window.from != roll->booking->window.from &&
             left >
                 MAX(lead, node_summed(roll->booker, entry->node)->late) + booking_margin(given))) {
            if (taken != NULL)
                note_in_file(roll->booker, taken, (struct reason){CODE_FORGOTTEN, "it has to wait"},
                             true);
            return true;
        }
    }
    hold(roll, entry);
    return false;
}

/* A host may take a long job at any time before it is marked. */
static int64_t usual_lead(const struct roll *roll)
{
    const struct booker *booker = roll->booker;
    const size_t hosts = booker->names.count;
    const size_t sample = MIN(MIN(SAMPLE_PER_HOST * roll->count, SAMPLE_LIMIT), hosts);
    int64_t lead = 0;
    for (size_t i = 0; i < sample && roll->booking->window.from > booker->given->now; i++)
        lead = MAX(lead, node_summed(booker, &booker->nodes[i * hosts / sample])->late);
    return lead;
}

static int cheapest_first(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->clearing != b->clearing)
        return a->clearing ? 1 : -1;
    if (a->node->idle_core_hours != b->node->idle_core_hours)
        return a->node->idle_core_hours < b->node->idle_core_hours ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void wait_to_begin(struct roll *roll, const struct entry *entry, int64_t begins)
{
    roll->begins = roll->begins == 0 ? begins : MIN(roll->begins, begins);
    EACH_NODE_SLOT (entry->node, at) {
        if ((*at)->taken_at == 0 || begins < (*at)->taken_at)
            (*at)->taken_at = begins;
    }
    name_machine(roll->whole, entry->name, roll->booker->given->arena);
}

static void take_more(struct roll *roll, size_t count, int64_t lead)
{
    const struct given *given = roll->booker->given;
    const struct booking *booking = roll->booking;
    const int64_t most = hosts_at_once(booking, (int64_t)roll->count);
    int64_t promised = 0;
    roll->waiting = (int64_t)count;
    if (roll->out >= most || given->pool->cycle.paused)
        return;
    for (size_t i = 0; i < count; i++)
        node_summed(roll->booker, roll->entries[i].node);
    if (count > 1)
        qsort(roll->entries, count, sizeof *roll->entries, cheapest_first);
    for (size_t i = 0; i < count && roll->out + promised < most; i++) {
        struct entry *entry = &roll->entries[i];
        const int64_t begins =
            booking->window.from - MAX(lead, entry->node->late) - booking_margin(given);
        const struct reason obstacle = obstacle_on(roll, entry->node);
        const bool passes = begins > given->now && same_text(obstacle.code, "taken-first");
        if (obstacle.code != NULL && !passes) {
            roll->obstacle = roll->obstacle.code != NULL ? roll->obstacle : obstacle;
        } else if (begins > given->now) {
            promised++;
            wait_to_begin(roll, entry, begins);
        } else {
            entry->taken = NULL;
            roll->waiting--;
            hold(roll, entry);
        }
    }
}

static struct reason sum_up(const struct roll *roll)
{
    const struct given *given = roll->booker->given;
    struct arena *arena = given->arena;
    const char *progress =
        is_maintenance(roll->booking)
            ? arena_printf(arena, "%" PRId64 " done, %" PRId64 " taken, %" PRId64 " to go",
                           roll->done, roll->out, roll->waiting)
            : arena_printf(arena, "%" PRId64 " of %" PRId64 " hosts are ready", roll->whole->ready,
                           roll->whole->wanted);
    if (roll->hand.code != NULL)
        return REASON(arena, roll->hand.code, "%s; %s", progress, roll->hand.text);
    if (roll->obstacle.code != NULL)
        return REASON(arena, "cannot-be-met", "%s; %s", progress, roll->obstacle.text);
    if (roll->late)
        return REASON(arena, "late", "%s; not empty until about %s, because of %s", progress,
                      format_local(arena, roll->whole->expected), text_string(&roll->in_the_way));
    if (roll->out + roll->waiting == 0)
        return REASON(arena, roll->done > 0 ? CODE_DONE : "picks-none",
                      "`machines` picks no host%s", roll->done > 0 ? " any more" : "");
    if (roll->out == 0 && given->pool->cycle.paused)
        return REASON(arena, "paused", "%s; paused: nothing new starts", progress);
    if (roll->out == 0)
        return REASON(arena, CODE_TOO_EARLY, "%" PRId64 " host%s; emptying begins at about %s",
                      roll->waiting, plural(roll->waiting), format_local(arena, roll->begins));
    return (struct reason){
        roll->waiting == 0 && roll->whole->ready == roll->out ? "ready" : "under-way", progress};
}

void book_hosts(struct booker *booker, const struct booking *booking, struct booking_state *whole)
{
    struct roll roll = {.booker = booker,
                        .booking = booking,
                        .whole = whole,
                        .names = {.arena = booker->given->arena},
                        .in_the_way = {.arena = booker->given->arena}};
    list_entries(&roll);
    const int64_t lead = usual_lead(&roll);
    size_t waiting = 0;
    for (size_t i = 0; i < roll.count; i++) {
        if (go_on(&roll, &roll.entries[i], lead))
            roll.entries[waiting++] = roll.entries[i];
    }
    take_more(&roll, waiting, lead);
    whole->wanted = roll.done + roll.out + roll.waiting;
    const struct reason reason = sum_up(&roll);
    whole->done = roll.done;
    whole->expected = roll.out > 0 ? whole->expected : roll.begins;
    whole->needs_hand = roll.hand.code != NULL || roll.obstacle.code != NULL;
    whole->code = reason.code;
    whole->reason = reason.text;
}
