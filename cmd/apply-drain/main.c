#include "booked.h"
#include "check.h"
#include "defrag.h"
#include "defrag_worker.h"
#include "machines.h"

#include "config/program.h"
#include "ledger/ledger.h"
#include "stream/stream.h"

#include <unistd.h>

enum { FLAG_DRY_RUN, FLAG_LEDGER };
static const struct flag flags[] = {
    {"dry-run", NULL, "print the commands, and change nothing in the pool", false},
    {"ledger", "DIR", "the ledger's folder, instead of the setting; \"\" for none", false},
};

static int carry_out(const struct applying *applying, struct plan *plan, bool dry_run,
                     struct error *error)
{
    struct action *defrag = NULL;
    for (size_t i = 0; i < plan->action_count; i++) {
        struct action *action = &plan->actions[i];
        if (applying->paused && action_starts_clearing(action, &plan->cycle)) {
            set_outcome(action, OUTCOME_SKIPPED,
                        (struct reason){"paused", "paused: nothing new starts"});
        } else if (dry_run) {
            action->outcome = OUTCOME_DRY_RUN;
            action->detail = is_for_daemon(action)    ? daemon_script(applying, action)
                             : is_for_booking(action) ? booking_script(applying, action)
                                                      : machine_script(applying, action);
        } else if (is_for_daemon(action)) {
            defrag = action;
        }
    }
    struct defrag_worker worker = {0};
    if (defrag != NULL)
        worker = defrag_worker_start(applying, defrag);
    int result = apply_to_machines(applying, plan, error);
    if (result == 0 && !dry_run)
        result = apply_bookings(applying, plan, error);
    if (defrag != NULL)
        defrag_worker_finish(applying, &worker);
    return result < 0 ? -1 : arena_check(applying->arena, error);
}

static size_t tell_failures(const struct invocation *call, const struct plan *plan)
{
    size_t failures = 0;
    for (size_t i = 0; i < plan->action_count; i++) {
        const struct action *action = &plan->actions[i];
        if (action->outcome != OUTCOME_FAILED)
            continue;
        failures++;
        if (is_for_daemon(action))
            program_warn(call, "cannot switch condor_defrag %s: %s",
                         action->verb == VERB_DEFRAG_ON ? "on" : "off", action->detail);
        else
            program_warn(call, "cannot %s %s: %s", verb_words[action->verb], action->machine,
                         action->detail);
    }
    return failures;
}

static int record(const char *directory, const struct plan *plan, bool dry_run, struct error *error)
{
    if (is_blank(directory))
        return 0;
    struct ledger *ledger = ledger_open(directory, error);
    const int result = ledger == NULL ? -1 : ledger_append(ledger, plan, dry_run, error);
    ledger_close(ledger);
    return result;
}

static enum status run(struct invocation *call, struct error *error)
{
    const struct settings *settings = &call->settings;
    const bool dry_run = settings->dry_run || flag_value(call, FLAG_DRY_RUN) != NULL;
    const char *ledger = flag_value(call, FLAG_LEDGER);
    struct plan plan;
    if (read_checked_plan(&plan, settings, call->arena, error) < 0)
        return STATUS_FAILED;

    const struct applying applying = {
        .settings = settings,
        .cycle = &plan.cycle,
        .paused = plan.cycle.paused || access(settings->pause_file, F_OK) == 0,
        .ledger = ledger != NULL ? ledger : settings->ledger,
        .arena = call->arena,
    };
    if ((!dry_run && check_plan_age(&plan, settings, call->arena, error) < 0) ||
        carry_out(&applying, &plan, dry_run, error) < 0)
        return STATUS_FAILED;

    enum status status = tell_failures(call, &plan) == 0 ? STATUS_DONE : STATUS_FAILED;
    /* A site that only watches, from cron, has yet to install anything. */
    if (pool_is_unready(&plan.totals) && (!settings->dry_run || same_text(call->format, "text")))
        program_warn(call, "no room can be made, because no machine has this release's "
                           "execute.conf; " HOW_TO_INSTALL);
    struct error lost;
    if (record(applying.ledger, &plan, dry_run, &lost) < 0) {
        program_warn(call, "this cycle is missing from the ledger: %s", lost.message);
        status = STATUS_FAILED;
    }
    if (plan_write(&plan, STREAM_OUTCOME, call->format, stdout, call->arena, error) < 0)
        return STATUS_FAILED;
    return status;
}

int main(int argc, char *argv[])
{
    static const struct program program = {
        .name = "apply-drain",
        .summary = "Carries out the plan on standard input, prints each action's outcome, and\n"
                   "adds the cycle to the ledger:\n"
                   "    snapshot | analyze-demand | plan-drain | apply-drain --dry-run",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .reads_stdin = true,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
