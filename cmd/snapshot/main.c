#include "accounting.h"
#include "base/units.h"
#include "bookings.h"
#include "concurrency.h"
#include "config/bookings.h"
#include "demands.h"
#include "stream/stream.h"
#include "survey.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FLAG_MACHINES,
    FLAG_JOBS,
    FLAG_HISTORY,
    FLAG_ACCOUNTING,
    FLAG_LIMITS,
    FLAG_NOW,
    FLAG_TRY,
    FLAG_BOOKINGS
};
static const struct flag flags[] = {
    {"machines", "FILE", "saved output of condor_status -long", true},
    {"jobs", "FILE", "saved output of condor_q -allusers -long, plain or with -group-by", true},
    {"history", "FILE", "saved output of condor_history -long", true},
    {"accounting", "FILE", "saved output of " ACCOUNTING_COMMAND, true},
    {"limits", "FILE", "saved output of " LIMITS_COMMAND, false},
    {"now", "EPOCH", "the snapshot's time, in Unix seconds", false},
    {"try", "FILE", "job ads to match too, without counting them as waiting", false},
    {"bookings", "FILE", "the bookings, instead of the setting's file", false},
};

static int check_flags(const struct invocation *call, struct cycle *cycle, struct error *error)
{
    size_t files = 0;
    size_t from_stdin = same_text(flag_value(call, FLAG_TRY), "-");
    for (size_t flag = FLAG_MACHINES; flag <= FLAG_LIMITS; flag++) {
        for (size_t i = 0; i < call->given[flag].count; i++, files++)
            from_stdin += strcmp(call->given[flag].values[i], "-") == 0;
    }
    cycle->saved = files > 0;
    if (cycle->saved &&
        (call->given[FLAG_MACHINES].count == 0 || call->given[FLAG_JOBS].count == 0))
        return fail(error, "give both --machines and --jobs, or no file to ask the live pool");
    if (from_stdin > 1)
        return fail(error, "only one file can be standard input (-)");
    const char *now = flag_value(call, FLAG_NOW);
    if (now != NULL && parse_integer(now, 1, QUANTITY_MAX, &cycle->time, error) < 0)
        return fail_in(error, "--now takes Unix seconds, as `date +%%s` prints them");
    return 0;
}

static int describe_cycle(const struct invocation *call, struct cycle *cycle, struct error *error)
{
    const struct settings *settings = &call->settings;
    char host[HOST_NAME_MAX + 1] = "";
    if (is_blank(settings->host) && gethostname(host, sizeof host) < 0)
        return fail_errno(error, "cannot learn this host's name");
    cycle->host = is_blank(settings->host) ? arena_strdup(call->arena, host) : settings->host;
    cycle->paused = !is_blank(settings->pause_file) && access(settings->pause_file, F_OK) == 0;
    if (cycle->time == 0 && !cycle->saved)
        cycle->time = time(NULL);
    return 0;
}

static int by_owner_and_length(const void *a, const void *b)
{
    const struct runtime *first = a;
    const struct runtime *second = b;
    const int64_t differences[] = {strcmp(first->owner, second->owner),
                                   first->cpus - second->cpus,
                                   first->seconds - second->seconds,
                                   first->limit - second->limit,
                                   strcmp(first->accounting_group, second->accounting_group),
                                   first->ended - second->ended,
                                   strcmp(first->origin.cluster, second->origin.cluster),
                                   strcmp(first->origin.program, second->origin.program),
                                   strcmp(first->origin.batch, second->origin.batch)};
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

static int add_runtimes(struct survey *survey, struct error *error)
{
    struct pool *pool = &survey->pool;
    pool->runtime_count = survey->past_jobs.count;
    pool->runtimes = arena_alloc(survey->call->arena, pool->runtime_count, sizeof *pool->runtimes);
    if (pool->runtimes == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < pool->runtime_count; i++) {
        const struct past_job *job = &survey->past_jobs.items[i];
        pool->runtimes[i] = (struct runtime){job->owner, job->accounting_group, job->shape.cpus,
                                             job->limit, job->seconds,          job->ended,
                                             job->origin};
    }
    qsort(pool->runtimes, pool->runtime_count, sizeof *pool->runtimes, by_owner_and_length);
    return 0;
}

/* A cluster that the history lacks says nothing, and most clusters would cost every stage. */
static void forget_new_clusters(struct survey *survey)
{
    const struct pool *pool = &survey->pool;
    for (struct machine *at = pool->machines; at < pool->machines + pool->machine_count; at++) {
        for (struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (index_find(&survey->history.owners, or_blank(job->origin.cluster)) == NOT_FOUND)
                job->origin.cluster = NULL;
        }
    }
}

static int read_trials(struct queue *queue, const char *path, struct error *error)
{
    queue->schedd = NULL;
    queue->trying = true;
    struct classad_reading reading = queue_reading(queue);
    return path == NULL ? 0 : classad_read_path(&reading, path, error);
}

static int gather(struct survey *survey, struct error *error)
{
    const struct invocation *call = survey->call;
    struct pool *pool = &survey->pool;
    const bool saved = pool->cycle.saved;
    const char *bookings = flag_value(call, FLAG_BOOKINGS);
    bookings = bookings != NULL ? bookings : bookings_path(&call->settings, call->arena);
    survey->slots.for_bookings = bookings != NULL;
    if ((saved ? read_saved_machines(survey, &call->given[FLAG_MACHINES], error)
               : ask_collector(survey, error)) < 0 ||
        read_bookings(survey, bookings, error) < 0)
        return -1;
    if (survey->slots.unjudged != NULL)
        program_warn(call, "%s", survey->slots.unjudged);
    if (survey->slots.uncounted != NULL)
        program_warn(call, "%s", survey->slots.uncounted);
    const int64_t min_wait = call->settings.min_wait;
    survey->rules.evaluator.now = pool->cycle.time;
    queue_start(&survey->queue, &survey->slots, &survey->names,
                min_wait > 0 ? pool->cycle.time - min_wait : NEVER);
    if ((saved ? read_saved_jobs(survey, &call->given[FLAG_JOBS], &call->given[FLAG_HISTORY], error)
               : ask_schedds(survey, error)) < 0)
        return -1;
    if (read_trials(&survey->queue, flag_value(call, FLAG_TRY), error) < 0)
        return -1;
    for (size_t i = 0; i < CAVEATS; i++) {
        if (survey->queue.warnings[i] != NULL)
            program_warn(call, "%s", survey->queue.warnings[i]);
    }
    apply_policies(survey); /* while the groups still stand where their numbers say */
    keep_offered(&survey->flocking, &survey->queue);
    if (slots_finish(&survey->slots, pool, error) < 0 || pick_machines(survey, error) < 0 ||
        find_demands(&survey->queue, pool, error) < 0)
        return -1;
    if ((saved ? read_saved_books(survey, &call->given[FLAG_ACCOUNTING], &call->given[FLAG_LIMITS],
                                  error)
               : ask_for_books(survey, error)) < 0)
        return -1;
    forget_new_clusters(survey);
    return add_runtimes(survey, error);
}

static enum status report_troubles(const struct invocation *call, const struct pool *pool)
{
    enum status status = STATUS_DONE;
    if (pool->booking_count > 0 && pool->bookings[0].problem != NULL) {
        program_warn(call, "%s; bookings under way go on as they are, and no other begins",
                     pool->bookings[0].problem);
        status = STATUS_FAILED;
    }
    for (size_t i = 0; i < pool->schedd_count; i++) {
        const struct schedd *schedd = &pool->schedds[i];
        if (schedd->answered)
            continue;
        status = STATUS_FAILED;
        if (is_blank(schedd->name))
            program_warn(call, "%s, so what waits is not known", schedd->reason);
        else
            program_warn(call, "schedd %s did not answer: %s", schedd->name, schedd->reason);
    }
    return status;
}

static enum status run(struct invocation *call, struct error *error)
{
    struct arena *arena = call->arena;
    struct survey survey = {
        .call = call, .machine_ads = {.arena = arena}, .policy_names = {.arena = arena}};
    if (check_flags(call, &survey.pool.cycle, error) < 0 ||
        ad_rules_start(&survey.rules, &call->settings, arena, error) < 0)
        return STATUS_USAGE;
    survey.history = (struct history){&survey.rules, &survey.past_jobs, {.arena = arena}};
    survey.flocking = flocking_start(&survey.rules, arena);
    names_start(&survey.names, arena);
    slots_start(&survey.slots, &survey.rules, &survey.machine_ads, arena);
    const bool written =
        describe_cycle(call, &survey.pool.cycle, error) == 0 && gather(&survey, error) == 0 &&
        pool_write(&survey.pool, STREAM_SNAPSHOT, call->format, stdout, arena, error) == 0;
    queue_end(&survey.queue);
    slots_end(&survey.slots);
    classad_evaluator_free(&survey.rules.evaluator);
    return written ? report_troubles(call, &survey.pool) : STATUS_FAILED;
}

int main(int argc, char *argv[])
{
    static const struct program program = {
        .name = "snapshot",
        .summary =
            "Writes the pool's machines, and its idle jobs with the machines that each could\n"
            "use. Asks the live pool unless it is given saved files; - is standard input.",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .run = run,
    };
    return program_main(&program, argc, argv);
}
