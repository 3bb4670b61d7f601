#include "place.h"

#include "ads/offer.h"
#include "plan/planner.h"

#include <sys/param.h>

const struct reason not_on_offer = {
    "not-on-offer", "its schedd does not offer it to this pool, or has just started it"};

static bool is_on_offer(const struct stages *stages, const struct classad *job)
{
    struct classad_evaluator evaluator = {.now = stages->snapshot.cycle.time};
    struct classad_definition rule = {.text = JOB_ON_OFFER, .arena = stages->arena};
    const struct classad_expr *expr = classad_parsed(&rule);
    const bool offered = expr == NULL || classad_is_true(classad_eval(&evaluator, expr, job, NULL));
    classad_evaluator_free(&evaluator);
    return offered;
}

struct job_place find_place(const struct stages *stages, const struct question *question,
                            int64_t like_ahead)
{
    const struct pool *pool = &stages->analysed;
    struct job_place place = {.job = trial_in(stages, question->trial), .last = true};
    if (place.job == NULL || !is_on_offer(stages, question->found->ad))
        return place;
    int64_t before = 0;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (!is_of_group(place.job, at))
            continue;
        if (place.part != NULL && before + place.part->count > like_ahead) {
            place.last = false;
            break;
        }
        before += place.part != NULL ? place.part->count : 0;
        place.part = at;
    }
    place.number = place.part == NULL ? 0 : MIN(like_ahead - before, place.part->count - 1);
    return place;
}

struct job_place first_place_in(const struct stages *stages, const struct demand *part)
{
    return (struct job_place){.job = group_of_part(stages, part), .part = part};
}

static bool sets_meet(const struct class_set *a, const struct class_set *b)
{
    for (size_t i = 0; a != NULL && b != NULL && i < MIN(a->word_count, b->word_count); i++) {
        if ((a->words[i] & b->words[i]) != 0)
            return true;
    }
    return false;
}

static bool share_a_machine(const struct demand *a, const struct demand *b)
{
    for (size_t i = 0; i < a->match_count; i++) {
        for (size_t j = 0; j < b->match_count; j++) {
            if (sets_meet(a->matches[i].classes, b->matches[j].classes))
                return true;
        }
    }
    return false;
}

/* Groups that differ only in their run times, say, share their clearings. */
static bool share_a_request(const struct demand *a, const struct demand *b)
{
    return same_text(a->id, b->id) && a->not_before == b->not_before && same_matches(a, b);
}

/* Returns those of the jobs ahead that share its clearings. */
static int64_t count_ahead(const struct pool *pool, struct job_place place, struct answer *answer)
{
    int64_t others = 0;
    int64_t sharing = 0;
    answer->own_ahead = place.number;
    for (const struct demand *at = pool->demands; at < place.part; at++) {
        if (is_of_group(place.job, at)) {
            answer->own_ahead += at->count;
        } else if (wants_room(place.part->verdict) && wants_room(at->verdict) &&
                   share_a_machine(at, place.part)) {
            others += at->count;
            sharing += share_a_request(at, place.part) ? at->count : 0;
        }
    }
    answer->ahead = answer->own_ahead + others;
    return answer->own_ahead + sharing;
}

static const struct note *note_on(const struct plan *plan, const struct demand *part)
{
    for (const struct note *at = plan->notes; at < plan->notes + plan->note_count; at++) {
        if (at->prospects != NULL && share_a_request(at->prospects->demand, part))
            return at;
    }
    return NULL;
}

/* The planner counts each host of a parallel job as a job. */
static bool has_clearing(const struct note *note, int64_t sharing)
{
    return sharing * MAX(note->prospects->demand->hosts, 1) < note->prospects->held;
}

/* A clearing is for one demand's jobs. Any other room goes to the jobs ahead first. */
static struct estimate expected_start(const struct stages *stages, const struct note *note,
                                      int64_t sharing, const struct answer *answer)
{
    const struct demand *job = answer->demand;
    const struct prospects *prospects = note->prospects;
    const struct estimate first = {note->expected, prospects->guessed};
    const int64_t number = 1 + (has_clearing(note, sharing) ? sharing : answer->ahead);
    if (number == 1)
        return first;
    /* The planner foresees only the first parallel job of a demand. */
    const int64_t wait =
        job->hosts > 1 ? NEVER : time_of_job(&prospects->rooms, prospects->run_time, number);
    if (wait >= NEVER)
        return (struct estimate){0};
    const int64_t time = stages->analysed.cycle.time + wait;
    if (time < MAX(first.time, job->not_before))
        return first.time >= job->not_before ? first : (struct estimate){.time = job->not_before};
    const struct runtime_distribution runs = demand_distribution(stages->estimates, job);
    return (struct estimate){time,
                             time_is_guessed(&prospects->rooms, !has_history(&runs), number, wait)};
}

void answer_from(const struct stages *stages, struct job_place place, struct answer *answer)
{
    const struct pool *pool = &stages->analysed;
    const struct demand *job = place.job;
    const struct demand *part = place.part;
    if (part == NULL) {
        answer->cause = not_on_offer;
        return;
    }
    answer->demand = job;
    answer->part = part;
    answer->accounting_group = job->accounting_group;
    answer->verdict = part->verdict;
    answer->cause = (struct reason){part->code, part->reason};
    answer->quota = group_use_of(
        stages->accounts,
        group_above(&stages->accounts->tree, submitter_name(job->owner, job->accounting_group)));
    answer->rooms = rooms_for(stages->rooms, job->id, stages->arena);
    const int64_t sharing = count_ahead(pool, place, answer);
    if (part->verdict == VERDICT_FITS)
        answer->expected.time = MAX(pool->cycle.time, job->not_before);
    if (part->verdict == VERDICT_FITS || !wants_room(part->verdict))
        return;
    const struct note *next = note_on(&stages->next, part);
    if (next != NULL && !has_clearing(next, sharing))
        answer->no_room = next->prospects->refusal;
    if (next != NULL)
        answer->expected_planned = expected_start(stages, next, sharing, answer);
    /* Even in a pause, the planner counts on a drain that is only marked. */
    const struct note *now = note_on(&stages->under_way, part);
    if (now != NULL && (now->prospects->held == 0 || first_room(answer->rooms, false) != NULL))
        answer->expected = expected_start(stages, now, sharing, answer);
}
