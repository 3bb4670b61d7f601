/* The report's totals: the rows of the CSV summary, and the same for Prometheus. */
#include "formats.h"

#include "base/units.h"
#include "csv/writer.h"
#include "report/concerns.h"
#include "report/prometheus.h"

#include <math.h>

/* Prometheus wants base units, where people want hours and percent. */
struct unit {
    const char *csv_suffix, *prometheus_suffix;
    double csv_factor;
};

static const struct unit plain = {"", "", 1}, seconds = {"_seconds", "_seconds", 1},
                         core_time = {"_core_hours", "_core_seconds", 1.0 / HOUR},
                         gpu_time = {"_gpu_hours", "_gpu_seconds", 1.0 / HOUR},
                         job_time = {"_job_hours", "_job_seconds", 1.0 / HOUR},
                         share = {"_percent", "_ratio", 100};

struct figure {
    const char *name;
    const struct unit *unit;
    double value; /* NAN if it is not known: an empty cell, and no sample */
    const char *help;
};

struct figures {
    struct arena *arena;
    struct figure *items;
    size_t count;
    const char *labels; /* for Prometheus, or NULL */
};

static void put(struct figures *out, const char *name, const struct unit *unit, double value,
                const char *help)
{
    if (ARENA_PUSH(out->arena, out->items, out->count) != NULL)
        out->items[out->count - 1] = (struct figure){name, unit, value, help};
}

static double mean(int64_t sum, int64_t count)
{
    return count > 0 ? (double)sum / (double)count : NAN;
}

static void put_coverage(struct figures *out, const struct report *report)
{
    put(out, "begin_timestamp", &seconds, (double)report->range.begin,
        "When the report's first day began.");
    put(out, "end_timestamp", &seconds, (double)report->range.end, "When its last day ends.");
    put(out, "cycles", &plain, (double)report->cycles, "Cycles in the ledger.");
    put(out, "dry_run_cycles", &plain, (double)report->dry_cycles, "Cycles that were dry runs.");
    put(out, "damaged_cycles", &plain, (double)report->damaged_cycles,
        "Cycles that could not be read.");
    put(out, "covered", &seconds, (double)report->seconds, "Time that cycles stand for.");
    put(out, "gap", &seconds, (double)report->gap_seconds, "Time for which there is no cycle.");
    put(out, "paused", &seconds, (double)report->paused_seconds, "Time with pause_file in place.");
    put(out, "defrag_on", &seconds, (double)report->defrag_seconds, "Time with condor_defrag on.");
    put(out, "needs_a_hand", &plain, (double)concerns_find(report).count,
        "Things that need an administrator.");
    put(out, "failed_actions", &plain, (double)report->failed_actions, "Actions that failed.");
    put(out, "silent_schedds", &plain, (double)report->silent.count,
        "Schedds that did not answer in some cycle.");
}

static void put_cores(struct figures *out, const struct report *report)
{
    const double *used = report->core_seconds;
    put(out, "machines", &plain, (double)report->latest.totals.machines,
        "Machines at the last cycle.");
    put(out, "pool", &core_time, report->pool_core_seconds, "All cores, over the covered time.");
    put(out, "wide", &core_time, used[USE_WIDE], "Running wide jobs.");
    put(out, "small", &core_time, used[USE_SMALL], "Running other jobs.");
    put(out, "clearing_idle", &core_time, used[USE_CLEARING],
        "Idle while elbowroom or condor_defrag made room.");
    put(out, "clearing_idle", &share, pool_share(report, used[USE_CLEARING]),
        "The share of the pool that was idle while clearing.");
    put(out, "stranded_idle", &core_time, used[USE_STRANDED], "Idle for lack of memory.");
    put(out, "unwanted_idle", &core_time, used[USE_UNWANTED],
        "Idle with no waiting job that could use them.");
    put(out, "unmatched_idle", &core_time, used[USE_UNMATCHED], "Idle while awaiting a match.");
}

static void put_clearings(struct figures *out, const struct report *report)
{
    const struct result_sum *ours = report->ours;
    put(out, "clearings", &plain, (double)report->all_ours.count, "Clearings by elbowroom.");
    put(out, "clearings_taken", &plain, (double)ours[ENDING_TAKEN].count,
        "Clearings whose room a wide job took.");
    put(out, "clearings_unneeded", &plain, (double)ours[ENDING_UNNEEDED].count,
        "Clearings that were no longer needed.");
    put(out, "clearings_timed_out", &plain, (double)ours[ENDING_TIMED_OUT].count,
        "Clearings that timed out.");
    put(out, "clearings_unused", &plain, (double)ours[ENDING_UNUSED].count,
        "Clearings whose room was left unused.");
    put(out, "clearings_failed", &plain, (double)ours[ENDING_FAILED].count,
        "Clearings that failed.");
    put(out, "clearings_under_way", &plain, (double)ours[RESULT_UNDER_WAY].count,
        "Clearings still under way at the last cycle.");
    put(out, "clearings_lost", &plain, (double)ours[RESULT_LOST].count,
        "Clearings whose end was not seen.");
    put(out, "own_idle", &core_time, report->all_ours.idle_core_seconds,
        "Idle in elbowroom's clearings.");
    put(out, "other_drains", &plain, (double)report->all_others.count, "Drains by others.");
    put(out, "other_drains_idle", &core_time, report->all_others.idle_core_seconds,
        "Idle in drains by others.");
    put(out, "site_defrag_idle", &core_time, report->site_defrag.idle_core_seconds,
        "The part of that in drains by the site's own condor_defrag.");
    put(out, "room_expected_mean", &seconds, mean(report->expected_sum, report->forecasts),
        "How long room was expected to take, where it came.");
    put(out, "room_actual_mean", &seconds, mean(report->actual_sum, report->forecasts),
        "How long it took.");
}

static void put_wide(struct figures *out, const struct report *report)
{
    const struct tally *wide = &report->all_wide;
    put(out, "wide_jobs_started", &plain, (double)wide->count, "Wide jobs that started.");
    put(out, "wide_wait_mean", &seconds, mean(wide->wait_sum, wide->waits),
        "Their mean wait since they last became idle.");
    put(out, "wide_wait_max", &seconds, wide->waits > 0 ? (double)wide->wait_max : NAN,
        "Their longest wait.");
    put(out, "wide_jobs_waiting_peak", &plain, (double)wide->peak,
        "The most wide jobs waiting at once.");
    put(out, "wide_jobs_waiting", &plain, (double)wide->at_end,
        "Wide jobs waiting at the last cycle.");
    put(out, "wide_share", &share, pool_share(report, report->core_seconds[USE_WIDE]),
        "The share of the pool that ran wide jobs.");
    put(out, "wide_share_peak", &share, report->peak_wide_share, "That share at its highest.");
    put(out, "max_share", &share, fmin(1, report->latest.totals.max_share),
        "The max_share setting at the last cycle.");
    put(out, "wide_waiting_room", &job_time, tally_room_seconds(wide),
        "Time that wide jobs waited for room.");
    put(out, "wide_waiting_limited", &job_time, wide->job_seconds[VERDICT_LIMITED],
        "Time that they waited for a quota or limit.");
}

static struct figures figures_of_group(const struct report *report, const struct tally *group)
{
    struct figures out = {.arena = report->arena};
    put(&out, "group_wide_jobs_started", &plain, (double)group->count,
        "A group's wide jobs that started.");
    put(&out, "group_wide_wait_mean", &seconds, mean(group->wait_sum, group->waits),
        "Their mean wait since they last became idle.");
    put(&out, "group_wide_jobs_waiting", &plain, (double)group->at_end,
        "A group's wide jobs waiting at the last cycle.");
    put(&out, "group_wide_waiting_room", &job_time, tally_room_seconds(group),
        "Time that a group's wide jobs waited for room.");
    put(&out, "group_wide_waiting_limited", &job_time, group->job_seconds[VERDICT_LIMITED],
        "Time that they waited for a quota or limit.");
    put(&out, "group_clearings", &plain, (double)group->clearings, "Clearings for a group.");
    put(&out, "group_own_idle", &core_time, group->idle_core_seconds, "Idle in those clearings.");
    put(&out, "group_wide", &core_time, group_core_seconds(report, group),
        "Running a group's wide jobs.");
    put(&out, "group_below_quota", &seconds, group_below_quota_seconds(report, group),
        "Time that a group was below its quota while its wide jobs were blocked.");
    return out;
}

/* The same figures in the same order for every report. */
static struct figures figures_of(const struct report *report)
{
    struct figures out = {.arena = report->arena};
    put_coverage(&out, report);
    put_cores(&out, report);
    put_clearings(&out, report);
    put_wide(&out, report);
    put(&out, "backfill", &core_time, report->core_seconds[USE_BACKFILL],
        "Running jobs of backfill slots.");
    put(&out, "clearing_idle", &gpu_time, report->clearing_gpu_seconds,
        "GPUs idle beside the idle cores of clearings and drains.");
    put(&out, "booked_idle", &core_time, report->core_seconds[USE_BOOKED],
        "Idle for bookings and maintenance.");
    put(&out, "drained_idle", &core_time, use_core_seconds(report, USE_DRAINED),
        "Idle in administrators' drains.");
    put(&out, "closed_idle", &core_time, use_core_seconds(report, USE_CLOSED),
        "Idle on machines that took no job.");
    put(&out, "limited_idle", &core_time, use_core_seconds(report, USE_LIMITED),
        "Idle for a quota or limit.");
    put(&out, "claimed_idle", &core_time, use_core_seconds(report, USE_CLAIMED),
        "Idle in the slots of jobs that asked for fewer.");
    put(&out, "unseen_idle", &core_time, report->core_seconds[USE_UNSEEN],
        "Idle with no job seen for them, while a schedd did not answer.");
    put(&out, "stranded_idle", &gpu_time, stranded_gpu_seconds(report),
        "GPUs that jobs waited for, while CPU jobs had the cores or memory beside them.");
    return out;
}

static const char *value_cell(const struct figure *figure, char text[DECIMAL_SIZE])
{
    return isnan(figure->value) ? ""
                                : decimal_text(figure->value * figure->unit->csv_factor, 4, text);
}

void summary_write(const struct report *report, FILE *file)
{
    const struct figures figures = figures_of(report);
    const struct figures earlier =
        report->earlier != NULL ? figures_of(report->earlier) : (struct figures){0};
    for (size_t i = 0; i < figures.count; i++) {
        const struct figure *figure = &figures.items[i];
        char texts[2][DECIMAL_SIZE];
        const char *const cells[] = {
            arena_printf(report->arena, "%s%s", figure->name, figure->unit->csv_suffix),
            value_cell(figure, texts[0]),
            i < earlier.count ? value_cell(&earlier.items[i], texts[1]) : NULL};
        csv_write_row(file, cells, i < earlier.count ? 3 : 2, report->arena);
    }
}

/* Each list has the same figures, for one value of the labels. A name's samples must be together.
 */
static void write_gauges(const struct figures *lists, size_t count, FILE *file)
{
    for (size_t i = 0; count > 0 && !lists->arena->failed && i < lists->count; i++) {
        const struct figure *first = &lists->items[i];
        const char *name =
            arena_printf(lists->arena, "%s%s", first->name, first->unit->prometheus_suffix);
        size_t written = 0;
        for (const struct figures *list = lists; list < lists + count; list++) {
            if (isnan(list->items[i].value))
                continue;
            if (written++ == 0)
                prometheus_gauge(file, name, first->help);
            prometheus_sample(file, name, list->labels, list->items[i].value);
        }
    }
}

static void write_bookings(const struct report *report, FILE *file)
{
    static const char name[] = "booking_idle_core_seconds";
    const struct tallies *bookings = &report->bookings;
    if (bookings->count > 0)
        prometheus_gauge(file, name, "Idle for one booking.");
    for (const struct tally *at = bookings->items; at < bookings->items + bookings->count; at++)
        prometheus_sample(file, name, prometheus_label(report->arena, "booking", at->row.booking),
                          at->idle_core_seconds);
}

void prometheus_write(const struct report *report, FILE *file)
{
    const struct figures totals = figures_of(report);
    write_gauges(&totals, 1, file);
    write_bookings(report, file);
    struct figures *groups = arena_alloc(report->arena, report->groups.count, sizeof *groups);
    if (groups == NULL)
        return;
    for (size_t i = 0; i < report->groups.count; i++) {
        const struct tally *group = &report->groups.items[i];
        groups[i] = figures_of_group(report, group);
        groups[i].labels = prometheus_label(report->arena, "group", group_name(group));
    }
    write_gauges(groups, report->groups.count, file);
}
