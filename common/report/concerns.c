#include "report/concerns.h"

#include "base/text.h"
#include "base/units.h"
#include "report/cycle_times.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define STARVED_SECONDS (6 * HOUR)

struct finder {
    const struct report *report;
    const struct topic *topic;
    struct concerns found;
};

PRINTF_LIKE(4, 5)
static void add(struct finder *finder, const char *name, struct interval when, const char *format,
                ...)
{
    struct arena *arena = finder->report->arena;
    struct concern *concern = ARENA_PUSH(arena, finder->found.items, finder->found.count);
    if (concern == NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    *concern = (struct concern){finder->topic, name, when, arena_vprintf(arena, format, arguments)};
    va_end(arguments);
}

static struct interval span(const struct tally *tally)
{
    return (struct interval){tally->first, tally->last};
}

static const char *span_text(const struct report *report, const struct tally *tally)
{
    return between_text(report, tally->first, tally->last);
}

/* ", 3 times from 08:10 to 09:00". */
static const char *how_often(const struct report *report, const char *times, struct interval when)
{
    return report->one_cycle ? ""
                             : arena_printf(report->arena, ", %s %s", times,
                                            between_text(report, when.begin, when.end));
}

static const char *cause(const char *text)
{
    return is_blank(text) ? "no cause was recorded" : text;
}

/* One action that failed in one way, on however many machines. */
struct failure {
    const struct entry *row; /* of the machine where it failed most */
    struct interval when;
    int64_t count, machines;
};

static void add_failure(struct finder *finder, const struct failure *failure)
{
    const struct report *report = finder->report;
    const struct entry *row = failure->row;
    const char *others = failure->machines == 1
                             ? ""
                             : arena_printf(report->arena, " and %s",
                                            counted(report, failure->machines - 1, "other slot"));
    const char *times = failure->count == 1 ? "once" : counted(report, failure->count, "time");
    add(finder, row->machine, failure->when, "%s%s%s%s%s%s%s: %s", verb_words[row->verb],
        is_blank(row->machine) ? "" : " on ", row->machine, others,
        is_blank(row->booking) ? "" : " for ", row->booking,
        how_often(report, times, failure->when), cause(row->detail));
}

/* A message often names its machine, which alone does not make it another cause. */
static const char *failure_key(const struct entry *row, struct arena *arena)
{
    struct text key = {.arena = arena};
    const char *rest = row->detail;
    text_printf(&key, "%d %s ", row->verb, row->booking);
    for (const char *name; !is_blank(row->machine) && (name = strstr(rest, row->machine)) != NULL;
         rest = name + strlen(row->machine))
        text_add_bytes(&key, rest, (size_t)(name - rest));
    text_add(&key, rest);
    return text_string(&key);
}

static int by_count(const void *a, const void *b)
{
    const struct failure *left = a, *right = b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

static void find_failed_actions(struct finder *finder)
{
    const struct report *report = finder->report;
    struct index keys = {.arena = report->arena};
    struct failure *failures = arena_alloc(report->arena, report->actions.count, sizeof *failures);
    for (size_t i = 0; failures != NULL && i < report->actions.count; i++) {
        const struct tally *tally = &report->actions.items[i];
        if (tally->row.outcome != OUTCOME_FAILED)
            continue;
        const size_t number = index_add(&keys, failure_key(&tally->row, report->arena));
        if (number == NOT_FOUND)
            return;
        struct failure *failure = &failures[number];
        if (failure->machines++ == 0)
            *failure = (struct failure){.row = &tally->row, .when = span(tally), .machines = 1};
        failure->count += tally->count;
        failure->when.begin = MIN(failure->when.begin, tally->first);
        failure->when.end = MAX(failure->when.end, tally->last);
    }
    if (failures == NULL)
        return;
    qsort(failures, keys.count, sizeof *failures, by_count);
    for (size_t i = 0; i < keys.count; i++)
        add_failure(finder, &failures[i]);
}

static void find_silent(struct finder *finder)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->silent.count; i++) {
        const struct tally *tally = &report->silent.items[i];
        const char *times =
            arena_printf(report->arena, "in %s", counted(report, tally->count, "cycle"));
        add(finder, tally->row.schedd, span(tally), "%s%s: %s", tally->row.schedd,
            how_often(report, times, span(tally)), cause(tally->row.reason));
    }
}

static int by_length(const void *a, const void *b)
{
    const struct interval *left = &((const struct concern *)a)->when;
    const struct interval *right = &((const struct concern *)b)->when;
    const int64_t longer = (right->end - right->begin) - (left->end - left->begin);
    const int64_t order = longer != 0 ? longer : left->begin - right->begin;
    return (order > 0) - (order < 0);
}

/* The cycles of a file that cannot be read did run. Cron's period may lie beyond either end. */
static bool is_unreadable(const struct report *report, struct interval gap)
{
    int64_t within = 0;
    for (size_t i = 0; i < report->unreadable_count; i++) {
        const struct interval day = report->unreadable[i].when;
        within += MAX(0, MIN(gap.end, day.end) - MAX(gap.begin, day.begin));
    }
    return within > 0 && gap.end - gap.begin - within < LONGEST_PERIOD;
}

static void find_gaps(struct finder *finder)
{
    const struct report *report = finder->report;
    const size_t first = finder->found.count;
    for (size_t i = 0; i < report->gap_count; i++) {
        const struct interval gap = report->gaps[i];
        if (!is_unreadable(report, gap))
            add(finder, "", gap, "no cycle %s (%s); cron did not run, or the cycle failed",
                between_text(report, gap.begin, gap.end), length_text(report, gap.end - gap.begin));
    }
    if (finder->found.count > first)
        qsort(finder->found.items + first, finder->found.count - first, sizeof(struct concern),
              by_length);
}

static void find_damage(struct finder *finder)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->unreadable_count; i++)
        add(finder, "", report->unreadable[i].when, "a day is left out: %s",
            report->unreadable[i].message);
    if (report->damaged_cycles > 0)
        add(finder, "", (struct interval){0}, "%s could not be read, starting at %s",
            counted(report, report->damaged_cycles, "cycle"), report->first_damage);
}

static void find_stuck(struct finder *finder, enum verdict verdict)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->stuck.count; i++) {
        const struct tally *tally = &report->stuck.items[i];
        if (tally->row.verdict != verdict)
            continue;
        add(finder, tally->row.owner, span(tally), "%s of %s, %s: %s",
            counted(report, tally->at_end > 0 ? tally->at_end : tally->peak, "job"),
            demand_text(report, &tally->row),
            tally->at_end > 0 ? "still waiting" : span_text(report, tally),
            cause(tally->row.reason));
    }
}

static void find_nowhere(struct finder *finder)
{
    find_stuck(finder, VERDICT_NOWHERE);
}

static void find_unknown(struct finder *finder)
{
    find_stuck(finder, VERDICT_UNKNOWN);
}

/* Such as when every machine is too slow: no action fails, and nothing is ever cleared. */
static void find_starved(struct finder *finder)
{
    const struct report *report = finder->report;
    for (size_t i = 0; !report->latest.dry_run && i < report->wide.count; i++) {
        const struct tally *tally = &report->wide.items[i];
        if (tally->blocked_seconds < STARVED_SECONDS || tally->count > 0 || tally->at_end == 0 ||
            index_find(&report->served, tally->row.owner) != NOT_FOUND)
            continue;
        add(finder, tally->row.owner, (struct interval){0},
            "%s of %s, blocked for %s with nothing cleared; the notes of plan-drain say why",
            counted(report, tally->at_end, "job"), demand_text(report, &tally->row),
            length_text(report, tally->blocked_seconds));
    }
}

static void find_unused(struct finder *finder)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->unused.count; i++) {
        const struct tally *tally = &report->unused.items[i];
        add(finder, tally->row.owner, span(tally),
            "%s for %s cost %s core-hours, and no job came%s",
            counted(report, tally->count, "clearing"), demand_text(report, &tally->row),
            hours_text(report, tally->seconds),
            i > 0 ? "" : "; look for a quota or a limit with condor_q -better-analyze");
    }
}

static void find_failed_clearings(struct finder *finder)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->failed.count; i++) {
        const struct tally *tally = &report->failed.items[i];
        add(finder, tally->row.owner, span(tally), "%s for %s, first on %s: %s",
            counted(report, tally->count, "clearing"), purpose_text(report, &tally->row),
            tally->row.machine, cause(tally->row.reason));
    }
}

static void find_unready(struct finder *finder)
{
    if (pool_is_unready(&finder->report->latest.totals))
        add(finder, "", (struct interval){0},
            "no machine has this release's execute.conf, so no room is made; " HOW_TO_INSTALL);
}

static void find_orphaned_drains(struct finder *finder)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->clearing_count; i++) {
        const struct reported_clearing *clearing = &report->clearings[i];
        if (clearing->result == RESULT_UNDER_WAY &&
            same_text(clearing->row.code, CODE_ORPHANED_DRAIN))
            add(finder, clearing->row.machine,
                (struct interval){clearing->row.since, clearing->until},
                "the condor_defrag that drains %s has stopped, so " ORPHANED_DRAIN_ADVICE " %s",
                clearing->row.machine, clearing->row.machine);
    }
}

static void find_troubles(struct finder *finder, bool of_file)
{
    const struct report *report = finder->report;
    for (size_t i = 0; i < report->troubles.count; i++) {
        const struct tally *tally = &report->troubles.items[i];
        const struct entry *row = &tally->row;
        if (is_blank(row->booking) != of_file)
            continue;
        const char *times =
            arena_printf(report->arena, "in %s", counted(report, tally->count, "cycle"));
        add(finder, row->booking, span(tally), "%s%s: %s",
            of_file ? "bookings stay as they are"
                    : arena_printf(report->arena, "%s (%s)", row->booking, row->code),
            how_often(report, times, span(tally)), cause(row->reason));
    }
}

static void find_bad_bookings(struct finder *finder)
{
    find_troubles(finder, true);
}

static void find_bookings(struct finder *finder)
{
    find_troubles(finder, false);
}

static void find_pause(struct finder *finder)
{
    const struct report *report = finder->report;
    if (report->latest.paused && report->one_cycle)
        add(finder, "", (struct interval){0}, "nothing new starts until pause_file is removed");
    else if (report->latest.paused)
        add(finder, "", (struct interval){0},
            "for %s, and still at the last cycle; nothing new starts until pause_file is removed",
            length_text(report, report->paused_seconds));
}

static const struct {
    struct topic topic;
    void (*find)(struct finder *finder);
} topics[] = {
    {{{"failed-action", "Failed action"}, true}, find_failed_actions},
    {{{"failed-clearing", "Failed clearing"}, true}, find_failed_clearings},
    {{{CODE_BAD_BOOKINGS, "Bad bookings file"}, true}, find_bad_bookings},
    {{{"booking", "Booking"}, true}, find_bookings},
    {{{"no-execute-conf", "No execute.conf"}, true}, find_unready},
    {{{CODE_ORPHANED_DRAIN, "Drain left running"}, true}, find_orphaned_drains},
    {{{"silent-schedd", "Schedd did not answer"}, true}, find_silent},
    {{{"gap", "Gap"}, true}, find_gaps},
    {{{"damage", "Damaged ledger"}, false}, find_damage},
    {{{"paused", "Paused"}, false}, find_pause},
    {{{"nowhere", "Fits nowhere"}, false}, find_nowhere},
    {{{"unknown", "Cannot be judged"}, false}, find_unknown},
    {{{"starved", "No room made"}, false}, find_starved},
    {{{"unused", "Room left unused"}, false}, find_unused},
};

struct concerns concerns_find(const struct report *report)
{
    struct finder finder = {.report = report};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        finder.topic = &topics[i].topic;
        topics[i].find(&finder);
    }
    return finder.found;
}
