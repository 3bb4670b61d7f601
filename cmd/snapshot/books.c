/* Gets the negotiator's books. Whatever is wrong with them costs a warning, and not the cycle. */
#include "survey.h"

#include "accounting.h"
#include "ads/tools.h"
#include "concurrency.h"
#include "request/sieve.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define NO_QUOTAS "going on without quotas, ceilings and priorities"
#define NO_LIMITS "going on without concurrency limits"

/* A file that is not there is a slip of the hand, and no state of the pool. */
static int check_readable(const struct given *files, struct error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        if (strcmp(files->values[i], "-") != 0 && access(files->values[i], R_OK) < 0)
            return fail_errno(error, "cannot open %s", files->values[i]);
    }
    return 0;
}

static int read_accounting(struct survey *survey, const struct given *files, struct error *error)
{
    const struct invocation *call = survey->call;
    struct accounting accounting = accounting_start(&survey->rules, &survey->pool, call->arena);
    for (size_t i = 0; i < files->count; i++) {
        struct classad_reading reading = accounting_reading(&accounting);
        if (classad_read_path(&reading, files->values[i], error) < 0)
            return -1;
    }
    if (accounting.ads == 0)
        return fail(error,
                    "%s: it has no accounting ad; save the output of `" ACCOUNTING_COMMAND "`",
                    files->values[0]);
    if (accounting_finish(&accounting, call->settings.stale_after, error) < 0)
        return fail_in(error, "%s", files->values[0]);
    return 0;
}

static int read_limits(struct survey *survey, const char *path, struct error *error)
{
    struct lines lines;
    int result = lines_open(&lines, path, error);
    if (result == 0)
        result = read_concurrency_limits(&lines, &survey->rules, &survey->pool, survey->call->arena,
                                         error);
    lines_close(&lines);
    return result;
}

int read_saved_books(struct survey *survey, const struct given *accounting,
                     const struct given *limits, struct error *error)
{
    struct error problem;
    if (check_readable(accounting, error) < 0 || check_readable(limits, error) < 0)
        return -1;
    if (accounting->count > 0 && read_accounting(survey, accounting, &problem) < 0)
        program_warn(survey->call, NO_QUOTAS ": %s", problem.message);
    if (limits->count > 0 && read_limits(survey, limits->values[0], &problem) < 0)
        program_warn(survey->call, NO_LIMITS ": %s", problem.message);
    return arena_check(survey->call->arena, error);
}

static int take_accounting(struct child *child, struct error *error)
{
    if (child->status != 0)
        return fail(error, "%s", child->problem);
    struct classad_reading reading = accounting_reading(child->context);
    return classad_read_descriptor(&reading, child->output, "the collector's accounting ads",
                                   error);
}

static int ask_accounting(struct survey *survey, struct accounting *accounting, bool has_groups,
                          struct error *error)
{
    const struct settings *settings = &survey->call->settings;
    struct child child = {.command = pool_command(survey, "condor_status"),
                          .timeout = settings->timeout,
                          .context = accounting};
    command_add(&child.command, "-subsystem", "accounting", "-long", "-attributes",
                ACCOUNTING_ATTRIBUTES "," GROUP_ATTRIBUTES "," SUBMITTER_ATTRIBUTES);
    if (children_run(&child, 1, 1, take_accounting, error) < 0)
        return -1;
    if (accounting->ads == 0 && has_groups)
        return fail(error, "the collector has no accounting ads; the negotiator sends them after "
                           "each cycle, unless NEGOTIATOR_ADVERTISE_ACCOUNTING is false");
    if (accounting->ads > 0 && accounting_finish(accounting, settings->stale_after, error) < 0)
        return fail_in(error, "the collector's accounting ads");
    return 0;
}

static int take_limits(struct child *child, struct error *error)
{
    struct survey *survey = child->context;
    if (child->status != 0)
        return fail(error, "%s", child->problem);
    struct lines lines;
    lines_attach(&lines, child->output, "the negotiator's configuration");
    const int result =
        read_concurrency_limits(&lines, &survey->rules, &survey->pool, survey->call->arena, error);
    lines_close(&lines);
    return result;
}

static int ask_limits(struct survey *survey, const struct accounting *accounting, int64_t timeout,
                      struct error *error)
{
    const char *name = NULL;
    if (accounting_negotiator(accounting, &name, error) < 0)
        return fail(error, "each negotiator has its own");
    struct child child = {.command = pool_command(survey, "condor_config_val"),
                          .timeout = timeout,
                          .context = survey};
    /* With -pool the tool wants a name too. Without one, it may pick a negotiator that has gone. */
    if (is_blank(name) && is_blank(survey->call->settings.collector))
        child.command = pool_tool(survey->call->arena, "condor_config_val", NULL);
    else if (!is_blank(name) && (!is_blank(survey->collector) || accounting->negotiator_count > 1))
        command_add(&child.command, "-name", name);
    command_add(&child.command, "-negotiator", "-dump", "-expand", "LIMIT");
    return children_run(&child, 1, 1, take_limits, error);
}

/* If so, only the books tell whether those cores await a match, or are idle for a limit. */
static bool some_job_has_room(const struct pool *pool, bool with_limits, struct arena *arena)
{
    struct sieve sieve = sieve_new(pool->demand_count, arena);
    for (size_t i = 0; i < pool->demand_count; i++) {
        if (!with_limits || !is_blank(pool->demands[i].concurrency_limits))
            sieve_add(&sieve, i, &pool->demands[i]);
    }
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->free.cpus == 0 || at->draining)
            continue;
        EACH_SIFTED (&sieve, at, &at->free, i) {
            const struct shape *need = demand_need(&pool->demands[i], at);
            if ((!with_limits || !is_blank(pool->demands[i].concurrency_limits)) && need != NULL &&
                shape_covers(at->free, *need))
                return true;
        }
    }
    return false;
}

int ask_for_books(struct survey *survey, struct error *error)
{
    struct pool *pool = &survey->pool;
    bool has_wide = false;
    bool has_groups = false;
    bool has_limits = false;
    bool needs_lead = false; /* which a small job's limit could hold back */
    bool has_any_limits = false;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        has_wide |= is_judged(at);
        has_groups |= is_judged(at) && !is_blank(at->accounting_group);
        has_limits |= is_judged(at) && !is_blank(at->concurrency_limits);
        needs_lead |= at->wide && at->ahead > 0;
        has_any_limits |= !is_blank(at->concurrency_limits);
    }
    struct error problem;
    struct accounting accounting = accounting_start(&survey->rules, pool, survey->call->arena);
    const int64_t timeout = survey->call->settings.timeout;
    if ((has_wide || some_job_has_room(pool, false, survey->call->arena)) &&
        ask_accounting(survey, &accounting, has_groups, &problem) < 0 && has_wide)
        program_warn(survey->call, NO_QUOTAS ": %s", problem.message);
    /* A negotiator answers nobody during its cycle, so it is asked only if need be. What only the
     * report needs is worth neither a long wait nor a mail from cron. */
    if (has_limits || (needs_lead && has_any_limits)) {
        if (ask_limits(survey, &accounting, timeout, &problem) < 0)
            program_warn(survey->call, NO_LIMITS ": %s", problem.message);
    } else if (has_any_limits && some_job_has_room(pool, true, survey->call->arena)) {
        (void)ask_limits(survey, &accounting, MAX(timeout / 10, 1), &problem);
    }
    return arena_check(survey->call->arena, error);
}
