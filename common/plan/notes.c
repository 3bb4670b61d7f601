/* Says what each wide demand got, or why it got nothing; and which machines need a hand. */
#include "plan/steps.h"

#include "model/startd.h"
#include "plan/planner.h"

#include <inttypes.h>

#define MACHINE_NOTE_LIMIT 20

static void add_note(struct plan *plan, struct note note, struct reason reason, struct arena *arena)
{
    note.code = reason.code;
    note.reason = reason.text;
    if (ARENA_PUSH(arena, plan->notes, plan->note_count) != NULL)
        plan->notes[plan->note_count - 1] = note;
}

static struct note note_on(const struct demand *demand, int64_t count)
{
    return (struct note){.demand = demand->id,
                         .owner = demand->owner,
                         .accounting_group = demand->accounting_group,
                         .shape = demand->shape,
                         .count = count};
}

static const char *separator(const struct text *text)
{
    return text->length > 0 ? "; " : "";
}

/* When some room is due. */
struct due {
    int64_t wait; /* seconds from now, or NEVER */
    bool guessed;
};

/* Returns when the first of the rooms is; `latest` is for the last. */
static struct due tell_clearings(const struct given *given, const struct request *request,
                                 struct note *note, struct text *text, struct due *latest)
{
    struct due soonest = {.wait = NEVER};
    int64_t machines = 0;
    for (const struct assignment *at = request->clearings; at != NULL; at = at->next, machines++) {
        const struct forecast *forecast = clearing_forecast(given, at->clearing);
        const struct due due = {forecast_due(forecast), forecast->offers[0].guessed};
        if (!clearing_has_room(at->clearing))
            *latest = (struct due){MAX(latest->wait, due.wait), latest->guessed || due.guessed};
        if (due.wait <= soonest.wait) {
            soonest = due;
            note->machine = at->clearing->machine->name;
        }
    }
    if (machines > 0)
        text_printf(text, "%sroom for %" PRId64 " job%s is being made on %s", separator(text),
                    request->held, plural(request->held), note->machine);
    if (machines > 1)
        text_printf(text, " and %" PRId64 " other slot%s", machines - 1, plural(machines - 1));
    return soonest;
}

static void tell_fitting(const struct given *given, const struct request *request,
                         struct text *text)
{
    const int64_t partial = request->fitting % MAX(request->together, 1);
    const int64_t whole = request->fitting - partial;
    const char *one = whole == 1 ? "s" : "";
    if (whole > 0)
        text_printf(text, "%s%" PRId64 " fit%s now, and wait%s for %s", separator(text), whole, one,
                    one,
                    request->from > given->now ? "its time" : "the negotiator, a quota or a limit");
    if (partial > 0)
        text_printf(text, "%s%" PRId64 " %s for the other hosts", separator(text), partial,
                    partial == 1 ? "has room, and waits" : "have room, and wait");
}

static struct due first_start(const struct given *given, const struct request *request,
                              struct due soonest, struct due latest, int64_t left)
{
    struct due due = soonest;
    if (request->together > 1)
        due = unserved(request) > 0 || request->in_turn > 0 ? (struct due){.wait = NEVER} : latest;
    else if (request->fitting > 0)
        due = (struct due){0};
    else if (left < soonest.wait)
        due = (struct due){left, first_is_guessed(request, left)};
    /* A clearing that need not begin yet will begin in time. */
    if (same_text(request->refusal.code, CODE_TOO_EARLY) &&
        (request->clearings == NULL || due.wait == NEVER))
        due = (struct due){0};
    const int64_t deferred = request->from - given->now;
    return due.wait < deferred ? (struct due){.wait = deferred} : due;
}

/* The code is that of the jobs that are worst off. */
static struct reason tell_request(const struct given *given, const struct budget *budget,
                                  struct request *request, struct note *note)
{
    struct text text = {.arena = given->arena};
    const struct supply supply = expect_supply(given, request);
    struct prospects *prospects = arena_alloc(given->arena, 1, sizeof *prospects);
    if (prospects == NULL)
        return (struct reason){0};
    *prospects = (struct prospects){.demand = request->demand,
                                    .held = request->held,
                                    .rooms = supply.rooms,
                                    .run_time = supply.run_time};
    note->prospects = prospects;
    if (request->backoff_until != 0)
        return prospects->refusal = request_refusal(budget, request);
    struct due latest = {0};
    if (request->together > 1)
        text_printf(&text, "it needs %" PRId64 " hosts at once; each host counts here as one job",
                    request->together);
    const struct due soonest = tell_clearings(given, request, note, &text, &latest);
    const char *code = request->clearings != NULL ? "clearing"
                       : request->fitting > 0     ? "fits"
                                                  : NULL;
    tell_fitting(given, request, &text);
    if (unserved(request) > 0) {
        struct reason refusal =
            request->refusal.code != NULL ? request->refusal : start_refusal(budget);
        if (refusal.code == NULL)
            refusal = (struct reason){"not-its-turn", "other wide jobs get room first"};
        text_printf(&text, "%sno clearing for %" PRId64 " job%s: %s", separator(&text),
                    unserved(request), plural(unserved(request)), refusal.text);
        code = refusal.code;
        prospects->refusal = refusal;
    } else if (request->in_turn > 0) {
        text_printf(&text, "%sclearing would not help %" PRId64 " job%s: %s", separator(&text),
                    request->in_turn, plural(request->in_turn), request->not_helped.text);
        code = request->not_helped.code;
    }
    if (request->reserved != NULL && (unserved(request) > 0 || request->in_turn > 0)) {
        text_printf(&text, "; %s", request->reserved);
        code = CODE_RESERVED;
    }
    const struct due first = first_start(given, request, soonest, latest, supply.first);
    const int64_t wait = first.wait;
    prospects->guessed = first.guessed;
    if (wait < NEVER)
        note->expected = given->now + wait;
    if (wait > 0 && wait < NEVER)
        text_printf(&text, "; the first should start in about %s",
                    format_duration(given->arena, wait));
    return (struct reason){code, text_string(&text)};
}

static void note_stale(const struct given *given, struct plan *plan)
{
    const struct reason reason = {"stale", "left alone: its ad is older than stale_after"};
    const struct pool *pool = given->pool;
    int64_t count = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (machine_is_stale(at, given->now, given->settings) && ++count <= MACHINE_NOTE_LIMIT)
            add_note(plan, (struct note){.machine = at->name}, reason, given->arena);
    }
    if (count > MACHINE_NOTE_LIMIT)
        add_note(plan, (struct note){0},
                 REASON(given->arena, reason.code, "and %" PRId64 " more: %s",
                        count - MACHINE_NOTE_LIMIT, reason.text),
                 given->arena);
}

/* One note for all of `count` machines, on the first. */
static void note_some(struct plan *plan, struct note note, struct reason reason,
                      struct arena *arena)
{
    if (note.count > 1)
        reason = REASON(arena, reason.code, "on this machine and %" PRId64 " more: %s",
                        note.count - 1, reason.text);
    if (note.count > 0)
        add_note(plan, note, reason, arena);
}

static const char *how_to_mend(const struct machine *machine, struct arena *arena)
{
    const char *knob =
        arena_printf(arena, "SLOT_TYPE_%" PRId64 "_START", MAX(machine->slot_type_id, 1));
    return arena_printf(arena,
                        "execute.conf has no effect on the slot. If %s is set, add after it: %s = "
                        "($(%s)) && $(ELBOWROOM_ADMITS). If not, move execute.conf "
                        "behind the last file that sets START",
                        knob, knob, knob);
}

static void count_machine(struct note *note, const struct machine *machine, bool counts)
{
    if (counts && note->count++ == 0)
        note->machine = machine->name;
}

static void note_machines(const struct given *given, struct plan *plan)
{
    const struct pool *pool = given->pool;
    struct arena *arena = given->arena;
    struct note replaced = {0}, missing = {0}, old = {0}, orphaned = {0}, left_running = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const bool clearable = slot_can_be_cleared(at) && !at->excluded;
        count_machine(&replaced, at,
                      clearable && at->conf_version == CONF_VERSION && !at->has_elbowroom);
        if (replaced.machine == at->name)
            replaced.reason = how_to_mend(at, arena);
        /* One file, and one drain, serve all slots of a startd. */
        if (!is_drained_slot(at))
            continue;
        count_machine(&old, at, clearable && !at->has_elbowroom && has_other_conf(at));
        count_machine(&missing, at,
                      clearable && !has_other_conf(at) && lacks_execute_conf(at, given->settings));
        if (defrag_draining(at) != NULL && !drain_is_ours(at, given->settings))
            count_machine(at->drain_daemon == DAEMON_OFF ? &orphaned : &left_running, at,
                          at->drain_daemon != DAEMON_ON);
    }
    note_some(plan, replaced, (struct reason){"start-replaced", replaced.reason}, arena);
    note_some(plan, missing,
              (struct reason){CODE_NO_EXECUTE_CONF,
                              "no room can be made without execute.conf; " HOW_TO_INSTALL},
              arena);
    note_some(
        plan, old,
        (struct reason){"old-execute-conf",
                        "execute.conf is of another release, and counts as none; " HOW_TO_INSTALL},
        arena);
    note_some(
        plan, orphaned,
        (struct reason){CODE_ORPHANED_DRAIN,
                        "the condor_defrag that drains it has stopped, so " ORPHANED_DRAIN_ADVICE},
        arena);
    note_some(plan, left_running,
              (struct reason){"other-drain", "another condor_defrag drains it. If that has been "
                                             "switched off, " ORPHANED_DRAIN_ADVICE},
              arena);
}

void write_notes(const struct given *given, struct requests *requests, const struct budget *budget,
                 const char *awaited_schedd, struct plan *plan)
{
    static const char *const openings[] = {[VERDICT_SMALL] = "",
                                           [VERDICT_NOWHERE] = "fits nowhere: ",
                                           [VERDICT_UNKNOWN] = "cannot be judged: ",
                                           [VERDICT_LIMITED] = "would not start, even with room: "};
    const struct pool *pool = given->pool;
    struct arena *arena = given->arena;
    for (struct request *at = requests->items; at < requests->items + requests->count; at++) {
        struct note note = note_on(at->demand, at->rooms);
        const struct reason reason = tell_request(given, budget, at, &note);
        if (reason.code != NULL)
            add_note(plan, note, reason, arena);
    }
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->wide && at->verdict < COUNT_OF(openings) && openings[at->verdict] != NULL)
            add_note(plan, note_on(at, at->count),
                     REASON(arena, at->code, "%s%s", openings[at->verdict], or_blank(at->reason)),
                     arena);
    }
    const char *silent = awaited_schedd != NULL ? awaited_schedd : first_silent_schedd(pool);
    if (plan->note_count == 0)
        add_note(plan, (struct note){0},
                 REASON(arena, "no-demand", "no wide job is %swaiting",
                        silent == NULL ? "" : "known to be "),
                 arena);
    if (silent != NULL)
        add_note(
            plan, (struct note){0},
            REASON(
                arena, "silent-schedd",
                "schedd %s did not answer, so the clearings for its jobs go on, up to max_duration",
                silent),
            arena);
    note_stale(given, plan);
    note_machines(given, plan);
}
