#include "advice.h"

#include "trials.h"

#include "base/text.h"
#include "base/units.h"
#include "demand/service.h"
#include "demand/verdicts.h"
#include "reservation/clearing.h"
#include "reservation/start_rule.h"

#include <sys/param.h>

#define ANALYSIS_LIMIT 16 /* variants that are judged with the whole queue */

/* The machines that have room for a job now. */
struct free_room {
    const struct machine *open;   /* the first that would admit it */
    const struct machine *closed; /* of the rest, the one where it could backfill for longest */
    int64_t limit;                /* the longest run time with which it could; or 0 */
};

/* Returns the reservation that turns the job away, or NULL. */
static const struct reservation *refusal_by(const struct stages *stages,
                                            const struct machine *machine, const struct demand *job,
                                            int64_t limit)
{
    const struct match *match = demand_match_now(job, machine);
    const struct applicant applicant = {match->shape,
                                        job->owner,
                                        limit,
                                        match->rank,
                                        job->wide,
                                        job->bookings,
                                        demand_origin(job),
                                        job->accounting_group,
                                        false};
    return machine->has_elbowroom ? start_refusal_by(machine, machine->reservations, &applicant,
                                                     stages->snapshot.cycle.time)
                                  : NULL;
}

static bool admits(const struct stages *stages, const struct machine *machine,
                   const struct demand *job, int64_t limit)
{
    return !machine->draining && refusal_by(stages, machine, job, limit) == NULL;
}

/* Asks the START rule itself, so that it is not written again here. */
static int64_t longest_limit(const struct stages *stages, const struct machine *machine,
                             const struct demand *job)
{
    int64_t admitted = 0;
    for (int64_t refused = QUANTITY_MAX; refused - admitted > 1;) {
        const int64_t middle = (admitted + refused) / 2;
        *(admits(stages, machine, job, middle) ? &admitted : &refused) = middle;
    }
    return admitted;
}

static struct free_room find_free_room(const struct stages *stages, const struct demand *job)
{
    const struct pool *pool = &stages->snapshot;
    struct free_room room = {0};
    for (const struct machine *at = pool->machines;
         at < pool->machines + pool->machine_count && room.open == NULL; at++) {
        const struct match *match = demand_match_now(job, at);
        if (match == NULL || !shape_covers(at->free, match->shape) ||
            machine_is_away(at, pool->cycle.time, stages->settings))
            continue;
        if (admits(stages, at, job, job->limit)) {
            room.open = at;
            continue;
        }
        const int64_t limit = longest_limit(stages, at, job);
        if (room.closed == NULL || limit > room.limit)
            room = (struct free_room){.closed = at, .limit = limit};
    }
    return room;
}

/* Whether it is a booking that keeps the job from the free room. */
static bool is_booked(const struct stages *stages, const struct demand *job, struct free_room room)
{
    const struct machine *closed = room.closed;
    return room.open == NULL && closed != NULL && closed->booked != NULL && !closed->draining &&
           refusal_by(stages, closed, job, job->limit) == &closed->booked->marks;
}

static struct reason booked_cause(const struct stages *stages, const struct machine *machine)
{
    return why_out_of_service(machine, stages->snapshot.cycle.time, stages->settings,
                              stages->arena);
}

static struct reason small_cause(const struct stages *stages, const struct demand *trial,
                                 struct free_room room)
{
    struct arena *arena = stages->arena;
    const struct machine *closed = room.closed;
    if (trial->match_count == 0 && room.open == NULL)
        return REASON(arena, "no-match", "%s",
                      is_blank(trial->reason) ? "no machine matches it" : trial->reason);
    if (room.open != NULL)
        return REASON(arena, "fits",
                      "there is room on %s; it waits for the negotiator, a quota or a limit",
                      room.open->name);
    if (closed == NULL)
        return (struct reason){"pool-full", "no machine that it matches has room now"};
    if (closed->draining)
        return REASON(arena, "turned-away", "%s has room, but is draining (%s)", closed->name,
                      or_blank(closed->drain_reason));
    if (is_booked(stages, trial, room))
        return booked_cause(stages, closed);
    const struct reservation *marks = refusal_by(stages, closed, trial, trial->limit);
    return REASON(arena, "turned-away", "%s has room, but is %s for a wide job%s%s (%s)",
                  closed->name, marks == marks_of(closed) ? "reserved" : "kept",
                  is_blank(marks->owner) ? "" : " of ", or_blank(marks->owner),
                  shape_text(arena, marks->shape));
}

/* The gap shrinks while the owner edits the job and the negotiator comes round. */
static void advise_backfill(const struct stages *stages, struct free_room room,
                            struct answer *answer)
{
    const int64_t limit = room.limit - MIN(room.limit / 10, 5 * MINUTE);
    answer->backfill_limit = limit < 10 * MINUTE ? limit : limit / MINUTE * MINUTE;
    if (answer->backfill_limit > 0)
        answer->backfill_advice =
            arena_printf(stages->arena, "with %s = %lld (%s) or less it could backfill on %s now",
                         stages->settings->runtime_limit, (long long)answer->backfill_limit,
                         format_duration(stages->arena, answer->backfill_limit), room.closed->name);
}

static void tell_booking(const struct stages *stages, const struct machine *machine,
                         struct answer *answer)
{
    const char *text = booked_cause(stages, machine).text;
    if (answer->backfill_limit > 0)
        text = arena_printf(stages->arena, "%s; a job of %s or less could start", text,
                            format_duration(stages->arena, answer->backfill_limit));
    answer->booking = machine->booked->terms.booking;
    *(same_text(answer->cause.code, CODE_BOOKED) ? &answer->cause.text : &answer->booked) = text;
}

struct judged {
    enum verdict verdict;
    struct reason cause;
};

/* Judges the queue with the variant in the job's place, since others may have the room first. */
static int judge_instead(const struct stages *stages, const struct demand *trial,
                         const struct demand *variant, struct judged *judged, struct error *error)
{
    struct arena arena = {0};
    struct pool pool = stages->snapshot;
    struct demand *groups = arena_alloc(&arena, pool.demand_count, sizeof *groups);
    bool replaced = false;
    if (groups == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < pool.demand_count; i++) {
        groups[i] = pool.demands[i];
        if (&pool.demands[i] == variant) {
            groups[i].count = 1;
            groups[i].wide = true; /* or it would not be judged */
            groups[i].queued = MIN(variant->queued, pool.cycle.time - stages->settings->min_wait);
        } else if (!replaced && is_of_group(trial, &groups[i])) {
            groups[i].count--;
            replaced = true;
        }
    }
    pool.demands = groups;
    const int result = analyze_demand(&pool, stages->settings, &arena, error);
    *judged = (struct judged){0};
    for (const struct demand *at = pool.demands;
         result == 0 && at < pool.demands + pool.demand_count; at++) {
        if (at->first_job == variant->first_job)
            *judged = (struct judged){at->verdict,
                                      {arena_strdup(stages->arena, or_blank(at->code)),
                                       arena_strdup(stages->arena, or_blank(at->reason))}};
    }
    arena_free(&arena);
    return result;
}

static void advise_variant(struct variant variant, const char *outcome, struct answer *answer,
                           struct arena *arena)
{
    struct text text = {.arena = arena};
    if (variant.cpus > 0)
        text_printf(&text, "%lld core%s", (long long)variant.cpus, plural(variant.cpus));
    if (variant.memory_mb > 0)
        text_printf(&text, "%s%lld MB of memory", variant.cpus > 0 ? " and " : "",
                    (long long)variant.memory_mb);
    answer->fit_advice = arena_printf(arena, "with %s it %s", text_string(&text), outcome);
}

static int advise_size(const struct stages *stages, const struct demand *trial,
                       struct question *question, struct error *error)
{
    struct answer *answer = &question->answer;
    int analyses = 0;
    for (size_t i = 0; i < question->variant_count && analyses < ANALYSIS_LIMIT; i++) {
        const struct variant variant = question->variants[i];
        const struct demand *job = trial_in(&stages->snapshot, variant.trial, stages->arena);
        if (job == NULL || job->match_count == 0)
            continue;
        if (trial->match_count == 0 && answer->fit_advice == NULL)
            advise_variant(variant, "would match a machine", answer, stages->arena);
        if (find_free_room(stages, job).open == NULL)
            continue;
        analyses++;
        struct judged judged;
        if (judge_instead(stages, trial, job, &judged, error) < 0)
            return -1;
        if (judged.verdict == VERDICT_FITS) {
            answer->fit_cpus = job->shape.cpus;
            answer->fit_memory_mb = job->shape.memory_mb;
            advise_variant(variant, "would fit now", answer, stages->arena);
            break;
        }
    }
    return 0;
}

/* Such causes speak of a wide job. The others hold for a small one too. */
static bool is_about_room(struct reason cause)
{
    return same_text(cause.code, "behind-large-jobs") || same_text(cause.code, "static-slots") ||
           same_text(cause.code, CODE_RESERVED);
}

int advise_owner(const struct stages *stages, const struct demand *trial, struct question *question,
                 struct error *error)
{
    struct answer *answer = &question->answer;
    const struct free_room room = find_free_room(stages, trial);
    if (answer->verdict == VERDICT_NONE || answer->verdict == VERDICT_FITS ||
        answer->verdict == VERDICT_UNKNOWN)
        return 0;
    struct judged as_wide = {answer->verdict, answer->cause};
    if (answer->verdict == VERDICT_SMALL) {
        if (judge_instead(stages, trial, trial, &as_wide, error) < 0)
            return -1;
        answer->no_room = answer->cause;
        answer->cause = as_wide.verdict == VERDICT_LIMITED || trial->hosts > 1 ||
                                (room.closed == NULL && as_wide.verdict == VERDICT_WAITING_TURN &&
                                 !is_about_room(as_wide.cause))
                            ? as_wide.cause
                            : small_cause(stages, trial, room);
        if (trial->match_count > 0 && trial->not_before != 0) {
            answer->cause = REASON(stages->arena, "too-early", "it is deferred until %s",
                                   format_utc(stages->arena, trial->not_before));
            answer->expected.time = trial->not_before;
        }
        if (room.open != NULL)
            return 0;
    }
    if (trial->not_before != 0) /* what has room now says nothing of then */
        return 0;
    if (room.open == NULL && trial->hosts <= 1 && as_wide.verdict != VERDICT_LIMITED)
        advise_backfill(stages, room, answer);
    if (is_booked(stages, trial, room))
        tell_booking(stages, room.closed, answer);
    return advise_size(stages, trial, question, error);
}
