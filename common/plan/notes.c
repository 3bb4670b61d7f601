/* Says what each wide demand got, or why it got nothing; and which machines need a hand. */
#include "plan/steps.h"

#include "base/text.h"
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

/* Returns the seconds until the first of the rooms, or NEVER; `latest` is for the last. */
static int64_t tell_clearings(const struct given *given, const struct demand_plan *demand,
                              struct note *note, struct text *text, int64_t *latest)
{
    int64_t soonest = NEVER;
    int64_t machines = 0;
    for (const struct assignment *at = demand->clearings; at != NULL; at = at->next, machines++) {
        const int64_t wait = forecast_wait(clearing_forecast(given, at->clearing));
        *latest = clearing_has_room(at->clearing) ? *latest : MAX(*latest, wait);
        if (wait <= soonest) {
            soonest = wait;
            note->machine = at->clearing->machine->name;
        }
    }
    if (machines > 0)
        text_printf(text, "%sroom for %" PRId64 " job%s is being made on %s", separator(text),
                    demand->held, plural(demand->held), note->machine);
    if (machines > 1)
        text_printf(text, " and %" PRId64 " other slot%s", machines - 1, plural(machines - 1));
    return soonest;
}

static void tell_fitting(const struct given *given, const struct demand_plan *demand,
                         struct text *text)
{
    const int64_t partial = demand->fitting % MAX(demand->demand->hosts, 1);
    const int64_t whole = demand->fitting - partial;
    const char *one = whole == 1 ? "s" : "";
    if (whole > 0)
        text_printf(text, "%s%" PRId64 " fit%s now, and wait%s for %s", separator(text), whole, one,
                    one,
                    demand->demand->not_before > given->now ? "the deferral time"
                                                            : "the negotiator, a quota or a limit");
    if (partial > 0)
        text_printf(text, "%s%" PRId64 " %s for the other hosts", separator(text), partial,
                    partial == 1 ? "has room, and waits" : "have room, and wait");
}

/* The code is that of the jobs that are worst off. */
static struct reason tell_demand(const struct given *given, const struct demand_queues *queues,
                                 const struct budget *budget, const struct demand_plan *demand,
                                 struct note *note)
{
    struct text text = {.arena = given->arena};
    const struct supply supply = expect_supply(given, queues, demand);
    struct prospects *prospects = arena_alloc(given->arena, 1, sizeof *prospects);
    if (prospects == NULL)
        return (struct reason){0};
    *prospects = (struct prospects){
        .held = demand->held, .rooms = supply.rooms, .run_time = supply.run_time};
    note->prospects = prospects;
    if (demand->backoff_until > given->now)
        return prospects->refusal = REASON(
                   given->arena, "backed-off",
                   "backed off until %s, because room that was made for this submitter went unused "
                   "or to others; ask condor_q -better-analyze %s what else stops it, such as a "
                   "concurrency limit",
                   format_utc(given->arena, demand->backoff_until),
                   is_blank(demand->demand->first_job) ? "JOB" : demand->demand->first_job);
    int64_t latest = 0;
    if (demand->demand->hosts > 1)
        text_printf(&text, "a parallel job on %" PRId64 " hosts; each host counts here as one job",
                    demand->demand->hosts);
    int64_t wait = tell_clearings(given, demand, note, &text, &latest);
    const char *code = demand->clearings != NULL ? "clearing" : demand->fitting > 0 ? "fits" : NULL;
    tell_fitting(given, demand, &text);
    if (unserved(demand) > 0) {
        struct reason refusal =
            demand->refusal.code != NULL ? demand->refusal : start_refusal(budget);
        if (refusal.code == NULL)
            refusal = (struct reason){"not-its-turn", "other wide jobs get room first"};
        text_printf(&text, "%sno clearing for %" PRId64 " job%s: %s", separator(&text),
                    unserved(demand), plural(unserved(demand)), refusal.text);
        code = refusal.code;
        prospects->refusal = refusal;
    } else if (demand->in_turn > 0) {
        text_printf(&text,
                    "%sclearing would not help %" PRId64
                    " job%s: only jobs at least as large are in the way",
                    separator(&text), demand->in_turn, plural(demand->in_turn));
        code = "behind-large-jobs";
    }
    if (demand->reserved != NULL && (unserved(demand) > 0 || demand->in_turn > 0)) {
        text_printf(&text, "; %s", demand->reserved);
        code = CODE_RESERVED;
    }
    const int64_t left = demand->fitting > 0 ? 0 : supply.first;
    wait = demand->demand->hosts > 1
               ? (unserved(demand) > 0 || demand->in_turn > 0 ? NEVER : latest)
               : MIN(wait, left);
    /* A clearing that need not begin yet will begin in time. */
    if (same_text(demand->refusal.code, CODE_TOO_EARLY) &&
        (demand->clearings == NULL || wait == NEVER))
        wait = 0;
    wait = MAX(wait, demand->demand->not_before - given->now);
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
                        "($(%s)) && (MY.ElbowroomRefuses =!= true). If not, move execute.conf "
                        "behind the last file that sets START",
                        knob, knob, knob);
}

static void note_execute_conf(const struct given *given, struct plan *plan)
{
    const struct pool *pool = given->pool;
    struct note replaced = {0};
    struct note old = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->conf_version == 0 || !slot_can_be_cleared(at) || at->excluded)
            continue;
        if (!at->has_elbowroom && replaced.count++ == 0)
            replaced = (struct note){
                .machine = at->name, .count = 1, .reason = how_to_mend(at, given->arena)};
        /* One file serves all slots of a startd. */
        if (at->conf_version < CONF_VERSION && drained_slot(at) == at && old.count++ == 0)
            old.machine = at->name;
    }
    note_some(plan, replaced, (struct reason){"start-replaced", replaced.reason}, given->arena);
    note_some(
        plan, old,
        (struct reason){
            "old-execute-conf",
            "execute.conf is of an earlier release; install the new one. Until then, a refused job "
            "may "
            "have its NumShadowStarts raised, and the room that a wide job leaves is not kept"},
        given->arena);
}

void write_notes(const struct given *given, const struct demand_plans *demands,
                 const struct demand_queues *queues, const struct budget *budget,
                 const char *awaited_schedd, struct plan *plan)
{
    static const char *const openings[] = {[VERDICT_SMALL] = "",
                                           [VERDICT_NOWHERE] = "fits nowhere: ",
                                           [VERDICT_UNKNOWN] = "cannot be judged: ",
                                           [VERDICT_LIMITED] = "would not start, even with room: "};
    const struct pool *pool = given->pool;
    struct arena *arena = given->arena;
    for (const struct demand_plan *at = demands->items; at < demands->items + demands->count;
         at++) {
        struct note note = note_on(at->demand, at->idle);
        const struct reason reason = tell_demand(given, queues, budget, at, &note);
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
    note_execute_conf(given, plan);
}
