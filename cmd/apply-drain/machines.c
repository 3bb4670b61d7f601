/*
 * An action is up to four commands: query, mark, drain or cancel, and verify. The marks go
 * first, so that wherever a run is killed no drain is left without them, and so that a machine
 * already keeps its room at the moment when its drain is cancelled.
 */
#include "machines.h"

#include "check.h"
#include "startd.h"

#include "demand/backoff.h"
#include "reservation/clearing.h"
#include "reservation/marks.h"

#include <string.h>
#include <time.h>

enum step { STEP_QUERY, STEP_MARK, STEP_DRAIN, STEP_CANCEL, STEP_VERIFY, STEP_END };

struct task {
    const struct applying *applying;
    struct action *action;
    const char *startd; /* its address, or its name until it has told its address */
    enum step step;
    enum step after_marks;
    struct machine before;
    bool checked_again;
};

static enum step conclude(struct task *task, enum outcome outcome, const char *code,
                          const char *detail)
{
    set_outcome(task->action, outcome, (struct reason){code, detail});
    return STEP_END;
}

/* Returns why the machine, as it is now, must be left wholly alone; or no reason. */
static struct reason reason_to_skip(const struct task *task)
{
    const struct applying *applying = task->applying;
    const struct action *action = task->action;
    const struct machine *machine = &task->before;
    const struct reservation *found = marks_of(machine);
    const struct reservation *wanted = &action->reservations[PLACE_CLEARING];
    struct cycle now = *applying->cycle;
    now.time = time(NULL);
    const struct clearing clearing = clearing_of(machine, &now, applying->settings);
    if (marks_changed_between(found, applying->cycle->time, now.time))
        return (struct reason){"later-cycle", "a later cycle has changed its marks"};
    if (action_starts_clearing(action, applying->cycle) && clearing.drain == OTHERS)
        return REASON(applying->arena, "other-drain", "somebody else is draining it (%s)",
                      machine->drain_reason);
    if (clearing.whose == OTHERS && !same_text(found->host, wanted->host))
        return REASON(applying->arena, "other-host", "elbowroom on %s is clearing it", found->host);
    if (action->verb == VERB_DRAIN && marks_same_clearing(found, wanted) &&
        drain_has_begun(machine, found))
        return (struct reason){"already-done", "it has been drained for this clearing already"};
    return (struct reason){0};
}

/* A request id alone proves nothing: ids start again from 1 when a startd restarts. */
static enum step choose_cancel(struct task *task)
{
    const struct machine *machine = &task->before;
    const char *wanted = task->action->drain_id;
    if (!machine->draining)
        conclude(task, OUTCOME_DONE, "already-done", "its drain had ended already");
    else if (!drain_is_ours(machine, task->applying->settings))
        conclude(task, OUTCOME_SKIPPED, "other-drain",
                 arena_printf(task->applying->arena, "its drain is somebody else's (%s)",
                              machine->drain_reason));
    else if (!is_blank(wanted) && !same_text(wanted, machine->drain_id))
        conclude(task, OUTCOME_SKIPPED, "later-cycle",
                 "its drain is a later one than the plan saw");
    else
        return STEP_CANCEL;
    return STEP_VERIFY;
}

/* The startd may know of a lift that the collector did not show yet. */
static enum step before_lift(struct task *task)
{
    struct reservation *marks = &task->action->reservations[PLACE_CLEARING];
    marks->lifted =
        lifted_with(marks_of(&task->before), marks->lifted, time(NULL), task->applying->arena);
    task->after_marks = STEP_VERIFY;
    return STEP_MARK;
}

static enum step after_query(struct task *task)
{
    const enum verb verb = task->action->verb;
    const struct reservation *marks = &task->action->reservations[PLACE_CLEARING];
    const struct reason skip = reason_to_skip(task);
    if (skip.code != NULL)
        return conclude(task, OUTCOME_SKIPPED, skip.code, skip.text);
    const struct reason ignored =
        reservation_ignored(&task->before, marks->method, task->applying->settings);
    if (ignored.code != NULL &&
        (verb == VERB_RENEW || action_starts_clearing(task->action, task->applying->cycle)))
        return conclude(task, OUTCOME_FAILED, ignored.code, ignored.text);
    task->after_marks = STEP_VERIFY;
    if (verb == VERB_CANCEL)
        task->after_marks = choose_cancel(task);
    else if (verb == VERB_DRAIN && !task->before.draining)
        task->after_marks = STEP_DRAIN;
    return STEP_MARK;
}

static bool has_marks(const struct machine *machine, const struct action *action)
{
    for (enum place place = 0; place < PLACES; place++) {
        if (action_writes(action, place) &&
            !marks_equal(place, machine->reservations, action->reservations))
            return false;
    }
    return action->verb != VERB_LIFT ||
           marks_equal(PLACES, machine->reservations, action->reservations);
}

static enum step after_verify(struct task *task, const struct machine *now)
{
    const struct machine *before = &task->before;
    const char *problem = NULL;
    /* On an empty machine a drain is over at once, and leaves only its start time. */
    if (task->after_marks == STEP_DRAIN && !now->draining &&
        now->drain_started <= before->drain_started)
        problem = "the startd accepted the drain, but is not draining";
    else if (task->after_marks == STEP_CANCEL && now->draining &&
             same_text(now->drain_id, before->drain_id))
        problem = "the startd accepted the cancel, but drains on";
    else if (!has_marks(now, task->action))
        problem = "the startd accepted the marks, but lacks them";
    if (problem != NULL)
        return conclude(task, OUTCOME_FAILED, "no-effect", problem);
    return task->action->outcome == OUTCOME_NONE ? conclude(task, OUTCOME_DONE, NULL, "")
                                                 : STEP_END;
}

static bool check_failed(const struct child *child)
{
    return strstr(child->problem, "error code 10003") != NULL;
}

static struct reason explain(const struct task *task, const struct child *child)
{
    static const char *const levels[] = {
        [STEP_QUERY] = "READ",           [STEP_MARK] = "WRITE",  [STEP_DRAIN] = "ADMINISTRATOR",
        [STEP_CANCEL] = "ADMINISTRATOR", [STEP_VERIFY] = "READ",
    };
    struct arena *arena = task->applying->arena;
    const char *problem = child->problem;
    enum denial denial = tool_denial(problem);
    /* condor_drain says only this when refused. The startd has just taken the account's marks. */
    if (denial == DENIAL_NONE && task->step != STEP_QUERY &&
        strstr(problem, "Failed to start") != NULL)
        denial = DENIAL_AUTHORISATION;
    if (denial == DENIAL_NONE)
        return (struct reason){"tool-failed", problem};
    const struct reason why = denial_reason(arena, denial, "the startd", levels[task->step]);
    return REASON(arena, why.code, "%s (%s)", why.text, problem);
}

static enum step next_step(struct task *task, const struct child *child)
{
    struct arena *arena = task->applying->arena;
    struct machine machine = {0};
    struct error error;
    if (child->status != 0) {
        if (task->step == STEP_QUERY && retry_by_name(&task->startd, task->action, child))
            return STEP_QUERY;
        /* A slot shows its new retirement time only after a query. */
        if (check_failed(child) && !task->checked_again) {
            task->checked_again = true;
            return STEP_QUERY;
        }
        if (check_failed(child)) {
            conclude(task, OUTCOME_DONE, "would-evict",
                     "reserved, but not drained: a drain could evict a job there now");
            task->after_marks = STEP_VERIFY;
            return STEP_VERIFY;
        }
        set_outcome(task->action, OUTCOME_FAILED, explain(task, child));
        /* Jobs may depend on a cancel, so it goes ahead without its marks. */
        return task->step == STEP_MARK && task->after_marks == STEP_CANCEL ? STEP_CANCEL : STEP_END;
    }
    if (task->step == STEP_MARK)
        return task->after_marks;
    if (task->step == STEP_DRAIN || task->step == STEP_CANCEL)
        return STEP_VERIFY;
    if (read_machine(&machine, task->action, child->output, arena, &error) < 0)
        return task->step == STEP_QUERY && retry_by_name(&task->startd, task->action, child)
                   ? STEP_QUERY
                   : conclude(task, OUTCOME_FAILED, "no-slot", arena_strdup(arena, error.message));
    if (task->step == STEP_VERIFY)
        return after_verify(task, &machine);
    task->before = machine;
    task->action->shares_startd |= machine.type == SLOT_SHARED;
    task->startd = machine.address;
    return task->action->verb == VERB_LIFT ? before_lift(task) : after_query(task);
}

static struct command step_command(const struct task *task)
{
    switch (task->step) {
    case STEP_MARK:
        return mark_command(task->applying, task->startd);
    case STEP_DRAIN:
        return drain_command(task->applying, task->action, task->startd);
    case STEP_CANCEL:
        return cancel_command(task->applying, task->startd, task->before.drain_id);
    default:
        return query_command(task->applying, task->startd);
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
    child->input =
        task->step == STEP_MARK ? mark_input(task->applying, task->action, &task->before) : NULL;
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
            if (is_for_daemon(action) || is_for_booking(action) ||
                action->outcome != OUTCOME_NONE ||
                action_starts_clearing(action, applying->cycle) != (pass == 1))
                continue;
            tasks[count] = (struct task){.applying = applying,
                                         .action = action,
                                         .startd = is_address(action->address) ? action->address
                                                                               : action->startd};
            children[count] = (struct child){.command = step_command(&tasks[count]),
                                             .timeout = applying->settings->timeout,
                                             .context = &tasks[count]};
            count++;
        }
    }
    return children_run(children, count, (size_t)applying->settings->parallel, step_finished,
                        error);
}

/* It may be pasted after the startd has restarted, so it goes by name. */
const char *machine_script(const struct applying *applying, const struct action *action)
{
    struct text script = {.arena = applying->arena};
    const char *slot = action->machine;
    script_run(&script, mark_command(applying, action->startd), mark_input(applying, action, NULL));
    if (action->verb != VERB_DRAIN && action->verb != VERB_CANCEL)
        return text_string(&script);
    /* condor_drain would take such a name for an option. */
    if (slot[0] == '-') {
        slot = address_variable;
        script_assign(&script, slot, address_command(applying, action));
    }
    script_run(&script,
               action->verb == VERB_DRAIN ? drain_command(applying, action, slot)
                                          : cancel_command(applying, slot, action->drain_id),
               NULL);
    return text_string(&script);
}
