#include "ads/history.h"

#include <sys/param.h>

#define HISTORY_COMMAND "condor_history -long"

/*
 * A request that is an expression may have gone by the machine, so what the job was given counts.
 * Returns -1 if the ad does not tell.
 */
static int64_t past_amount(struct ad_rules *rules, const struct classad *ad, size_t resource)
{
    const struct classad_expr *request = classad_lookup(ad, resources[resource].request);
    if (request == NULL)
        return 0;
    const int64_t asked = ad_quantity(rules, ad, resources[resource].request, -1);
    return request->kind == CLASSAD_LITERAL
               ? MAX(asked, 0)
               : ad_quantity(rules, ad,
                             arena_printf(&rules->evaluator.scratch, "%sProvisioned",
                                          resources[resource].name),
                             asked);
}

static int take_ad(const struct classad *ad, void *context, struct error *error)
{
    struct history *history = context;
    struct ad_rules *rules = history->rules;
    struct arena *arena = history->owners.arena;
    classad_evaluator_reset(&rules->evaluator);
    if (expect_job_ad(rules, ad, HISTORY_COMMAND, error) < 0)
        return -1;
    /* The second counts every run of a job that was restarted. */
    const int64_t seconds = ad_quantity(rules, ad, "LastRemoteWallClockTime",
                                        ad_quantity(rules, ad, "RemoteWallClockTime", 0));
    if (ad_quantity(rules, ad, "JobStatus", JOB_COMPLETED) != JOB_COMPLETED || seconds == 0 ||
        !job_takes_slot(rules, ad) || past_amount(rules, ad, RESOURCE_CPUS) < 0)
        return 0;
    struct past_job *job =
        arena_push_moving(arena, &history->jobs->items, &history->jobs->count, sizeof *job);
    if (job == NULL)
        return fail_memory(error);
    *job = (struct past_job){
        .owner = index_intern(&history->owners, classad_string(&rules->evaluator, ad, "Owner", "")),
        .accounting_group = index_intern(
            &history->owners, classad_string(&rules->evaluator, ad, "AccountingGroup", "")),
        .queued = ad_quantity(rules, ad, "QDate", 0),
        .limit = ad_limit(rules, ad),
        .seconds = seconds,
        .ended = ad_quantity(rules, ad, "CompletionDate", 0),
        .origin = ad_origin(rules, ad, &history->owners),
    };
    for (size_t i = 0; i < resource_count; i++)
        job->shape.of[i] = MAX(past_amount(rules, ad, i), 0);
    job->shape.cpus = MAX(job->shape.cpus, 1);
    return arena_check(arena, error);
}

struct classad_reading history_reading(struct history *history)
{
    return (struct classad_reading){.each = take_ad,
                                    .context = history,
                                    .command = HISTORY_COMMAND,
                                    .lenient = true,
                                    .in_every_ad = "RemoteWallClockTime"};
}

int ads_read_history(const char *path, const struct settings *settings, struct past_jobs *jobs,
                     struct arena *arena, struct error *error)
{
    struct ad_rules rules;
    if (ad_rules_start(&rules, settings, arena, error) < 0)
        return -1;
    struct history history = {&rules, jobs, {.arena = arena}};
    struct classad_reading reading = history_reading(&history);
    const int result = classad_read_path(&reading, path, error);
    classad_evaluator_free(&rules.evaluator);
    return result;
}
