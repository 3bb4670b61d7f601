/*
 * Tells the machines that run wide jobs to keep the room that those leave, while others wait for
 * it. The machine does the rest by itself: docs/methods.md.
 */
#include "plan/steps.h"

#include "base/text.h"
#include "clearing/marks.h"
#include "clearing/start_rule.h"
#include "demand/limits.h"
#include "model/startd.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define ACTION_LIMIT 100 /* in a cycle, for this purpose alone */
#define DEMAND_LIMIT 200 /* the most urgent are considered */

/* Jobs that only a quota or limit holds back, which a running wide job may give up. */
struct limited {
    const struct demand *demand;
    struct charges charges;
};

struct keeping {
    const struct given *given;
    const struct demand_plan *demands[DEMAND_LIMIT]; /* that may run */
    size_t demand_count;
    struct limited *limited;
    size_t limited_count;
    struct accounts accounts;  /* if any job is limited */
    struct index small_owners; /* who have small jobs idle */
    int64_t cores_left, jobs_left;
};

struct candidate {
    struct machine_plan *plan;
    int64_t seconds; /* until room is expected to be left there */
};

static bool has_wide_claim(const struct job *job)
{
    return job->wide || job->on_wide_claim;
}

static int64_t jobs_that_may_run(const struct demand_plan *demand)
{
    return demand->fitting + demand->blocked + demand->in_turn;
}

/* A deferred or parallel job could not take one room within a few negotiation cycles. */
static bool could_take_room(const struct given *given, const struct demand *demand)
{
    return demand->not_before <= given->now && demand->hosts <= 1;
}

static bool any_waits(const struct keeping *keeping)
{
    return keeping->demand_count + keeping->limited_count > 0;
}

static void find_limited(struct keeping *keeping)
{
    const struct given *given = keeping->given;
    const struct demand *first = given->pool->demands;
    size_t count = 0;
    for (size_t i = 0; i < given->pool->demand_count; i++)
        count += first[i].verdict == VERDICT_LIMITED;
    if (count == 0)
        return;
    keeping->accounts = accounts_of(given->pool, given->settings, given->arena);
    keeping->limited =
        arena_alloc(given->arena, MIN(count, DEMAND_LIMIT), sizeof *keeping->limited);
    for (const struct demand *at = first;
         at < first + given->pool->demand_count && !given->arena->failed; at++) {
        if (!could_take_room(given, at) || is_put_off(&keeping->accounts, at))
            continue;
        if (at->verdict == VERDICT_FITS || at->verdict == VERDICT_BLOCKED)
            limits_promise(&keeping->accounts, at, NULL, at->count);
        if (at->verdict != VERDICT_LIMITED || keeping->limited_count == DEMAND_LIMIT)
            continue;
        struct limited *limited = &keeping->limited[keeping->limited_count++];
        limited->demand = at;
        demand_charges(&keeping->accounts, at, &limited->charges);
    }
}

static void find_demands(struct keeping *keeping, const struct demand_plans *demands)
{
    const struct pool *pool = keeping->given->pool;
    for (const struct demand_plan *at = demands->items;
         at < demands->items + demands->count && keeping->demand_count < DEMAND_LIMIT; at++) {
        if (could_take_room(keeping->given, at->demand) && jobs_that_may_run(at) > 0 &&
            at->backoff_until <= keeping->given->now)
            keeping->demands[keeping->demand_count++] = at;
    }
    find_limited(keeping);
    for (size_t i = 0; i < pool->demand_count && any_waits(keeping); i++) {
        if (!pool->demands[i].wide)
            index_add(&keeping->small_owners, or_blank(pool->demands[i].owner));
    }
}

static bool can_keep(const struct given *given, const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    return machine->has_elbowroom && machine->conf_version >= CONF_VERSION_KEEPS &&
           slot_can_be_cleared(machine) && !is_foreign(plan) &&
           !machine_is_stale(machine, given->now, given->settings) &&
           (machine->keep.until <= given->now || is_blank(machine->keep.host) ||
            same_text(machine->keep.host, given->pool->cycle.host));
}

/* Returns -1 if no room will be left there, and no keep mark is in force. */
static int64_t seconds_until_left(const struct keeping *keeping, const struct machine_plan *plan)
{
    const struct given *given = keeping->given;
    const struct machine *machine = plan->clearing.machine;
    if (room_is_left(machine, &machine->marks, given->now))
        return 0;
    const bool marked = machine->keep.until > given->now;
    if (!marked && !any_waits(keeping))
        return -1;
    int64_t least = NEVER;
    bool any = marked || clearing_is_open(&plan->clearing);
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!has_wide_claim(job))
            continue;
        const struct runtime_distribution runs =
            job_distribution(given->forecaster.estimates, job, given->now);
        least = MIN(least, MAX(seconds_left(&runs, 0, 2), 0));
        any = true;
    }
    return any ? least : -1;
}

static int soonest_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return (a->plan > b->plan) - (a->plan < b->plan);
}

static int64_t rooms_left_by(const struct job *job, const struct machine *machine,
                             struct shape need)
{
    struct shape spare = machine->free;
    spare.cpus = 0; /* small jobs take those at once */
    return has_wide_claim(job) ? shape_count(shape_plus(job->shape, spare), need) : 0;
}

/* Returns how many jobs of `need` could follow the wide jobs that run there, or are about to. */
static int64_t rooms_for(const struct machine_plan *plan, struct shape need, int64_t waiting)
{
    const struct machine *machine = plan->clearing.machine;
    const struct clearing *clearing = &plan->clearing;
    int64_t rooms = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++)
        rooms += rooms_left_by(job, machine, need);
    if (clearing_is_open(clearing) && waiting > clearing_pending(clearing))
        rooms += clearing_pending(clearing) * shape_count(clearing->marks.shape, need);
    return rooms;
}

/* A schedd would hand the claim to any idle job of the same owner that fits it. */
static bool claims_need_closing(const struct keeping *keeping, const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (job->on_wide_claim ||
            (job->wide && index_find(&keeping->small_owners, or_blank(job->owner)) != NOT_FOUND))
            return true;
    }
    return clearing_is_open(&plan->clearing) &&
           index_find(&keeping->small_owners, or_blank(plan->clearing.marks.owner)) != NOT_FOUND;
}

/* Adds to `rooms`, for each limited demand, those whose job also gives up what it lacks. */
static void count_freed_rooms(struct keeping *keeping, const struct machine *machine,
                              int64_t *rooms)
{
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!has_wide_claim(job) || keeping->limited_count == 0)
            continue;
        struct charges held;
        job_charges(&keeping->accounts, job, &held);
        for (size_t i = 0; i < keeping->limited_count; i++) {
            const struct shape *need = demand_need(keeping->limited[i].demand, machine);
            if (need != NULL && limits_allow_after(&keeping->limited[i].charges, &held))
                rooms[i] += rooms_left_by(job, machine, *need);
        }
    }
}

/* The jobs that wait for the room on one machine. */
struct waiting_jobs {
    struct shape narrowest;
    int64_t rooms; /* for the narrowest */
    int64_t cores;
    int64_t widest_cpus;
};

static void add_waiting(struct waiting_jobs *waiting, struct shape need, int64_t rooms,
                        int64_t jobs)
{
    if (rooms == 0)
        return;
    waiting->cores += jobs * need.cpus;
    waiting->widest_cpus = MAX(waiting->widest_cpus, need.cpus);
    const struct shape least = waiting->narrowest;
    if (waiting->rooms == 0 || need.cpus < least.cpus ||
        (need.cpus == least.cpus && need.memory_mb < least.memory_mb)) {
        waiting->narrowest = need;
        waiting->rooms = rooms;
    }
}

static struct waiting_jobs find_waiting(struct keeping *keeping, const struct machine_plan *plan)
{
    const struct given *given = keeping->given;
    const struct machine *machine = plan->clearing.machine;
    const bool left = room_is_left(machine, &machine->marks, given->now);
    struct waiting_jobs found = {0};
    for (size_t i = 0; i < keeping->demand_count; i++) {
        const int64_t waiting = jobs_that_may_run(keeping->demands[i]);
        const struct shape *need = demand_need(keeping->demands[i]->demand, machine);
        if (need != NULL)
            add_waiting(&found, *need,
                        rooms_for(plan, *need, waiting) +
                            (left ? shape_count(machine->free, *need) : 0),
                        waiting);
    }
    /* The books still count a job that has just ended, until the next negotiation cycle. */
    const bool just_left = given->now < left_room_kept_until(machine, &machine->marks, given->now);
    int64_t freed_rooms[DEMAND_LIMIT] = {0};
    count_freed_rooms(keeping, machine, freed_rooms);
    for (size_t i = 0; i < keeping->limited_count; i++) {
        const struct demand *demand = keeping->limited[i].demand;
        const struct shape *need = demand_need(demand, machine);
        if (need != NULL)
            add_waiting(&found, *need,
                        freed_rooms[i] + (just_left ? shape_count(machine->free, *need) : 0),
                        demand->count);
    }
    return found;
}

/* Any wide job may take the room. It is measured in the narrowest, and holds the widest. */
static struct keep wanted_keep(struct keeping *keeping, const struct machine_plan *plan)
{
    const struct given *given = keeping->given;
    const struct waiting_jobs waiting =
        plan->clearing.machine->excluded ? (struct waiting_jobs){0} : find_waiting(keeping, plan);
    if (waiting.rooms == 0)
        return (struct keep){0};
    const struct shape one = waiting.narrowest;
    const int64_t cpus = MAX(one.cpus, 1);
    /* The marks name no other resource. */
    struct keep keep = {
        .shape = {.cpus = one.cpus, .memory_mb = one.memory_mb, .gpus = one.gpus},
        .jobs = MAX(MIN(waiting.rooms, waiting.cores / cpus), howmany(waiting.widest_cpus, cpus))};
    keep.closes = claims_need_closing(keeping, plan);
    keep.until = given->now + given->settings->lease;
    keep.host = given->pool->cycle.host;
    return keep;
}

/* One wide job in the place of another changes nothing. Past a limit, some have to make way. */
static bool take_share(struct keeping *keeping, const struct machine_plan *plan)
{
    const struct machine *machine = plan->clearing.machine;
    int64_t wide_cores = 0;
    int64_t wide_jobs = 0;
    int64_t added = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        wide_cores += job->wide ? job->shape.cpus - job->unused_cpus : 0;
        wide_jobs += job->wide;
        added += job->on_wide_claim && !clearing_is_open(&plan->clearing) ? job->shape.cpus : 0;
    }
    if (keeping->cores_left < added || keeping->jobs_left < 0) {
        keeping->cores_left += wide_cores;
        keeping->jobs_left += wide_jobs;
        return false;
    }
    keeping->cores_left -= added;
    return true;
}

static bool only_lease_differs(struct keep has, const struct keep *wanted)
{
    has.until = wanted->until;
    return keep_equal(&has, wanted);
}

/* Returns why the machine's keep marks are to become `wanted` now, or no reason. */
static struct reason reason_to_write(const struct given *given, const struct machine_plan *plan,
                                     const struct keep *wanted)
{
    const struct machine *machine = plan->clearing.machine;
    const struct keep *has = &machine->keep;
    if (wanted->jobs == 0 && has->until > given->now && first_silent_schedd(given->pool) == NULL)
        return (struct reason){"keep-ended",
                               "no waiting wide job could get the room here any more"};
    if (wanted->jobs == 0 || given->pool->cycle.paused)
        return (struct reason){0};
    /* Room that only stands free gets no new lease: an old startd has no other clock for it. */
    if (rooms_for(plan, wanted->shape, QUANTITY_MAX) == 0 ||
        (only_lease_differs(*has, wanted) &&
         2 * (has->until - given->now) > given->settings->lease))
        return (struct reason){0};
    return REASON(given->arena, "keep",
                  "when a wide job ends here, its room is kept for up to %" PRId64
                  " waiting job%s (%s)",
                  wanted->jobs, plural(wanted->jobs), shape_text(given->arena, wanted->shape));
}

void keep_left_room(const struct given *given, const struct demand_plans *demands,
                    const struct budget *budget, struct machine_plan *machines)
{
    struct keeping keeping = {.given = given,
                              .small_owners = {.arena = given->arena},
                              .cores_left = budget->cores_left,
                              .jobs_left = budget->jobs_left};
    struct candidate *candidates = NULL;
    size_t count = 0;
    find_demands(&keeping, demands);
    EACH_MACHINE (given, machines, at) {
        const int64_t seconds = can_keep(given, at) ? seconds_until_left(&keeping, at) : -1;
        if (seconds >= 0 && ARENA_PUSH(given->arena, candidates, count) != NULL)
            candidates[count - 1] = (struct candidate){at, seconds};
    }
    if (count > 1)
        qsort(candidates, count, sizeof *candidates, soonest_first);
    for (size_t i = 0, actions = 0; i < count && actions < ACTION_LIMIT; i++) {
        struct machine_plan *plan = candidates[i].plan;
        struct keep wanted = wanted_keep(&keeping, plan);
        if (wanted.jobs == 0 || !take_share(&keeping, plan))
            wanted = (struct keep){.until = given->now};
        const struct reason reason = reason_to_write(given, plan, &wanted);
        if (reason.code == NULL)
            continue;
        plan->keep = wanted;
        if (plan->verb == VERB_NONE) {
            plan->verb = VERB_KEEP;
            plan->reason = reason;
            actions++;
        }
    }
}
