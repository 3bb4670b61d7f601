/*
 * Seeded random pools whose jobs all end, run for days. Ann has one blocked job. Bob has an endless
 * queue of wide jobs, of which some are parallel or deferred, and some never start. Sam has one of
 * small jobs. Ann's room must come within a time that depends only on how long jobs run, and on
 * max_duration.
 */
#include "../lib/check.h"

#include "base/random.h"
#include "base/units.h"
#include "demand/verdicts.h"
#include "plan/planner.h"
#include "reservation/start_rule.h"

#include <math.h>
#include <stdlib.h>

#define POOLS 200
#define MACHINES 6
#define CORES 16
#define KINDS 12 /* of bob's jobs, at most */
#define HISTORY 60
#define STEP (30 * MINUTE)
#define MAX_DURATION (6 * HOUR)
#define CUSTOM RESOURCE_FIRST_CUSTOM

enum { ANN, SAM, BOB };

struct world {
    struct random random;
    struct arena *arena;
    struct settings settings;
    struct pool pool;
    struct machine machines[MACHINES];
    struct job jobs[MACHINES][CORES];
    int64_t ends[MACHINES][CORES];
    struct demand demands[BOB + KINDS];
    bool never_starts[BOB + KINDS];
    struct runtime history[HISTORY];
    int64_t longest; /* that a job runs */
    bool declared;   /* jobs declare a limit, which is far too long */
};

static const struct shape whole = {.of = {CORES, 65536, 4, 1 << 20, [CUSTOM] = 4}};

/* So that the property does not hold only because its cases never came up. */
static struct {
    int resources[RESOURCE_LIMIT], past_max_duration;
} seen;

static int64_t pick(struct world *world, int64_t low, int64_t high)
{
    return random_between(&world->random, low, high);
}

static bool one_in(struct world *world, int64_t chances)
{
    return pick(world, 1, chances) == 1;
}

static int64_t some_run_time(struct world *world)
{
    return pick(world, world->longest / 2, world->longest);
}

static void add_demand(struct world *world, const char *owner, struct shape shape, int64_t count,
                       uint64_t machines)
{
    struct class_set *classes = arena_alloc(world->arena, 1, sizeof *classes);
    struct match *match = arena_alloc(world->arena, 1, sizeof *match);
    *classes = (struct class_set){arena_alloc(world->arena, 1, sizeof(uint64_t)), 1};
    classes->words[0] = machines;
    *match = (struct match){.shape = shape, .classes = classes};
    const size_t number = world->pool.demand_count++;
    world->demands[number] = (struct demand){.id = arena_printf(world->arena, "d%zu", number),
                                             .owner = owner,
                                             .count = count,
                                             .shape = shape,
                                             .queued = world->pool.cycle.time,
                                             .wide = number != SAM,
                                             .matches = match,
                                             .match_count = 1};
}

/* Such jobs cost no cores, and compete with ann for clearings and for the share. */
static void make_odd(struct world *world, size_t number, struct shape anns)
{
    struct demand *demand = &world->demands[number];
    world->never_starts[number] = true;
    if (one_in(world, 2)) {
        anns.cpus = MAX(anns.cpus, 2);
        demand->shape = demand->matches->shape = anns;
    }
    if (one_in(world, 3))
        demand->hosts = pick(world, 2, MACHINES);
    else if (one_in(world, 2))
        demand->not_before = world->pool.cycle.time + pick(world, 1, 10 * MAX_DURATION);
}

/* Ann wants most of one resource. The others' jobs want less of it, and so stand in her way. */
static size_t make_queue(struct world *world)
{
    static const size_t scarce[] = {RESOURCE_CPUS, RESOURCE_MEMORY, RESOURCE_GPUS, RESOURCE_DISK,
                                    CUSTOM};
    const size_t resource = scarce[pick(world, 0, COUNT_OF(scarce) - 1)];
    const int64_t all = (1 << world->pool.machine_count) - 1;
    const struct shape small = {.of = {1, 4096, 0, 1024}};
    struct shape shape = small;
    shape.of[resource] = whole.of[resource];
    add_demand(world, "ann", shape, 1, (uint64_t)pick(world, 1, all));
    add_demand(world, "sam", small, one_in(world, 3) ? 0 : 1000, (uint64_t)all);
    const double priority = (double)pick(world, 0, 1);
    const int64_t age = pick(world, 0, 1) * 30 * DAY;
    for (int64_t kinds = pick(world, 1, KINDS), i = 0; i < kinds; i++) {
        shape = small;
        shape.cpus = i == 0 ? 2 : pick(world, 2, CORES - 1);
        shape.memory_mb = pick(world, 1, 4) * shape.cpus * 1024;
        if (is_optional(resource))
            shape.of[resource] = i == 0 ? 1 : pick(world, 1, 3);
        add_demand(world, "bob", shape, 1000, (uint64_t)(i == 0 ? all : pick(world, 1, all)));
        world->demands[BOB + i].priority = priority;
        world->demands[BOB + i].queued -= age;
        if (i > 0 && one_in(world, 4))
            make_odd(world, (size_t)(BOB + i), world->demands[ANN].shape);
    }
    return resource;
}

static struct applicant applicant_of(const struct world *world, size_t kind)
{
    const struct demand *demand = &world->demands[kind];
    return (struct applicant){.shape = demand->shape,
                              .owner = demand->owner,
                              .limit = world->declared ? 10 * DAY : 0,
                              .wide = demand->wide};
}

static bool would_start(const struct world *world, size_t kind, const struct machine *machine)
{
    const struct demand *demand = &world->demands[kind];
    const struct applicant job = applicant_of(world, kind);
    return demand->count > 0 && !world->never_starts[kind] &&
           demand_match(demand, machine) != NULL && shape_covers(machine->free, job.shape) &&
           start_refusal_by(machine, machine->reservations, &job, world->pool.cycle.time) == NULL;
}

/* Does what the negotiator and the startd would, for everybody but ann. */
static void start_jobs(struct world *world, size_t number, bool long_ago)
{
    struct machine *machine = &world->machines[number];
    const int64_t now = world->pool.cycle.time;
    for (size_t i = 0; i < world->pool.demand_count - 1; i++) {
        const size_t kind = BOB + i < world->pool.demand_count ? BOB + i : SAM;
        const struct applicant job = applicant_of(world, kind);
        while (would_start(world, kind, machine)) {
            const int64_t run_time = some_run_time(world);
            const int64_t started = now - (long_ago ? pick(world, 0, run_time - 1) : 0);
            world->ends[number][machine->job_count] = started + run_time;
            machine->jobs[machine->job_count++] = (struct job){.owner = job.owner,
                                                               .shape = job.shape,
                                                               .started = started,
                                                               .limit = job.limit,
                                                               .wide = job.wide};
            machine->free = shape_minus(machine->free, job.shape);
        }
    }
}

/* One at a time, or like jobs that end in one step would make room by themselves. */
static bool end_a_job(struct world *world, size_t number)
{
    struct machine *machine = &world->machines[number];
    for (size_t i = 0; i < machine->job_count; i++) {
        if (world->ends[number][i] <= world->pool.cycle.time) {
            machine->free = shape_plus(machine->free, machine->jobs[i].shape);
            machine->jobs[i] = machine->jobs[--machine->job_count];
            world->ends[number][i] = world->ends[number][machine->job_count];
            return true;
        }
    }
    return false;
}

static size_t make_world(struct world *world)
{
    struct settings *settings = &world->settings;
    struct pool *pool = &world->pool;
    struct error error;
    CHECK(settings_load(settings, NULL, world->arena, &error) == 0);
    settings->max_duration = MAX_DURATION;
    settings->lease = 4 * STEP;
    settings->max_concurrent = (struct amount){(double)pick(world, 1, 3), false};
    settings->per_hour = one_in(world, 4) ? 0.5 : INFINITY;
    settings->max_share = (double)pick(world, 1, 10) / 10;
    settings->queue_ratio = one_in(world, 4) ? 0 : 1;
    settings->wait_cost = one_in(world, 4) ? 0 : 2;
    world->longest = one_in(world, 2) ? MAX_DURATION / 2 : 4 * MAX_DURATION;
    world->declared = one_in(world, 3);
    *pool = (struct pool){.cycle = {.time = 1800000000, .host = "here", .saved = true},
                          .machines = world->machines,
                          .machine_count = (size_t)pick(world, 1, MACHINES),
                          .demands = world->demands,
                          .runtimes = world->history,
                          .runtime_count = one_in(world, 3) ? 0 : HISTORY};
    const size_t resource = make_queue(world);
    for (size_t i = 0; i < pool->machine_count; i++) {
        world->machines[i] = (struct machine){.name = arena_printf(world->arena, "n%zu", i),
                                              .class_number = (int64_t)i,
                                              .total = whole,
                                              .free = whole,
                                              .has_elbowroom = true,
                                              .conf_version = CONF_VERSION,
                                              .jobs = world->jobs[i]};
        start_jobs(world, i, true);
    }
    for (size_t i = 0; i < pool->runtime_count; i++) {
        const struct demand *demand = &world->demands[i % (BOB + 1)];
        world->history[i] = (struct runtime){.owner = demand->owner,
                                             .cpus = demand->shape.cpus,
                                             .seconds = some_run_time(world),
                                             .ended = pool->cycle.time - (int64_t)i * DAY};
    }
    return resource;
}

static void run_cycle(struct world *world, const struct estimates *estimates)
{
    struct pool pool = world->pool;
    struct plan plan = {0};
    struct error error;
    CHECK(analyze_demand(&pool, &world->settings, world->arena, &error) == 0 &&
          plan_drain(&pool, &world->settings, estimates, machine_cost, &plan, world->arena,
                     &error) == 0);
    for (const struct action *at = plan.actions; at < plan.actions + plan.action_count; at++) {
        struct machine *machine = &world->machines[strtol(at->machine + 1, NULL, 10)];
        for (enum place place = 0; place < PLACES; place++) {
            if (action_writes(at, place))
                machine->reservations[place] = at->reservations[place];
        }
    }
}

/* What the rule may cost. */
static void check_limits(const struct world *world)
{
    int live = 0;
    int64_t past_max_duration[RESOURCE_LIMIT] = {0};
    int64_t hosts[RESOURCE_LIMIT] = {0}; /* of the one job that may have such clearings */
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct reservation *marks = world->machines[i].reservations;
        if (marks->since == 0 || marks->ended != 0)
            continue;
        live++;
        if (world->pool.cycle.time - marks->since < MAX_DURATION)
            continue;
        const size_t resource = main_resource(marks->shape, whole);
        hosts[resource] =
            hosts[resource] == 0 ? MAX(marks->together, 1) : MIN(hosts[resource], marks->together);
        CHECK(++past_max_duration[resource] <= hosts[resource]);
        seen.past_max_duration++;
    }
    CHECK(live <= world->settings.max_concurrent.value);
}

/* Returns whether ann's job could start meanwhile. */
static bool pass_time(struct world *world)
{
    world->pool.cycle.time += STEP;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct machine *machine = &world->machines[i];
        do {
            if (would_start(world, ANN, machine))
                return true;
            start_jobs(world, i, false);
        } while (end_a_job(world, i));
    }
    return false;
}

static bool room_comes(struct world *world)
{
    const struct estimates *estimates = estimates_learn(&world->pool, world->arena);
    /* Her wait; bob's turn; her machine's other clearing and its rest; a try in vain; her own. */
    const int64_t end = world->pool.cycle.time + 5 * MAX(world->longest, MAX_DURATION);
    while (world->pool.cycle.time < end && checks_failed == 0) {
        run_cycle(world, estimates);
        check_limits(world);
        if (pass_time(world))
            return true;
    }
    return false;
}

/* An argument gives the number of pools, for a longer search. */
int main(int argc, char *argv[])
{
    const long pools = argc > 1 ? strtol(argv[1], NULL, 10) : POOLS;
    struct shape custom = {0};
    struct error error;
    long starved = 0;
    CHECK(custom_parse("fpga=1", true, custom.of, &error) == 0 && custom.of[CUSTOM] == 1);
    for (long seed = 1; seed <= pools && checks_failed == 0; seed++) {
        struct arena arena = {0};
        struct world world = {.random = {(uint64_t)seed}, .arena = &arena};
        const size_t resource = make_world(&world);
        seen.resources[resource]++;
        if (!room_comes(&world)) {
            fprintf(stderr, "no room with seed %ld, for resource %zu\n", seed, resource);
            starved++;
        }
        arena_free(&arena);
    }
    CHECK(starved == 0);
    CHECK(seen.resources[RESOURCE_CPUS] > 0 && seen.resources[RESOURCE_MEMORY] > 0 &&
          seen.resources[RESOURCE_GPUS] > 0 && seen.resources[RESOURCE_DISK] > 0 &&
          seen.resources[CUSTOM] > 0);
    CHECK(seen.past_max_duration > 0);
    return check_status();
}
