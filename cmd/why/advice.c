#include "advice.h"

#include "base/text.h"
#include "base/units.h"
#include "demand/limits.h"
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

/*
 * Judges the queue with one job of each of `jobs` added as a wide one, since others may have the
 * room first. One job like `gone` leaves it, unless that is NULL. `pool` is the snapshot.
 */
static int judge_as_wide(const struct stages *stages, struct pool pool, const struct demand *gone,
                         const struct demand *const jobs[], struct judged judged[], size_t count,
                         struct error *error)
{
    struct arena arena = {0};
    struct demand *groups = arena_alloc(&arena, pool.demand_count + count, sizeof *groups);
    struct index added = {.arena = &arena}; /* by the address of their ids */
    if (groups == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < pool.demand_count; i++) {
        groups[i] = pool.demands[i];
        if (gone != NULL && is_of_group(gone, &groups[i])) {
            groups[i].count--;
            gone = NULL;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct demand *job = &groups[pool.demand_count++];
        *job = *jobs[i];
        job->id = arena_strdup(&arena, job->id);
        job->count = 1;
        job->wide = true;
        job->queued = MIN(job->queued, pool.cycle.time - stages->settings->min_wait);
        index_add_bytes(&added, &job->id, sizeof job->id);
        judged[i] = (struct judged){0};
    }
    pool.demands = groups;
    const int result = analyze_demand(&pool, stages->settings, &arena, error);
    for (const struct demand *at = pool.demands;
         result == 0 && at < pool.demands + pool.demand_count; at++) {
        const size_t number = index_find_bytes(&added, &at->id, sizeof at->id);
        if (number != NOT_FOUND)
            judged[number] = (struct judged){at->verdict,
                                             {arena_strdup(stages->arena, or_blank(at->code)),
                                              arena_strdup(stages->arena, or_blank(at->reason))}};
    }
    arena_free(&arena);
    return result;
}

/* Whether it is known that the job does not fit as a wide one. */
static bool is_kept_out(const struct answer *answer)
{
    return answer->verdict != VERDICT_NONE && answer->verdict != VERDICT_FITS &&
           answer->verdict != VERDICT_UNKNOWN;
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

int advise_size(const struct stages *stages, struct question *question, struct error *error)
{
    struct answer *answer = &question->answer;
    const struct demand *trial = answer->demand;
    if (!is_kept_out(answer) || trial->not_before != 0 ||
        (answer->verdict == VERDICT_SMALL && find_free_room(stages, trial).open != NULL))
        return 0;
    int analyses = 0;
    for (size_t i = 0; i < question->variant_count && analyses < ANALYSIS_LIMIT; i++) {
        const struct variant variant = question->variants[i];
        const struct demand *job = trial_in(stages, variant.trial);
        if (job == NULL || job->match_count == 0)
            continue;
        if (trial->match_count == 0 && answer->fit_advice == NULL)
            advise_variant(variant, "would match a machine", answer, stages->arena);
        if (find_free_room(stages, job).open == NULL)
            continue;
        analyses++;
        struct judged judged;
        if (judge_as_wide(stages, stages->snapshot, trial, &job, &judged, 1, error) < 0)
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

/* Returns whether a quota or a limit stops it. */
static bool explain_small(const struct stages *stages, struct judged as_wide, struct free_room room,
                          struct answer *answer)
{
    const struct demand *job = answer->demand;
    struct reason limit = as_wide.verdict == VERDICT_LIMITED ? as_wide.cause : (struct reason){0};
    if (limit.code == NULL && as_wide.verdict != VERDICT_NOWHERE && job->hosts == 0)
        limit = limits_explain(stages->accounts, job);
    answer->no_room = answer->cause;
    if (job->match_count > 0 && job->not_before != 0) {
        answer->cause = REASON(stages->arena, "too-early", "it is deferred until %s",
                               format_utc(stages->arena, job->not_before));
        answer->expected.time = job->not_before;
    } else if (limit.code != NULL) {
        answer->cause = limit;
    } else if (job->hosts > 1 ||
               (room.open == NULL && room.closed == NULL &&
                as_wide.verdict == VERDICT_WAITING_TURN && !is_about_room(as_wide.cause))) {
        answer->cause = as_wide.cause;
    } else {
        answer->cause = small_cause(stages, job, room);
    }
    return limit.code != NULL;
}

static void explain(const struct stages *stages, struct judged as_wide, struct answer *answer)
{
    const struct demand *job = answer->demand;
    const struct free_room room = find_free_room(stages, job);
    const bool limited = answer->verdict == VERDICT_SMALL
                             ? explain_small(stages, as_wide, room, answer)
                             : answer->verdict == VERDICT_LIMITED;
    if (job->not_before != 0) /* what has room now says nothing of then */
        return;
    if (room.open == NULL && job->hosts <= 1 && !limited)
        advise_backfill(stages, room, answer);
    if (is_booked(stages, job, room))
        tell_booking(stages, room.closed, answer);
}

static bool is_small_and_serial(const struct answer *answer)
{
    return answer->verdict == VERDICT_SMALL && answer->demand->hosts <= 1;
}

/*
 * Small jobs are judged together, for what does not depend on which of them goes first: so without
 * the books. Whether all hosts of a parallel job have room does depend on it.
 */
int explain_free_room(const struct stages *stages, struct answer *const answers[], size_t count,
                      struct error *error)
{
    const struct demand **small = arena_alloc(stages->arena, count, sizeof(void *));
    struct judged *judged = arena_alloc(stages->arena, count, sizeof *judged);
    size_t small_count = 0;
    if (small == NULL || judged == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        if (is_small_and_serial(answers[i]))
            small[small_count++] = answers[i]->demand;
    }
    struct pool unlimited = stages->snapshot;
    unlimited.books = (struct books){0};
    if (small_count > 0 &&
        judge_as_wide(stages, unlimited, NULL, small, judged, small_count, error) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct answer *answer = answers[i];
        struct judged as_wide = {0};
        if (is_small_and_serial(answer))
            as_wide = *judged++;
        else if (answer->verdict == VERDICT_SMALL &&
                 judge_as_wide(stages, stages->snapshot, answer->demand, &answer->demand, &as_wide,
                               1, error) < 0)
            return -1;
        if (is_kept_out(answer))
            explain(stages, as_wide, answer);
    }
    return 0;
}
