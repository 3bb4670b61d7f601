/* simulate: what each way of making room would cost on a workload, and how long wide jobs wait. */
#include "study.h"

#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 5 /* a run shorter than this shows no progress */

static const struct flag flags[FLAG_COUNT] = {
    [FLAG_SCENARIO] = {"scenario", "NAME",
                       "mixed (default), rare-bursts, heavy-bursts, declared-limits, varied",
                       false},
    [FLAG_SWF] = {"swf", "FILE", "replay a trace in the Standard Workload Format", false},
    [FLAG_SWF_MEMORY] = {"swf-memory", "UNIT",
                         "its field 10: kb-per-core (default), bytes-per-job, ignore", false},
    [FLAG_HISTORY] = {"history", "FILE", "replay saved output of condor_history -long", false},
    [FLAG_ENDLESS_QUEUE] = {"endless-queue", NULL,
                            "add the scenarios' 1-core jobs to a trace or history", false},
    [FLAG_REPLAY_QUEUE] = {"replay-queue", NULL,
                           "or keep its own 1-core jobs queued, over and over", false},
    [FLAG_MACHINES] = {"machines", "SPEC|FILE",
                       "such as 100x32,8x128:512G, or saved condor_status -long", false},
    [FLAG_DAYS] = {"days", "N", "default: 7, or all of a trace or history", false},
    [FLAG_SKIP_DAYS] = {"skip-days", "N", "begin this far into a trace or history", false},
    [FLAG_SEED] = {"seed", "N", "default: 1", false},
    [FLAG_BOOKINGS] = {"bookings", "FILE", "price a bookings file, beside plain condor_drain",
                       false},
    [FLAG_POLICY] = {"policy", "NAME", "default: all of those above", true},
    [FLAG_SET] = {"set", "NAME=VALUE", "change a setting, or a knob of the simulated pool", true},
    [FLAG_SWEEP] = {"sweep", "NAME=V1,V2", "run once with each value", true},
    [FLAG_LEDGER] = {"ledger", "DIR", "write one policy's ledger into a new folder", false},
    [FLAG_START] = {"start", "DATE", "when it begins: YYYY-MM-DD (UTC) or Unix seconds", false},
};

struct progress {
    const struct invocation *call;
    size_t run, run_count;
    time_t next; /* when to speak again */
    bool terminal, shown;
};

static void show_progress(void *context, const struct trial *trial, int64_t elapsed)
{
    struct progress *progress = context;
    const time_t now = time(NULL);
    if (now < progress->next)
        return;
    progress->next = now + (progress->terminal ? 1 : 6 * QUIET_SECONDS);
    progress->shown = true;
    fprintf(stderr, "%s: run %zu of %zu (%s), day %" PRId64 " of %.0f%s", progress->call->name,
            progress->run + 1, progress->run_count, trial->policy->name, elapsed / DAY + 1,
            ceil((double)trial->workload->length / DAY), progress->terminal ? "\033[K\r" : "\n");
}

/* Simulated cycles among real ones would spoil both. */
static struct ledger *open_new_ledger(const char *directory, struct error *error)
{
    DIR *listing = opendir(directory);
    bool empty = true;
    for (struct dirent *entry = NULL; listing != NULL && (entry = readdir(listing)) != NULL;)
        empty = empty && entry->d_name[0] == '.';
    if (listing != NULL)
        closedir(listing);
    if (empty)
        return ledger_open(directory, error);
    error_set(error, "--ledger %s: the folder is not empty; a simulation needs one of its own",
              directory);
    return NULL;
}

static int run_trials(const struct study *study, struct ledger *ledger, struct result *results,
                      const struct invocation *call, struct error *error)
{
    struct progress progress = {.call = call,
                                .run_count = study->policy_count * study->point_count,
                                .next = time(NULL) + QUIET_SECONDS,
                                .terminal = isatty(STDERR_FILENO)};
    int status = 0;
    for (; status == 0 && progress.run < progress.run_count; progress.run++) {
        struct knobs knobs;
        const struct trial trial = {.workload = &study->workload,
                                    .knobs = &knobs,
                                    .policy = &study->policies[progress.run / study->point_count],
                                    .start = study->start,
                                    .ledger = progress.run == 0 ? ledger : NULL,
                                    .bookings = study->bookings,
                                    .booking_count = study->booking_count,
                                    .arena = call->arena,
                                    .progress = show_progress,
                                    .context = &progress};
        status = study_knobs(study, progress.run % study->point_count, &knobs, call->arena, error);
        if (status == 0)
            status = run_trial(&trial, &results[progress.run], error);
    }
    if (progress.shown && progress.terminal)
        fputs("\033[K", stderr);
    return status;
}

static void warn_left_out(const struct invocation *call, size_t count, const char *noun,
                          const char *why)
{
    if (count > 0)
        program_warn(call, "left out %zu %s%s %s", count, noun, plural((long long)count), why);
}

static int simulate(const struct study *study, const struct invocation *call, struct error *error)
{
    const struct workload *workload = &study->workload;
    const char *directory = flag_value(call, FLAG_LEDGER);
    struct result *results =
        arena_alloc(call->arena, study->policy_count * study->point_count, sizeof *results);
    if (results == NULL)
        return fail_memory(error);
    struct ledger *ledger = directory != NULL ? open_new_ledger(directory, error) : NULL;
    if (directory != NULL && ledger == NULL)
        return -1;
    warn_left_out(call, workload->other_slots, "slot", "of a kind that is never cleared");
    warn_left_out(call, workload->never_ran, "record", "with no run time or no processors");
    warn_left_out(call, workload->too_large, "job", "too large for every machine");
    const int status = run_trials(study, ledger, results, call, error);
    ledger_close(ledger);
    if (status < 0)
        return -1;
    return (study->booking_count > 0 ? tallies_print : results_print)(study, results, call, error);
}

static enum status run(struct invocation *call, struct error *error)
{
    struct study study = {0};
    if (study_from_flags(&study, call, error) < 0)
        return STATUS_USAGE;
    const enum status status = workload_from_flags(&study.workload, call, error);
    if (status != STATUS_DONE)
        return status;
    return simulate(&study, call, error) < 0 ? STATUS_FAILED : STATUS_DONE;
}

int main(int argc, char *argv[])
{
    static const char *const formats[] = {"text", "csv", NULL};
    static const struct program program = {
        .name = "simulate",
        .summary =
            "Simulates a pool under each way of making room for wide jobs, and prints the\n"
            "idle core-hours, the waits and the jobs killed. The policies are:\n"
            "  none, always-on, switched,\n"
            "  most-small-first, one-per-job                 without elbowroom\n"
            "  defrag, drain, reserve                        its three methods\n"
            "  foresight                                     reserve, knowing each run time\n"
            "\n"
            "  elbowroom simulate --policy reserve --sweep max_concurrent=2,5,10",
        .flags = flags,
        .flag_count = FLAG_COUNT,
        .formats = formats,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
