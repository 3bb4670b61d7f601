/*
 * An action is up to five commands: query, mark, set the closure, reconfig, and verify. A host's
 * file comes before them all, so that no host is ever out without one.
 */
#include "booked.h"

#include "startd.h"

#include "ledger/taken.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"
#include "reservation/slot_marks.h"
#include "reservation/start_rule.h"

#include <inttypes.h>
#include <sys/param.h>

enum step { STEP_QUERY, STEP_MARK, STEP_CLOSE, STEP_RECONFIG, STEP_VERIFY, STEP_END };

struct task {
    const struct applying *applying;
    struct action *action;
    const char *startd;
    enum step step;
    bool closure_differs;
    bool has_run; /* its host's program, which may take the startd down at any moment */
};

static struct booked wanted_by(const struct action *action)
{
    return action->verb == VERB_UNRESERVE
               ? (struct booked){0}
               : (struct booked){action->booked, action->reservations[PLACE_CLEARING]};
}

static const char *marks_input(const struct applying *applying, const struct action *action)
{
    const struct booked booked = wanted_by(action);
    struct text marks = {.arena = applying->arena};
    booked_write(&marks, &booked);
    booked_text(&marks, &booked, action->start_terms);
    return with_lease(applying, action, text_string(&marks), booked.marks.until);
}

static struct command command_for(const struct applying *applying, const struct action *action,
                                  enum step step, const char *startd)
{
    const struct booked booked = wanted_by(action);
    if (step == STEP_MARK)
        return mark_command(applying, startd);
    if (step != STEP_CLOSE && step != STEP_RECONFIG)
        return slots_command(applying, startd, "DynamicSlot =!= true");
    struct command command =
        tool_command(applying, step == STEP_CLOSE ? "condor_config_val" : "condor_reconfig");
    if (step == STEP_RECONFIG)
        command_add(&command, "-addr", startd);
    else
        command_add(&command, "-address", startd, "-set", closure_line(&booked, applying->arena));
    return command;
}

static enum step conclude(struct task *task, enum outcome outcome, struct reason reason)
{
    set_outcome(task->action, outcome, reason);
    return STEP_END;
}

static enum step after_query(struct task *task, const struct machine *machine)
{
    const struct action *action = task->action;
    const struct booked wanted = wanted_by(action);
    const struct booked *found = machine->booked != NULL ? machine->booked : &(struct booked){0};
    const struct reason ignored =
        reservation_ignored(machine, METHOD_RESERVE, task->applying->settings);
    if (action->verb != VERB_UNRESERVE && ignored.code != NULL)
        return conclude(task, OUTCOME_FAILED, ignored);
    if (action->verb == VERB_UNRESERVE && !is_blank(found->terms.booking) &&
        !same_text(found->terms.booking, action->booked.booking))
        return conclude(task, OUTCOME_SKIPPED,
                        REASON(task->applying->arena, "later-cycle", "it is booked for %s by now",
                               found->terms.booking));
    task->startd = machine->address;
    task->closure_differs =
        found->terms.closed.from != wanted.terms.closed.from ||
        found->terms.closed.until != wanted.terms.closed.until ||
        (wanted.terms.closed.until != 0 && !same_text(found->terms.booking, wanted.terms.booking));
    return STEP_MARK;
}

static struct reason explain(const struct task *task, const struct child *child)
{
    struct arena *arena = task->applying->arena;
    if (task->step == STEP_CLOSE || task->step == STEP_RECONFIG)
        return REASON(arena, "not-closed",
                      "cannot change " CLOSED_KNOB ", which keeps a host out of service across a "
                      "restart; the account needs ADMINISTRATOR on the startd, and the startd a "
                      "restart since it got execute.conf (%s)",
                      child->problem);
    const enum denial denial = tool_denial(child->problem);
    if (denial == DENIAL_NONE)
        return (struct reason){"tool-failed", child->problem};
    const struct reason why =
        denial_reason(arena, denial, "the startd", task->step == STEP_MARK ? "WRITE" : "READ");
    return REASON(arena, why.code, "%s (%s)", why.text, child->problem);
}

/* A reconfig takes a moment, so it is the next cycle that sees whether the closure holds. */
static enum step next_step(struct task *task, const struct child *child)
{
    struct arena *arena = task->applying->arena;
    struct machine machine = {0};
    struct error error;
    if (task->step != STEP_QUERY && task->step != STEP_VERIFY && child->status == 0)
        return task->step == STEP_MARK && !task->closure_differs ? STEP_VERIFY : task->step + 1;
    if (child->status != 0 ||
        read_machine(&machine, task->action, child->output, arena, &error) < 0) {
        if (task->step == STEP_QUERY && retry_by_name(&task->startd, task->action, child))
            return STEP_QUERY;
        if (task->has_run)
            return conclude(
                task, OUTCOME_SKIPPED,
                (struct reason){"restarting", "it does not answer, as its program has run"});
        return conclude(task, OUTCOME_FAILED,
                        child->status != 0 ? explain(task, child)
                                           : REASON(arena, "no-slot", "%s", error.message));
    }
    if (task->step == STEP_QUERY)
        return after_query(task, &machine);
    if ((machine.booked != NULL ? machine.booked->marks.until : 0) !=
        wanted_by(task->action).marks.until)
        return conclude(
            task, OUTCOME_FAILED,
            (struct reason){"no-effect", "the startd accepted the marks, but lacks them"});
    return conclude(task, OUTCOME_DONE, (struct reason){NULL, ""});
}

static int step_finished(struct child *child, struct error *error)
{
    struct task *task = child->context;
    task->step = next_step(task, child);
    if (task->step == STEP_END)
        return arena_check(task->applying->arena, error);
    child->command = command_for(task->applying, task->action, task->step, task->startd);
    child->input = task->step == STEP_MARK ? marks_input(task->applying, task->action) : NULL;
    return 1;
}

struct taken_node taken_by(const struct applying *applying, const struct action *action)
{
    const int64_t since = action->reservations[PLACE_CLEARING].since;
    struct taken_node node = action->taken;
    node.booking = action->booked.booking;
    node.since = since != 0 ? since : applying->cycle->time;
    return node;
}

/* Returns whether the file says that the host's program has run. */
static bool keep_file(const struct applying *applying, struct action *action)
{
    struct taken_node node = taken_by(applying, action);
    struct arena *arena = applying->arena;
    struct error error;
    int result = 0;
    if (is_blank(node.node) || is_blank(applying->ledger))
        return false;
    if (action->verb != VERB_UNRESERVE) {
        const struct taken_node fresh = node;
        result = taken_open(applying->ledger, &node, false, arena, &error);
        if (result == 0 && node.done != 0) {
            node = fresh;
            result = taken_open(applying->ledger, &node, true, arena, &error);
        }
    } else if (!same_text(action->code, CODE_DONE)) {
        result = taken_forget(applying->ledger, &node, arena, &error);
    }
    if (result < 0)
        set_outcome(action, OUTCOME_FAILED, REASON(arena, "not-recorded", "%s", error.message));
    return node.ran != 0;
}

static int update_files(const struct applying *applying, const struct plan *plan,
                        struct error *error)
{
    for (size_t i = 0; i < plan->booking_count && !is_blank(applying->ledger); i++) {
        const struct booking_state *state = &plan->bookings[i];
        const struct taken_node node = {.booking = state->booking,
                                        .occasion = state->window.from,
                                        .node = state->node,
                                        .done = applying->cycle->time};
        if (is_blank(state->booking))
            continue;
        if ((same_text(state->code, CODE_FORGOTTEN) &&
             taken_forget(applying->ledger, &node, applying->arena, error) < 0) ||
            (same_text(state->code, CODE_DONE) && !is_blank(state->node) &&
             taken_add(applying->ledger, &node, applying->arena, error) < 0))
            return -1;
    }
    return 0;
}

int apply_bookings(const struct applying *applying, struct plan *plan, struct error *error)
{
    struct task *tasks = arena_alloc(applying->arena, plan->action_count, sizeof *tasks);
    struct child *children = arena_alloc(applying->arena, plan->action_count, sizeof *children);
    size_t count = 0;
    if (tasks == NULL || children == NULL)
        return fail_memory(error);
    for (struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        if (!is_for_booking(at) || at->verb == VERB_RUN || at->outcome != OUTCOME_NONE)
            continue;
        const bool has_run = keep_file(applying, at);
        /* A full disk must not keep a host out of service, nor let one go that is taken. */
        if (at->outcome != OUTCOME_NONE && at->verb == VERB_RESERVE)
            continue;
        tasks[count] = (struct task){.applying = applying,
                                     .action = at,
                                     .has_run = has_run,
                                     .startd = is_address(at->address) ? at->address : at->startd};
        children[count] =
            (struct child){.command = command_for(applying, at, STEP_QUERY, tasks[count].startd),
                           .timeout = applying->settings->timeout,
                           .context = &tasks[count]};
        count++;
    }
    if (children_run(children, count, (size_t)applying->settings->parallel, step_finished, error) <
            0 ||
        apply_runs(applying, plan, error) < 0)
        return -1;
    return update_files(applying, plan, error);
}

const char *booking_script(const struct applying *applying, const struct action *action)
{
    struct text script = {.arena = applying->arena};
    if (action->verb == VERB_RUN) {
        struct command run = {.arena = applying->arena};
        command_add(&run, action->run, action->taken.node);
        script_run(&script, run, NULL);
        return text_string(&script);
    }
    script_run(&script, mark_command(applying, action->startd), marks_input(applying, action));
    if (action->booked.closed.until != 0) {
        script_assign(&script, address_variable, address_command(applying, action));
        script_run(&script, command_for(applying, action, STEP_CLOSE, address_variable), NULL);
        script_run(&script, command_for(applying, action, STEP_RECONFIG, address_variable), NULL);
    }
    return text_string(&script);
}
