/*
 * The last cycle for Prometheus. The daily report's metrics may lie in the same collector's
 * directory, so every name here starts with last_cycle, and none of theirs does.
 */
#include "status.h"

#include "base/text.h"
#include "report/prometheus.h"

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
    put(file, "last_cycle_other_drains", report->others[RESULT_UNDER_WAY].count,
        "Drains by others that were under way.");
    put_cores(report, file);
}

void status_write_prometheus(const struct last_cycle *last, FILE *file)
{
    const struct report *report = &last->report;
    put(file, "last_cycle_timestamp_seconds", report->latest.time,
        "When the last cycle in the ledger ran; 0 if none has.");
    put(file, "last_cycle_lease_seconds", last->lease,
        "The lease setting: with no cycle for this long, cycles have stopped.");
    put(file, "last_cycle_failed", last->failed.time != 0,
        "1 if a later cycle failed before it reached the ledger.");
    put(file, "last_cycle_needs_a_hand", (int64_t)last->concerns.count,
        "Things that need an administrator.");
    if (report->latest.time != 0)
        put_pool(report, file);
}
