/* Says what each wide demand got, or why it got nothing. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

#define MACHINE_NOTE_LIMIT 20 /* of each kind */

static void add_note(struct planner *planner, struct note note)
{
    struct plan *plan = planner->plan;
    struct note *added = ARENA_PUSH(planner->arena, plan->notes, plan->note_count);
    if (added != NULL)
        *added = note;
}

static struct note note_on(const struct demand *demand, int64_t count)
{
    return (struct note){
        .demand = demand->id, .owner = demand->owner, .shape = demand->shape, .count = count};
}

static void next_part(struct text *text)
{
    if (text->length > 0)
        text_add(text, "; ");
}

/* Returns the seconds until the first of the rooms, or NEVER. */
static int64_t tell_clearings(struct planner *planner, const struct want *want, struct note *note,
                              struct text *text)
{
    int64_t soonest = NEVER;
    int64_t machines = 0;
    for (struct site *site = want->clearings; site != NULL; site = site->next) {
        const struct forecast *forecast = site_forecast(planner, site, site->marks.shape);
        const int64_t wait = forecast->count > 0 ? forecast->offers[0].wait : NEVER;
        if (machines++ == 0 || wait <= soonest) {
            soonest = wait;
            note->machine = site->machine->name;
        }
    }
    if (machines > 0)
        text_printf(text, "room for %" PRId64 " is being made on %s", want->held, note->machine);
    if (machines > 1)
        text_printf(text, " and %" PRId64 " other machine%s", machines - 1, plural(machines - 1));
    return soonest;
}

static void tell_backoff(const struct planner *planner, const struct want *want, struct text *text)
{
    text_printf(text,
                "backed off until %s, because it left room that was made for it unused; ask "
                "condor_q -better-analyze %s what else stops it, such as a concurrency limit",
                format_utc(planner->arena, want->backoff_until),
                is_blank(want->demand->first_job) ? "JOB" : want->demand->first_job);
}

static void note_want(struct planner *planner, struct want *want)
{
    struct note note = note_on(want->demand, want->idle);
    struct text text = {.arena = planner->arena};
    if (want->backoff_until > planner->now) {
        tell_backoff(planner, want, &text);
        note.reason = text_string(&text);
        add_note(planner, note);
        return;
    }
    int64_t wait = tell_clearings(planner, want, &note, &text);
    if (want->fitting > 0) {
        next_part(&text);
        text_printf(&text,
                    "%" PRId64 " fit%s now, and wait%s for the negotiator, a quota or a limit",
                    want->fitting, want->fitting == 1 ? "s" : "", want->fitting == 1 ? "s" : "");
    }
    if (unserved(want) > 0) {
        const char *refusal = want->refusal != NULL ? want->refusal : start_refusal(planner);
        next_part(&text);
        text_printf(&text, "no clearing for %" PRId64 ": %s", unserved(want),
                    refusal != NULL ? refusal : "another demand goes first");
    } else if (want->in_turn > 0) {
        next_part(&text);
        text_printf(&text, "clearing would not help %" PRId64 ": jobs as large are in the way",
                    want->in_turn);
    }
    if (text.length == 0)
        return;
    const int64_t left = want->fitting > 0 ? 0 : expect_supply(planner, want).first;
    wait = MIN(wait, left);
    if (wait < NEVER)
        note.expected = planner->now + wait;
    if (wait > 0 && wait < NEVER)
        text_printf(&text, "; the first should start in about %s",
                    format_duration(planner->arena, wait));
    note.reason = text_string(&text);
    add_note(planner, note);
}

static void note_machines(struct planner *planner, bool stale, const char *reason)
{
    int64_t count = 0;
    for (const struct site *site = planner->sites; site < planner->sites + planner->site_count;
         site++) {
        if ((stale ? site->stale : site->machine->type == SLOT_SHARED) &&
            ++count <= MACHINE_NOTE_LIMIT)
            add_note(planner, (struct note){.machine = site->machine->name, .reason = reason});
    }
    if (count > MACHINE_NOTE_LIMIT)
        add_note(planner,
                 (struct note){.reason = arena_printf(planner->arena, "and %" PRId64 " more: %s",
                                                      count - MACHINE_NOTE_LIMIT, reason)});
}

void write_notes(struct planner *planner)
{
    const struct pool *pool = planner->pool;
    struct arena *arena = planner->arena;
    for (size_t i = 0; i < planner->want_count; i++)
        note_want(planner, &planner->wants[i]);
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (!at->wide || (at->verdict != VERDICT_NOWHERE && at->verdict != VERDICT_UNKNOWN &&
                          at->verdict != VERDICT_SMALL))
            continue;
        struct note note = note_on(at, at->count);
        note.reason = arena_printf(arena, "%s%s",
                                   at->verdict == VERDICT_NOWHERE   ? "fits nowhere: "
                                   : at->verdict == VERDICT_UNKNOWN ? "cannot be judged: "
                                                                    : "",
                                   or_blank(at->reason));
        add_note(planner, note);
    }
    if (planner->plan->note_count == 0)
        add_note(planner,
                 (struct note){.reason = planner->silent == NULL && planner->awaited_schedd == NULL
                                             ? "no wide job is waiting"
                                             : "no wide job is known to be waiting"});
    if (planner->awaited_schedd != NULL || planner->silent != NULL)
        add_note(planner,
                 (struct note){.reason = arena_printf(
                                   arena,
                                   "schedd %s did not answer, so nothing begun for its jobs is "
                                   "stopped before max_duration",
                                   planner->awaited_schedd != NULL ? planner->awaited_schedd
                                                                   : planner->silent->name)});
    note_machines(planner, false,
                  "left out: its startd has several slots, and a drain or a mark covers them all");
    note_machines(planner, true, "left alone: its ad is older than stale_after");
}
