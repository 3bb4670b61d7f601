/* Two ranges side by side. They may differ in length, so each figure is a mean or a rate. */
#include "page.h"

#include "base/units.h"
#include "report/words.h"

static double per_day(const struct report *report, double amount)
{
    return report->seconds > 0 ? amount * DAY / (double)report->seconds : 0;
}

static const char *covered(const struct report *report)
{
    return length_text(report, report->seconds);
}

static const char *dry_runs(const struct report *report)
{
    return percent_text(report, (double)report->dry_cycles / (double)report->cycles);
}

static const char *started(const struct report *report)
{
    return amount_text(report, per_day(report, (double)report->all_wide.count));
}

static const char *mean_wait(const struct report *report)
{
    return length_text(report, tally_mean_wait(&report->all_wide));
}

static const char *longest_wait(const struct report *report)
{
    return length_text(report, report->all_wide.waits > 0 ? report->all_wide.wait_max : -1);
}

/* A job that never starts has no wait to count, but it shows here. */
static const char *mean_queue(const struct report *report)
{
    return amount_text(report, per_day(report, report->all_wide.seconds) / DAY);
}

static const char *waiting_for_room(const struct report *report)
{
    return amount_text(report, per_day(report, tally_room_seconds(&report->all_wide)) / DAY);
}

static const char *waiting_for_quota(const struct report *report)
{
    return amount_text(report,
                       per_day(report, report->all_wide.job_seconds[VERDICT_LIMITED]) / DAY);
}

static const char *wide_share(const struct report *report)
{
    return percent_text(report, pool_share(report, report->core_seconds[USE_WIDE]));
}

static const char *clearing_idle(const struct report *report)
{
    return hours_text(report, per_day(report, report->core_seconds[USE_CLEARING]));
}

static const char *clearing_share(const struct report *report)
{
    return percent_text(report, pool_share(report, report->core_seconds[USE_CLEARING]));
}

static const char *idle_share(const struct report *report)
{
    const double busy = report->core_seconds[USE_WIDE] + report->core_seconds[USE_SMALL] +
                        report->core_seconds[USE_BACKFILL];
    return percent_text(report, pool_share(report, report->pool_core_seconds - busy));
}

static const struct {
    const char *name;
    const char *(*figure)(const struct report *report);
} rows[] = {
    {"time with cycles", covered},
    {"dry runs", dry_runs},
    {"wide jobs started a day", started},
    {"their mean wait", mean_wait},
    {"their longest wait", longest_wait},
    {"wide jobs waiting, on average", mean_queue},
    {"of those, for room", waiting_for_room},
    {"of those, for a quota or limit", waiting_for_quota},
    {"cores running wide jobs", wide_share},
    {"idle core-hours of clearing a day", clearing_idle},
    {"cores idle while clearing", clearing_share},
    {"cores idle for any cause", idle_share},
};

struct table comparison_table(const struct report *report)
{
    static const char *const headings[] = {"Figure", ">Earlier", ">This report", NULL};
    const struct report *const both[] = {report->earlier, report};
    struct table table = {.arena = report->arena, .headings = headings};
    table_text(&table, "first day");
    for (size_t i = 0; i < COUNT_OF(both); i++)
        table_text(&table, date_text(report->arena, "%F", both[i]->range.first));
    table_text(&table, "last day");
    for (size_t i = 0; i < COUNT_OF(both); i++)
        table_text(&table, date_text(report->arena, "%F", both[i]->range.last));
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        table_text(&table, rows[row].name);
        for (size_t i = 0; i < COUNT_OF(both); i++)
            table_text(&table, rows[row].figure(both[i]));
    }
    return table;
}
