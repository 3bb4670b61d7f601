#include "plan/book_host.h"

#include "model/startd.h"

bool host_is_present(const struct entry *entry)
{
    return entry->node != NULL &&
           (entry->taken == NULL || entry->node->startds >= entry->taken->startds);
}

struct reason host_obstacle(const struct roll *roll, const struct node *node)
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
    if (!host_is_present(entry))
        return REASON(given->arena, "not-back", "its program ran %s ago, and it has not come back",
                      ago);
    return REASON(given->arena, "still-picked",
                  "its program ran %s ago, and `machines` still picks it", ago);
}

static void plan_run(struct roll *roll, const struct entry *entry, struct booking_state *state)
{
    struct booker *booker = roll->booker;
    const struct given *given = booker->given;
    struct reason obstacle = host_obstacle(roll, entry->node);
    if (!host_is_present(entry))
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

static bool node_is_closed(const struct node *node, int64_t now)
{
    EACH_NODE_SLOT (node, at) {
        if (!is_closed(machine_of(*at)->booked, now))
            return false;
    }
    return true;
}

/* Says how far a host has come whose program has yet to run. Returns whether it is empty. */
static bool describe_emptying(struct roll *roll, const struct entry *entry, int64_t since,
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
    if (seconds > 0 || left > 0)
        return seconds == 0;
    if (is_maintenance(booking) && !node_is_closed(entry->node, given->now)) {
        state->ready = 0;
        state->code = "closing";
        state->reason = "it is empty but not closed yet, so a restart would let jobs in";
    }
    if (!is_blank(booking->run))
        plan_run(roll, entry, state);
    return true;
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

void hold_host(struct roll *roll, const struct entry *entry)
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
    const bool is_out = ran || entry->node == NULL || describe_emptying(roll, entry, since, &state);
    if (state.needs_hand)
        state.reason = arena_printf(
            given->arena, "%s; to try again, or to go on without it, remove %s/%s", state.reason,
            given->settings->ledger, taken_file(entry->taken, given->arena));
    if (state.needs_hand && roll->hand.code == NULL)
        roll->hand = REASON(given->arena, "needs-hand", "%s: %s", entry->name, state.reason);
    if (entry->node != NULL)
        mark_host(roll, entry, since, is_out, &state);
    roll->out++;
    add_state(roll->booker, state, roll->whole);
}
