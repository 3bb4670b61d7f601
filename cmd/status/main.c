#include "status.h"

#include "base/text.h"
#include "base/units.h"
#include "config/program.h"

#include <strings.h>
#include <time.h>

enum { FLAG_LEDGER, FLAG_NOW, FLAGS };

static const struct flag flags[FLAGS] = {
    [FLAG_LEDGER] = {"ledger", "DIR", "the ledger's directory (default: the ledger setting)",
                     false},
    [FLAG_NOW] = {"now", "EPOCH", "answer as of this time, in Unix seconds", false},
};

static const char *const formats[] = {"text", "nagios", "prometheus", NULL};

static int write_status(const struct last_cycle *last, const char *format)
{
    if (same_text(format, "nagios")) {
        status_write_nagios(last, stdout);
        return (int)last->health;
    }
    /* The state is one of the metrics, and whoever saves them must go on to do so. */
    if (same_text(format, "prometheus")) {
        status_write_prometheus(last, stdout);
        return STATUS_DONE;
    }
    status_write_text(last, stdout);
    return last->health == HEALTH_OK ? STATUS_DONE : STATUS_FAILED;
}

static enum status run(struct invocation *call, struct error *error)
{
    const char *ledger = flag_value(call, FLAG_LEDGER), *now = flag_value(call, FLAG_NOW);
    struct last_cycle last = {
        .now = time(NULL),
        .lease = call->settings.lease,
        .report = {.arena = call->arena,
                   .directory = ledger != NULL ? ledger : call->settings.ledger}};
    tzset();
    if (now != NULL && parse_integer(now, 1, QUANTITY_MAX, &last.now, error) < 0) {
        error_prefix(error, "--now");
        return STATUS_USAGE;
    }
    if (is_blank(last.report.directory)) {
        error_set(error, "no ledger is named: give --ledger DIR, or set [apply] ledger");
        return STATUS_USAGE;
    }
    const int status =
        last_cycle_read(&last, error) < 0 ? STATUS_FAILED : write_status(&last, call->format);
    last_cycle_free(&last);
    return arena_check(call->arena, error) < 0 ? STATUS_FAILED : (enum status)status;
}

/* To Nagios, the usual 1 and 2 would mean that the pool is in trouble. */
static int tell_nagios(const char *message, struct arena *arena)
{
    nagios_write_state(HEALTH_UNKNOWN, message, arena, stdout);
    putchar('\n');
    return HEALTH_UNKNOWN;
}

/* It has to be known even when the flags cannot be parsed. */
static bool is_called_by_nagios(int argc, char *argv[])
{
    for (int i = 1; i < argc; i++) {
        if (strcasecmp(argv[i], "--format=nagios") == 0 ||
            (same_text(argv[i - 1], "--format") && strcasecmp(argv[i], "nagios") == 0))
            return true;
    }
    return false;
}

int main(int argc, char *argv[])
{
    const struct program program = {
        .name = "status",
        .summary = "Says from the ledger how the last cycle went, what is being cleared, who "
                   "waits, and\nwhat needs a hand.",
        .flags = flags,
        .flag_count = FLAGS,
        .formats = formats,
        .run = run,
        .tell_error = is_called_by_nagios(argc, argv) ? tell_nagios : NULL};
    return program_main(&program, argc, argv);
}
