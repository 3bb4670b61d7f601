#include "request/budget.h"

#include "base/text.h"
#include "base/units.h"
#include "model/startd.h"
#include "request/share.h"
#include "request/starving.h"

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
    const struct reservation *marks = marks_of(machine);
    starts->after = after;
    starts->count = 0;
    if (machine->drain_started > after && is_drained_slot(machine))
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

/* Returns its jobs that have room, or get it. One that fits elsewhere meanwhile is one, not two. */
static int64_t with_room(const struct request *request, int64_t now)
{
    return (request->from <= now ? request->fitting : 0) +
           MIN(request->coming, request->rooms - request->fitting);
}

/* Returns those that count against others too. Jobs that fit may never start, unless their like do.
 */
static int64_t in_share(const struct request *request, int64_t now)
{
    return request->standing.runs ? with_room(request, now)
                                  : MIN(with_room(request, now), request->held);
}

static void use_share(struct budget *budget, const struct request *request, int64_t jobs,
                      int64_t cpus)
{
    budget->jobs_left -= jobs;
    budget->cores_left -= jobs * cpus;
    if (request->group_cores_left != NULL)
        *request->group_cores_left -= jobs * cpus;
}

struct budget budget_of(const struct pool *pool, struct requests *requests,
                        const struct settings *settings, struct arena *arena)
{
    struct budget budget = {.settings = settings, .cycle = &pool->cycle, .arena = arena};
    int64_t machines = 0;
    int64_t queue = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->type == SLOT_BACKFILL)
            continue;
        machines += slot_can_be_cleared(at);
        budget.total = shape_plus(budget.total, at->total);
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (!job->wide)
                continue;
            queue++;
            budget.jobs_left--;
            budget.cores_left -= job->shape.cpus - job->unused_cpus;
        }
    }
    budget.core_limit = (int64_t)(settings->max_share * (double)budget.total.cpus + SLACK);
    find_precedence(requests, pool, budget.core_limit, arena);
    for (const struct request *at = requests->items; at < requests->items + requests->count; at++) {
        if (at->backoff_until != 0)
            continue;
        queue += at->rooms;
        use_share(&budget, at, in_share(at, pool->cycle.time), at->demand->shape.cpus);
    }
    const struct amount most = settings->max_concurrent;
    budget.machine_limit = budget.machines_left =
        (int64_t)(most.is_share ? ceil(most.value * (double)machines - SLACK) : most.value);
    budget.job_target = MAX((int64_t)ceil(settings->queue_ratio * (double)queue - SLACK), 1);
    budget.jobs_left += budget.job_target;
    budget.cores_left += budget.core_limit;
    count_starts(&budget, pool);
    return budget;
}

static void link_assignment(struct assignment *assignment, int64_t sign)
{
    struct request *request = assignment->request;
    struct assignment **link = &request->clearings;
    if (sign > 0) {
        assignment->next = *link;
        *link = assignment;
        request->owner->widths |= width_bit(request->demand->shape);
        return;
    }
    while (*link != assignment)
        link = &(*link)->next;
    *link = assignment->next;
}

void budget_count(struct budget *budget, struct assignment *assignment, int64_t sign)
{
    struct request *request = assignment->request;
    const struct clearing *clearing = assignment->clearing;
    const int64_t jobs = sign * clearing_still_coming(clearing);
    budget->machines_left -= sign;
    if (is_for_starving(clearing))
        budget->starving[main_resource(
            request != NULL ? request->demand->shape : clearing->marks.shape, budget->total)] +=
            sign;
    /* The jobs of a demand that cannot be seen are no part of the queue that queue_ratio is of. */
    if (request == NULL) {
        budget->cores_left -= jobs * awaited_size(&clearing->marks).cpus;
        return;
    }
    const int64_t before = in_share(request, budget->cycle->time);
    request->held += sign * clearing_pending(clearing);
    request->standing.record->rooms += sign * clearing_pending(clearing);
    request->coming += jobs;
    request->owner->machines += sign;
    /* Its room may be days away, and until then no other job need make way for it. */
    if (!is_for_starving(clearing))
        use_share(budget, request, in_share(request, budget->cycle->time) - before,
                  awaited_size(&clearing->marks).cpus);
    link_assignment(assignment, sign);
}

bool may_serve_starving(const struct budget *budget, const struct request *request)
{
    return budget->starving[main_resource(request->demand->shape, budget->total)] == 0;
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

static struct reason share_refusal(const struct budget *budget, const struct request *request)
{
    const int64_t cpus = request->demand->shape.cpus;
    const int64_t wanted = cpus * MAX(request->together, 1);
    const int64_t own =
        with_room(request, budget->cycle->time) - in_share(request, budget->cycle->time);
    const int64_t used = budget->core_limit - budget->cores_left + own * cpus;
    const struct usage others = request->below;
    if (used <= others.cores)
        return (struct reason){0};
    if (budget->jobs_left - own + others.jobs <= 0)
        return REASON(budget->arena, "queue-ratio",
                      "queue_ratio = %g%% asks for %" PRId64
                      " running wide job%s, and that many run or have room on the way",
                      budget->settings->queue_ratio * 100, budget->job_target,
                      plural(budget->job_target));
    if (used - others.cores + wanted > budget->core_limit &&
        (request->group_cores_left == NULL || *request->group_cores_left < own * cpus + wanted))
        return REASON(budget->arena, "max-share",
                      "max_share = %g%% allows wide jobs %" PRId64 " cores, and %" PRId64
                      " are in use or being cleared",
                      budget->settings->max_share * 100, budget->core_limit, used);
    return (struct reason){0};
}

struct reason request_refusal(const struct budget *budget, const struct request *request)
{
    const struct demand *demand = request->demand;
    const struct track_record *record = request->standing.record;
    if (request->backoff_until != 0)
        return REASON(budget->arena, "backed-off",
                      "backed off until %s, because room that was made for this submitter went "
                      "unused; ask condor_q -better-analyze %s what else stops it, such as a "
                      "concurrency limit",
                      format_utc(budget->arena, request->backoff_until),
                      is_blank(demand->first_job) ? "JOB" : demand->first_job);
    if (request->starved > 0)
        return (struct reason){0};
    /* Some of the rooms that are needed together are worth nothing without the rest. */
    if (request->together > 1 && (request->held > 0 || request->fitting % request->together > 0))
        return (struct reason){0};
    const struct reason share = share_refusal(budget, request);
    if (share.code != NULL || record->rooms == 0 || record->failures == 0 || request->standing.runs)
        return share;
    return REASON(budget->arena, "unproven",
                  "%s has left room unused, so room is made for one job until one starts",
                  submitter_name(demand->owner, demand->accounting_group));
}
