/*
 * HTCondor's tools exit 0 once a command is sent, and the daemon's ad outlives the daemon, so each
 * change is followed by asking the daemon itself.
 */
#include "defrag.h"

#include "defrag_knobs.h"

#include "base/units.h"
#include "classad/value.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SNIPPET "central-manager.conf"

struct daemon {
    const struct applying *applying;
    const struct action *action;
    const char *master;  /* its Name; blank until it is needed and found */
    const char *address; /* NULL while the daemon is not known to run */
    int64_t interval;
    const char *code; /* of the failure */
};

/* Returns "" once the lines have run out. */
static const char *next_line(const struct daemon *daemon, const char **text)
{
    return or_blank(list_next(daemon->applying->arena, text, "\n"));
}

/* `return fail_as(daemon, "code", fail(error, ...))` */
static int fail_as(struct daemon *daemon, const char *code, int result)
{
    daemon->code = code;
    return result;
}

static int explain_denial(struct daemon *daemon, const char *level, struct error *error)
{
    const enum denial denial = tool_denial(error->message);
    if (denial == DENIAL_NONE)
        return fail_as(daemon, "tool-failed", -1);
    const struct reason why =
        denial_reason(daemon->applying->arena, denial, "the central manager", level);
    return fail_as(daemon, why.code, fail_in(error, "%s", why.text));
}

static int call(struct daemon *daemon, struct command command, const char *level,
                const char **output, struct error *error)
{
    return command_run(&command, daemon->applying->settings->timeout, output, error) == 0
               ? 0
               : explain_denial(daemon, level, error);
}

/* With a master that is not named, the daemon is taken to run beside the negotiator. */
static struct command master_query(const struct applying *applying)
{
    struct command command = tool_command(applying, "condor_status");
    command_add(&command, "-negotiator", "-af", "Machine");
    return command;
}

static int find_master(struct daemon *daemon, struct error *error)
{
    struct arena *arena = daemon->applying->arena;
    const char *hosts = NULL;
    if (!is_blank(daemon->master))
        return 0;
    if (call(daemon, master_query(daemon->applying), "READ", &hosts, error) < 0)
        return -1;
    daemon->master = next_line(daemon, &hosts);
    if (is_blank(daemon->master))
        return fail(error, "the collector lists no negotiator, by which to find the central "
                           "manager; if that lasts, set [apply] central_manager");
    for (const char *host; (host = list_next(arena, &hosts, "\n")) != NULL;) {
        if (!same_text(host, daemon->master))
            return fail(error, "negotiators run on several hosts; set [apply] central_manager to "
                               "the one that runs condor_defrag");
    }
    return 0;
}

static struct command address_query(const struct daemon *daemon)
{
    const struct applying *applying = daemon->applying;
    struct command command = tool_command(applying, "condor_status");
    command_add(&command, "-defrag");
    if (applying->settings->steer_defrag) {
        command_add(&command, "-constraint", "regexp(\"^elbowroom\", Name)");
    } else {
        const char *at = strrchr(daemon->master, '@');
        command_add(
            &command, "-constraint",
            arena_printf(applying->arena, "Machine == %s",
                         classad_quote(applying->arena, at == NULL ? daemon->master : at + 1)));
    }
    command_add(&command, "-af", "MyAddress");
    return command;
}

static struct command config_command(const struct daemon *daemon, const char *address)
{
    struct command command = {.arena = daemon->applying->arena};
    command_add(&command, "condor_config_val", "-address", address);
    return command;
}

static int take_probe(struct child *child, struct error *error)
{
    struct daemon *daemon = child->context;
    if (child->status == 0)
        daemon->interval = strtoll(child_output_text(child), NULL, 10);
    else if (defrag_probe_state(child) == DAEMON_UNKNOWN) {
        error_set(error, "cannot tell whether condor_defrag runs: %s", child->problem);
        return explain_denial(daemon, "READ", error);
    }
    return 0;
}

/* Each of these tests returns 1, 0, or -1 if it cannot tell. */
static int is_running(struct daemon *daemon, struct error *error)
{
    struct arena *arena = daemon->applying->arena;
    const char *addresses = NULL;
    daemon->address = NULL;
    if (call(daemon, address_query(daemon), "READ", &addresses, error) < 0)
        return -1;
    for (const char *address;
         daemon->address == NULL && (address = list_next(arena, &addresses, "\n")) != NULL;) {
        struct child probe = {.command = defrag_probe(arena, address),
                              .timeout = daemon->applying->settings->timeout,
                              .context = daemon};
        if (children_run(&probe, 1, 1, take_probe, error) < 0)
            return -1;
        daemon->address = probe.status == 0 ? address : NULL;
    }
    return daemon->address != NULL;
}

static int is_stopped(struct daemon *daemon, struct error *error)
{
    const int running = is_running(daemon, error);
    return running < 0 ? -1 : !running;
}

static int has_knobs(struct daemon *daemon, struct error *error)
{
    const struct defrag_knobs knobs = defrag_knobs_for(daemon->applying, daemon->action);
    struct command command = config_command(daemon, daemon->address);
    const char *values = NULL;
    command_add(&command, "-raw");
    for (size_t i = 0; i < KNOB_COUNT; i++)
        command_add(&command, knobs.items[i].name);
    if (call(daemon, command, "READ", &values, error) < 0)
        return -1;
    /* A value that is the default comes back as HTCondor spells it: FALSE for false. */
    for (size_t i = 0; i < KNOB_COUNT; i++) {
        if (strcasecmp(next_line(daemon, &values), knobs.items[i].value) != 0)
            return 0;
    }
    return 1;
}

static int await(struct daemon *daemon, int (*test)(struct daemon *, struct error *),
                 const char *symptom, struct error *error)
{
    const int64_t timeout = daemon->applying->settings->timeout;
    const int64_t deadline = time(NULL) + timeout;
    for (long pause_ms = 50;; pause_ms += pause_ms < 800 ? pause_ms : 0) {
        const int result = test(daemon, error);
        if (result != 0)
            return result < 0 ? -1 : 0;
        if (time(NULL) > deadline)
            return fail_as(daemon, "no-effect",
                           fail(error, "after %s, condor_defrag %s",
                                format_duration(daemon->applying->arena, timeout), symptom));
        nanosleep(&(struct timespec){0, pause_ms * 1000000}, NULL);
    }
}

static bool lists_defrag(struct arena *arena, const char *list)
{
    for (const char *name; (name = list_next(arena, &list, ", \t")) != NULL;) {
        if (strcasecmp(name, "DEFRAG") == 0)
            return true;
    }
    return false;
}

/* The daemon polls as it starts, before it can be given orders, so it has to start at rest. */
static int check_before_start(struct daemon *daemon, struct error *error)
{
    struct arena *arena = daemon->applying->arena;
    struct command command = tool_command(daemon->applying, "condor_config_val");
    const char *values = NULL;
    command_add(&command, "-name", daemon->master, "-master", "DAEMON_LIST", "DEFRAG_NAME",
                "DEFRAG_DRAINING_MACHINES_PER_HOUR");
    if (call(daemon, command, "READ", &values, error) < 0)
        return fail_in(error, "cannot ask the master %s, which [apply] central_manager can name",
                       daemon->master);
    if (!lists_defrag(arena, next_line(daemon, &values)))
        return fail(error,
                    "DEFRAG is not in DAEMON_LIST on %s; install " SNIPPET
                    " there and run condor_reconfig",
                    daemon->master);
    if (!daemon->applying->settings->steer_defrag)
        return 0;
    if (!starts_with(next_line(daemon, &values), "elbowroom"))
        return fail(error,
                    "DEFRAG_NAME is not elbowroom on %s; install " SNIPPET
                    " there, to be read last, and run condor_reconfig",
                    daemon->master);
    if (!same_text(next_line(daemon, &values), "0"))
        return fail(error,
                    "DEFRAG_DRAINING_MACHINES_PER_HOUR is not 0 on %s, so condor_defrag would "
                    "drain machines of its own choice; have " SNIPPET " read last",
                    daemon->master);
    return 0;
}

static struct command switch_command(const struct daemon *daemon, bool on)
{
    struct command command = tool_command(daemon->applying, on ? "condor_on" : "condor_off");
    command_add(&command, "-name", daemon->master, "-daemon", "defrag");
    return command;
}

static int switch_to(struct daemon *daemon, bool on, struct error *error)
{
    const char *output = NULL;
    if (find_master(daemon, error) < 0 || (on && check_before_start(daemon, error) < 0) ||
        call(daemon, switch_command(daemon, on), "ADMINISTRATOR", &output, error) < 0)
        return -1;
    return on ? await(daemon, is_running,
                      "does not answer; see MasterLog and DefragLog on the central manager", error)
              : await(daemon, is_stopped,
                      "still runs; set [apply] central_manager to the master that starts it",
                      error);
}

static struct command set_knobs_command(const struct daemon *daemon)
{
    const struct defrag_knobs knobs = defrag_knobs_for(daemon->applying, daemon->action);
    struct command command = config_command(daemon, daemon->address);
    command_add(&command, "-rset");
    for (const struct knob *knob = knobs.items; knob < knobs.items + KNOB_COUNT; knob++)
        command_add(&command, arena_printf(command.arena, "%s = %s", knob->name, knob->value));
    return command;
}

static struct command reconfig_command(const struct daemon *daemon)
{
    struct command command = {.arena = daemon->applying->arena};
    command_add(&command, "condor_reconfig", "-addr", daemon->address);
    return command;
}

static int steer(struct daemon *daemon, struct error *error)
{
    const int64_t lease = daemon->applying->settings->lease;
    const char *output = NULL;
    if (daemon->interval <= 0 || daemon->interval >= lease)
        return fail(error,
                    "DEFRAG_INTERVAL is %lld, so condor_defrag would not poll within the lease of "
                    "%s; set it well below that on the central manager",
                    (long long)daemon->interval, format_duration(daemon->applying->arena, lease));
    if (call(daemon, set_knobs_command(daemon), "CONFIG", &output, error) < 0) {
        /* The tool repeats the whole knob, and gives no cause. */
        if (strstr(error->message, "Attempt to set") == NULL)
            return -1;
        return fail_as(daemon, "not-authorised",
                       fail(error,
                            "not authorised to set its knobs; the account needs CONFIG on the "
                            "central manager: add it to DEFRAG.ALLOW_CONFIG there, and keep "
                            "DEFRAG.SETTABLE_ATTRS_CONFIG as " SNIPPET " has it"));
    }
    if (call(daemon, reconfig_command(daemon), "ADMINISTRATOR", &output, error) < 0)
        return -1;
    return await(daemon, has_knobs,
                 "has not taken its orders; the central manager needs "
                 "DEFRAG.ENABLE_RUNTIME_CONFIG = true, and no DEFRAG. prefix on the other knobs",
                 error);
}

/* A daemon that is not ours, though the same master runs it, is left alone. */
static int turn_off(struct daemon *daemon, struct error *error)
{
    const int running = daemon->applying->settings->steer_defrag ? is_running(daemon, error) : 1;
    return running <= 0 ? running : switch_to(daemon, false, error);
}

static int turn_on(struct daemon *daemon, struct error *error)
{
    const bool steered = daemon->applying->settings->steer_defrag;
    if (!steered && find_master(daemon, error) < 0)
        return -1;
    const int running = is_running(daemon, error);
    if (running < 0 || (!running && switch_to(daemon, true, error) < 0))
        return -1;
    return steered ? steer(daemon, error) : 0;
}

/* On the site's own knobs, only off keeps the daemon from starting new drains in a pause. */
static bool is_wanted(const struct applying *applying, const struct action *action)
{
    return action->verb == VERB_DEFRAG_ON &&
           (applying->settings->steer_defrag || !applying->paused);
}

void apply_to_daemon(const struct applying *applying, struct action *action)
{
    struct daemon daemon = {.applying = applying,
                            .action = action,
                            .master = applying->settings->central_manager,
                            .code = "defrag-setup"};
    struct error error;
    const bool on = is_wanted(applying, action);
    action->outcome = OUTCOME_DONE;
    if ((on ? turn_on(&daemon, &error) : turn_off(&daemon, &error)) < 0) {
        set_outcome(action, OUTCOME_FAILED,
                    REASON(applying->arena, daemon.code, "%s", error.message));
    } else if (action->verb == VERB_DEFRAG_ON && applying->paused) {
        set_outcome(action, on ? OUTCOME_DONE : OUTCOME_SKIPPED,
                    (struct reason){"paused", on ? "paused: it was given no new machines"
                                                 : "paused: it is kept off"});
    }
}

const char *daemon_script(const struct applying *applying, const struct action *action)
{
    struct daemon daemon = {.applying = applying,
                            .action = action,
                            .master = applying->settings->central_manager,
                            .address = address_variable};
    struct text script = {.arena = applying->arena};
    const bool on = is_wanted(applying, action);
    if (is_blank(daemon.master)) {
        script_assign(&script, master_variable, master_query(applying));
        daemon.master = master_variable;
    }
    script_run(&script, switch_command(&daemon, on), NULL);
    if (on && applying->settings->steer_defrag) {
        text_add(&script, "\nsleep 5 # until it has told the collector its address");
        script_assign(&script, address_variable, address_query(&daemon));
        script_run(&script, set_knobs_command(&daemon), NULL);
        script_run(&script, reconfig_command(&daemon), NULL);
    }
    return text_string(&script);
}
