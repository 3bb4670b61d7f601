/* The last cycle for people. */
#include "status.h"

#include "base/child.h"
#include "base/text.h"
#include "base/units.h"
#include "stream/table.h"

#include <stdlib.h>

#define WIDTH 100

/* With a cycle each minute, the last one is never this old. */
#define OLD_SECONDS (3 * MINUTE)

/* For each topic of what needs a hand. The report's CSV table has them all. */
#define CONCERN_LIMIT 10

static void write_wrapped(const struct report *report, const char *margin, const char *text,
                          FILE *file)
{
    fputs(margin, file);
    print_wrapped(file, readable(report->arena, text), text_width(margin), WIDTH);
}

/* The widest cell pads every row, so a name that no line could hold loses its end. */
static const char *name_cell(const struct report *report, const char *name)
{
    return abridged(report->arena, name, WIDTH);
}

static void write_table(const char *heading, const struct table *table, FILE *file)
{
    fprintf(file, "\n%s\n", heading);
    if (table->cell_count == 0)
        fputs("None.\n", file);
    else
        table_print(table, file);
}

static void write_cycle(const struct last_cycle *last, FILE *file)
{
    const struct report *report = &last->report;
    const struct entry *cycle = &report->latest;
    struct text text = {.arena = report->arena};
    text_printf(&text, "%s: the last %scycle ran %s ago, at %s", health_words[last->health],
                last->failed.time != 0 ? "recorded " : "",
                length_text(report, last->now - cycle->time),
                local_text(report->arena, "%F %T %Z", cycle->time));
    if (!is_blank(cycle->host))
        text_printf(&text, ", on %s", cycle->host);
    text_add(&text, ".");
    write_wrapped(report, "", text_string(&text), file);
    if (last->now - cycle->time >= OLD_SECONDS)
        fprintf(file, "The figures below are %s old.\n",
                length_text(report, last->now - cycle->time));
    if (cycle->dry_run)
        fputs("It was a dry run, and changed nothing.\n", file);
    text_clear(&text);
    if (cycle->method != METHOD_NONE)
        text_printf(&text, "The method is %s. ", method_words[cycle->method]);
    if (cycle->method == METHOD_DEFRAG && cycle->defrag != DAEMON_UNKNOWN)
        text_printf(&text, "condor_defrag was %s. ", daemon_state_words[cycle->defrag]);
    text_printf(&text, "%s, %s: %s running wide jobs, %s idle while clearing",
                counted(report, cycle->totals.machines, "machine"),
                counted(report, cycle->totals.cpus, "core"),
                count_text(report, (int64_t)report->core_seconds[USE_WIDE]),
                count_text(report, (int64_t)report->core_seconds[USE_CLEARING]));
    if (report->bookings.count > 0 || report->core_seconds[USE_BOOKED] > 0)
        text_printf(&text, ", %s idle for bookings",
                    count_text(report, (int64_t)report->core_seconds[USE_BOOKED]));
    text_add(&text, ".");
    write_wrapped(report, "", text_string(&text), file);
    const struct totals *totals = &cycle->totals;
    if (totals->old_conf_machines > 0)
        fprintf(file,
                "Another release's execute.conf is on %s: upgrade elbowroom-execute there, and run "
                "condor_reconfig.\n",
                counted(report, totals->old_conf_machines, "machine"));
    if (totals->unready_machines > totals->old_conf_machines && !pool_is_unready(totals))
        fprintf(file, "No room is made on %s without execute.conf.\n",
                counted(report, totals->unready_machines - totals->old_conf_machines, "machine"));
}

static void write_concerns(const struct report *report, const char *heading,
                           struct concerns concerns, FILE *file)
{
    const struct concern *items = concerns.items;
    fprintf(file, "\n%s\n%s", heading, concerns.count == 0 ? "Nothing.\n" : "");
    for (size_t i = 0, first = 0; i < concerns.count; i++) {
        if (items[i].topic != items[first].topic)
            first = i;
        if (i - first < CONCERN_LIMIT)
            write_wrapped(
                report, "* ",
                arena_printf(report->arena, "%s: %s", items[i].topic->term.phrase, items[i].text),
                file);
        else if (i + 1 == concerns.count || items[i + 1].topic != items[i].topic)
            fprintf(file, "  ... and %zu more\n", i + 1 - first - CONCERN_LIMIT);
    }
}

static void write_actions(const struct last_cycle *last, FILE *file)
{
    static const char *const headings[] = {"Action", "Machine", "Outcome", NULL};
    struct table table = {.arena = last->report.arena, .headings = headings};
    for (const struct entry *row = last->actions; row < last->actions + last->action_count; row++) {
        table_printf(&table, "%s%s%s", verb_words[row->verb], is_blank(row->booking) ? "" : " for ",
                     or_blank(row->booking));
        table_text(&table, name_cell(&last->report, row->machine));
        table_text(&table, outcome_words[row->outcome]);
    }
    if (last->action_count > 0)
        write_table("ACTIONS OF THAT CYCLE", &table, file);
}

/* "14:05, in 25m" */
static const char *time_text(const struct last_cycle *last, int64_t time)
{
    const struct report *report = &last->report;
    return arena_printf(report->arena, time >= last->now ? "%s, in %s" : "%s, %s ago",
                        clock_text(report, time), length_text(report, llabs(time - last->now)));
}

static void write_clearings(const struct last_cycle *last, FILE *file)
{
    static const char *const headings[] = {"Machine", "For", "Began", "Free", "Due", NULL};
    const struct report *report = &last->report;
    struct table table = {.arena = report->arena, .headings = headings};
    size_t count = 0;
    const struct entry *rows = last_cycle_rows(last, ENTRY_CLEARING, &count);
    for (size_t i = 0; i < count; i++) {
        const struct entry *row = &rows[i];
        if (row->ended != 0)
            continue;
        table_text(&table, name_cell(report, row->machine));
        table_text(&table, name_cell(report, purpose_text(report, row)));
        table_text(&table, clock_text(report, row->since));
        table_text(&table, row->progress.needed > 0 ? progress_words(report->arena, row->progress)
                                                    : counted(report, row->level, "core"));
        if (row->ready != 0)
            table_printf(&table, "ready since %s", clock_text(report, row->ready));
        else
            table_text(&table, row->due != 0 ? time_text(last, row->due) : "");
    }
    write_table("CLEARINGS AND DRAINS", &table, file);
}

static const char *backoff_text(const struct last_cycle *last, const struct entry *row)
{
    const struct report *report = &last->report;
    if (is_blank(row->owner))
        return arena_printf(report->arena, "%s is left alone until %s: its last clearing %s (%s).",
                            or_blank(row->machine), time_text(last, row->until),
                            row->ending == ENDING_TIMED_OUT ? "was too slow" : "failed",
                            is_blank(row->code) ? ending_words[row->ending] : row->code);
    return arena_printf(report->arena, "%s is backed off until %s: the room on %s went unused%s.",
                        row->owner, time_text(last, row->until), or_blank(row->machine),
                        row->level > 1 ? arena_printf(report->arena, ", which makes %s",
                                                      counted(report, row->level, "failure"))
                                       : "");
}

static void write_backoffs(const struct last_cycle *last, FILE *file)
{
    struct arena *arena = last->report.arena;
    size_t count = 0;
    const struct entry *rows = last_cycle_rows(last, ENTRY_BACKOFF, &count);
    if (count > 0)
        fputs("\nBACKOFFS\n", file);
    for (size_t i = 0; i < count; i++) {
        const char *name = or_blank(is_blank(rows[i].owner) ? rows[i].machine : rows[i].owner);
        struct command lift = {.arena = arena};
        command_add(&lift, "elbowroom", "lift");
        if (starts_with(name, "-"))
            command_add(&lift, "--");
        command_add(&lift, name);
        write_wrapped(&last->report, "* ", backoff_text(last, &rows[i]), file);
        fprintf(file, "  To end it now: %s\n", readable(arena, command_text(&lift)));
    }
}

static void write_bookings(const struct report *report, FILE *file)
{
    static const char *const headings[] = {"Booking", ">Idle cores", "State", NULL};
    struct table table = {.arena = report->arena, .headings = headings, .width = WIDTH};
    for (size_t i = 0; i < report->bookings.count; i++) {
        const struct entry *row = &report->bookings.items[i].row;
        table_text(&table, row->booking);
        table_number(&table, row->level);
        if (is_trouble(row->code, row->needs_hand))
            table_printf(&table, "%s; see above", row->code);
        else
            table_printf(&table, "%s: %s", row->code, row->reason);
    }
    if (report->bookings.count > 0)
        write_table("BOOKINGS", &table, file);
}

static int oldest_first(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    const int64_t order =
        left->queued != right->queued ? left->queued - right->queued : left->number - right->number;
    return (order > 0) - (order < 0);
}

static void write_waiting(const struct last_cycle *last, FILE *file)
{
    static const char *const headings[] = {"Whose", ">Jobs", ">Oldest", "Verdict", NULL};
    const struct report *report = &last->report;
    struct table table = {.arena = report->arena, .headings = headings, .width = WIDTH};
    size_t count = 0;
    struct entry *rows = last_cycle_rows(last, ENTRY_WAITING, &count);
    if (count > 0)
        qsort(rows, count, sizeof *rows, oldest_first);
    for (size_t i = 0; i < count; i++) {
        const struct entry *row = &rows[i];
        table_text(&table, name_cell(report, demand_text(report, row)));
        table_text(&table, count_text(report, row->level));
        table_text(&table,
                   length_text(report, row->queued == 0 ? -1 : report->latest.time - row->queued));
        if (row->verdict == VERDICT_LIMITED)
            table_printf(&table, "%s: %s", verdict_words[row->verdict], or_blank(row->reason));
        else
            table_text(&table, verdict_words[row->verdict]);
    }
    write_table("WIDE JOBS WAITING", &table, file);
}

void status_write_text(const struct last_cycle *last, FILE *file)
{
    const struct report *report = &last->report;
    if (report->latest.time == 0)
        fprintf(file, "%s: cycles fail, and the ledger shows none.\n", health_words[last->health]);
    else
        write_cycle(last, file);
    write_concerns(report, "NEEDS A HAND", last->faults, file);
    if (last->notices.count > 0)
        write_concerns(report, "WORTH KNOWING", last->notices, file);
    if (report->latest.time == 0)
        return;
    write_actions(last, file);
    write_clearings(last, file);
    write_backoffs(last, file);
    write_bookings(report, file);
    write_waiting(last, file);
}
