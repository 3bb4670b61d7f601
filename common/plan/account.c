/* What the ledger records of a cycle besides its decisions. */
#include "plan/planner.h"

#include "base/index.h"
#include "base/text.h"
#include "model/startd.h"
#include "plan/idle_cores.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"

#include <inttypes.h>
#include <string.h>

struct accounting {
    const struct pool *pool;
    const struct settings *settings;
    struct plan *plan;
    struct arena *arena;
    struct accounts accounts;
    struct index submitters; /* numbered as the plan's `running` */
    struct free_room *rooms;
    size_t room_count;
};

static void add_running(struct accounting *accounting, const struct job *job)
{
    struct plan *plan = accounting->plan;
    const size_t number = index_add(&accounting->submitters, or_blank(job->accounting_group));
    if (number == plan->running_count &&
        ARENA_PUSH(accounting->arena, plan->running, plan->running_count) != NULL)
        plan->running[number] = (struct running){
            is_blank(job->accounting_group) ? NULL : job->owner, job->accounting_group, 0};
    if (number < plan->running_count)
        plan->running[number].cpus += job->shape.cpus - job->unused_cpus;
}

static void count_jobs(struct accounting *accounting, const struct machine *machine)
{
    struct plan *plan = accounting->plan;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        plan->totals.busy_cpus -= job->unused_cpus;
        plan->totals.unused_cpus += job->unused_cpus;
        if (!job->wide)
            continue;
        add_running(accounting, job);
        plan->totals.wide_cpus += job->shape.cpus - job->unused_cpus;
        struct start *start = plan->cycle.time - job->started <= RECENT_SECONDS
                                  ? ARENA_PUSH(accounting->arena, plan->starts, plan->start_count)
                                  : NULL;
        if (start == NULL)
            continue;
        *start = (struct start){machine->name, *job};
        start->job.shape.cpus -= job->unused_cpus;
        start->job.unused_cpus = 0;
    }
}

static bool has_cores(const struct machine *machine, int64_t now, const struct settings *settings)
{
    return machine->type != SLOT_BACKFILL && machine->service != SERVICE_OFFLINE &&
           !machine_is_stale(machine, now, settings);
}

/* Whether it is the first slot of its startd that counts. */
static bool stands_for_startd(const struct machine *machine, int64_t now,
                              const struct settings *settings)
{
    EACH_SLOT (machine, at) {
        if (has_cores(at, now, settings))
            return at == machine;
    }
    return false;
}

/* `clearing_cpus` are those of the slot's clearings. A drain's cover its startd's other slots. */
static void count_free(struct accounting *accounting, const struct machine *machine,
                       int64_t clearing_cpus)
{
    struct totals *totals = &accounting->plan->totals;
    const int64_t now = accounting->pool->cycle.time;
    struct shape idle = slot_idle(machine);
    totals->backfill_cpus += machine->free.cpus - idle.cpus;
    if (clearing_cpus == 0 && machine->has_elbowroom &&
        now < left_room_kept_until(machine, machine->reservations, now)) {
        clearing_cpus = MIN(left_room_cpus(machine, machine->reservations, now), idle.cpus);
        totals->kept_cpus += clearing_cpus;
    }
    totals->clearing_cpus += clearing_cpus;
    if ((clearing_cpus > 0 || machine->draining) && idle.cpus > 0) {
        totals->clearing_gpus += idle.gpus;
        idle.gpus = 0;
    }
    idle.cpus = MAX(idle.cpus - clearing_cpus, 0);
    /* A drain has counted them. */
    if (machine->draining)
        return;
    const int64_t booked_cpus = MAX(MIN(booked_idle_cpus(machine, now), idle.cpus), 0);
    totals->booked_cpus += booked_cpus;
    idle.cpus -= booked_cpus;
    if (machine->service == SERVICE_SHUTTING_DOWN)
        totals->closed_cpus += idle.cpus;
    else if ((idle.cpus > 0 || (idle.gpus > 0 && !booked_holds(machine->booked, now))) &&
             ARENA_PUSH(accounting->arena, accounting->rooms, accounting->room_count) != NULL)
        accounting->rooms[accounting->room_count - 1] = (struct free_room){machine, idle};
}

static void count_cores(struct accounting *accounting)
{
    const struct pool *pool = accounting->pool;
    const struct settings *settings = accounting->settings;
    struct totals *totals = &accounting->plan->totals;
    const struct clearing_record *clearing =
        accounting->plan->clearings; /* in the machines' order */
    size_t clearings_left = accounting->plan->clearing_count;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        int64_t clearing_cpus = 0;
        for (; clearings_left > 0 && strcmp(clearing->machine, at->name) == 0; clearings_left--)
            clearing_cpus += clearing++->idle_cpus;
        if (!has_cores(at, pool->cycle.time, settings))
            continue;
        if (stands_for_startd(at, pool->cycle.time, settings)) {
            totals->machines++;
            totals->old_conf_machines += has_other_conf(at);
            totals->unready_machines += lacks_execute_conf(at, settings);
        }
        totals->cpus += at->total.cpus;
        totals->busy_cpus += at->total.cpus - at->free.cpus;
        count_jobs(accounting, at);
        count_free(accounting, at, clearing_cpus);
    }
    if (accounting->room_count > 0)
        explain_idle_cores(accounting->rooms, accounting->room_count, &accounting->accounts,
                           totals);
}

static enum quota_use quota_use_of(const struct accounts *accounts, const struct demand *demand)
{
    const struct group_node *node =
        group_above(&accounts->tree, submitter_name(demand->owner, demand->accounting_group));
    if (demand->verdict != VERDICT_BLOCKED || node == accounts->tree.root)
        return QUOTA_UNKNOWN;
    const struct account *own = &accounts->own[node - accounts->tree.nodes];
    return own->used < own->quota ? QUOTA_BELOW : QUOTA_REACHED;
}

static void sum_waiting(const struct accounts *accounts, struct plan *plan, struct arena *arena)
{
    const struct pool *pool = accounts->pool;
    struct index sums = {.arena = arena};
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        /* A deferred job has not begun to wait. */
        if (!at->wide || at->not_before != 0)
            continue;
        struct shape shape = at->shape;
        shape.disk_kb = 0;
        const size_t number = index_add(
            &sums, arena_printf(arena, "%d %s %s\n%s", at->verdict, shape_text(arena, shape),
                                or_blank(at->owner), or_blank(at->accounting_group)));
        if (number == plan->waiting_count)
            ARENA_PUSH(arena, plan->waiting, plan->waiting_count);
        if (arena->failed)
            return;
        struct waiting *sum = &plan->waiting[number];
        if (sum->count == 0)
            *sum = (struct waiting){.owner = at->owner,
                                    .accounting_group = at->accounting_group,
                                    .shape = shape,
                                    .verdict = at->verdict,
                                    .quota_use = quota_use_of(accounts, at)};
        sum->count += at->count;
        if (sum->queued == 0 || (at->queued != 0 && at->queued < sum->queued))
            sum->queued = at->queued;
        sum->released = MAX(sum->released, at->released);
        if (sum->code == NULL)
            sum->code = at->code;
        if (sum->reason == NULL &&
            (at->verdict == VERDICT_NOWHERE || at->verdict == VERDICT_UNKNOWN ||
             at->verdict == VERDICT_LIMITED))
            sum->reason = at->reason;
    }
}

int plan_account(const struct pool *pool, const struct settings *settings, struct plan *plan,
                 struct arena *arena, struct error *error)
{
    struct accounting accounting = {.pool = pool,
                                    .settings = settings,
                                    .plan = plan,
                                    .arena = arena,
                                    .accounts = accounts_of(pool, settings, arena),
                                    .submitters = {.arena = arena}};
    plan->totals = (struct totals){
        .method = settings->method, .max_share = settings->max_share, .detailed = true};
    count_cores(&accounting);
    sum_waiting(&accounting.accounts, plan, arena);
    return arena_check(arena, error);
}
