#include "demand/verdicts.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"
#include "demand/grants.h"
#include "demand/limits.h"
#include "demand/order.h"
#include "demand/parallel.h"
#include "model/startd.h"
#include "reservation/clearing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Free room that no more urgent demand has been given. */
struct vacancy {
    const struct machine *machine;
    struct shape room;
    bool cleared, kept; /* by a clearing; by any reservation */
    const char *taker;  /* the demand that the clearing is for, if that still waits */
    struct shape spare; /* of cleared room, for jobs with GPUs */
    int64_t now;
};

struct finding {
    enum verdict verdict;
    const char *code, *reason;
};

/* What becomes of one group of jobs. */
struct judgement {
    int64_t placed; /* jobs that fit now */
    const char *first_place;
    struct finding rest;
    const struct grant *grant; /* of the rest; NULL if no limit bears on their verdict */
};

struct analysis {
    const struct pool *pool;
    const struct settings *settings;
    struct arena *arena;
    struct accounts accounts;
    struct grant *grants;
    size_t grant_count;
    struct vacancy *vacancies;
    size_t vacancy_count;
    struct index claimants; /* owners whose idle claims a parallel job has been given */
    struct index asked;     /* matches, so that like demands cost one look at the machines */
    struct finding *findings;
    size_t finding_count;
    struct demand *judged;
    size_t judged_count;
};

static bool room_is_cleared(const struct machine *machine, int64_t now)
{
    return start_awaited(machine, machine->reservations, PLACE_CLEARING, now) > 0;
}

static void list_vacancies(struct analysis *analysis)
{
    const struct pool *pool = analysis->pool;
    const int64_t now = pool->cycle.time;
    struct index waiting = {.arena = analysis->arena};
    for (size_t i = 0; i < pool->demand_count; i++) {
        if (pool->demands[i].wide)
            index_add(&waiting, or_blank(pool->demands[i].id));
    }
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->free.cpus == 0 || at->draining || machine_is_stale(at, now, analysis->settings))
            continue;
        struct vacancy *vacancy =
            ARENA_PUSH(analysis->arena, analysis->vacancies, analysis->vacancy_count);
        if (vacancy == NULL)
            return;
        const bool cleared = room_is_cleared(at, now);
        *vacancy = (struct vacancy){.machine = at,
                                    .room = at->free,
                                    .cleared = cleared,
                                    .kept = cleared ||
                                            now < left_room_kept_until(at, at->reservations, now),
                                    .spare = spare_for_gpu_jobs(at, at->reservations, now),
                                    .now = now};
        if (cleared && index_find(&waiting, or_blank(marks_of(at)->demand)) != NOT_FOUND)
            vacancy->taker = marks_of(at)->demand;
    }
}

/* Room that a clearing has gathered counts for its own demand alone, while that waits. */
static bool is_kept_from(const struct vacancy *vacancy, const struct demand *demand,
                         const struct match *match)
{
    const struct machine *machine = vacancy->machine;
    const struct applicant job = {.shape = match->shape, .rank = match->rank, .wide = true};
    if (!vacancy->cleared)
        return vacancy->kept &&
               start_refusal_by(machine, machine->reservations, &job, vacancy->now) != NULL;
    return !outranks(match->rank, marks_of(machine)) &&
           (vacancy->taker != NULL ? !same_text(vacancy->taker, demand->id)
                                   : !may_take(match->shape, marks_of(machine)->shape));
}

/* Returns how many of the demand's jobs, up to `most`, the vacancy takes. */
static int64_t fill(struct vacancy *vacancy, const struct demand *demand, int64_t most)
{
    const struct machine *machine = vacancy->machine;
    const struct match *match = demand_match(demand, machine);
    if (match == NULL || !shape_covers(vacancy->room, *match_least(match, demand)))
        return 0;
    const struct shape *need = &match->shape;
    if (is_kept_from(vacancy, demand, match)) {
        most =
            need->gpus > 0 && vacancy->cleared ? MIN(most, shape_count(vacancy->spare, *need)) : 0;
        vacancy->spare = shape_minus(vacancy->spare, shape_times(*need, most));
    }
    if (machine->type == SLOT_STATIC) {
        vacancy->room = (struct shape){0};
        return 1;
    }
    const int64_t count = MIN(most, shape_count(vacancy->room, *need));
    vacancy->room = shape_minus(vacancy->room, shape_times(*need, count));
    if (count == most || !shape_covers(vacancy->room, *match_least(match, demand)))
        return count;
    vacancy->room = shape_minus(vacancy->room, *match_least(match, demand));
    return count + 1;
}

/* Returns how many jobs fit now. Room kept for them goes first, which leaves the rest to others. */
static int64_t place(struct analysis *analysis, const struct demand *demand, int64_t most,
                     const char **first)
{
    int64_t placed = 0;
    for (int kept = 1; kept >= 0; kept--) {
        for (size_t i = 0; i < analysis->vacancy_count && placed < most; i++) {
            struct vacancy *vacancy = &analysis->vacancies[i];
            if (vacancy->room.cpus < demand->shape.cpus || vacancy->kept != (kept == 1))
                continue;
            const int64_t count = fill(vacancy, demand, most - placed);
            if (count > 0 && placed == 0)
                *first = vacancy->machine->name;
            placed += count;
        }
    }
    return placed;
}

static bool has_vacancy(const struct analysis *analysis, const struct demand *demand)
{
    for (size_t i = 0; i < analysis->vacancy_count; i++) {
        struct vacancy copy = analysis->vacancies[i];
        if (copy.room.cpus >= demand->shape.cpus && fill(&copy, demand, 1) > 0)
            return true;
    }
    return false;
}

static struct finding look_at_machines(const struct analysis *analysis, const struct demand *demand)
{
    const struct pool *pool = analysis->pool;
    const struct machine *largest = NULL;
    bool partitionable = false;
    bool possible = false;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const struct shape *need = demand_need(demand, at);
        if (need == NULL)
            continue;
        if (largest == NULL || at->total.cpus > largest->total.cpus)
            largest = at;
        if (!shape_covers(at->total, *need))
            continue;
        possible = true;
        if (!slot_can_be_cleared(at))
            continue;
        partitionable = true;
        /* Free room that a more urgent wide job is about to take is no room to be made. */
        if (shape_covers(at->free, *need) && !at->draining &&
            !room_is_cleared(at, pool->cycle.time) &&
            !shape_covers(room_without_smaller(at, *need), shape_times(*need, 2)))
            continue;
        if (shape_covers(room_without_smaller(at, *need), *need))
            return (struct finding){
                VERDICT_BLOCKED, "no-room",
                arena_printf(analysis->arena,
                             "no machine has room; smaller jobs are in the way, as on %s%s",
                             at->name,
                             need->disk_kb > at->free.disk_kb
                                 ? arena_printf(analysis->arena, ", which has %s free",
                                                disk_text(analysis->arena, at->free.disk_kb))
                                 : "")};
    }
    if (possible)
        return (struct finding){
            VERDICT_WAITING_TURN, partitionable ? "behind-large-jobs" : "static-slots",
            partitionable ? "only jobs at least as large stand in its way"
                          : "only static or backfill slots suit it, and they are taken"};
    return (struct finding){
        VERDICT_NOWHERE, largest == NULL ? "no-match" : "too-large",
        largest == NULL
            ? "no machine matches it"
            : arena_printf(analysis->arena, "no machine that it matches is large enough; %s has %s",
                           largest->name, shape_text(analysis->arena, largest->total))};
}

static struct finding judge_unplaced(struct analysis *analysis, const struct demand *demand)
{
    const size_t number = index_add_bytes(&analysis->asked, demand->matches,
                                          demand->match_count * sizeof *demand->matches);
    if (number < analysis->finding_count)
        return analysis->findings[number];
    const struct finding finding = look_at_machines(analysis, demand);
    struct finding *kept = ARENA_PUSH(analysis->arena, analysis->findings, analysis->finding_count);
    if (kept != NULL)
        *kept = finding;
    return finding;
}

/* Says so if a job that has no room would have, but for a clearing of ours. */
static struct finding blame_kept_room(const struct analysis *analysis, const struct demand *demand,
                                      struct finding finding)
{
    for (size_t i = 0; i < analysis->vacancy_count; i++) {
        const struct vacancy *vacancy = &analysis->vacancies[i];
        const struct machine *machine = vacancy->machine;
        const struct match *match = vacancy->kept ? demand_match(demand, machine) : NULL;
        if (match != NULL && shape_covers(vacancy->room, match->shape) &&
            is_kept_from(vacancy, demand, match))
            return (struct finding){
                finding.verdict, CODE_RESERVED,
                arena_printf(analysis->arena, "there is room on %s, but elbowroom keeps it for %s",
                             machine->name,
                             vacancy->cleared && !is_blank(marks_of(machine)->demand)
                                 ? marks_of(machine)->demand
                                 : "another job")};
    }
    return finding;
}

static void give(struct analysis *analysis, const struct demand *demand, int64_t count,
                 struct finding finding)
{
    if (count == 0)
        return;
    struct demand *part = ARENA_PUSH(analysis->arena, analysis->judged, analysis->judged_count);
    if (part == NULL)
        return;
    *part = *demand;
    part->count = count;
    part->verdict = finding.verdict;
    part->code = finding.code;
    part->reason = finding.reason;
    if (finding.verdict == VERDICT_FITS)
        part->hosts_ready = 0;
    if (demand->not_before != 0 &&
        (finding.verdict == VERDICT_FITS || finding.verdict == VERDICT_BLOCKED))
        part->reason =
            arena_printf(analysis->arena, "it is deferred until %s; for now, %s",
                         format_utc(analysis->arena, demand->not_before), finding.reason);
}

/* Returns the verdict that needs no look at the machines, or VERDICT_NONE. */
static struct finding judge_alone(const struct analysis *analysis, const struct demand *demand)
{
    const int64_t min_wait = analysis->settings->min_wait;
    if (!demand->wide && demand->verdict != VERDICT_UNKNOWN)
        return (struct finding){VERDICT_SMALL, "not-wide", "the wide setting does not pick it"};
    if (demand->verdict == VERDICT_UNKNOWN)
        return (struct finding){VERDICT_UNKNOWN, "unevaluable", demand->reason};
    if (min_wait > 0 && analysis->pool->cycle.time - demand->queued < min_wait)
        return (struct finding){VERDICT_SMALL, "min-wait",
                                arena_printf(analysis->arena,
                                             "wide, but ignored until it has waited min_wait, %s",
                                             format_duration(analysis->arena, min_wait))};
    if (demand->match_count == 0)
        return (struct finding){VERDICT_NOWHERE, is_blank(demand->code) ? "no-match" : demand->code,
                                is_blank(demand->reason) ? "no machine matches it"
                                                         : demand->reason};
    return (struct finding){VERDICT_NONE, NULL, NULL};
}

/* It fits only whole. The dedicated scheduler is under no submitter's quota. */
static struct judgement judge_parallel(struct analysis *analysis, struct demand *demand)
{
    const int64_t hosts = demand->hosts;
    const struct host_rooms rooms = count_host_rooms(analysis->pool, demand);
    if (rooms.ever < hosts)
        return (struct judgement){
            .rest = {VERDICT_NOWHERE, "too-few-hosts",
                     arena_printf(
                         analysis->arena,
                         "it needs %" PRId64
                         " hosts at once, and the machines that it matches have room for %" PRId64,
                         hosts, rooms.ever)}};
    const size_t claimants = analysis->claimants.count;
    const bool first = index_add(&analysis->claimants, or_blank(demand->owner)) == claimants;
    struct judgement judgement = {.first_place = "claims that the dedicated scheduler holds"};
    int64_t ready = first ? MIN(rooms.claimed, demand->count * hosts) : 0;
    ready += place(analysis, demand, demand->count * hosts - ready, &judgement.first_place);
    judgement.placed = ready / hosts;
    demand->hosts_ready = ready % hosts;
    judgement.rest =
        rooms.clearable >= (judgement.placed + 1) * hosts
            ? (struct finding){VERDICT_BLOCKED, "no-room",
                               arena_printf(
                                   analysis->arena,
                                   "%" PRId64 " of its %" PRId64
                                   " hosts have room; smaller jobs are in the way on the others",
                                   demand->hosts_ready, hosts)}
            : (struct finding){VERDICT_WAITING_TURN, "behind-large-jobs",
                               "too few hosts would have room unless jobs at least as large ended"};
    return judgement;
}

/* The negotiator starts the jobs that fit before any other, so they are charged first. */
static struct judgement judge(struct analysis *analysis, struct demand *demand)
{
    struct judgement judgement = {.rest = judge_alone(analysis, demand)};
    if (judgement.rest.verdict != VERDICT_NONE || demand->count == 0)
        return judgement;
    if (demand->hosts > 0)
        return judge_parallel(analysis, demand);
    const int64_t allowed = limits_allow(&analysis->accounts, demand, demand->count);
    judgement.placed = place(analysis, demand, allowed, &judgement.first_place);
    if (!is_put_off(&analysis->accounts, demand))
        limits_promise(&analysis->accounts, demand, NULL, judgement.placed);
    if (judgement.placed == demand->count)
        return judgement;
    judgement.rest = judge_unplaced(analysis, demand);
    if (judgement.rest.verdict == VERDICT_NOWHERE)
        return judgement;
    judgement.rest = blame_kept_room(analysis, demand, judgement.rest);
    struct grant *grant = &analysis->grants[analysis->grant_count++];
    *grant =
        (struct grant){.demand = demand,
                       .wanted = demand->count - judgement.placed,
                       .blocked = judgement.rest.verdict == VERDICT_BLOCKED,
                       .has_room = judgement.placed == allowed && has_vacancy(analysis, demand)};
    judgement.grant = grant;
    return judgement;
}

static struct finding fits_on(const struct analysis *analysis, const char *place)
{
    return (struct finding){
        VERDICT_FITS, "fits",
        arena_printf(analysis->arena,
                     "there is room on %s; it waits for the negotiator, a quota or a limit",
                     place)};
}

static void give_verdicts(struct analysis *analysis, const struct demand *demand,
                          const struct judgement *judgement)
{
    if (judgement->placed > 0)
        give(analysis, demand, judgement->placed, fits_on(analysis, judgement->first_place));
    const int64_t rest = demand->count - judgement->placed;
    const int64_t granted = judgement->grant != NULL ? judgement->grant->granted : rest;
    const char *ready_on = judgement->grant != NULL ? judgement->grant->ready_on : NULL;
    give(analysis, demand, granted,
         ready_on != NULL ? fits_on(analysis, ready_on) : judgement->rest);
    if (granted < rest) {
        const struct reason why = limits_explain(&analysis->accounts, demand);
        give(analysis, demand, rest - granted,
             (struct finding){VERDICT_LIMITED, why.code, why.text});
    }
}

int analyze_demand(struct pool *pool, const struct settings *settings, struct arena *arena,
                   struct error *error)
{
    const size_t count = pool->demand_count;
    struct analysis analysis = {.pool = pool,
                                .settings = settings,
                                .arena = arena,
                                .accounts = accounts_of(pool, settings, arena),
                                .grants = arena_alloc(arena, count, sizeof *analysis.grants),
                                .claimants = {.arena = arena},
                                .asked = {.arena = arena}};
    struct demand *groups = arena_alloc(arena, count, sizeof *groups);
    struct judgement *judgements = arena_alloc(arena, count, sizeof *judgements);
    if (groups == NULL || judgements == NULL || arena->failed)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        groups[i] = pool->demands[i];
    find_turns(groups, count, &pool->books, &analysis.accounts.tree, arena);
    qsort(groups, count, sizeof *groups, by_urgency);
    if (count > 0 && groups[0].wide)
        list_vacancies(&analysis);
    for (size_t i = 0; i < count; i++)
        judgements[i] = judge(&analysis, &groups[i]);
    grant_within_limits(analysis.grants, analysis.grant_count, &analysis.accounts, settings);
    for (size_t i = 0; i < count; i++)
        give_verdicts(&analysis, &groups[i], &judgements[i]);
    pool->demands = analysis.judged;
    pool->demand_count = analysis.judged_count;
    return arena_check(arena, error);
}
