#include "stages.h"

#include "trials.h"

#include "ads/offer.h"
#include "base/text.h"
#include "demand/verdicts.h"
#include "plan/planner.h"

#include <string.h>
#include <sys/param.h>

bool is_of_group(const struct demand *trial, const struct demand *group)
{
    /* The analysis changes the matches of a group that is not offered. */
    return group->count > 0 && same_text(trial->id, group->id) && trial->wide == group->wide &&
           trial->priority == group->priority && trial->limit == group->limit &&
           trial->not_before == group->not_before &&
           (group->ahead > 0 || same_matches(trial, group));
}

/* The queue is read in groups, whose ads may tell less than the job's own. The plan goes by them.
 */
static void follow_group(const struct pool *pool, struct demand *trial)
{
    const struct demand *like = NULL;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (is_of_group(trial, at))
            return;
        if (like == NULL && at->count > 0 && same_text(at->id, trial->id) &&
            at->not_before == trial->not_before)
            like = at;
    }
    if (like == NULL)
        return;
    const char *name = trial->first_job;
    *trial = *like;
    trial->first_job = name;
    trial->count = 0;
}

int run_stages(struct stages *stages, const struct inquiry *inquiry, struct error *error)
{
    struct arena *arena = stages->arena;
    const struct settings *settings = stages->settings;
    EACH_QUESTION (inquiry, at) {
        struct demand *trial = trial_in(&stages->snapshot, at->trial, arena);
        if (trial != NULL)
            follow_group(&stages->snapshot, trial);
        else if (at->trial != 0)
            return fail(error, "snapshot did not match job %s", at->answer.job);
    }
    struct pool *pool = &stages->analysed;
    *pool = stages->snapshot;
    const struct estimates *estimates = estimates_learn(pool, arena);
    if (estimates == NULL)
        return fail_memory(error);
    stages->estimates = estimates;
    if (analyze_demand(pool, settings, arena, error) < 0 ||
        plan_drain(pool, settings, estimates, machine_cost, &stages->next, arena, error) < 0)
        return -1;
    stages->rooms = list_rooms(pool, &stages->next, settings, arena);
    struct pool paused = *pool;
    paused.cycle.paused = true;
    return plan_drain(&paused, settings, estimates, machine_cost, &stages->under_way, arena, error);
}

/* Returns the part of the job's group that has its verdict, and sets its place in the group. */
static const struct demand *find_part(const struct pool *pool, const struct demand *trial,
                                      int64_t like_ahead, int64_t *before, int64_t *in_part)
{
    const struct demand *part = NULL;
    *before = 0;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (!is_of_group(trial, at))
            continue;
        if (part != NULL && *before + part->count > like_ahead)
            break;
        *before += part != NULL ? part->count : 0;
        part = at;
    }
    *in_part = part == NULL ? 0 : MIN(like_ahead - *before, part->count - 1);
    return part;
}

static bool wants_room(const struct demand *demand)
{
    return demand->verdict == VERDICT_FITS || demand->verdict == VERDICT_BLOCKED ||
           demand->verdict == VERDICT_WAITING_TURN;
}

static bool share_a_machine(const struct pool *pool, const struct demand *a, const struct demand *b)
{
    for (size_t i = 0; i < pool->machine_count; i++) {
        if (demand_need(a, &pool->machines[i]) != NULL &&
            demand_need(b, &pool->machines[i]) != NULL)
            return true;
    }
    return false;
}

static int64_t others_ahead(const struct pool *pool, const struct demand *trial,
                            const struct demand *part)
{
    int64_t count = 0;
    for (const struct demand *at = pool->demands; wants_room(part) && at < part; at++) {
        if (wants_room(at) && !is_of_group(trial, at) && share_a_machine(pool, at, part))
            count += at->count;
    }
    return count;
}

static const struct note *note_on(const struct plan *plan, const struct demand *trial)
{
    for (const struct note *at = plan->notes; at < plan->notes + plan->note_count; at++) {
        if (at->prospects != NULL && same_text(at->demand, trial->id))
            return at;
    }
    return NULL;
}

/* The planner counts each host of a parallel job as a job. */
static bool has_clearing(const struct prospects *prospects, const struct answer *answer)
{
    return answer->own_ahead * MAX(answer->hosts, 1) < prospects->held;
}

/* A clearing is for one demand's jobs. Any other room goes to the jobs ahead first. */
static struct estimate expected_start(const struct stages *stages, const struct plan *plan,
                                      const struct demand *trial, const struct answer *answer)
{
    const struct note *note = note_on(plan, trial);
    if (note == NULL)
        return (struct estimate){0};
    const struct prospects *prospects = note->prospects;
    const struct estimate first = {note->expected, prospects->guessed};
    const int64_t place = has_clearing(prospects, answer) ? answer->own_ahead : answer->ahead;
    if (place == 0)
        return first;
    /* The planner foresees only the first parallel job of a demand. */
    const int64_t wait =
        trial->hosts > 1 ? NEVER : time_of_job(&prospects->rooms, prospects->run_time, place + 1);
    if (wait >= NEVER)
        return (struct estimate){0};
    const int64_t time = plan->cycle.time + wait;
    if (time < MAX(first.time, trial->not_before))
        return first.time >= trial->not_before ? first
                                               : (struct estimate){.time = trial->not_before};
    const struct runtime_distribution runs = demand_distribution(stages->estimates, trial);
    return (struct estimate){
        time, time_is_guessed(&prospects->rooms, !has_history(&runs), place + 1, wait)};
}

static bool is_on_offer(const struct stages *stages, const struct classad *job)
{
    struct classad_evaluator evaluator = {.now = stages->snapshot.cycle.time};
    struct classad_definition rule = {.text = JOB_ON_OFFER, .arena = stages->arena};
    const struct classad_expr *expr = classad_parsed(&rule);
    const bool offered = expr == NULL || classad_is_true(classad_eval(&evaluator, expr, job, NULL));
    classad_evaluator_free(&evaluator);
    return offered;
}

void place_job(const struct stages *stages, const struct demand *trial, struct question *question)
{
    struct answer *answer = &question->answer;
    const struct pool *pool = &stages->analysed;
    int64_t before = 0;
    int64_t in_part = 0;
    const struct demand *part = find_part(pool, trial, question->like_ahead, &before, &in_part);
    if (part == NULL || !is_on_offer(stages, question->found->ad)) {
        answer->cause = (struct reason){
            "not-on-offer", "its schedd does not offer it to this pool, or has just started it"};
        return;
    }
    answer->shape = trial->shape;
    answer->hosts = trial->hosts;
    answer->verdict = part->verdict;
    answer->cause = (struct reason){part->code, part->reason};
    answer->own_ahead = before + in_part;
    answer->ahead = answer->own_ahead + others_ahead(pool, trial, part);
    answer->rooms = rooms_for(stages->rooms, trial->id, stages->arena);
    if (part->verdict == VERDICT_FITS)
        answer->expected.time = MAX(pool->cycle.time, trial->not_before);
    if (part->verdict == VERDICT_FITS || !wants_room(part))
        return;
    const struct note *note = note_on(&stages->next, trial);
    if (note != NULL && !has_clearing(note->prospects, answer))
        answer->no_room = note->prospects->refusal;
    /* Even in a pause, the planner counts on a drain that is only marked. */
    const struct note *now = note_on(&stages->under_way, trial);
    if (now != NULL && (now->prospects->held == 0 || first_room(answer->rooms, false) != NULL))
        answer->expected = expected_start(stages, &stages->under_way, trial, answer);
    answer->expected_planned = expected_start(stages, &stages->next, trial, answer);
}
