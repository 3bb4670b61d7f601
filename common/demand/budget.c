#include "demand/budget.h"

#include "base/text.h"
#include "base/units.h"
#include "model/startd.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define STARTS_PER_MACHINE 128

/* Shares such as 10% are not exact, and must not round 3 up to 4. */
#define SLACK 1e-9

/* 5 an hour is 5 starts in any hour; 0.5 is one in any two; 2.5 is two in any 48 minutes. */
static double starts_per_window(const struct settings *settings)
{
    return settings->per_hour == 0 ? 0 : MAX(floor(settings->per_hour), 1);
}

static int64_t window(const struct settings *settings)
{
    if (settings->per_hour == 0 || isinf(settings->per_hour))
        return 0;
    const double seconds = starts_per_window(settings) / settings->per_hour * (double)HOUR;
    return (int64_t)MIN(ceil(seconds - SLACK), (double)QUANTITY_MAX);
}

struct starts {
    int64_t after;
    int64_t times[STARTS_PER_MACHINE];
    size_t count;
};

static void add_start(struct starts *starts, int64_t time)
{
    for (size_t i = 0; i < starts->count; i++) {
        if (starts->times[i] == time)
            return;
    }
    if (time > MAX(starts->after, 0) && time <= QUANTITY_MAX && starts->count < STARTS_PER_MACHINE)
        starts->times[starts->count++] = time;
}

/* The drain that a clearing began with is the same start as its marks tell of. */
static void list_starts(const struct machine *machine, int64_t after, struct starts *starts,
                        struct arena *arena)
{
    const struct marks *marks = &machine->marks;
    starts->after = after;
    starts->count = 0;
    if (drained_slot(machine) == machine)
        add_start(starts, machine->drain_started);
    if (!drain_is_marked(machine, marks) || machine->drain_started < marks->since)
        add_start(starts, marks->since);
    const char *rest = marks->earlier_starts;
    for (const char *word; (word = list_next(arena, &rest, " ")) != NULL;)
        add_start(starts, strtonum(word, 0, QUANTITY_MAX, NULL));
}

const char *starts_to_carry(const struct machine *machine, const struct settings *settings,
                            int64_t now, struct arena *arena)
{
    if (window(settings) == 0)
        return NULL;
    struct starts starts;
    struct text text = {.arena = arena};
    list_starts(machine, now - window(settings), &starts, arena);
    for (size_t i = 0; i < starts.count; i++)
        text_printf(&text, "%s%" PRId64, i > 0 ? " " : "", starts.times[i]);
    return text_string(&text);
}

static void count_starts(struct budget *budget, const struct pool *pool)
{
    const int64_t length = window(budget->settings);
    budget->starts_left = (int64_t)MIN(starts_per_window(budget->settings), (double)QUANTITY_MAX);
    budget->next_start = pool->cycle.time + length;
    for (size_t i = 0; i < pool->machine_count && length > 0; i++) {
        struct starts starts;
        list_starts(&pool->machines[i], pool->cycle.time - length, &starts, budget->arena);
        budget->starts_left -= (int64_t)starts.count;
        for (size_t j = 0; j < starts.count; j++)
            budget->next_start = MIN(budget->next_start, starts.times[j] + length);
    }
}

struct budget budget_of(const struct pool *pool, const struct demand_plans *demands,
                        const struct settings *settings, struct arena *arena)
{
    struct budget budget = {.settings = settings, .cycle = &pool->cycle, .arena = arena};
    int64_t machines = 0;
    int64_t cpus = 0;
    int64_t queue = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->type == SLOT_BACKFILL)
            continue;
        machines += slot_can_be_cleared(at);
        cpus += at->total.cpus;
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (!job->wide)
                continue;
            queue++;
            budget.jobs_left--;
            budget.cores_left -= job->shape.cpus - job->unused_cpus;
            budget.widest_running = MAX(budget.widest_running, job->shape.cpus - job->unused_cpus);
        }
    }
    for (const struct demand_plan *at = demands->items; at < demands->items + demands->count;
         at++) {
        if (at->backoff_until > pool->cycle.time)
            continue;
        queue += at->idle;
        if (at->demand->not_before > pool->cycle.time)
            continue;
        budget.jobs_left -= at->fitting;
        budget.cores_left -= at->fitting * at->demand->shape.cpus;
    }
    const struct amount most = settings->max_concurrent;
    budget.machine_limit = budget.machines_left =
        (int64_t)(most.is_share ? ceil(most.value * (double)machines - SLACK) : most.value);
    budget.job_target = MAX((int64_t)ceil(settings->queue_ratio * (double)queue - SLACK), 1);
    budget.core_limit = (int64_t)(settings->max_share * (double)cpus + SLACK);
    budget.jobs_left += budget.job_target;
    budget.cores_left += budget.core_limit;
    count_starts(&budget, pool);
    return budget;
}

/* A job that fits elsewhere meanwhile is one job, not two. */
static int64_t coming_for_unfitted(const struct demand_plan *demand)
{
    return MIN(demand->coming, demand->idle - demand->fitting);
}

static void count(struct budget *budget, const struct assignment *assignment, int64_t sign)
{
    struct demand_plan *demand = assignment->demand;
    int64_t jobs = sign * clearing_still_coming(assignment->clearing);
    if (demand != NULL) {
        const int64_t before = coming_for_unfitted(demand);
        demand->held += sign * clearing_pending(assignment->clearing);
        demand->record->rooms += sign * clearing_pending(assignment->clearing);
        demand->coming += jobs;
        demand->owner->machines += sign;
        jobs = coming_for_unfitted(demand) - before;
    }
    budget->machines_left -= sign;
    /* The jobs of a demand that cannot be seen are no part of the queue that queue_ratio is of. */
    budget->jobs_left -= demand != NULL ? jobs : 0;
    budget->cores_left -= jobs * assignment->clearing->marks.shape.cpus;
}

void clearing_count(struct budget *budget, struct assignment *assignment,
                    struct demand_plan *demand)
{
    assignment->demand = demand;
    count(budget, assignment, 1);
    if (demand != NULL) {
        assignment->next = demand->clearings;
        demand->clearings = assignment;
        demand->owner->widths |= width_bit(demand->demand->shape);
    }
}

void clearing_uncount(struct budget *budget, struct assignment *assignment)
{
    count(budget, assignment, -1);
    if (assignment->demand != NULL) {
        struct assignment **link = &assignment->demand->clearings;
        while (*link != assignment)
            link = &(*link)->next;
        *link = assignment->next;
    }
    assignment->demand = NULL;
}

struct reason start_refusal(const struct budget *budget)
{
    const struct settings *settings = budget->settings;
    struct arena *arena = budget->arena;
    if (budget->cycle->paused)
        return REASON(arena, "paused", "nothing new starts while %s exists", settings->pause_file);
    if (budget->machines_left <= 0)
        return REASON(arena, "max-concurrent",
                      "max_concurrent lets %" PRId64 " slot%s clear at once", budget->machine_limit,
                      plural(budget->machine_limit));
    if (settings->per_hour == 0)
        return REASON(arena, "per-hour", "per_hour is 0");
    if (budget->starts_left <= 0)
        return REASON(arena, "per-hour", "per_hour = %g allows no other start before %s",
                      settings->per_hour, format_utc(arena, budget->next_start));
    return (struct reason){0};
}

/* Narrower jobs pass their room on to each other, and could keep the share full for ever. */
static bool is_starving(const struct budget *budget, const struct demand_plan *plan)
{
    const struct demand *demand = plan->demand;
    return demand->shape.cpus > budget->widest_running && demand->queued != 0 &&
           budget->cycle->time - demand->queued > budget->settings->max_duration &&
           budget->machines_left == budget->machine_limit && plan->fitting == 0;
}

struct reason share_refusal(const struct budget *budget, const struct demand_plan *demand)
{
    /* Room for part of a parallel job is worth nothing without the rest. */
    const bool parallel = demand->demand->hosts > 1;
    if (parallel && (demand->held > 0 || demand->fitting % demand->demand->hosts > 0))
        return (struct reason){0};
    if (budget->cores_left == budget->core_limit || is_starving(budget, demand))
        return (struct reason){0};
    if (budget->jobs_left <= 0)
        return REASON(budget->arena, "queue-ratio",
                      "queue_ratio = %g%% asks for %" PRId64
                      " running wide job%s, and that many run or have room on the way",
                      budget->settings->queue_ratio * 100, budget->job_target,
                      plural(budget->job_target));
    if (budget->cores_left < demand->demand->shape.cpus * (parallel ? demand->demand->hosts : 1))
        return REASON(budget->arena, "max-share",
                      "max_share = %g%% allows wide jobs %" PRId64 " cores, and %" PRId64
                      " are in use or being cleared",
                      budget->settings->max_share * 100, budget->core_limit,
                      budget->core_limit - budget->cores_left);
    return (struct reason){0};
}
