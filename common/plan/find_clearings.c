/* Finds out from the ads who is clearing which machine, and lists that for the ledger. */
#include "plan/steps.h"

#include "model/startd.h"
#include "plan/in_time.h"
#include "request/sieve.h"

#include <sys/param.h>

static bool idles_cores(const struct clearing *clearing)
{
    if (clearing->drain != NOBODYS)
        return clearing->drain == OURS;
    return clearing->phase == PHASE_HOLDS &&
           (clearing->machine->has_elbowroom || clearing->whose == OTHERS ||
            drain_is_marked(clearing->machine, &clearing->marks));
}

static int64_t idle_cpus(const struct machine *machine)
{
    int64_t cpus = 0;
    EACH_SLOT (machine, at)
        cpus += at == machine || machine->draining ? slot_idle(at).cpus : 0;
    return cpus;
}

static struct clearing_record record_of(const struct given *given, const struct clearing *clearing)
{
    const struct reservation *marks = &clearing->marks;
    if (clearing->phase == PHASE_NONE ||
        (clearing->phase == PHASE_ENDED && clearing->drain != OURS &&
         given->now - marks->ended > RECENT_SECONDS))
        return (struct clearing_record){0};
    struct clearing_record record = {.machine = clearing->machine->name,
                                     .ours = clearing->whose == OURS,
                                     .marks = *marks,
                                     .idle_cpus =
                                         idles_cores(clearing) ? idle_cpus(clearing->machine) : 0};
    if (!record.ours) {
        record.code = "other-host";
        record.reason = arena_printf(given->arena, "elbowroom on %s", marks->host);
    }
    return record;
}

struct machine_plan *find_clearings(const struct given *given)
{
    const struct pool *pool = given->pool;
    struct machine_plan *machines =
        arena_alloc(given->arena, pool->machine_count, sizeof *machines);
    for (size_t i = 0; !given->arena->failed && i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        struct clearing *clearing = &machines[i].clearing;
        *clearing = clearing_of(machine, &pool->cycle, given->settings);
        /* The marks that an unmarked drain gets replace those of the clearing before. */
        if (clearing->whose == OURS && clearing->drain == OURS &&
            !marks_same_clearing(&clearing->marks, marks_of(machine)))
            clearing->marks.earlier_starts =
                starts_to_carry(machine, given->settings, given->now, given->arena);
        if (clearing_is_open(clearing))
            forecaster_set_clearing(given->forecaster, machine, given->now - clearing->marks.since,
                                    clearing_time_left(given, clearing));
        machines[i].assignment.clearing = clearing;
        machines[i].record = record_of(given, clearing);
    }
    return machines;
}

/* Another's drain costs until the wide job is in, as a clearing of ours does. */
static bool keeps_room(const struct given *given, struct sieve *wide, const struct machine *machine)
{
    const struct pool *pool = given->pool;
    const int64_t keep = machine->has_elbowroom ? machine->keep_seconds : DEFAULT_KEEP_SECONDS;
    if (given->now - machine->drain_stopped >= keep || is_clearing(machine, given->now))
        return false;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (machine->jobs[i].started >= machine->drain_stopped)
            return false;
    }
    if (wide->nodes == NULL)
        *wide = sieve_of_demands(pool, true, given->arena);
    return some_demand_fits(pool, wide, machine, machine->free, true);
}

static void add_record(struct plan *plan, const struct clearing_record *record, struct arena *arena)
{
    struct clearing_record *added = ARENA_PUSH(arena, plan->clearings, plan->clearing_count);
    if (added != NULL)
        *added = *record;
}

static void list_others_drain(const struct given *given, struct sieve *wide,
                              const struct clearing *clearing, struct plan *plan)
{
    const struct machine *machine = clearing->machine;
    const struct reservation *marks = marks_of(machine);
    /* A drain that is over has no reason in the ad. If it was over before the latest clearing
     * began, an earlier cycle has seen it, and knew whose it was. */
    const bool recent = machine->drain_started != 0 && machine->drain_stopped > marks->since &&
                        given->now - machine->drain_stopped <= RECENT_SECONDS;
    if (machine_is_stale(machine, given->now, given->settings) ||
        (machine->draining ? clearing->drain == OURS
                           : !recent || drain_is_marked(machine, marks)) ||
        !is_drained_slot(machine))
        return;
    struct clearing_record record = {
        .machine = machine->name,
        .marks.since = machine->drain_started,
        .code = machine->drain_daemon == DAEMON_OFF ? CODE_ORPHANED_DRAIN : "other-drain"};
    if (machine->draining || keeps_room(given, wide, machine)) {
        record.idle_cpus = idle_cpus(machine);
        record.reason = machine->drain_reason;
    } else {
        record.marks.ended = MAX(machine->drain_stopped, machine->drain_started);
    }
    add_record(plan, &record, given->arena);
}

static struct clearing_record with_progress(const struct given *given,
                                            const struct machine_plan *machine)
{
    const struct clearing *clearing = &machine->clearing;
    struct clearing_record record = machine->record;
    if (!clearing_is_open(clearing) || machine->begins || clearing->marks.shape.cpus == 0)
        return record;
    const int64_t wait = forecast_due(clearing_forecast(given, clearing));
    record.progress = progress_of(clearing->marks.shape, clearing->machine->free);
    record.due = wait == NEVER || clearing_has_room(clearing) ? 0 : given->now + wait;
    return record;
}

void list_clearings(const struct given *given, const struct machine_plan *machines,
                    struct plan *plan)
{
    struct sieve wide = {0};
    EACH_MACHINE (given, machines, at) {
        list_others_drain(given, &wide, &at->clearing, plan);
        const struct clearing_record record = with_progress(given, at);
        if (record.machine != NULL)
            add_record(plan, &record, given->arena);
        backoffs_list(&at->clearing, given->settings, given->now, plan, given->arena);
    }
}
