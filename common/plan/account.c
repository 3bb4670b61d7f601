/* What the ledger records of a cycle besides its decisions. */
#include "plan/planner.h"

#include "base/index.h"
#include "base/text.h"
#include "model/startd.h"
#include "request/sieve.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"

#include <inttypes.h>
#include <string.h>

enum idleness { UNWANTED, STRANDED, AWAITS_MATCH };

/* Whether an idle job could use the machine's free cores, or could if there were memory. */
static enum idleness why_idle(const struct pool *pool, const struct sieve *idle,
                              const struct machine *machine)
{
    struct shape with_memory = machine->free;
    with_memory.memory_mb = machine->total.memory_mb;
    return some_demand_fits(pool, idle, machine, machine->free, false) ? AWAITS_MATCH
           : some_demand_fits(pool, idle, machine, with_memory, false) ? STRANDED
                                                                       : UNWANTED;
}

static void count_jobs(const struct machine *machine, struct plan *plan, struct arena *arena)
{
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        plan->totals.busy_cpus -= job->unused_cpus;
        if (!job->wide)
            continue;
        plan->totals.wide_cpus += job->shape.cpus - job->unused_cpus;
        struct start *start = plan->cycle.time - job->started <= RECENT_SECONDS
                                  ? ARENA_PUSH(arena, plan->starts, plan->start_count)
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

static void count_cores(const struct pool *pool, const struct settings *settings, struct plan *plan,
                        struct arena *arena)
{
    const struct sieve demands = sieve_of_demands(pool, false, arena);
    struct totals *totals = &plan->totals;
    const struct clearing_record *clearing = plan->clearings; /* in the machines' order */
    size_t clearings_left = plan->clearing_count;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        int64_t clearing_cpus = 0;
        for (; clearings_left > 0 && strcmp(clearing->machine, at->name) == 0; clearings_left--)
            clearing_cpus += clearing++->idle_cpus;
        if (!has_cores(at, pool->cycle.time, settings))
            continue;
        const struct shape idle = slot_idle(at);
        if (clearing_cpus == 0 && at->has_elbowroom &&
            pool->cycle.time < left_room_kept_until(at, at->reservations, pool->cycle.time)) {
            clearing_cpus = MIN(left_room_cpus(at, at->reservations, pool->cycle.time), idle.cpus);
            totals->kept_cpus += clearing_cpus;
        }
        if (stands_for_startd(at, pool->cycle.time, settings)) {
            totals->machines++;
            totals->old_conf_machines += has_other_conf(at);
            totals->unready_machines += lacks_execute_conf(at, settings);
        }
        const int64_t booked_cpus =
            MAX(MIN(booked_idle_cpus(at, pool->cycle.time), idle.cpus - clearing_cpus), 0);
        totals->booked_cpus += booked_cpus;
        const bool closed = clearing_cpus > 0 || at->draining;
        totals->backfill_cpus += at->free.cpus - idle.cpus;
        totals->clearing_gpus += closed && idle.cpus > 0 ? idle.gpus : 0;
        totals->cpus += at->total.cpus;
        totals->busy_cpus += at->total.cpus - at->free.cpus;
        totals->clearing_cpus += clearing_cpus;
        count_jobs(at, plan, arena);
        const enum idleness cause = idle.cpus > 0 && !closed && booked_cpus == 0
                                        ? why_idle(pool, &demands, at)
                                        : AWAITS_MATCH;
        totals->stranded_cpus += cause == STRANDED ? idle.cpus : 0;
        totals->unwanted_cpus += cause == UNWANTED ? idle.cpus : 0;
    }
}

static void sum_waiting(const struct pool *pool, struct plan *plan, struct arena *arena)
{
    struct index sums = {.arena = arena};
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (!at->wide)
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
                                    .verdict = at->verdict};
        sum->count += at->count;
        if (sum->queued == 0 || (at->queued != 0 && at->queued < sum->queued))
            sum->queued = at->queued;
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
    plan->totals = (struct totals){.method = settings->method, .max_share = settings->max_share};
    count_cores(pool, settings, plan, arena);
    sum_waiting(pool, plan, arena);
    return arena_check(arena, error);
}
