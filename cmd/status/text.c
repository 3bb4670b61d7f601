/* The last cycle for people. */
#include "status.h"

#include "base/text.h"
#include "stream/table.h"

#include <inttypes.h>
#include <stdlib.h>

#define WIDTH 100

/* For each topic of what needs a hand. The report's CSV table has them all. */
#define CONCERN_LIMIT 10

static void write_wrapped(const struct report *report, const char *margin, const char *text,
                          FILE *file)
{
    fputs(margin, file);
    print_wrapped(file, printable(report->arena, text), text_width(margin), WIDTH);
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
    text_printf(&text, "%s: the last cycle ran %s ago, at %s", health_words[last->health],
                length_text(report, last->now - cycle->time),
                local_text(report->arena, "%F %T %Z", cycle->time));
    if (!is_blank(cycle->host))
        text_printf(&text, ", on %s", cycle->host);
    text_add(&text, ".");
    write_wrapped(report, "", text_string(&text), file);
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

static void write_concerns(const struct last_cycle *last, FILE *file)
{
    const struct concern *items = last->concerns.items;
    fprintf(file, "\nNEEDS A HAND\n%s", last->concerns.count == 0 ? "Nothing.\n" : "");
    for (size_t i = 0, first = 0; i < last->concerns.count; i++) {
        if (items[i].topic != items[first].topic)
            first = i;
        if (i - first < CONCERN_LIMIT)
            write_wrapped(&last->report, "* ",
                          arena_printf(last->report.arena, "%s: %s", items[i].topic->term.phrase,
                                       items[i].text),
                          file);
        else if (i + 1 == last->concerns.count || items[i + 1].topic != items[i].topic)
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
        table_text(&table, row->machine);
        table_text(&table, outcome_words[row->outcome]);
    }
    if (last->action_count > 0)
        write_table("ACTIONS OF THAT CYCLE", &table, file);
}

static const char *due_text(const struct last_cycle *last, const struct entry *row)
{
    const struct report *report = &last->report;
    if (row->ready != 0)
        return arena_printf(report->arena, "ready since %s", clock_text(report, row->ready));
    if (row->expected == 0)
        return "";
    return arena_printf(report->arena, row->expected >= last->now ? "%s, in %s" : "%s, %s late",
                        clock_text(report, row->expected),
                        length_text(report, llabs(row->expected - last->now)));
}

static void write_clearings(const struct last_cycle *last, FILE *file)
{
    static const char *const headings[] = {"Machine", "For", "Began", ">Free cores", "Due", NULL};
    const struct report *report = &last->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = 0; i < last->day.standing_count; i++) {
        const struct entry *row = &last->day.standing[i]->entry;
        if (row->kind != ENTRY_CLEARING || row->ended != 0)
            continue;
        table_text(&table, row->machine);
        table_text(&table, purpose_text(report, row));
        table_text(&table, clock_text(report, row->since));
        if (row->shape.cpus > 0)
            table_printf(&table, "%" PRId64 " of %" PRId64, row->level, row->shape.cpus);
        else
            table_number(&table, row->level);
        table_text(&table, due_text(last, row));
    }
    write_table("CLEARINGS AND DRAINS", &table, file);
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
    struct entry *rows = NULL;
    size_t count = 0;
    for (size_t i = 0; i < last->day.standing_count; i++) {
        const struct entry *row = &last->day.standing[i]->entry;
        if (row->kind == ENTRY_WAITING && ARENA_PUSH(report->arena, rows, count) != NULL)
            rows[count - 1] = *row;
    }
    if (count > 0)
        qsort(rows, count, sizeof *rows, oldest_first);
    for (size_t i = 0; i < count; i++) {
        const struct entry *row = &rows[i];
        table_text(&table, demand_text(report, row));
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
    if (last->report.latest.time == 0) {
        fprintf(file, "%s: every cycle so far has failed.\n", health_words[last->health]);
        write_concerns(last, file);
        return;
    }
    write_cycle(last, file);
    write_concerns(last, file);
    write_actions(last, file);
    write_clearings(last, file);
    write_bookings(&last->report, file);
    write_waiting(last, file);
}
