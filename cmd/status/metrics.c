/*
 * The last cycle for Prometheus. The daily report's metrics may lie in the same collector's
 * directory, so every name here starts with last_cycle, and none of theirs does.
 */
#include "status.h"

#include "base/text.h"
#include "report/prometheus.h"

#include <sys/param.h>

static void put(FILE *file, const char *name, int64_t value, const char *help)
{
    prometheus_gauge(file, name, help);
    prometheus_sample(file, name, NULL, (double)value);
}

static void put_cores(const struct report *report, FILE *file)
{
    prometheus_gauge(file, "last_cycle_cores", "The pool's cores, by what they were doing.");
    for (size_t use = 0; use < USES; use++)
        prometheus_sample(file, "last_cycle_cores",
                          prometheus_label(report->arena, "use", use_terms[use].word),
                          report->core_seconds[use]);
}

static const char *group_label(const struct report *report, size_t group)
{
    return prometheus_label(report->arena, "group", group_name(&report->groups.items[group]));
}

static void put_groups(const struct report *report, FILE *file)
{
    const struct tally *groups = report->groups.items;
    prometheus_gauge(file, "last_cycle_waiting_jobs", "Wide jobs waiting.");
    for (size_t i = 0; i < report->groups.count; i++) {
        for (size_t verdict = VERDICT_FITS; verdict < VERDICTS; verdict++)
            prometheus_sample(
                file, "last_cycle_waiting_jobs",
                arena_printf(report->arena, "%s,%s", group_label(report, i),
                             prometheus_label(report->arena, "verdict", verdict_words[verdict])),
                groups[i].job_seconds[verdict]);
    }
    prometheus_gauge(file, "last_cycle_oldest_wait_seconds",
                     "How long the oldest of them had waited.");
    for (size_t i = 0; i < report->groups.count; i++) {
        const int64_t queued = groups[i].oldest_queued;
        prometheus_sample(file, "last_cycle_oldest_wait_seconds", group_label(report, i),
                          queued == 0 ? 0 : (double)MAX(0, report->latest.time - queued));
    }
    prometheus_gauge(file, "last_cycle_clearings", "Clearings under way.");
    for (size_t i = 0; i < report->groups.count; i++)
        prometheus_sample(file, "last_cycle_clearings", group_label(report, i),
                          (double)groups[i].under_way);
}

static void put_bookings(const struct report *report, FILE *file)
{
    static const char *const gauges[][2] = {
        {"last_cycle_booking_in_trouble", "1 if it needs a hand, cannot be met or will be late."},
        {"last_cycle_booking_idle_cores", "Free cores that it holds."},
        {"last_cycle_booking_wanted", "Its hosts, or its rooms for one job."},
        {"last_cycle_booking_ready", "Those that are ready."},
        {"last_cycle_booking_done", "Hosts whose maintenance is done."}};
    for (size_t gauge = 0; gauge < COUNT_OF(gauges); gauge++) {
        prometheus_gauge(file, gauges[gauge][0], gauges[gauge][1]);
        for (size_t i = 0; i < report->bookings.count; i++) {
            const struct entry *row = &report->bookings.items[i].row;
            const int64_t values[COUNT_OF(gauges)] = {is_trouble(row->code, row->needs_hand),
                                                      row->level, row->wanted_count,
                                                      row->ready_count, row->done_count};
            prometheus_sample(file, gauges[gauge][0],
                              prometheus_label(report->arena, "booking", row->booking),
                              (double)values[gauge]);
        }
    }
    bool bad_file = false;
    for (size_t i = 0; i < report->troubles.count; i++)
        bad_file |= is_blank(report->troubles.items[i].row.booking);
    put(file, "last_cycle_bad_bookings_file", bad_file, "1 if bookings.ini cannot be used.");
}

static void put_pool(const struct report *report, FILE *file)
{
    put(file, "last_cycle_dry_run", report->latest.dry_run, "1 if it was a dry run.");
    put(file, "last_cycle_paused", report->latest.paused, "1 if pause_file was in place.");
    put(file, "last_cycle_failed_actions", report->failed_actions, "Its actions that failed.");
    put(file, "last_cycle_silent_schedds", (int64_t)report->silent.count,
        "Schedds that did not answer.");
    put(file, "last_cycle_failed_clearings", report->ours[ENDING_FAILED].count,
        "Clearings that failed within the last lease.");
    put(file, "last_cycle_machines", report->latest.totals.machines, "Machines in the pool.");
    put(file, "last_cycle_old_conf_machines", report->latest.totals.old_conf_machines,
        "Machines with the execute.conf of another release.");
    put(file, "last_cycle_other_drains", report->others[RESULT_UNDER_WAY].count,
        "Drains by others that were under way.");
    put_cores(report, file);
    put_groups(report, file);
    put_bookings(report, file);
}

/* One machine may hold several backoffs of one submitter, and no two samples may be alike. */
static void put_backoffs(const struct last_cycle *last, FILE *file)
{
    static const char name[] = "last_cycle_backoff_until_seconds";
    struct arena *arena = last->report.arena;
    size_t count = 0;
    const struct entry *rows = last_cycle_rows(last, ENTRY_BACKOFF, &count);
    int64_t *until = arena_alloc(arena, count, sizeof *until);
    struct index labels = {.arena = arena};
    for (size_t i = 0; until != NULL && i < count; i++) {
        const size_t number = index_add(
            &labels, arena_printf(arena, "%s,%s,%s",
                                  prometheus_label(arena, "submitter", or_blank(rows[i].owner)),
                                  prometheus_label(arena, "machine", or_blank(rows[i].machine)),
                                  prometheus_label(arena, "cause", or_blank(rows[i].code))));
        if (number != NOT_FOUND)
            until[number] = MAX(until[number], rows[i].until);
    }
    put(file, "last_cycle_backoffs", (int64_t)labels.count, "Backoffs of submitters and machines.");
    prometheus_gauge(file, name, "When a backoff ends; with no submitter, it is the machine's.");
    for (size_t i = 0; i < labels.count; i++)
        prometheus_sample(file, name, labels.entries[i].key, (double)until[i]);
}

void status_write_prometheus(const struct last_cycle *last, FILE *file)
{
    const struct report *report = &last->report;
    put(file, "last_cycle_state", last->health, "0 for OK, 1 for WARNING, 2 for CRITICAL.");
    put(file, "last_cycle_timestamp_seconds", report->latest.time,
        "When the last cycle in the ledger ran; 0 if none has.");
    put(file, "last_cycle_lease_seconds", last->lease,
        "The lease setting: with no cycle for this long, cycles have stopped.");
    put(file, "last_cycle_failed", last->failed.time != 0,
        "1 if a later cycle failed before it reached the ledger.");
    put(file, "last_cycle_needs_a_hand", (int64_t)last->faults.count,
        "Things that need an administrator.");
    if (report->latest.time == 0)
        return;
    put_pool(report, file);
    put_backoffs(last, file);
}
