#include "demand/verdicts.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"
#include "demand/grants.h"
#include "demand/leads.h"
#include "demand/limits.h"
#include "demand/memo.h"
#include "demand/order.h"
#include "demand/parallel.h"
#include "demand/service.h"
#include "demand/vacancies.h"
#include "model/startd.h"
#include "reservation/clearing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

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
    struct vacancies vacancies;
    struct leads leads;
    struct host_counts host_counts;
    struct index claimants; /* owners whose idle claims a parallel job has been given */
    struct memo surveys;
    struct demand *judged;
    size_t judged_count;
};

static struct finding no_match(const struct demand *demand)
{
    return (struct finding){VERDICT_NOWHERE, is_blank(demand->code) ? "no-match" : demand->code,
                            is_blank(demand->reason) ? "no machine matches it" : demand->reason};
}

/* What the machines that a demand matches are like, up to the first that smaller jobs block. */
struct survey {
    const struct machine *blocked;
    const struct machine *largest;
    const struct machine *out_of_service; /* the first; these two are large enough */
    const struct machine *refusing;
    size_t out_count;
    bool possible, partitionable;
};

static struct finding sum_up(const struct analysis *analysis, const struct survey *survey)
{
    struct arena *arena = analysis->arena;
    if (survey->refusing != NULL)
        return (struct finding){
            VERDICT_WAITING_TURN, CODE_REFUSED,
            arena_printf(arena, "%s has room, but matches it only once other jobs there have gone",
                         survey->refusing->name)};
    if (survey->possible)
        return (struct finding){
            VERDICT_WAITING_TURN, survey->partitionable ? "behind-large-jobs" : "static-slots",
            survey->partitionable ? "only jobs at least as large stand in its way"
                                  : "only static or backfill slots suit it, and they are taken"};
    if (survey->out_of_service != NULL) {
        const struct reason why = why_out_of_service(
            survey->out_of_service, analysis->pool->cycle.time, analysis->settings, arena);
        return (struct finding){
            VERDICT_WAITING_TURN, why.code,
            survey->out_count == 1
                ? arena_printf(arena, "the only slot that suits it is out of service: %s", why.text)
                : arena_printf(arena, "all %zu slots that suit it are out of service: %s",
                               survey->out_count, why.text)};
    }
    if (survey->largest == NULL)
        return no_match(&(struct demand){0});
    return (struct finding){
        VERDICT_NOWHERE, "too-large",
        arena_printf(arena, "no machine that it matches is large enough; %s has %s",
                     survey->largest->name, shape_text(arena, survey->largest->total))};
}

static struct finding blocked_on(const struct machine *machine, struct shape need,
                                 struct arena *arena)
{
    return (struct finding){
        VERDICT_BLOCKED, "no-room",
        arena_printf(
            arena, "no machine has room; smaller jobs are in the way, as on %s%s%s", machine->name,
            need.disk_kb > machine->free.disk_kb
                ? arena_printf(arena, ", which has %s free",
                               disk_text(arena, machine->free.disk_kb))
                : "",
            machine->draining ? " (its drain hides its START, which may refuse the job)" : "")};
}

static struct survey look_at_machines(const struct analysis *analysis, const struct demand *demand,
                                      struct memo_entry *entry)
{
    const struct pool *pool = analysis->pool;
    struct survey survey = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const struct shape *need = demand_need(demand, at);
        if (need == NULL)
            continue;
        memo_looked_at(entry, demand, at);
        if (survey.largest == NULL || at->total.cpus > survey.largest->total.cpus)
            survey.largest = at;
        if (!shape_covers(at->total, *need))
            continue;
        if (is_out_of_service(at, pool->cycle.time, analysis->settings)) {
            survey.out_of_service = survey.out_count++ == 0 ? at : survey.out_of_service;
            continue;
        }
        if (demand_match_now(demand, at) == NULL) {
            survey.refusing = survey.refusing == NULL ? at : survey.refusing;
            continue;
        }
        survey.possible = true;
        if (!slot_can_be_cleared(at))
            continue;
        survey.partitionable = true;
        /* Free room that a more urgent wide job is about to take is no room to be made. */
        if (shape_covers(at->free, *need) && !at->draining &&
            !room_is_cleared(at, pool->cycle.time) &&
            !shape_covers(room_without_smaller(at, *need), shape_times(*need, 2)))
            continue;
        if (shape_covers(room_without_smaller(at, *need), *need))
            return (struct survey){.blocked = at};
    }
    return survey;
}

static struct finding judge_unplaced(struct analysis *analysis, const struct demand *demand)
{
    if (demand->match_count == 0)
        return (struct finding){VERDICT_WAITING_TURN, "matches-while-busy",
                                "machines match it only while certain jobs run there, and none of "
                                "those has room now"};
    struct memo_entry *entry =
        memo_find(&analysis->surveys, demand, NULL, 0, sizeof(struct survey));
    if (entry == NULL)
        return no_match(demand);
    struct survey *survey = entry->answer;
    if (!entry->known)
        *survey = look_at_machines(analysis, demand, entry);
    entry->known = true;
    return survey->blocked != NULL
               ? blocked_on(survey->blocked, *demand_need(demand, survey->blocked), analysis->arena)
               : sum_up(analysis, survey);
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
    if (demand->lead.cpus > 0 && finding.verdict != VERDICT_LIMITED)
        part->reason = arena_printf(analysis->arena, "%s; it needs room for a small job too, as %s",
                                    finding.reason, why_hidden(demand, analysis->arena));
    if (demand->not_before != 0 &&
        (finding.verdict == VERDICT_FITS || finding.verdict == VERDICT_BLOCKED))
        part->reason = arena_printf(analysis->arena, "it is deferred until %s; for now, %s",
                                    format_utc(analysis->arena, demand->not_before), part->reason);
}

/* Returns the verdict that needs no look at the machines, or VERDICT_NONE. */
static struct finding judge_alone(const struct analysis *analysis, const struct demand *demand)
{
    const int64_t min_wait = analysis->settings->min_wait;
    if (!demand->wide && demand->verdict != VERDICT_UNKNOWN)
        return (struct finding){VERDICT_SMALL, "not-wide", "the wide setting does not pick it"};
    if (demand->verdict == VERDICT_UNKNOWN)
        return (struct finding){VERDICT_UNKNOWN, "unevaluable", demand->reason};
    /* A deferred job begins to wait when it is due, and cannot be put off then. */
    if (min_wait > 0 && !demand->deferred && analysis->pool->cycle.time - demand->queued < min_wait)
        return (struct finding){VERDICT_SMALL, "min-wait",
                                arena_printf(analysis->arena,
                                             "wide, but ignored until it has waited min_wait, %s",
                                             format_duration(analysis->arena, min_wait))};
    if (demand->match_count == 0 && demand->exception_count == 0)
        return no_match(demand);
    return (struct finding){VERDICT_NONE, NULL, NULL};
}

/* It fits only whole. The dedicated scheduler is under no submitter's quota. */
static struct judgement judge_parallel(struct analysis *analysis, struct demand *demand)
{
    const int64_t hosts = demand->hosts;
    const struct host_rooms rooms =
        count_host_rooms(&analysis->host_counts, analysis->pool, demand);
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
    ready +=
        place(&analysis->vacancies, demand, demand->count * hosts - ready, &judgement.first_place);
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

/* Gives a demand that is not offered its lead. Returns its verdict, if that is no way to a start.
 */
static struct finding judge_hidden(struct analysis *analysis, struct demand *demand)
{
    const struct finding if_offered = judge_unplaced(analysis, demand);
    if (if_offered.verdict == VERDICT_NOWHERE)
        return if_offered;
    give_lead(&analysis->leads, demand);
    if (demand->match_count > 0 && judge_unplaced(analysis, demand).verdict != VERDICT_NOWHERE)
        return (struct finding){VERDICT_NONE, NULL, NULL};
    demand->match_count = demand->exception_count = 0;
    demand->lead = (struct shape){0};
    return (struct finding){VERDICT_LIMITED, CODE_NOT_OFFERED, why_hidden(demand, analysis->arena)};
}

/* The negotiator starts the jobs that fit before any other, so they are charged first. */
static struct judgement judge(struct analysis *analysis, struct demand *demand)
{
    struct judgement judgement = {.rest = judge_alone(analysis, demand)};
    if (judgement.rest.verdict == VERDICT_NONE && demand->ahead > 0)
        judgement.rest = judge_hidden(analysis, demand);
    if (judgement.rest.verdict != VERDICT_NONE || demand->count == 0)
        return judgement;
    if (demand->hosts > 0)
        return judge_parallel(analysis, demand);
    const int64_t allowed = limits_allow(&analysis->accounts, demand, demand->count);
    judgement.placed = place(&analysis->vacancies, demand, allowed, &judgement.first_place);
    if (!is_put_off(&analysis->accounts, demand))
        limits_promise(&analysis->accounts, demand, NULL, judgement.placed);
    if (judgement.placed == demand->count)
        return judgement;
    judgement.rest = judge_unplaced(analysis, demand);
    if (judgement.rest.verdict == VERDICT_NOWHERE)
        return judgement;
    const char *kept = room_kept_from(&analysis->vacancies, demand, analysis->arena);
    if (kept != NULL)
        judgement.rest = (struct finding){judgement.rest.verdict, CODE_RESERVED, kept};
    struct grant *grant = &analysis->grants[analysis->grant_count++];
    *grant = (struct grant){.demand = demand,
                            .wanted = demand->count - judgement.placed,
                            .blocked = judgement.rest.verdict == VERDICT_BLOCKED,
                            .has_room = judgement.placed == allowed &&
                                        has_vacancy(&analysis->vacancies, demand)};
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
                                .host_counts = {.brackets = {.arena = arena}},
                                .claimants = {.arena = arena},
                                .surveys = memo_new(arena)};
    struct demand *groups = arena_alloc(arena, count, sizeof *groups);
    struct judgement *judgements = arena_alloc(arena, count, sizeof *judgements);
    if (groups == NULL || judgements == NULL || arena->failed)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        groups[i] = pool->demands[i];
    analysis.leads = find_leads(pool, &analysis.accounts, arena);
    find_turns(groups, count, &pool->books, &analysis.accounts.tree, arena);
    qsort(groups, count, sizeof *groups, by_urgency);
    if (count > 0 && groups[0].wide)
        analysis.vacancies = list_vacancies(pool, settings, arena);
    for (size_t i = 0; i < count; i++)
        judgements[i] = judge(&analysis, &groups[i]);
    grant_within_limits(analysis.grants, analysis.grant_count, &analysis.accounts, settings);
    for (size_t i = 0; i < count; i++)
        give_verdicts(&analysis, &groups[i], &judgements[i]);
    pool->demands = analysis.judged;
    pool->demand_count = analysis.judged_count;
    return arena_check(arena, error);
}
