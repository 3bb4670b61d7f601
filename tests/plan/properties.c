/*
 * Seeded random pools, each run for some cycles with its plans fed back in. What must hold of
 * every plan is worked out here from the pool alone, without the planner's code.
 */
#include "../lib/check.h"

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "demand/verdicts.h"
#include "plan/planner.h"
#include "stream/stream.h"

#include <math.h>
#include <stdlib.h>

#define POOLS 400
#define CYCLES 12
#define MACHINES 24
#define DEMANDS 6
#define CLASSES 4

struct world {
    struct random random;
    struct arena *arena;
    struct settings settings;
    struct pool pool;
    const struct estimates *estimates;
    int64_t starts[MACHINES * (CYCLES + 1)]; /* anybody's */
    size_t start_count;
};

/* So that no property holds only because its case never came up. */
static struct {
    int starts, stops, at_limit, at_rate, at_share, others_drains, unprotected, displaced;
} seen;

static int64_t pick(struct world *world, int64_t low, int64_t high)
{
    return random_between(&world->random, low, high);
}

static bool one_in(struct world *world, int64_t chances)
{
    return pick(world, 1, chances) == 1;
}

static const char *some_owner(struct world *world)
{
    static const char *const owners[] = {"ann", "bob", "cy"};
    return owners[pick(world, 0, 2)];
}

static void run_job(struct world *world, struct machine *machine, struct shape shape, int64_t age)
{
    struct job *job = &machine->jobs[machine->job_count++];
    *job = (struct job){.owner = some_owner(world), .shape = shape};
    job->started = world->pool.cycle.time - (age > 0 ? age : 1); /* before this cycle's marks */
    job->limit = one_in(world, 3) ? pick(world, HOUR, 12 * HOUR) : 0;
    job->wide = shape.cpus > 1 || shape.memory_mb > 8192;
    machine->free = shape_minus(machine->free, shape);
}

static void fill_machine(struct world *world, struct machine *machine, int64_t oldest)
{
    for (;;) {
        const int64_t cpus = oldest > 0 && one_in(world, 40) ? 8 : 1;
        const struct shape shape = {.of = {cpus, cpus * 1024 * pick(world, 1, 2), 0, 1024}};
        if (!shape_covers(machine->free, shape) || one_in(world, 100))
            return;
        run_job(world, machine, shape, pick(world, 0, oldest));
    }
}

static void make_machine(struct world *world, struct machine *machine, size_t number)
{
    const int64_t now = world->pool.cycle.time;
    const int64_t cpus = INT64_C(4) << pick(world, 0, 4);
    machine->name = machine->startd = arena_printf(world->arena, "slot1@n%02zu", number);
    machine->type = one_in(world, 20) ? SLOT_BACKFILL : SLOT_PARTITIONABLE;
    machine->class_number = pick(world, 0, CLASSES - 1);
    machine->free = machine->total = (struct shape){.of = {cpus, cpus * 2048, 0, 1 << 20}};
    machine->has_owners = one_in(world, 10);
    machine->jobs_protected = !one_in(world, 10);
    machine->heard = one_in(world, 20) ? now - DAY : 0;
    machine->excluded = one_in(world, 12);
    machine->has_elbowroom = !one_in(world, 10);
    machine->conf_version = machine->has_elbowroom ? CONF_VERSION : 0;
    machine->jobs = arena_alloc(world->arena, (size_t)cpus, sizeof *machine->jobs);
    fill_machine(world, machine, 8 * HOUR);
    if (one_in(world, 12)) {
        machine->draining = true;
        machine->drain_reason = "kernel update";
        machine->drain_started = now - pick(world, 1, 3 * HOUR);
        world->starts[world->start_count++] = machine->drain_started;
    }
}

static void make_demand(struct world *world, struct demand *demand, size_t number)
{
    static const struct shape shapes[] = {{.of = {8, 16384, 0, 1024}},
                                          {.of = {8, 8192, 0, 1024}},
                                          {.of = {4, 4096, 0, 1024}},
                                          {.of = {32, 65536, 0, 1024}},
                                          {.of = {1, 20480, 0, 1024}}};
    struct class_set *classes = arena_alloc(world->arena, 1, sizeof *classes);
    *classes = (struct class_set){arena_alloc(world->arena, 1, sizeof(uint64_t)), 1};
    classes->words[0] = (uint64_t)pick(world, 1, (1 << CLASSES) - 1);
    *demand = (struct demand){.id = arena_printf(world->arena, "d%zu", number), .wide = true};
    demand->owner = some_owner(world);
    demand->count = pick(world, 1, 12);
    demand->shape = shapes[pick(world, 0, COUNT_OF(shapes) - 1)];
    demand->queued = world->pool.cycle.time - pick(world, 0, 5 * HOUR);
    demand->priority = one_in(world, 4) ? 1 : 0;
    demand->matches = arena_alloc(world->arena, 1, sizeof *demand->matches);
    demand->matches[0] = (struct match){.shape = demand->shape, .classes = classes};
    demand->match_count = 1;
}

static void make_world(struct world *world)
{
    static const double rates[] = {INFINITY, INFINITY, 5, 2, 0.5};
    struct settings *settings = &world->settings;
    struct pool *pool = &world->pool;
    struct error error;
    CHECK(settings_load(settings, NULL, world->arena, &error) == 0);
    settings->method = (enum method)pick(world, METHOD_DEFRAG, METHOD_RESERVE);
    settings->max_concurrent = (struct amount){(double)pick(world, 1, 8), false};
    settings->per_hour = rates[pick(world, 0, COUNT_OF(rates) - 1)];
    settings->max_share = (double)pick(world, 1, 10) / 10;
    settings->max_duration = one_in(world, 4) ? 6 * HOUR : DAY;
    pool->cycle = (struct cycle){.time = 1800000000, .host = "here", .saved = true};
    pool->machine_count = (size_t)pick(world, 1, MACHINES);
    pool->machines = arena_alloc(world->arena, MACHINES, sizeof *pool->machines);
    for (size_t i = 0; i < pool->machine_count; i++)
        make_machine(world, &pool->machines[i], i);
    pool->demand_count = (size_t)pick(world, 0, DEMANDS);
    pool->demands = arena_alloc(world->arena, DEMANDS, sizeof *pool->demands);
    for (size_t i = 0; i < pool->demand_count; i++)
        make_demand(world, &pool->demands[i], i);
    pool->runtime_count = one_in(world, 2) ? 60 : 0;
    pool->runtimes = arena_alloc(world->arena, 60, sizeof *pool->runtimes);
    for (size_t i = 0; i < pool->runtime_count; i++)
        pool->runtimes[i] = (struct runtime){some_owner(world),
                                             NULL,
                                             i % 2 == 0 ? 1 : 8,
                                             0,
                                             pick(world, 20 * MINUTE, 14 * HOUR),
                                             pool->cycle.time - (int64_t)i * MINUTE,
                                             {0}};
    world->estimates = estimates_learn(pool, world->arena);
}

static struct plan make_plan(struct world *world, int64_t fitting[DEMANDS])
{
    struct pool pool = world->pool;
    struct plan plan = {0};
    struct error error;
    CHECK(analyze_demand(&pool, &world->settings, world->arena, &error) == 0 &&
          plan_drain(&pool, &world->settings, world->estimates, machine_cost, &plan, world->arena,
                     &error) == 0 &&
          plan_account(&pool, &world->settings, &plan, world->arena, &error) == 0);
    for (const struct demand *at = pool.demands; at < pool.demands + pool.demand_count; at++) {
        if (at->verdict == VERDICT_FITS)
            fitting[strtol(at->id + 1, NULL, 10)] = at->count;
    }
    return plan;
}

static char *plan_text(struct world *world, const struct plan *plan)
{
    char *text = NULL;
    size_t size = 0;
    struct error error;
    FILE *file = open_memstream(&text, &size);
    CHECK(plan_write(plan, STREAM_PLAN, "csv", file, world->arena, &error) == 0);
    CHECK(fclose(file) == 0);
    return text;
}

static struct machine *machine_of(const struct world *world, const struct action *action)
{
    return &world->pool.machines[strtol(action->machine + strlen("slot1@n"), NULL, 10)];
}

static struct demand *demand_of(const struct world *world, const struct reservation *marks)
{
    return &world->pool.demands[strtol(marks->demand + 1, NULL, 10)];
}

static bool is_live(const struct reservation *marks)
{
    return marks->since != 0 && marks->ended == 0;
}

static bool begins(const struct world *world, const struct action *action)
{
    return !is_blank(action->machine) && is_live(action->reservations) &&
           action->reservations->since != machine_of(world, action)->reservations->since;
}

static void check_action(const struct world *world, const struct action *action)
{
    const struct machine *machine = machine_of(world, action);
    CHECK(!is_blank(action->reason));
    CHECK(action->verb == VERB_KEEP || !same_text(machine->drain_reason, "kernel update"));
    CHECK(machine->heard == 0);
    CHECK(action->verb != VERB_CANCEL || machine->draining);
    if (!is_live(action->reservations))
        return;
    const struct demand *demand = demand_of(world, action->reservations);
    CHECK(demand->count > 0);
    CHECK((demand->matches[0].classes->words[0] >> machine->class_number & 1) == 1);
    CHECK(shape_covers(machine->total, demand->shape));
    CHECK(!machine->excluded && machine->type == SLOT_PARTITIONABLE);
    if (begins(world, action)) {
        CHECK(!shape_covers(machine->free, demand->shape));
        CHECK(machine->has_elbowroom);
        CHECK(action->verb == VERB_RESERVE || !machine->has_owners);
    }
}

/* Does what apply-drain, the startd and condor_defrag would. Returns the clearings begun. */
static int apply(struct world *world, const struct plan *plan)
{
    int begun = 0;
    for (const struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        if (is_blank(at->machine))
            continue;
        check_action(world, at);
        struct machine *machine = machine_of(world, at);
        if (begins(world, at)) {
            begun++;
            world->starts[world->start_count++] = plan->cycle.time;
        }
        if (begins(world, at) && at->verb != VERB_RESERVE && machine->jobs_protected) {
            machine->draining = true;
            machine->drain_reason = at->verb == VERB_DRAIN ? "elbowroom" : "Defrag elbowroom";
            machine->drain_started = plan->cycle.time;
        } else if (at->verb == VERB_CANCEL) {
            machine->draining = false;
            machine->drain_stopped = plan->cycle.time;
        }
        seen.stops += at->reservations->ended != 0;
        for (enum place place = 0; place < PLACES; place++) {
            if (action_writes(at, place))
                machine->reservations[place] = at->reservations[place];
        }
    }
    return begun;
}

/* Returns the cores of the running wide jobs that may give way, as more of their like wait. */
static int64_t cores_giving_way(const struct pool *pool, const struct machine *machine)
{
    int64_t cores = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        bool waits = false;
        for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++)
            waits = waits || (at->count > 0 && same_text(at->owner, job->owner) &&
                              at->shape.cpus == job->shape.cpus);
        cores += job->wide && waits ? job->shape.cpus : 0;
    }
    return cores;
}

static void check_limits(const struct world *world, const struct plan *plan, int begun)
{
    const struct settings *settings = &world->settings;
    int64_t live = 0;
    int64_t jobs = 0;
    int64_t cores = 0;
    int64_t pool_cores = 0;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct machine *machine = &world->pool.machines[i];
        const bool ours = machine->draining && !same_text(machine->drain_reason, "kernel update");
        CHECK(!ours || is_live(machine->reservations));
        seen.others_drains += machine->draining && !ours;
        if (is_live(machine->reservations) && !machine->jobs_protected &&
            plan->cycle.time - machine->reservations->since >= MINUTE) {
            CHECK(machine->reservations->method == METHOD_RESERVE);
            seen.unprotected += settings->method != METHOD_RESERVE;
        }
        live += is_live(machine->reservations);
        pool_cores += machine->total.cpus;
        cores -= cores_giving_way(&world->pool, machine);
        if (machine->reservations->since == plan->cycle.time &&
            machine->reservations->starved == 0) {
            jobs += machine->reservations->jobs;
            cores += machine->reservations->jobs * machine->reservations->shape.cpus;
        }
    }
    CHECK(live <= (int64_t)settings->max_concurrent.value);
    CHECK(plan->totals.busy_cpus + plan->totals.clearing_cpus + plan->totals.stranded_cpus +
              plan->totals.unwanted_cpus <=
          plan->totals.cpus);
    seen.at_limit += live == (int64_t)settings->max_concurrent.value;
    if (begun == 0)
        return;
    double in_window = 0;
    for (size_t i = 0; i < world->start_count; i++)
        in_window += plan->cycle.time - world->starts[i] < (settings->per_hour < 1 ? 2 : 1) * HOUR;
    CHECK(in_window <= fmax(settings->per_hour, 1));
    seen.at_rate += in_window == fmax(settings->per_hour, 1);
    const double share = (double)(plan->totals.wide_cpus + cores) / (double)pool_cores;
    CHECK(share <= settings->max_share + 1e-9 || jobs <= 1);
    seen.at_share += share > settings->max_share - 0.05;
}

/* Some jobs end; kept room goes to its demand, or stays unused; small jobs fill the rest. */
static void pass_time(struct world *world)
{
    const int64_t seconds = pick(world, MINUTE, 9 * MINUTE);
    world->pool.cycle.time += seconds;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        struct machine *machine = &world->pool.machines[i];
        for (size_t j = machine->job_count; j-- > 0;) {
            if (one_in(world, 8)) {
                machine->free = shape_plus(machine->free, machine->jobs[j].shape);
                machine->jobs[j] = machine->jobs[--machine->job_count];
            }
        }
        if (machine->draining)
            continue;
        if (!is_live(machine->reservations)) {
            fill_machine(world, machine, 0);
        } else if (shape_covers(machine->free, machine->reservations->shape) && !one_in(world, 3) &&
                   demand_of(world, machine->reservations)->count > 0) {
            demand_of(world, machine->reservations)->count--;
            run_job(world, machine, machine->reservations->shape, 0);
        }
    }
}

static bool begun_in_room_of(const struct world *world, const struct demand *demand)
{
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct machine *machine = &world->pool.machines[i];
        if (machine->reservations->since == world->pool.cycle.time &&
            demand_need(demand, machine) != NULL && shape_covers(machine->free, demand->shape))
            return true;
    }
    return false;
}

static void run_cycle(struct world *world)
{
    int64_t fitting[DEMANDS] = {0};
    int64_t fitting_after[DEMANDS] = {0};
    const struct plan plan = make_plan(world, fitting);
    const struct plan again = make_plan(world, fitting);
    char *text = plan_text(world, &plan);
    char *text_again = plan_text(world, &again);
    CHECK_TEXT(text_again, text);
    const int begun = apply(world, &plan);
    seen.starts += begun;
    check_limits(world, &plan, begun);
    const struct plan next = make_plan(world, fitting_after);
    /* The one exception: the plan's effects gave room that a job fitted to a more urgent one. */
    bool displaced = false;
    for (size_t i = 0; i < DEMANDS; i++)
        displaced = displaced || fitting_after[i] < fitting[i] ||
                    (fitting[i] > 0 && begun_in_room_of(world, &world->pool.demands[i]));
    seen.displaced += displaced;
    for (size_t i = 0; i < next.action_count && !displaced; i++) {
        if (!CHECK(!begins(world, &next.actions[i])))
            fprintf(stderr, "%s: %s, after\n%s", next.actions[i].machine, next.actions[i].reason,
                    text);
    }
    free(text);
    free(text_again);
}

/* An argument gives the number of pools, for a longer search. */
int main(int argc, char *argv[])
{
    const long pools = argc > 1 ? strtol(argv[1], NULL, 10) : POOLS;
    for (long seed = 1; seed <= pools && checks_failed == 0; seed++) {
        struct arena arena = {0};
        struct world world = {.random = {(uint64_t)seed}, .arena = &arena};
        make_world(&world);
        for (int cycle = 0; cycle < CYCLES && checks_failed == 0; cycle++) {
            run_cycle(&world);
            pass_time(&world);
        }
        if (checks_failed > 0)
            fprintf(stderr, "with seed %ld\n", seed);
        arena_free(&arena);
    }
    CHECK(seen.starts > POOLS && seen.stops > POOLS / 4);
    CHECK(seen.at_limit > 0 && seen.at_rate > 0 && seen.at_share > 0);
    CHECK(seen.others_drains > 0 && seen.unprotected > 0);
    CHECK(seen.displaced < pools * CYCLES / 20);
    return check_status();
}
