#include "demand/backoff.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BACKOFFS_PER_MACHINE 8
#define GROWTH 4   /* with the default of 2h, a submitter costs at most three clearings a day */
#define LONGEST 16 /* times the setting */
#define LOSSES_FORGIVEN 1 /* a job with a better priority may come at any time */
/* So many kinds of job, none of which has run, are more like a mistake than like a campaign. */
#define MANY_KINDS 10
#define LOST "lost"
#define REMEMBERED (2 * DAY) /* after it has run out, so that a repeat counts */

struct backoff {
    const char *demand; /* RECORD+SIZE or RECORD+lost; from the first release, a demand's id */
    int64_t failures;
    int64_t until;
};

/* Reads the next DEMAND:FAILURES:UNTIL that is not forgotten. Anything else is passed over. */
static bool next_backoff(const char **rest, struct backoff *backoff, int64_t now,
                         struct arena *arena)
{
    for (const char *word; (word = list_next(arena, rest, " ")) != NULL;) {
        backoff->demand = list_next(arena, &word, ":");
        backoff->failures =
            strtonum(or_blank(list_next(arena, &word, ":")), 1, QUANTITY_MAX - 1, NULL);
        backoff->until = strtonum(or_blank(list_next(arena, &word, ":")), 1, QUANTITY_MAX, NULL);
        if (backoff->failures > 0 && backoff->until + REMEMBERED > now)
            return true;
    }
    return false;
}

/* Sizes that differ by less than a factor of two in memory are held back by the same things. */
static const char *size_name(struct shape shape, struct arena *arena)
{
    return arena_printf(
        arena, "%" PRId64 "c%dm%" PRId64 "g", shape.cpus,
        __builtin_ctzll(width_bit((struct shape){.cpus = MAX(shape.memory_mb - 1, 0) / 1024})),
        shape.gpus);
}

/* It spares the submitter's other sizes of job that run. */
static void impose(struct track_record *record, const char *size, const struct backoff *backoff)
{
    int64_t *count = same_text(size, LOST) ? &record->losses : &record->failures;
    *count = MAX(*count, backoff->failures);
    for (size_t i = 0; i < record->demand_count; i++) {
        struct demand_plan *plan = record->demands[i];
        if (!plan->runs || same_text(size, plan->size))
            plan->backoff_until = MAX(plan->backoff_until, backoff->until);
    }
}

static void impose_marked(struct demand_plans *plans, const struct index *names,
                          struct track_record *records, const struct backoff *backoff)
{
    const char *size = backoff->demand;
    const size_t number = index_find(names, or_blank(list_next(names->arena, &size, "+")));
    if (number != NOT_FOUND && size[0] == '+')
        impose(&records[number], size + 1, backoff);
    for (struct demand_plan *plan = first_with_id(plans, backoff->demand); plan != NULL;
         plan = plan->same_id) {
        plan->record->failures = MAX(plan->record->failures, backoff->failures);
        plan->backoff_until = MAX(plan->backoff_until, backoff->until);
    }
}

/* Lists each submitter that has a wide job running, alone and with the size of each such job. */
static struct index list_running(const struct pool *pool, struct arena *arena)
{
    struct index running = {.arena = arena};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (!job->wide)
                continue;
            const char *submitter = submitter_name(job->owner, job->accounting_group);
            index_add(&running, submitter);
            index_add(&running,
                      arena_printf(arena, "%s %s", submitter, size_name(job->shape, arena)));
        }
    }
    return running;
}

static void join_record(struct demand_plan *plan, struct index *names, struct track_record *records)
{
    const struct demand *demand = plan->demand;
    const char *key = arena_printf(names->arena, "%s\n%s",
                                   submitter_name(demand->owner, demand->accounting_group),
                                   or_blank(demand->concurrency_limits));
    const size_t number = index_add(
        names, arena_printf(names->arena, "%012" PRIx64, hash_bytes(key, strlen(key)) >> 16));
    struct track_record *record = number == NOT_FOUND ? NULL : &records[number];
    if (record == NULL || ARENA_PUSH(names->arena, record->demands, record->demand_count) == NULL)
        return;
    record->demands[record->demand_count - 1] = plan;
    record->name = names->entries[number].key;
    record->kinds += plan->same_id == NULL;
    plan->record = record;
}

void backoffs_read(struct demand_plans *plans, const struct pool *pool,
                   const struct settings *settings, const struct estimates *estimates,
                   struct arena *arena)
{
    struct index names = {.arena = arena};
    struct track_record *records = arena_alloc(arena, plans->count, sizeof *records);
    if (records == NULL || plans->count == 0)
        return;
    const struct index running = list_running(pool, arena);
    for (struct demand_plan *plan = plans->items; plan < plans->items + plans->count; plan++) {
        const struct demand *demand = plan->demand;
        const char *submitter = submitter_name(demand->owner, demand->accounting_group);
        join_record(plan, &names, records);
        if (arena->failed)
            return;
        plan->size = size_name(demand->shape, arena);
        plan->runs =
            index_find(&running, arena_printf(arena, "%s %s", submitter, plan->size)) != NOT_FOUND;
        plan->record->proven =
            plan->record->proven || index_find(&running, submitter) != NOT_FOUND ||
            runtime_distribution(estimates, demand->owner, demand->shape.cpus, 0, 0).known;
    }
    /* So that a shorter setting takes effect at once, and 0 lifts every backoff. */
    const int64_t latest = pool->cycle.time + settings->backoff * LONGEST;
    for (size_t i = 0; i < pool->machine_count && settings->backoff > 0; i++) {
        const char *rest = pool->machines[i].marks.backoffs;
        for (struct backoff backoff; next_backoff(&rest, &backoff, pool->cycle.time, arena);) {
            if (backoff.until <= latest)
                impose_marked(plans, &names, records, &backoff);
        }
    }
}

struct index backed_off_demands(const struct pool *pool, const struct settings *settings,
                                struct arena *arena)
{
    struct index ids = {.arena = arena};
    bool has_backoffs = false;
    for (size_t i = 0; i < pool->machine_count; i++)
        has_backoffs = has_backoffs || !is_blank(pool->machines[i].marks.backoffs);
    if (!has_backoffs)
        return ids;
    struct pool all_blocked = *pool;
    all_blocked.demands = arena_alloc(arena, pool->demand_count, sizeof *pool->demands);
    for (size_t i = 0; i < pool->demand_count && !arena->failed; i++) {
        all_blocked.demands[i] = pool->demands[i];
        all_blocked.demands[i].verdict = pool->demands[i].wide ? VERDICT_BLOCKED : VERDICT_SMALL;
    }
    const struct estimates *none = estimates_learn(&(struct pool){0}, arena);
    struct demand_plans plans =
        arena->failed ? (struct demand_plans){0} : list_demand_plans(&all_blocked, arena);
    if (!arena->failed)
        backoffs_read(&plans, pool, settings, none, arena);
    for (size_t i = 0; i < plans.count; i++) {
        if (plans.items[i].backoff_until > pool->cycle.time)
            index_add(&ids, or_blank(plans.items[i].demand->id));
    }
    return ids;
}

struct reason doubt_refusal(const struct demand_plan *demand, struct arena *arena)
{
    const struct track_record *record = demand->record;
    const bool failed = record->failures > 0 && !demand->runs;
    if (record->rooms == 0 || (demand->demand->hosts > 1 && demand->held > 0) ||
        !(failed || (!record->proven && record->kinds > MANY_KINDS)))
        return (struct reason){0};
    return REASON(arena, "unproven", "%s %s, so room is made for one job until one starts",
                  submitter_name(demand->demand->owner, demand->demand->accounting_group),
                  failed ? "has left room unused"
                         : "has many kinds of wide job, and none has run yet");
}

static void write_backoff(struct text *text, const struct backoff *backoff)
{
    text_printf(text, "%s%s:%" PRId64 ":%" PRId64, text->length > 0 ? " " : "", backoff->demand,
                backoff->failures, backoff->until);
}

static const char *rewrite(const char *rest, const struct backoff *newest, int64_t now,
                           struct arena *arena)
{
    struct text text = {.arena = arena};
    struct backoff backoff;
    if (newest != NULL)
        write_backoff(&text, newest);
    for (size_t count = newest != NULL;
         count < BACKOFFS_PER_MACHINE && next_backoff(&rest, &backoff, now, arena);) {
        if (newest == NULL || !same_text(backoff.demand, newest->demand)) {
            write_backoff(&text, &backoff);
            count++;
        }
    }
    return text_string(&text);
}

const char *backoffs_to_carry(const char *backoffs, int64_t now, struct arena *arena)
{
    return rewrite(backoffs, NULL, now, arena);
}

const char *backoff_extend(struct demand_plans *plans, const struct marks *marks,
                           enum failure failure, const struct settings *settings, int64_t now,
                           struct arena *arena)
{
    const struct demand_plan *plan = first_with_id(plans, marks->demand);
    /* Several rooms that go unused together are one failure. */
    if (plan == NULL || plan->backoff_until > now || (failure == FAILURE_LOST && plan->runs))
        return marks->backoffs;
    struct track_record *record = plan->record;
    const bool lost = failure == FAILURE_LOST;
    /* Room that another job took was not wasted, so the wait does not grow. */
    int64_t times = lost && record->losses < LOSSES_FORGIVEN ? 0 : 1;
    for (int64_t i = 0; !lost && i < record->failures && times < LONGEST; i++)
        times *= GROWTH;
    const char *size = lost ? LOST : plan->size;
    const struct backoff backoff = {arena_printf(arena, "%s+%s", record->name, size),
                                    (lost ? record->losses : record->failures) + 1,
                                    MIN(now + times * settings->backoff, QUANTITY_MAX)};
    impose(record, size, &backoff);
    return rewrite(marks->backoffs, &backoff, now, arena);
}
