/* On seeded random pools, a demand's verdict is the same among many like it as it is alone. */
#include "../lib/check.h"

#include "base/random.h"
#include "base/text.h"
#include "demand/verdicts.h"

#include <stdlib.h>

#define POOLS 300
#define MACHINES 4
#define JOBS 3
#define DEMANDS 40

static struct random dice = {1};
static int seen[VERDICT_LIMITED + 1];

static struct shape some_shape(int64_t cpus, int64_t most)
{
    return (struct shape){.cpus = cpus,
                          .memory_mb = random_between(&dice, 1, most),
                          .disk_kb = random_between(&dice, 1, most)};
}

/* No core is free, so that no demand takes room from another. */
static void make_machine(struct machine *machine, struct job *jobs, int64_t number,
                         struct arena *arena)
{
    *machine = (struct machine){.name = arena_printf(arena, "n%d", (int)number),
                                .class_number = number % 2,
                                .free = some_shape(0, 3),
                                .draining = random_between(&dice, 1, 6) == 1,
                                .jobs = jobs,
                                .job_count = JOBS};
    machine->total = machine->free;
    for (struct job *job = jobs; job < jobs + JOBS; job++) {
        *job = (struct job){.shape = some_shape(random_between(&dice, 1, 4), 8), .started = 1};
        job->wide = job->shape.cpus > 1;
        machine->total = shape_plus(machine->total, job->shape);
    }
}

static void check_pool(const struct settings *settings, struct arena *arena)
{
    uint64_t words[] = {1, 2};
    const struct class_set classes[] = {{&words[0], 1}, {&words[1], 1}};
    struct machine *machines = arena_alloc(arena, MACHINES, sizeof *machines);
    struct job jobs[MACHINES][JOBS];
    struct demand *demands = arena_alloc(arena, DEMANDS, sizeof *demands);
    struct match matches[DEMANDS][2];
    struct error error;
    for (int64_t i = 0; i < MACHINES; i++)
        make_machine(&machines[i], jobs[i], i, arena);
    const int64_t match_count = random_between(&dice, 1, 2);
    for (int i = 0; i < DEMANDS; i++) {
        for (size_t j = 0; j < 2; j++)
            matches[i][j] = (struct match){.shape = some_shape(2, 18), .classes = &classes[j]};
        demands[i] = (struct demand){.id = arena_printf(arena, "%d", i),
                                     .count = 1,
                                     .shape = matches[i][0].shape,
                                     .wide = true,
                                     .matches = matches[i],
                                     .match_count = (size_t)match_count};
    }
    const struct pool empty = {
        .cycle = {.time = 1000, .saved = true}, .machines = machines, .machine_count = MACHINES};
    struct pool all = empty;
    all.demands = demands;
    all.demand_count = DEMANDS;
    CHECK(analyze_demand(&all, settings, arena, &error) == 0 && all.demand_count == DEMANDS);
    for (const struct demand *at = all.demands; at < all.demands + all.demand_count; at++) {
        struct pool alone = empty;
        alone.demands = &demands[strtol(at->id, NULL, 10)];
        alone.demand_count = 1;
        CHECK(analyze_demand(&alone, settings, arena, &error) == 0 &&
              same_text(alone.demands->reason, at->reason));
        seen[at->verdict]++;
    }
}

int main(void)
{
    for (int i = 0; i < POOLS && checks_failed == 0; i++) {
        struct arena arena = {0};
        struct settings settings;
        struct error error;
        CHECK(settings_load(&settings, NULL, &arena, &error) == 0);
        check_pool(&settings, &arena);
        arena_free(&arena);
    }
    CHECK(seen[VERDICT_BLOCKED] > 0 && seen[VERDICT_WAITING_TURN] > 0 && seen[VERDICT_NOWHERE] > 0);
    return check_status();
}
