#include "failure.h"
#include "status.h"

#include "base/text.h"
#include "base/units.h"
#include "report/clearings.h"
#include "report/sums.h"

#include <unistd.h>

const char *const health_words[] = {"OK", "WARNING", "CRITICAL", "UNKNOWN"};

/* Which cycle is the last shows only afterwards, and by then its rows are gone. */
struct done_actions {
    struct arena arena;
    struct entry *rows;
    size_t count;
};

static int keep_done_actions(void *context, struct ledger_day *day, struct error *error)
{
    struct done_actions *done = context;
    arena_reset(&done->arena);
    done->rows = NULL;
    done->count = 0;
    for (const struct entry *row = day->rows; row < day->rows + day->row_count; row++) {
        if (row->kind == ENTRY_ACTION && row->number == 0 &&
            ARENA_PUSH(&done->arena, done->rows, done->count) != NULL)
            done->rows[done->count - 1] = *row;
    }
    return arena_check(&done->arena, error);
}

static void add_action(struct last_cycle *last, const struct entry *row)
{
    if (ARENA_PUSH(last->report.arena, last->actions, last->action_count) != NULL)
        last->actions[last->action_count - 1] = *row;
}

static int read_date(struct last_cycle *last, int64_t date, struct error *error)
{
    struct report *report = &last->report;
    const char *path = ledger_day_path(report->arena, report->directory, date * DAY);
    int descriptor = -1;
    int status = ledger_day_open(path, &descriptor, report->arena, error);
    if (status <= 0)
        return status;
    struct done_actions done = {0};
    ledger_day_free(&last->day);
    last->day.until = last->now;
    status = ledger_day_read(&last->day, descriptor, path, keep_done_actions, &done, error);
    close(descriptor);
    for (size_t i = 0; i < done.count; i++)
        add_action(last, &done.rows[i]);
    arena_free(&done.arena);
    if (last->day.damaged > 0)
        report->first_damage = arena_printf(report->arena, "%s:%ld", path, last->day.first_damaged);
    report->damaged_cycles += last->day.damaged;
    return status;
}

/* The ledger does not repeat a reason each time that its figures change. */
static void date_old_figures(const struct report *report, struct entry *row)
{
    const char **words = row->kind == ENTRY_ACTION ? &row->detail : &row->reason;
    if (row->outdated)
        *words = arena_printf(report->arena, "as of %s, %s", clock_text(report, row->time),
                              or_blank(*words));
}

/* The cycle counts for one second, so the report's core-seconds are cores, and job-seconds jobs. */
static int sum_last_cycle(struct last_cycle *last, struct error *error)
{
    struct report *report = &last->report;
    const struct ledger_day *day = &last->day;
    const struct cycle_time timing = {.time = day->cycle.time, .until = day->cycle.time + 1};
    int64_t date = 0;
    if (date_parse("today", timing.time, &date, error) < 0 ||
        range_set(&report->range, date, date, error) < 0)
        return -1;
    report->latest = day->cycle;
    struct visit visit = {.report = report,
                          .number = 1,
                          .time = timing.time,
                          .when = {timing.time, timing.until},
                          .counts = true,
                          .last = true};
    struct open_clearings clearings = {.report = report};
    for (size_t i = 0; i < day->standing_count; i++) {
        struct item *item = day->standing[i];
        date_old_figures(report, &item->entry);
        if (item->entry.kind == ENTRY_ACTION)
            add_action(last, &item->entry);
        if (item->entry.kind != ENTRY_CLEARING)
            sum_row(&visit, &item->entry, &item->note);
        else if (item->entry.ended == 0 || last->now - item->entry.ended <= last->lease)
            open_clearings_add(&clearings, item, &timing, 1);
    }
    sum_cycle(&visit, day);
    tally_find_group(report, &(struct entry){0}); /* so that a quiet pool has metrics of 0 */
    const int status = open_clearings_close(&clearings, NEVER, error);
    sums_finish(report);
    return status;
}

static void add_concern(struct last_cycle *last, struct concern concern)
{
    struct concerns *concerns = concern.topic->is_fault ? &last->faults : &last->notices;
    if (ARENA_PUSH(last->report.arena, concerns->items, concerns->count) != NULL)
        concerns->items[concerns->count - 1] = concern;
}

static const char *stopped_text(const struct last_cycle *last)
{
    const struct report *report = &last->report;
    if (report->latest.time == 0)
        return "no cycle has been recorded yet";
    return arena_printf(report->arena, "none was recorded for %s%s",
                        length_text(report, last->now - report->latest.time),
                        last->failed.time != 0 ? "" : "; check cron or the timer");
}

/* `unread` is why no cycle can be read from the ledger, or NULL. */
static void find_concerns(struct last_cycle *last, const char *unread)
{
    static const struct topic stopped = {{"stopped", "Cycles have stopped"}, true};
    static const struct topic failed = {{"failed-cycle", "Failed cycle"}, true};
    const struct report *report = &last->report;
    const bool has_stopped =
        report->latest.time == 0 || last->now - report->latest.time > last->lease;
    if (has_stopped)
        add_concern(last, (struct concern){.topic = &stopped,
                                           .text = unread != NULL ? unread : stopped_text(last)});
    if (last->failed.time != 0)
        add_concern(last, (struct concern){.topic = &failed,
                                           .text = arena_printf(
                                               report->arena, "%s ago: %s",
                                               length_text(report, last->now - last->failed.time),
                                               last->failed.message)});
    const struct concerns others = concerns_find(report);
    for (size_t i = 0; i < others.count; i++)
        add_concern(last, others.items[i]);
    last->health = has_stopped              ? HEALTH_CRITICAL
                   : last->faults.count > 0 ? HEALTH_WARNING
                                            : HEALTH_OK;
}

static int read_ledger(struct last_cycle *last, struct error *error)
{
    struct report *report = &last->report;
    struct ledger_dates dates;
    if (ledger_list_dates(&dates, report->directory, report->arena, error) < 0)
        return -1;
    for (size_t i = dates.count; i-- > 0 && last->day.cycle.time == 0;) {
        if (dates.items[i] <= last->now / DAY && read_date(last, dates.items[i], error) < 0)
            return -1;
    }
    if (last->day.cycle.time == 0 && report->first_damage != NULL)
        return fail(error, "%s: the ledger is damaged, and no cycle can be read",
                    report->first_damage);
    return last->day.cycle.time != 0 ? sum_last_cycle(last, error) : 0;
}

int last_cycle_read(struct last_cycle *last, struct error *error)
{
    struct report *report = &last->report;
    struct error problem;
    report->one_cycle = true;
    if (failure_find(&last->failed, report->directory, last->now, report->arena, error) < 0)
        return -1;
    const char *unread =
        read_ledger(last, &problem) < 0 ? arena_strdup(report->arena, problem.message) : NULL;
    if (last->failed.time < report->latest.time)
        last->failed.time = 0;
    if (unread != NULL && last->failed.time == 0)
        return fail(error, "%s", unread);
    if (report->latest.time == 0 && last->failed.time == 0)
        return fail(error, "%s holds no cycle up to %s; does cron run `elbowroom cycle`?",
                    report->directory, format_utc(report->arena, last->now));
    find_concerns(last, unread);
    return arena_check(report->arena, error);
}

struct entry *last_cycle_rows(const struct last_cycle *last, enum entry_kind kind, size_t *count)
{
    struct entry *rows = NULL;
    size_t found = 0;
    for (size_t i = 0; i < last->day.standing_count; i++) {
        const struct entry *row = &last->day.standing[i]->entry;
        if (row->kind == kind && ARENA_PUSH(last->report.arena, rows, found) != NULL)
            rows[found - 1] = *row;
    }
    *count = found;
    return rows;
}

void last_cycle_free(struct last_cycle *last)
{
    report_free(&last->report);
    ledger_day_free(&last->day);
}
