/* Builds the workload that the flags name. */
#include "study.h"

#include "base/units.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_SCENARIO "mixed"
#define DEFAULT_DAYS 7
#define DAYS_FOR_BOOKINGS 28 /* a roll takes longer, and the run ends with it */

struct source {
    const char *path; /* of a trace or a history; NULL for a scenario */
    const struct scenario *scenario;
    enum swf_memory memory;
    const char *machines;
    int64_t skip;
};

static int parse_days(const char *text, int64_t least, int64_t *seconds, struct error *error)
{
    double days = 0;
    bool percent = false;
    if (text == NULL)
        return 0;
    if (parse_number(text, &days, &percent, error) < 0)
        return -1;
    *seconds = llround(days * DAY);
    if (percent || *seconds < least || days > DAY_LIMIT)
        return fail(error, "\"%.60s\" is not a number of days%s up to %d", text,
                    least > 0 ? " above 0 and" : "", DAY_LIMIT);
    return 0;
}

static int parse_numbers(struct workload *workload, struct source *source,
                         const struct invocation *call, struct error *error)
{
    int64_t seed = 1;
    const char *seed_text = flag_value(call, FLAG_SEED);
    if (seed_text != NULL && parse_integer(seed_text, 0, INT64_MAX, &seed, error) < 0)
        return fail_in(error, "--seed");
    workload->seed = (uint64_t)seed;
    const int64_t days = flag_value(call, FLAG_BOOKINGS) != NULL ? DAYS_FOR_BOOKINGS : DEFAULT_DAYS;
    workload->length = source->path == NULL ? days * DAY : 0;
    if (parse_days(flag_value(call, FLAG_DAYS), 1, &workload->length, error) < 0)
        return fail_in(error, "--days");
    if (parse_days(flag_value(call, FLAG_SKIP_DAYS), 0, &source->skip, error) < 0)
        return fail_in(error, "--skip-days");
    return 0;
}

static int choose_source(struct source *source, const struct invocation *call, struct error *error)
{
    const char *scenario = flag_value(call, FLAG_SCENARIO);
    const char *swf = flag_value(call, FLAG_SWF);
    const char *history = flag_value(call, FLAG_HISTORY);
    const char *memory = flag_value(call, FLAG_SWF_MEMORY);
    source->path = swf != NULL ? swf : history;
    source->machines = flag_value(call, FLAG_MACHINES);
    if ((scenario != NULL) + (swf != NULL) + (history != NULL) > 1)
        return fail(error, "give only one of --scenario, --swf and --history");
    if (memory != NULL && swf == NULL)
        return fail(error, "--swf-memory needs --swf");
    if (memory != NULL && swf_memory_parse(memory, &source->memory, error) < 0)
        return fail_in(error, "--swf-memory");
    if (source->path != NULL && source->machines == NULL)
        return fail(error, "--%s needs --machines, such as --machines 100x32",
                    swf != NULL ? "swf" : "history");
    const bool replays = flag_value(call, FLAG_REPLAY_QUEUE) != NULL;
    if (replays && flag_value(call, FLAG_ENDLESS_QUEUE) != NULL)
        return fail(error, "give only one of --endless-queue and --replay-queue");
    if (source->path != NULL)
        return 0;
    if (replays)
        return fail(error, "--replay-queue needs --swf or --history");
    if (flag_value(call, FLAG_SKIP_DAYS) != NULL)
        return fail(error, "--skip-days needs --swf or --history");
    source->scenario = scenario_find(scenario != NULL ? scenario : DEFAULT_SCENARIO, error);
    if (source->scenario == NULL)
        return fail_in(error, "--scenario");
    if (source->machines == NULL)
        source->machines = scenario_machines(source->scenario);
    return 0;
}

static int check_size(const struct workload *workload, struct error *error)
{
    if (workload_is_overfull(workload))
        return fail(error, "%s: more jobs than the limit of %d", workload->name, JOB_LIMIT);
    return arena_check(workload->arena, error);
}

static int generate(struct workload *workload, const struct scenario *scenario, struct error *error)
{
    scenario_generate(workload, scenario);
    if (check_size(workload, error) < 0)
        return -1;
    workload_finish(workload, 0);
    return 0;
}

static int load_recorded(struct workload *workload, const struct source *source,
                         const struct invocation *call, struct error *error)
{
    const char *name = strcmp(source->path, "-") == 0 ? "standard input" : source->path;
    workload->name = name;
    if ((flag_value(call, FLAG_SWF) != NULL
             ? swf_load(workload, source->path, source->memory, error)
             : history_load(workload, source->path, &call->settings, error)) < 0 ||
        check_size(workload, error) < 0)
        return -1;
    if (workload->job_count == 0)
        return fail(error, "%s: no job in it ran", name);
    int64_t first = NEVER;
    for (size_t i = 0; i < workload->job_count; i++)
        first = MIN(first, workload->jobs[i].time);
    if (flag_value(call, FLAG_ENDLESS_QUEUE) != NULL)
        add_endless_queue(workload, false);
    workload_finish(workload, first + source->skip);
    if (workload->job_count == 0)
        return fail(error, "%s: %s", name,
                    workload->too_large > 0 ? "none of its jobs fits any of the machines"
                                            : "no job was submitted in the days asked for");
    if (workload->length > DAY_LIMIT * DAY)
        return fail(error, "%s: its submit times span more than the limit of %d days; give --days",
                    name, DAY_LIMIT);
    if (flag_value(call, FLAG_REPLAY_QUEUE) != NULL && add_replayed_queue(workload) == 0 &&
        !workload->arena->failed)
        return fail(error, "%s: --replay-queue found no small job of 1 core in those days", name);
    return 0;
}

enum status workload_from_flags(struct workload *workload, const struct invocation *call,
                                struct error *error)
{
    struct source source = {0};
    *workload = (struct workload){.arena = call->arena, .keys = {.arena = call->arena}};
    if (choose_source(&source, call, error) < 0 ||
        parse_numbers(workload, &source, call, error) < 0)
        return STATUS_USAGE;
    if (machines_load(workload, source.machines, &call->settings, error) < 0) {
        error_prefix(error, "--machines");
        return is_machine_spec(source.machines) ? STATUS_USAGE : STATUS_FAILED;
    }
    if ((source.path == NULL ? generate(workload, source.scenario, error)
                             : load_recorded(workload, &source, call, error)) < 0)
        return STATUS_FAILED;
    return arena_check(call->arena, error) < 0 ? STATUS_FAILED : STATUS_DONE;
}
