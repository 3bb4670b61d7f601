/* The built-in workloads: bursts of wide jobs over an endless queue of 1-core jobs. */
#include "workload.h"

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define GB INT64_C(1024)
#define STREAM_LIMIT 4

static const struct {
    const char *owner;
    int64_t shortest, longest;
} small_owners[] = {
    {"tests", 20 * MINUTE, 1 * HOUR}, {"analysis", 1 * HOUR, 3 * HOUR},
    {"imaging", 2 * HOUR, 6 * HOUR},  {"docking", 4 * HOUR, 10 * HOUR},
    {"events", 8 * HOUR, 14 * HOUR},  {"campus", 20 * MINUTE, 14 * HOUR},
};

/* One owner's bursts, which come at random, on average one in each `gap`. */
struct bursts {
    const char *owner;
    int64_t cpus, memory_mb;
    int64_t gap;
    int64_t fewest, most;
    int64_t shortest, longest;
};

struct scenario {
    const char *name;
    const char *machines;
    int64_t cpus; /* of those machines: on others, the bursts are scaled to match */
    enum small_jobs { BY_OWNER, WITH_LIMITS, IN_CLUSTERS } small_jobs;
    struct bursts streams[STREAM_LIMIT];
};

static const struct scenario scenarios[] = {
    {"rare-bursts",
     "100x32",
     3200,
     BY_OWNER,
     {{"genomics", 8, 16 * GB, 12 * HOUR, 4, 24, 2 * HOUR, 6 * HOUR}}},
    {"heavy-bursts",
     "100x32",
     3200,
     BY_OWNER,
     {{"genomics", 8, 16 * GB, 12 * HOUR, 100, 300, 2 * HOUR, 6 * HOUR}}},
    {"declared-limits",
     "100x32",
     3200,
     WITH_LIMITS,
     {{"genomics", 8, 16 * GB, 8 * HOUR, 10, 50, 2 * HOUR, 6 * HOUR}}},
    {"mixed",
     "20x4,20x8,20x16,25x32,15x64",
     2320,
     BY_OWNER,
     {{"genomics", 8, 16 * GB, 8 * HOUR, 4, 24, 2 * HOUR, 6 * HOUR},
      {"climate", 16, 32 * GB, 16 * HOUR, 2, 8, 3 * HOUR, 9 * HOUR},
      {"fluids", 32, 64 * GB, 24 * HOUR, 1, 4, 4 * HOUR, 12 * HOUR},
      {"assembly", 2, 96 * GB, 24 * HOUR, 1, 6, 1 * HOUR, 4 * HOUR}}},
    {"varied",
     "100x32",
     3200,
     IN_CLUSTERS,
     {{"genomics", 8, 16 * GB, 8 * HOUR, 10, 50, 2 * HOUR, 6 * HOUR}}},
};

const struct scenario *scenario_find(const char *name, struct error *error)
{
    char names[256] = "";
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (strcasecmp(name, scenarios[i].name) == 0)
            return &scenarios[i];
        strlcat(names, i > 0 ? ", " : "", sizeof names);
        strlcat(names, scenarios[i].name, sizeof names);
    }
    error_set(error, "\"%.60s\" is not a scenario; choose one of %s", name, names);
    return NULL;
}

const char *scenario_machines(const struct scenario *scenario)
{
    return scenario->machines;
}

void add_endless_queue(struct workload *workload, bool declares_limits)
{
    for (size_t i = 0; i < COUNT_OF(small_owners); i++)
        workload_group(workload, (struct group){
                                     .owner = small_owners[i].owner,
                                     .shape = {.cpus = 1, .memory_mb = 2 * GB},
                                     .limit = declares_limits ? small_owners[i].longest : 0,
                                     .endless = true,
                                     .shortest = small_owners[i].shortest,
                                     .longest = small_owners[i].longest,
                                 });
}

/* Each owner has a program in each fifth of the range, so that their median says little. */
static void add_varied_queue(struct workload *workload)
{
    static const char *const programs[] = {"check", "skim", "fit", "scan", "produce"};
    const size_t count = COUNT_OF(programs);
    struct random random = {scramble(workload->seed)};
    for (size_t i = 0; i < COUNT_OF(small_owners) * count; i++) {
        const double place = ((double)(i % count) + random_fraction(&random)) / (double)count;
        workload_group(workload, (struct group){
                                     .owner = small_owners[i / count].owner,
                                     .shape = {.cpus = 1, .memory_mb = 2 * GB},
                                     .endless = true,
                                     .program = programs[i % count],
                                     .typical = run_time_between(5 * MINUTE, 8 * HOUR, place),
                                 });
    }
}

static void add_bursts(struct workload *workload, const struct scenario *scenario, size_t stream)
{
    const struct bursts *bursts = &scenario->streams[stream];
    const struct group group = {.owner = bursts->owner,
                                .shape = {.cpus = bursts->cpus, .memory_mb = bursts->memory_mb},
                                .limit = scenario->small_jobs == WITH_LIMITS ? bursts->longest : 0};
    const double scale = (double)workload_cpus(workload) / (double)scenario->cpus;
    struct random random = {scramble(workload->seed) + scramble(stream + 1)};
    /* The first burst comes early, so that even a short run has something to show. */
    int64_t time = random_between(&random, 0, bursts->gap / 2);
    while (time < workload->length && !workload_is_overfull(workload)) {
        const int64_t size = random_between(&random, bursts->fewest, bursts->most);
        for (int64_t left = MAX(llround((double)size * scale), 1); left > 0; left--)
            workload_add(
                workload, group, time,
                run_time_between(bursts->shortest, bursts->longest, random_fraction(&random)));
        time += llround(-log1p(-random_fraction(&random)) * (double)bursts->gap);
    }
}

void scenario_generate(struct workload *workload, const struct scenario *scenario)
{
    workload->name = scenario->name;
    if (scenario->small_jobs == IN_CLUSTERS)
        add_varied_queue(workload);
    else
        add_endless_queue(workload, scenario->small_jobs == WITH_LIMITS);
    for (size_t i = 0; i < STREAM_LIMIT && scenario->streams[i].owner != NULL; i++)
        add_bursts(workload, scenario, i);
}
