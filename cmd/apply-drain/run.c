/* The program of a maintenance. It outlives the cycle, so its result goes to its host's file. */
#include "booked.h"

#include "startd.h"

#include "classad/reader.h"
#include "ledger/taken.h"
#include "reservation/booked.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <strings.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* One host, whose startds are asked in turn. */
struct check {
    const struct applying *applying;
    struct action *action;
    const char *rest; /* of their addresses */
    struct classad_evaluator evaluator;
    struct index strings;
    const char *objection;
    size_t slots;
};

static int take_slot(const struct classad *ad, void *context, struct error *error)
{
    struct check *check = context;
    struct classad_evaluator *evaluator = &check->evaluator;
    const struct booked *booked = booked_read(ad, evaluator, &check->strings);
    const char *state = classad_string(evaluator, ad, "State", "");
    check->slots++;
    if (strcasecmp(classad_string(evaluator, ad, "Machine", ""), check->action->taken.node) != 0)
        check->objection = "another host has its startd's address by now";
    else if (classad_boolean(evaluator, ad, "DynamicSlot", false) ||
             !list_has("Unclaimed Owner Drained", " ", state))
        check->objection = "the host says that it still has a job";
    else if (!is_closed(booked, time(NULL)) ||
             !is_closed(booked, time(NULL) + check->applying->settings->run_timeout) ||
             !same_text(booked->terms.booking, check->action->booked.booking))
        check->objection = "the host has yet to say that it is closed to jobs for run_timeout";
    return arena_check(check->applying->arena, error);
}

static _Noreturn void supervise(const struct applying *applying, const struct action *action,
                                struct taken_node node)
{
    struct child child = {.command = {.arena = applying->arena},
                          .timeout = applying->settings->run_timeout};
    struct error error;
    /* Whoever waits for the cycle's output, or for its lock, must not wait for this. */
    const int nothing = open(_PATH_DEVNULL, O_RDWR);
    for (int i = 0; i < 3; i++)
        (void)dup2(nothing, i);
    closefrom(3);
    command_add(&child.command, action->run, node.node);
    node.failure = children_run(&child, 1, 1, NULL, &error) < 0 ? error.message : child.problem;
    node.ran = 0;
    node.ended = time(NULL);
    _exit(taken_add(applying->ledger, &node, applying->arena, &error) < 0);
}

static int launch(const struct applying *applying, const struct action *action,
                  struct taken_node node, struct error *error)
{
    node.ran = time(NULL);
    if (taken_add(applying->ledger, &node, applying->arena, error) < 0)
        return -1;
    const pid_t parent = fork();
    if (parent == 0) {
        const pid_t orphan = setsid() < 0 ? -1 : fork();
        if (orphan == 0)
            supervise(applying, action, node);
        _exit(orphan < 0);
    }
    int status = 0;
    if (parent < 0 || waitpid(parent, &status, 0) < 0 || status != 0)
        return fail(error, "cannot make a process for %s", action->run);
    return 0;
}

static void start_once(const struct applying *applying, struct action *action)
{
    struct arena *arena = applying->arena;
    struct taken_node node = taken_by(applying, action);
    struct error error;
    if (is_blank(applying->ledger))
        error_set(&error, "a program needs the ledger's folder, to note that it has run");
    else if (node.node[0] == '-')
        error_set(&error, "the program would take the host's name for an option");
    else if (access(action->run, X_OK) < 0)
        error_set_errno(&error, "cannot run %s", action->run);
    else if (taken_open(applying->ledger, &node, false, arena, &error) == 0 &&
             (node.ran != 0 || launch(applying, action, node, &error) == 0))
        error.message[0] = '\0';
    if (error.message[0] != '\0')
        set_outcome(action, OUTCOME_FAILED, REASON(arena, "not-started", "%s", error.message));
    else if (node.ran != 0)
        set_outcome(action, OUTCOME_SKIPPED, (struct reason){"already-done", "it has run already"});
    else
        set_outcome(action, OUTCOME_DONE, (struct reason){NULL, ""});
}

/* Returns whether there is another startd to ask. */
static bool ask_next(struct check *check, struct child *child)
{
    const char *startd = list_next(check->applying->arena, &check->rest, " ");
    if (startd != NULL)
        child->command = slots_command(check->applying, startd, "true");
    return startd != NULL;
}

static int take_answer(struct child *child, struct error *error)
{
    struct check *check = child->context;
    struct classad_reading reading = {.each = take_slot, .context = check, .lenient = true};
    check->slots = 0;
    check->evaluator.now = time(NULL);
    const int result = child->status != 0 ? 0
                                          : classad_read_descriptor(&reading, child->output,
                                                                    "condor_status", error);
    classad_evaluator_free(&check->evaluator);
    check->evaluator = (struct classad_evaluator){0};
    if (result < 0 || check->slots == 0)
        check->objection = arena_printf(check->applying->arena, "a startd of it did not answer: %s",
                                        result < 0 ? error->message : child->problem);
    if (check->objection == NULL)
        return ask_next(check, child);
    set_outcome(check->action, OUTCOME_SKIPPED, (struct reason){"not-empty", check->objection});
    return arena_check(check->applying->arena, error);
}

int apply_runs(const struct applying *applying, struct plan *plan, struct error *error)
{
    struct check *checks = arena_alloc(applying->arena, plan->action_count, sizeof *checks);
    struct child *children = arena_alloc(applying->arena, plan->action_count, sizeof *children);
    size_t count = 0;
    if (checks == NULL || children == NULL)
        return fail_memory(error);
    for (struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        if (at->verb != VERB_RUN || at->outcome != OUTCOME_NONE)
            continue;
        checks[count] = (struct check){.applying = applying,
                                       .action = at,
                                       .rest = at->machines,
                                       .strings = {.arena = applying->arena}};
        children[count] =
            (struct child){.timeout = applying->settings->timeout, .context = &checks[count]};
        count += ask_next(&checks[count], &children[count]);
    }
    if (children_run(children, count, (size_t)applying->settings->parallel, take_answer, error) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (checks[i].action->outcome == OUTCOME_NONE)
            start_once(applying, checks[i].action);
    }
    return 0;
}
