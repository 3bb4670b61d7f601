#include "ledger/delta.h"

#include "base/text.h"
#include "base/units.h"
#include "ledger/releases.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* With the second in which it started, this many values tell one job from another. */
#define JOB_TAGS 1000000000

/* A reason that only changes its figures gets a new row this often. */
#define REWORDING_SECONDS (10 * MINUTE)

struct writing {
    struct delta *delta;
    FILE *file;
    struct arena *scratch;
    int64_t time;
    int64_t highest;
    bool dry_run;
    struct index not_stopped; /* machines whose cancel or unreserve was not carried out */
    struct text key, changes;
};

/* Sets `key` to what makes a row the same item in the next cycle. */
static void make_key(struct text *key, const struct entry *row)
{
    const bool waiting = row->kind == ENTRY_WAITING;
    const struct shape shape = waiting ? row->shape : (struct shape){0};
    const int64_t numbers[] = {row->kind,       row->since,    row->verdict,
                               row->verb,       row->outcome,  shape.cpus,
                               shape.memory_mb, shape.gpus,    shape_custom_key(shape),
                               row->until,      row->quota_use};
    text_clear(key);
    text_add_bytes(key, (const char *)numbers, sizeof numbers);
    text_add(key, or_blank(waiting ? row->owner : row->machine));
    text_add(key, or_blank(row->kind == ENTRY_BACKOFF ? row->owner : row->schedd));
    text_add_bytes(key, "", 1);
    text_add(key, or_blank(waiting || row->kind == ENTRY_RUNNING ? row->accounting_group
                                                                 : row->booking));
}

/* Returns where the number of the row's item is kept, which is 0 for a new one; or NULL. */
static int64_t *number_of(struct delta *delta, struct text *key, const struct entry *row)
{
    make_key(key, row);
    const size_t found = index_add_bytes(&delta->keys, text_string(key), key->length);
    if (found == delta->number_count)
        return ARENA_PUSH(&delta->day.arena, delta->numbers, delta->number_count);
    return found < delta->number_count ? &delta->numbers[found] : NULL;
}

static bool is_new_start(struct delta *delta, const struct entry *row)
{
    const int64_t key[] = {row->job, row->since};
    const size_t before = delta->starts.count;
    return index_add_bytes(&delta->starts, key, sizeof key) == before;
}

static int learn_cycle(void *context, struct ledger_day *day, struct error *error)
{
    struct delta *delta = context;
    struct text key = {.arena = &day->scratch};
    for (size_t i = 0; i < day->row_count; i++) {
        const struct entry *row = &day->rows[i];
        int64_t *number = row->number == 0 ? NULL : number_of(delta, &key, row);
        if (number != NULL)
            *number = row->number;
        if (row->kind == ENTRY_START)
            is_new_start(delta, row);
    }
    return arena_check(&day->scratch, error);
}

int delta_catch_up(struct delta *delta, int descriptor, const char *path, struct error *error)
{
    delta->keys.arena = delta->starts.arena = &delta->day.arena;
    return ledger_day_read(&delta->day, descriptor, path, learn_cycle, delta, error);
}

static const char *one_line(struct writing *writing, const char *text)
{
    for (const char *at = or_blank(text); *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at))
            return printable(writing->scratch, text);
    }
    return text;
}

static void put_row(struct writing *writing, struct entry *row)
{
    row->time = writing->time;
    entry_write(row, &writing->delta->day.layout, writing->file, writing->scratch);
}

static bool same_clearing(const struct entry *old, const struct entry *row)
{
    /* A plan gives the reason for an end only once. */
    return old->ours == row->ours && old->ready == row->ready && old->ended == row->ended &&
           old->ending == row->ending && same_text(old->demand, row->demand) &&
           same_text(old->progress.resource, row->progress.resource) &&
           old->progress.needed == row->progress.needed &&
           (is_blank(row->reason) || same_text(old->reason, row->reason)) &&
           (is_blank(row->code) || same_text(old->code, row->code));
}

static bool same_booking(const struct entry *old, const struct entry *row)
{
    return old->window.from == row->window.from && old->window.until == row->window.until &&
           old->wanted_count == row->wanted_count && old->ready_count == row->ready_count &&
           old->done_count == row->done_count && old->needs_hand == row->needs_hand;
}

/* A mistake in the file is news at once. A forecast for a booking that goes well can wait. */
static int64_t booking_rewording(const struct entry *row)
{
    if (is_blank(row->booking))
        return 0;
    return is_trouble(row->code, row->needs_hand) ? REWORDING_SECONDS : HOUR;
}

/* Reasons may hold counts and times, so a new wording alone does not always get a row. */
static bool needs_row(const struct item *item, const struct entry *row, int64_t time)
{
    const struct entry *old = &item->entry;
    if (row->kind == ENTRY_CLEARING)
        return !same_clearing(old, row);
    if (!same_text(old->code, row->code) || old->released != row->released)
        return true;
    if (row->kind == ENTRY_BOOKING)
        return !same_booking(old, row) ||
               ((!item->standing || time - old->time >= booking_rewording(row)) &&
                !same_text(old->reason, row->reason));
    if (row->kind == ENTRY_ACTION && is_blank(row->machine))
        return !item->standing || !same_text(old->reason, row->reason) ||
               !same_text(old->detail, row->detail);
    if (row->kind == ENTRY_ACTION)
        return (!item->standing || time - old->time >= REWORDING_SECONDS) &&
               !same_text(old->detail, row->detail);
    /* Such a reason is about one job's request, and the sum may be of other jobs by now. */
    const bool of_one_job = row->verdict == VERDICT_NOWHERE || row->verdict == VERDICT_UNKNOWN;
    return (of_one_job || !item->standing || time - old->time >= REWORDING_SECONDS) &&
           !same_text(old->reason, row->reason);
}

static void begin_change(struct writing *writing, int64_t number)
{
    text_printf(&writing->changes, "%s%" PRId64 "=", writing->changes.length > 0 ? " " : "",
                number);
}

/* A forecast moves in every cycle. It is news once that is a tenth of the time left, or more. */
static bool due_has_moved(int64_t old, int64_t due, int64_t now)
{
    return llabs(due - old) > MAX((due - now) / 10, 0);
}

static bool is_reworded(const struct entry *old, const struct entry *row)
{
    if (row->kind == ENTRY_ACTION)
        return !same_text(old->detail, row->detail);
    return row->kind != ENTRY_CLEARING && !same_text(old->reason, row->reason);
}

static void put_change(struct writing *writing, const struct item *item, const struct entry *row)
{
    const struct entry *old = &item->entry;
    const bool progresses = row->progress.needed > 0;
    const bool requeued = old->queued != row->queued;
    const bool moved = due_has_moved(old->due, row->due, writing->time);
    const bool outdated = is_reworded(old, row);
    if (item->standing && old->level == row->level && !requeued && !moved &&
        outdated == old->outdated && (!progresses || old->progress.free == row->progress.free))
        return;
    begin_change(writing, row->number);
    text_printf(&writing->changes, "%" PRId64, row->level);
    if (requeued)
        text_printf(&writing->changes, "@%" PRId64, row->queued);
    if (progresses && row->progress.free != row->level)
        text_printf(&writing->changes, "/%" PRId64, row->progress.free);
    if (moved)
        text_printf(&writing->changes, ">%" PRId64, row->due);
    if (outdated)
        text_add(&writing->changes, "*");
}

static void put_item(struct writing *writing, struct entry *row)
{
    struct delta *delta = writing->delta;
    int64_t *number = number_of(delta, &writing->key, row);
    if (number == NULL || *number > delta->day.highest)
        return; /* out of memory, which sticks; or listed twice in this plan */
    struct item *item = ledger_day_item(&delta->day, *number);
    if (item == NULL)
        *number = ++writing->highest;
    else
        item->note = delta->cycles;
    row->number = *number;
    if (item == NULL || needs_row(item, row, writing->time))
        put_row(writing, row);
    else
        put_change(writing, item, row);
}

/* A plan shows each clearing as it will be once its action is done, which may not have happened. */
static bool has_ended(const struct writing *writing, const struct clearing_record *clearing)
{
    return clearing->marks.ended != 0 &&
           index_find(&writing->not_stopped, clearing->machine) == NOT_FOUND;
}

/* The planner takes the daemon's drains for its own, but a dry run has not switched the daemon. */
static bool is_sites_own(struct writing *writing, const struct entry *row)
{
    if (!writing->dry_run || !row->ours || row->method != METHOD_DEFRAG)
        return false;
    const int64_t *number = number_of(writing->delta, &writing->key, row);
    const struct item *item =
        number == NULL ? NULL : ledger_day_item(&writing->delta->day, *number);
    return item == NULL || !item->entry.ours;
}

static void put_clearing(struct writing *writing, const struct clearing_record *clearing)
{
    const struct reservation *marks = &clearing->marks;
    const bool ended = has_ended(writing, clearing), explained = ended || !clearing->ours;
    struct entry row = {.kind = ENTRY_CLEARING,
                        .level = ended ? 0 : clearing->idle_cpus,
                        .machine = one_line(writing, clearing->machine),
                        .owner = one_line(writing, marks->owner),
                        .accounting_group = one_line(writing, marks->accounting_group),
                        .demand = one_line(writing, marks->demand),
                        .code = explained ? one_line(writing, clearing->code) : "",
                        .reason = explained ? one_line(writing, clearing->reason) : "",
                        .shape = awaited_size(marks),
                        .since = marks->since,
                        .expected = marks->expected,
                        .ready = marks->ready,
                        .progress = clearing->progress,
                        .due = clearing->due,
                        .ended = ended ? marks->ended : 0,
                        .ours = clearing->ours,
                        .method = marks->method,
                        .ending = ended ? marks->ending : ENDING_NONE};
    row.progress.resource = one_line(writing, row.progress.resource);
    if (is_sites_own(writing, &row))
        row = (struct entry){.kind = ENTRY_CLEARING,
                             .level = row.level,
                             .machine = row.machine,
                             .code = "other-drain",
                             .reason = SITE_DEFRAG_REASON,
                             .since = row.since,
                             .ended = row.ended};
    put_item(writing, &row);
}

/* No ad shows it yet. The snapshot found no core idle for it, so it costs nothing in this cycle. */
static void put_begun(struct writing *writing, const struct action *action,
                      const struct cycle *cycle)
{
    const struct reservation *marks = &action->reservations[PLACE_CLEARING];
    if (action->outcome == OUTCOME_DONE && action_starts_clearing(action, cycle) &&
        !is_for_booking(action) && marks->since >= cycle->time)
        put_clearing(writing, &(struct clearing_record){.machine = action->machine,
                                                        .ours = true,
                                                        .marks = *marks,
                                                        .progress = action->progress,
                                                        .due = marks->expected});
}

static void put_backoff(struct writing *writing, const struct backoff_record *backoff)
{
    if (!backoff->begins ||
        index_find(&writing->not_stopped, or_blank(backoff->machine)) == NOT_FOUND)
        put_item(writing, &(struct entry){.kind = ENTRY_BACKOFF,
                                          .level = backoff->failures,
                                          .machine = one_line(writing, backoff->machine),
                                          .owner = one_line(writing, backoff->submitter),
                                          .code = one_line(writing, backoff->code),
                                          .ending = backoff->ending,
                                          .until = backoff->until});
}

static void put_waiting(struct writing *writing, const struct waiting *waiting)
{
    put_item(writing,
             &(struct entry){.kind = ENTRY_WAITING,
                             .level = waiting->count,
                             .queued = waiting->queued,
                             .released = waiting->released,
                             .quota_use = waiting->quota_use,
                             .owner = one_line(writing, waiting->owner),
                             .accounting_group = one_line(writing, waiting->accounting_group),
                             .code = one_line(writing, waiting->code),
                             .reason = one_line(writing, waiting->reason),
                             .shape = waiting->shape,
                             .verdict = waiting->verdict});
}

static void put_running(struct writing *writing, const struct running *running)
{
    put_item(writing,
             &(struct entry){.kind = ENTRY_RUNNING,
                             .level = running->cpus,
                             .owner = one_line(writing, running->owner),
                             .accounting_group = one_line(writing, running->accounting_group)});
}

static void put_schedd(struct writing *writing, const struct schedd *schedd)
{
    if (!schedd->answered)
        put_item(writing, &(struct entry){.kind = ENTRY_SILENT,
                                          .schedd = one_line(writing, schedd->name),
                                          .reason = one_line(writing, schedd->reason)});
}

/* Only as a whole: what is done to its hosts is in the actions. */
static void put_booking(struct writing *writing, const struct booking_state *state)
{
    if (is_blank(state->node) && !same_text(state->code, CODE_FORGOTTEN))
        put_item(writing, &(struct entry){.kind = ENTRY_BOOKING,
                                          .level = state->idle_cpus,
                                          .booking = one_line(writing, state->booking),
                                          .code = one_line(writing, state->code),
                                          .reason = one_line(writing, state->reason),
                                          .window = state->window,
                                          .wanted_count = state->wanted,
                                          .ready_count = state->ready,
                                          .done_count = state->done,
                                          .needs_hand = state->needs_hand});
}

static void put_start(struct writing *writing, const struct start *start)
{
    const struct job *job = &start->job;
    const char *id = or_blank(is_blank(job->id) ? start->machine : job->id);
    struct entry row = {.kind = ENTRY_START,
                        .owner = one_line(writing, job->owner),
                        .accounting_group = one_line(writing, job->accounting_group),
                        .shape = job->shape,
                        .queued = job->queued,
                        .since = job->started,
                        .job = (int64_t)(hash_bytes(id, strlen(id)) % JOB_TAGS)};
    if (!is_new_start(writing->delta, &row))
        return;
    if (row.queued == 0)
        row.queued = queued_since_release(&writing->delta->day, &row, writing->time);
    put_row(writing, &row);
}

/* What they change shows in the clearing's or the booking's own row. */
static bool is_routine(const struct action *action, const struct cycle *cycle)
{
    if (action->verb != VERB_RENEW && action->verb != VERB_MARK && action->verb != VERB_KEEP)
        return false;
    return action->outcome == OUTCOME_DONE ||
           (action->outcome != OUTCOME_FAILED && !action_starts_clearing(action, cycle));
}

/* What was done to a machine happened once. The rest may come again in every cycle. */
static void put_action(struct writing *writing, const struct action *action)
{
    const bool undone = action->outcome == OUTCOME_FAILED || action->outcome == OUTCOME_SKIPPED;
    struct entry row = {.kind = ENTRY_ACTION,
                        .machine = one_line(writing, action->machine),
                        .owner = one_line(writing, action->reservations[PLACE_CLEARING].owner),
                        .accounting_group = one_line(
                            writing, action->reservations[PLACE_CLEARING].accounting_group),
                        .code = one_line(writing, action->code),
                        .reason = one_line(writing, action->reason),
                        .detail = undone ? one_line(writing, action->detail) : NULL,
                        .shape = awaited_size(&action->reservations[PLACE_CLEARING]),
                        .booking = one_line(writing, action->booked.booking),
                        .verb = action->verb,
                        .outcome = action->outcome};
    if (action->outcome == OUTCOME_DONE && !is_blank(action->machine))
        put_row(writing, &row);
    else
        put_item(writing, &row);
}

static void put_cycle(struct writing *writing, const struct plan *plan)
{
    struct entry row = {.kind = ENTRY_CYCLE,
                        .version = LEDGER_VERSION,
                        .host = one_line(writing, plan->cycle.host),
                        .dry_run = writing->dry_run,
                        .paused = plan->cycle.paused,
                        .defrag = plan->cycle.defrag,
                        .method = plan->totals.method,
                        .totals = plan->totals};
    for (size_t i = 0; i < plan->action_count; i++)
        row.routine += is_routine(&plan->actions[i], &plan->cycle);
    for (size_t i = 0; i < plan->clearing_count; i++) {
        if (has_ended(writing, &plan->clearings[i]))
            row.totals.clearing_cpus -= plan->clearings[i].idle_cpus;
    }
    put_row(writing, &row);
}

static void find_not_stopped(struct writing *writing, const struct plan *plan)
{
    for (size_t i = 0; i < plan->action_count; i++) {
        const struct action *action = &plan->actions[i];
        if ((action->verb == VERB_CANCEL || action->verb == VERB_UNRESERVE) &&
            action->outcome != OUTCOME_DONE && !is_for_booking(action))
            index_add(&writing->not_stopped, action->machine);
    }
}

static void put_end(struct writing *writing)
{
    const struct ledger_day *day = &writing->delta->day;
    for (size_t i = 0; i < day->standing_count; i++) {
        if (day->standing[i]->note != writing->delta->cycles) {
            begin_change(writing, day->standing[i]->entry.number);
            text_add(&writing->changes, "x");
        }
    }
    put_row(writing, &(struct entry){.kind = ENTRY_END, .changes = text_string(&writing->changes)});
}

int delta_write(struct delta *delta, const struct plan *plan, bool dry_run, FILE *file,
                struct arena *scratch, struct error *error)
{
    struct writing writing = {.delta = delta,
                              .file = file,
                              .scratch = scratch,
                              .time = plan->cycle.time,
                              .highest = delta->day.highest,
                              .dry_run = dry_run,
                              .not_stopped = {.arena = scratch},
                              .key = {.arena = scratch},
                              .changes = {.arena = scratch}};
    delta->cycles++;
    find_not_stopped(&writing, plan);
    put_cycle(&writing, plan);
    for (size_t i = 0; i < plan->schedd_count; i++)
        put_schedd(&writing, &plan->schedds[i]);
    for (size_t i = 0; i < plan->waiting_count; i++)
        put_waiting(&writing, &plan->waiting[i]);
    for (size_t i = 0; i < plan->running_count; i++)
        put_running(&writing, &plan->running[i]);
    for (size_t i = 0; i < plan->start_count; i++)
        put_start(&writing, &plan->starts[i]);
    for (size_t i = 0; i < plan->clearing_count; i++)
        put_clearing(&writing, &plan->clearings[i]);
    for (size_t i = 0; i < plan->action_count; i++)
        put_begun(&writing, &plan->actions[i], &plan->cycle);
    for (size_t i = 0; i < plan->backoff_count; i++)
        put_backoff(&writing, &plan->backoffs[i]);
    for (size_t i = 0; i < plan->booking_count; i++)
        put_booking(&writing, &plan->bookings[i]);
    for (size_t i = 0; i < plan->action_count; i++) {
        if (!is_routine(&plan->actions[i], &plan->cycle))
            put_action(&writing, &plan->actions[i]);
    }
    put_end(&writing);
    return arena_check(scratch, error) < 0 ? -1 : arena_check(&delta->day.arena, error);
}

void delta_free(struct delta *delta)
{
    ledger_day_free(&delta->day);
    *delta = (struct delta){0};
}
