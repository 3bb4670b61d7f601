/*
 * An action is up to four commands: look, mark, drain or cancel, and look again. The marks go
 * first, so that wherever a run is killed no drain is left without them, and so that a machine
 * already keeps its room at the moment when its drain is cancelled.
 */
#include "machines.h"

#include "check.h"
#include "startd.h"

#include "clearing/clearing.h"
#include "clearing/marks.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

enum step { STEP_LOOK, STEP_MARK, STEP_DRAIN, STEP_CANCEL, STEP_VERIFY, STEP_END };

struct task {
    const struct applying *applying;
    struct action *action;
    enum step step;
    enum step after_marks;
    struct sighting before;
};

/* The first failure stands. */
static enum step conclude(struct task *task, enum outcome outcome, const char *detail)
{
    if (task->action->outcome != OUTCOME_FAILED) {
        task->action->outcome = outcome;
        task->action->detail = detail;
    }
    return STEP_END;
}

/* Returns why the machine, as it is now, must be left wholly alone; or NULL. */
static const char *objection(const struct task *task)
{
    const struct applying *applying = task->applying;
    const struct action *action = task->action;
    const struct machine *machine = &task->before.machine;
    const struct marks *found = &machine->marks;
    const int64_t changed = MAX(found->since, MAX(found->ready, found->ended));
    const bool starts = action_starts_clearing(action, applying->cycle);
    /* Marks from the future are nobody's, and must not keep us from stopping a clearing. */
    if (changed > applying->cycle->time && changed <= time(NULL))
        return "a later cycle has changed its marks";
    if (starts && machine->draining && !drain_is_ours(machine, task->applying->settings))
        return arena_printf(applying->arena, "somebody else is draining it (%s)",
                            machine->drain_reason);
    if (!is_blank(found->host) && !same_text(found->host, applying->cycle->host) &&
        !same_text(found->host, action->marks.host) && found->ended == 0 &&
        (machine->draining || phase_of(machine, found, time(NULL)) == PHASE_RESERVED))
        return arena_printf(applying->arena, "elbowroom on %s is clearing it", found->host);
    if (action->verb == VERB_DRAIN && found->since != 0 && found->since == action->marks.since &&
        drain_has_begun(machine, found))
        return "it has been drained for this clearing already";
    return NULL;
}

/* A request id alone proves nothing: ids start again from 1 when a startd restarts. */
static enum step choose_cancel(struct task *task)
{
    const struct machine *machine = &task->before.machine;
    const char *wanted = task->action->drain_id;
    if (!machine->draining)
        conclude(task, OUTCOME_DONE, "its drain had ended already");
    else if (!drain_is_ours(machine, task->applying->settings))
        conclude(task, OUTCOME_SKIPPED,
                 arena_printf(task->applying->arena, "its drain is somebody else's (%s)",
                              machine->drain_reason));
    else if (!is_blank(wanted) && !same_text(wanted, machine->drain_id))
        conclude(task, OUTCOME_SKIPPED, "its drain is a later one than the plan saw");
    else
        return STEP_CANCEL;
    return STEP_VERIFY;
}

static enum step after_look(struct task *task)
{
    const enum verb verb = task->action->verb;
    const char *reason = objection(task);
    if (reason != NULL)
        return conclude(task, OUTCOME_SKIPPED, reason);
    if ((verb == VERB_RESERVE || verb == VERB_RENEW) && !task->before.machine.has_elbowroom)
        return conclude(task, OUTCOME_FAILED,
                        "it would ignore a reservation; install execute.conf there");
    task->after_marks = STEP_VERIFY;
    if (verb == VERB_CANCEL)
        task->after_marks = choose_cancel(task);
    else if (verb == VERB_DRAIN && !task->before.machine.draining)
        task->after_marks = STEP_DRAIN;
    return STEP_MARK;
}

static enum step after_second_look(struct task *task, const struct machine *now)
{
    const struct machine *before = &task->before.machine;
    const struct marks *marks = &task->action->marks;
    /* On an empty machine a drain is over at once, and leaves only its start time. */
    if (task->after_marks == STEP_DRAIN && !now->draining &&
        now->drain_started <= before->drain_started)
        return conclude(task, OUTCOME_FAILED, "the startd accepted the drain, but is not draining");
    if (task->after_marks == STEP_CANCEL && now->draining &&
        same_text(now->drain_id, before->drain_id))
        return conclude(task, OUTCOME_FAILED, "the startd accepted the cancel, but drains on");
    if (!marks_equal(&now->marks, marks))
        return conclude(task, OUTCOME_FAILED, "the startd accepted the marks, but lacks them");
    return task->action->outcome == OUTCOME_NONE ? conclude(task, OUTCOME_DONE, "") : STEP_END;
}

static const char *explain(const struct task *task, const char *problem)
{
    static const char *const levels[] = {
        [STEP_LOOK] = "READ",           [STEP_MARK] = "WRITE",
        [STEP_DRAIN] = "ADMINISTRATOR", [STEP_CANCEL] = "ADMINISTRATOR",
        [STEP_VERIFY] = "READ",
    };
    if (strstr(problem, "error code 10003") != NULL)
        return "a job there has too little retirement time left, so the drain could kill it";
    /* Some tools say only this when refused. The startd is up: it answered a moment ago. */
    if (tool_was_denied(problem) ||
        (task->step != STEP_LOOK && strstr(problem, "Failed to start") != NULL))
        return arena_printf(task->applying->arena,
                            "not authorised; the account needs %s on the startd: add it to "
                            "ALLOW_%s there (%s)",
                            levels[task->step], levels[task->step], problem);
    return problem;
}

static enum step next_step(struct task *task, const struct child *child)
{
    struct arena *arena = task->applying->arena;
    struct sighting sighting = {0};
    struct error error;
    if (child->status != 0) {
        conclude(task, OUTCOME_FAILED, explain(task, child->problem));
        /* Jobs may depend on a cancel, so it goes ahead without its marks. */
        return task->step == STEP_MARK && task->after_marks == STEP_CANCEL ? STEP_CANCEL : STEP_END;
    }
    if (task->step == STEP_MARK)
        return task->after_marks;
    if (task->step == STEP_DRAIN || task->step == STEP_CANCEL)
        return STEP_VERIFY;
    if (read_sighting(&sighting, task->action, child->output, arena, &error) < 0)
        return conclude(task, OUTCOME_FAILED, arena_strdup(arena, error.message));
    if (task->step == STEP_VERIFY)
        return after_second_look(task, &sighting.machine);
    task->before = sighting;
    return after_look(task);
}

static struct command step_command(const struct task *task)
{
    const struct sighting *before = &task->before;
    switch (task->step) {
    case STEP_MARK:
        return mark_command(task->applying, task->action);
    case STEP_DRAIN:
        return drain_command(task->applying, task->action, before->address);
    case STEP_CANCEL:
        return cancel_command(task->applying, task->action, before->address,
                              before->machine.drain_id);
    default:
        return look_command(task->applying, task->action);
    }
}

static int step_finished(struct child *child, struct error *error)
{
    struct task *task = child->context;
    struct arena *arena = task->applying->arena;
    task->step = next_step(task, child);
    if (task->step == STEP_END)
        return arena_check(arena, error);
    child->command = step_command(task);
    child->input = task->step == STEP_MARK ? marks_text(arena, &task->action->marks) : NULL;
    return 1;
}

int apply_to_machines(const struct applying *applying, struct plan *plan, struct error *error)
{
    struct task *tasks = arena_alloc(applying->arena, plan->action_count, sizeof *tasks);
    struct child *children = arena_alloc(applying->arena, plan->action_count, sizeof *children);
    size_t count = 0;
    if (tasks == NULL || children == NULL)
        return fail_memory(error);
    /* New clearings go last: if time runs out, they are the ones that can wait. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < plan->action_count; i++) {
            struct action *action = &plan->actions[i];
            if (is_for_daemon(action) || action->outcome != OUTCOME_NONE ||
                action_starts_clearing(action, applying->cycle) != (pass == 1))
                continue;
            tasks[count] = (struct task){.applying = applying, .action = action};
            children[count] = (struct child){.command = step_command(&tasks[count]),
                                             .timeout = applying->settings->timeout,
                                             .context = &tasks[count]};
            count++;
        }
    }
    return children_run(children, count, (size_t)applying->settings->parallel, step_finished,
                        error);
}

const char *machine_script(const struct applying *applying, const struct action *action)
{
    struct text script = {.arena = applying->arena};
    script_run(&script, mark_command(applying, action),
               marks_text(applying->arena, &action->marks));
    if (action->verb != VERB_DRAIN && action->verb != VERB_CANCEL)
        return text_string(&script);
    if (needs_address(action))
        script_assign(&script, address_variable, address_command(applying, action));
    script_run(&script,
               action->verb == VERB_DRAIN
                   ? drain_command(applying, action, address_variable)
                   : cancel_command(applying, action, address_variable, action->drain_id),
               NULL);
    return text_string(&script);
}
