/* What the page says, section by section. */
#include "page.h"

#include "base/text.h"
#include "base/units.h"
#include "report/concerns.h"
#include "report/cycle_times.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void add_concern_lines(struct page *page, const void *items, size_t first, size_t end)
{
    const struct concern *concerns = items;
    for (size_t i = first; i < end; i++)
        page_add(page, (struct block){.type = BLOCK_CONCERN,
                                      .text = concerns[i].text,
                                      .label = concerns[i].topic->term.phrase});
}

static void add_concerns(struct page *page)
{
    const struct concerns concerns = concerns_find(page->report);
    page_add_heading(page, "Needs a hand");
    if (concerns.count == 0)
        page_add_paragraph(page, "Nothing.");
    for (size_t first = 0, count = 0; first < concerns.count; first += count) {
        const struct concern *items = &concerns.items[first];
        for (count = 1; first + count < concerns.count && items[count].topic == items->topic;)
            count++;
        page_add_list(page, &(struct page_list){add_concern_lines, items, count,
                                                page->concern_limit, "attention"});
    }
}

static void describe_cost(struct text *text, const struct report *report)
{
    const double idle = report->core_seconds[USE_CLEARING];
    const struct result_sum *defrag = &report->site_defrag, *drains = &report->administrators;
    const int64_t others = report->all_others.count - defrag->count - drains->count;
    const double others_idle = report->all_others.idle_core_seconds - defrag->idle_core_seconds -
                               drains->idle_core_seconds;
    if (idle == 0 && report->all_ours.count + defrag->count + others == 0) {
        text_add(text, report->core_seconds[USE_BOOKED] > 0 || drains->count > 0
                           ? "No machine was cleared or drained for a waiting job."
                           : "No machine was cleared or drained.");
        return;
    }
    text_printf(text, "Making room left %s core-hours idle, %s of the pool.",
                hours_text(report, idle), percent_text(report, pool_share(report, idle)));
    if (defrag->count > 0)
        text_printf(text, " The site's own condor_defrag cost %s of them, in %s.",
                    hours_text(report, defrag->idle_core_seconds),
                    counted(report, defrag->count, "drain"));
    if (others > 0 && others_idle > 0)
        text_printf(text, " Others caused %s of them, in %s.", hours_text(report, others_idle),
                    counted(report, others, "drain"));
    if (report->all_ours.count > 0)
        text_printf(text, " Of elbowroom's %s, wide jobs took %s.",
                    counted(report, report->all_ours.count, "clearing"),
                    count_text(report, report->ours[ENDING_TAKEN].count));
}

static void add_other_cost(struct page *page, enum use use, const char *cause)
{
    const struct report *report = page->report;
    const double idle = report->core_seconds[use];
    if (idle > 0)
        page_add_paragraph(
            page,
            arena_printf(report->arena,
                         "Apart from that, %s left %s core-hours idle, %s of the pool.", cause,
                         hours_text(report, idle), percent_text(report, pool_share(report, idle))));
}

static void add_gpus(struct page *page)
{
    const struct report *report = page->report;
    if (report->clearing_gpu_seconds > 0)
        page_add_paragraph(
            page, arena_printf(report->arena,
                               "Beside the cores of clearings and drains, %s GPU-hours stood idle.",
                               hours_text(report, report->clearing_gpu_seconds)));
    if (stranded_gpu_seconds(report) > 0)
        page_add_paragraph(
            page,
            arena_printf(report->arena,
                         "%s GPU-hours were stranded: jobs waited for those GPUs, while CPU jobs "
                         "had the cores or memory beside them.",
                         hours_text(report, stranded_gpu_seconds(report))));
}

static void describe_gain(struct text *text, const struct report *report)
{
    const struct tally *wide = &report->all_wide;
    text_printf(text, "%s started",
                wide->count == 0 ? "No wide job" : counted(report, wide->count, "wide job"));
    if (wide->waits > 0)
        text_printf(text, ", after a mean wait of %s", length_text(report, tally_mean_wait(wide)));
    text_printf(text, ". At the last cycle, %s %s waiting",
                wide->at_end == 0 ? "none" : count_text(report, wide->at_end),
                wide->at_end > 1 ? "were" : "was");
    if (wide->at_end > 0 && wide->oldest_queued != 0 && wide->oldest_queued < report->latest.time)
        text_printf(text, ", %sfor %s", wide->at_end > 1 ? "the oldest " : "",
                    length_text(report, report->latest.time - wide->oldest_queued));
    text_add(text, ".");
    if (wide->job_seconds[VERDICT_LIMITED] > 0)
        text_printf(text, " Wide jobs waited %s job-hours for room, and %s for a quota or limit.",
                    hours_text(report, tally_room_seconds(wide)),
                    hours_text(report, wide->job_seconds[VERDICT_LIMITED]));
}

static void add_summary(struct page *page)
{
    const struct report *report = page->report;
    struct text cost = {.arena = report->arena}, gain = cost;
    page_add_heading(page, "Cost and gain");
    if (report->dry_cycles == report->cycles)
        page_add_paragraph(page,
                           "Every cycle was a dry run: elbowroom changed nothing, and these are "
                           "the figures of the pool without it.");
    describe_cost(&cost, report);
    page_add_paragraph(page, text_string(&cost));
    add_other_cost(page, USE_DRAINED, "administrators' drains");
    add_other_cost(page, USE_BOOKED, "bookings");
    add_gpus(page);
    describe_gain(&gain, report);
    page_add_paragraph(page, text_string(&gain));
    if (report->gap_seconds > 0)
        page_add_paragraph(page, arena_printf(report->arena,
                                              "No core-hours are counted for the %s of gaps.",
                                              length_text(report, report->gap_seconds)));
}

static void add_comparison(struct page *page)
{
    if (page->report->earlier == NULL)
        return;
    const struct table table = comparison_table(page->report);
    page_add_heading(page, "Was it worth it?");
    page_add_table(page, &table, 0);
    page_add_paragraph(page,
                       "Figures for a day are for 24 hours of cycles, so gaps do not lower them. "
                       "The two ranges had different jobs: compare the wide jobs' share too.");
}

static void add_cores(struct page *page)
{
    static const char *const headings[] = {"Cores", ">Core-hours", ">Share", NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t use = 0; use < USES; use++) {
        if (use != USE_WIDE && use != USE_CLEARING && report->core_seconds[use] == 0)
            continue;
        table_text(&table, use_terms[use].phrase);
        table_text(&table, hours_text(report, report->core_seconds[use]));
        table_text(&table, percent_text(report, pool_share(report, report->core_seconds[use])));
    }
    page_add_heading(page, "Where the cores went");
    page_add_chart(page, CHART_CORES);
    page_add_chart(page, CHART_IDLE);
    page_add_table(page, &table, 0);
    if (report->undetailed_seconds > 0)
        page_add_paragraph(
            page,
            arena_printf(
                report->arena,
                "An earlier release recorded %s of this. It counted closed machines and "
                "quotas under the free cores, and kept no stranded GPUs and no use by groups.",
                length_text(report, report->undetailed_seconds)));
}

static void add_share(struct page *page)
{
    const struct report *report = page->report;
    struct text text = {.arena = report->arena};
    text_printf(&text, "Wide jobs had %s of the cores on average and %s at most; max_share is %g%%",
                percent_text(report, pool_share(report, report->core_seconds[USE_WIDE])),
                percent_text(report, report->peak_wide_share),
                100 * report->latest.totals.max_share);
    if (report->over_share_seconds > 0)
        text_printf(&text, ", and they were above it for %s",
                    length_text(report, report->over_share_seconds));
    text_add(&text, ".");
    page_add_paragraph(page, text_string(&text));
}

static void add_wide_rows(struct page *page, const void *items, size_t first, size_t end)
{
    static const char *const headings[] = {"Owner",    "Shape",       ">Started", ">Mean wait",
                                           ">Longest", ">Peak queue", ">At end",  NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = first; i < end; i++) {
        const struct tally *tally = (const struct tally *)items + i;
        table_text(&table, submitter_text(report, &tally->row));
        table_text(&table, shape_text(report->arena, tally->row.shape));
        table_text(&table, count_text(report, tally->count));
        table_text(&table, length_text(report, tally_mean_wait(tally)));
        table_text(&table, length_text(report, tally->waits > 0 ? tally->wait_max : -1));
        table_text(&table, count_text(report, tally->peak));
        table_text(&table, count_text(report, tally->at_end));
    }
    page_add_table(page, &table, 2);
}

static void add_wide(struct page *page)
{
    const struct report *report = page->report;
    page_add_heading(page, "Wide jobs");
    add_share(page);
    if (report->all_wide.peak > 0)
        page_add_chart(page, CHART_WAITING);
    if (list_shown(report->wide.count, page->row_limit) < report->wide.count)
        page_add_paragraph(page, "The owners and shapes with the most waiting:");
    page_add_list(page, &(struct page_list){add_wide_rows, report->wide.items, report->wide.count,
                                            page->row_limit, "wide"});
}

static void add_group_rows(struct page *page, const void *items, size_t first, size_t end)
{
    static const char *const headings[] = {"Group",      ">Started", ">Mean wait", ">For room",
                                           ">For quota", ">At end",  NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = first; i < end; i++) {
        const struct tally *group = (const struct tally *)items + i;
        table_text(&table, group_name(group));
        table_text(&table, count_text(report, group->count));
        table_text(&table, length_text(report, tally_mean_wait(group)));
        table_text(&table, hours_text(report, tally_room_seconds(group)));
        table_text(&table, hours_text(report, group->job_seconds[VERDICT_LIMITED]));
        table_text(&table, count_text(report, group->at_end));
    }
    page_add_table(page, &table, 1);
}

static void add_group_core_rows(struct page *page, const void *items, size_t first, size_t end)
{
    static const char *const headings[] = {"Group", ">Core-hours", ">Hours below quota",
                                           ">Idle core-h", NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = first; i < end; i++) {
        const struct tally *group = (const struct tally *)items + i;
        table_text(&table, group_name(group));
        table_text(&table, hours_text(report, group_core_seconds(report, group)));
        table_text(&table, hours_text(report, group_below_quota_seconds(report, group)));
        table_text(&table, hours_text(report, group->idle_core_seconds));
    }
    page_add_table(page, &table, 1);
}

static void add_groups(struct page *page)
{
    const struct tallies *groups = &page->report->groups;
    if (groups->count == 0 ||
        (groups->count == 1 && is_blank(groups->items[0].row.accounting_group)))
        return;
    page_add_heading(page, "Accounting groups");
    page_add_paragraph(page, "What each group's wide jobs ran, how long they were blocked while it "
                             "was below its quota, and the cost of the clearings for them:");
    page_add_list(page, &(struct page_list){add_group_core_rows, groups->items, groups->count,
                                            page->row_limit, "groups"});
    page_add_paragraph(
        page, "Their waits, and the job-hours spent waiting for room and for a quota or limit:");
    page_add_list(page, &(struct page_list){add_group_rows, groups->items, groups->count,
                                            page->row_limit, "groups"});
}

static void add_result(struct table *table, const struct report *report, const char *name,
                       const struct result_sum *sum)
{
    if (sum->count == 0)
        return;
    table_text(table, name);
    table_text(table, count_text(report, sum->count));
    table_text(table, length_text(report, sum->seconds / sum->count));
    table_text(table, hours_text(report, sum->idle_core_seconds));
}

static void add_results(struct page *page)
{
    static const char *const headings[] = {"Outcome", ">Clearings", ">Mean length",
                                           ">Idle core-hours", NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t result = 0; result < RESULTS; result++)
        add_result(&table, report, result_terms[result].phrase, &report->ours[result]);
    add_result(&table, report, "drains by others", &report->all_others);
    page_add_table(page, &table, 0);
    if (report->forecasts > 0)
        page_add_paragraph(
            page,
            arena_printf(report->arena, "On average, room was expected in %s and came in %s (%s).",
                         length_text(report, report->expected_sum / report->forecasts),
                         length_text(report, report->actual_sum / report->forecasts),
                         counted(report, report->forecasts, "clearing")));
}

static void add_clearing_rows(struct page *page, const void *items, size_t first, size_t end)
{
    static const char *const headings[] = {"Machine", "For",          "Began",
                                           ">Lasted", ">Idle core-h", ">Expected",
                                           ">Actual", "Outcome",      NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = first; i < end && i < report->clearing_count; i++) {
        const struct reported_clearing *clearing = (const struct reported_clearing *)items + i;
        table_text(&table, clearing->row.machine);
        table_text(&table, purpose_text(report, &clearing->row));
        table_text(&table, clock_text(report, clearing->row.since));
        table_text(&table, length_text(report, clearing->until - clearing->row.since));
        table_text(&table, hours_text(report, clearing->idle_core_seconds));
        table_text(&table, length_text(report, expected_room_seconds(clearing)));
        table_text(&table, length_text(report, actual_room_seconds(clearing)));
        table_text(&table, result_terms[clearing->result].phrase);
    }
    page_add_table(page, &table, 2);
}

static void add_clearings(struct page *page)
{
    const size_t count = (size_t)(page->report->all_ours.count + page->report->all_others.count);
    if (count == 0)
        return;
    page_add_heading(page, "Clearings and drains");
    page_add_chart(page, CHART_TIMELINE);
    add_results(page);
    page_add_paragraph(page, list_shown(count, page->row_limit) < count
                                 ? "The costliest, with the expected and actual time to make room:"
                                 : "Each one, with the expected and actual time to make room:");
    page_add_list(page, &(struct page_list){add_clearing_rows, page->report->clearings, count,
                                            page->row_limit, "clearings"});
}

static void add_booking_rows(struct page *page, const void *items, size_t first, size_t end)
{
    static const char *const headings[] = {"Booking", "Last state",   ">Wanted", ">Ready",
                                           ">Done",   ">Idle core-h", NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = first; i < end; i++) {
        const struct tally *tally = (const struct tally *)items + i;
        table_text(&table, tally->row.booking);
        table_text(&table, tally->row.code);
        table_text(&table, count_text(report, tally->row.wanted_count));
        table_text(&table, count_text(report, tally->row.ready_count));
        table_text(&table, count_text(report, tally->row.done_count));
        table_text(&table, hours_text(report, tally->idle_core_seconds));
    }
    page_add_table(page, &table, 1);
}

static void add_bookings(struct page *page)
{
    const struct tallies *bookings = &page->report->bookings;
    if (bookings->count == 0)
        return;
    page_add_heading(page, "Bookings and maintenance");
    page_add_paragraph(page, "The counts are of hosts, or of rooms for one job:");
    page_add_list(page, &(struct page_list){add_booking_rows, bookings->items, bookings->count,
                                            page->row_limit, "bookings"});
}

static void add_switch(struct table *table, const struct report *report, int64_t time,
                       const char *state, const char *why)
{
    if (is_blank(why))
        return;
    table_text(table, clock_text(report, time));
    table_text(table, same_text(why, WHY_GAP) || same_text(why, WHY_UNKNOWN) ? "unknown" : state);
    table_text(table, why);
}

static void add_defrag_rows(struct page *page, const void *items, size_t first, size_t end)
{
    static const char *const headings[] = {"When", "State", "Why", NULL};
    const struct report *report = page->report;
    struct table table = {.arena = report->arena, .headings = headings};
    for (size_t i = first; i < end; i++) {
        const struct defrag_run *run = (const struct defrag_run *)items + i;
        add_switch(&table, report, run->when.begin, run->dry_run ? "on (dry run)" : "on",
                   run->why_on);
        add_switch(&table, report, run->when.end, run->dry_run ? "off (dry run)" : "off",
                   run->why_off);
    }
    page_add_table(page, &table, 0);
}

static void add_defrag(struct page *page)
{
    const struct report *report = page->report;
    if (report->defrag_run_count == 0 && report->latest.method != METHOD_DEFRAG)
        return;
    struct text text = {.arena = report->arena};
    if (report->defrag_seconds > 0)
        text_printf(&text, "condor_defrag was on for %s.",
                    length_text(report, report->defrag_seconds));
    else
        text_add(&text, "No cycle found condor_defrag on.");
    if (report->dry_defrag_seconds > 0)
        text_printf(&text, " But for the dry run, elbowroom would have had it on for %s.",
                    length_text(report, report->dry_defrag_seconds));
    page_add_heading(page, "Defragmentation");
    page_add_paragraph(page, text_string(&text));
    page_add_list(page,
                  &(struct page_list){add_defrag_rows, report->defrag_runs,
                                      report->defrag_run_count, page->row_limit / 2, "defrag"});
}

static void add_pointer(struct page *page)
{
    struct arena *arena = page->report->arena;
    const struct range *range = &page->report->range;
    const char *first = date_text(arena, "%F", range->first);
    const char *days =
        range->first == range->last
            ? arena_printf(arena, "--day %s", first)
            : arena_printf(arena, "--from %s --to %s", first, date_text(arena, "%F", range->last));
    page_add_heading(page, "The CSV tables");
    page_add(page,
             (struct block){.type = BLOCK_COMMAND,
                            .text = arena_printf(
                                arena, "elbowroom report %s --format csv --table NAME", days)});
}

static const char *subtitle(const struct report *report)
{
    const struct entry *latest = &report->latest;
    struct text text = {.arena = report->arena};
    if (!is_blank(latest->host))
        text_printf(&text, "%s: ", latest->host);
    text_printf(&text, "%s, %s", counted(report, latest->totals.machines, "machine"),
                counted(report, latest->totals.cpus, "core"));
    if (latest->method != METHOD_NONE)
        text_printf(&text, ", method %s", method_words[latest->method]);
    text_printf(&text, ", %s", counted(report, report->cycles, "cycle"));
    if (report->dry_cycles > 0)
        text_printf(&text, " (%s)", counted(report, report->dry_cycles, "dry run"));
    if (report->known_from - report->range.begin >= LONGEST_PERIOD)
        text_printf(&text, " since the ledger began at %s", clock_text(report, report->known_from));
    if (report->known_until < report->range.end)
        text_printf(&text, " up to %s", clock_text(report, report->known_until));
    if (report->paused_seconds > 0)
        text_printf(&text, ", paused for %s", length_text(report, report->paused_seconds));
    return readable(report->arena, text_string(&text));
}

int page_build(struct page *page, struct error *error)
{
    const struct report *report = page->report;
    page->title = arena_printf(report->arena, "Drain report for %s",
                               range_title(report->arena, &report->range));
    page->subtitle = subtitle(report);
    add_concerns(page);
    add_summary(page);
    add_comparison(page);
    add_cores(page);
    add_wide(page);
    add_groups(page);
    add_clearings(page);
    add_bookings(page);
    add_defrag(page);
    if (page->cut)
        add_pointer(page);
    return arena_check(report->arena, error);
}
