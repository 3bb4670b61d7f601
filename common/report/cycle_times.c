#include "report/cycle_times.h"

#include "base/text.h"
#include "base/units.h"
#include "ledger/directory.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Cron's period is not recorded. It is learnt from this many intervals on either side. */
#define NEIGHBOURS 6
#define SHORTEST_PERIOD MINUTE
#define MARGIN (NEIGHBOURS * LONGEST_PERIOD)

struct time_list {
    const struct range *range;
    struct arena arena;
    int64_t *times;
    size_t count;
    int64_t earliest; /* in the files read, however far from the range */
};

static void note_unreadable(struct report *report, int64_t date, const char *message)
{
    const struct interval when = {MAX(date * DAY, report->range.begin),
                                  MIN((date + 1) * DAY, report->range.end)};
    for (size_t i = 0; i < report->unreadable_count; i++) {
        if (report->unreadable[i].when.begin == when.begin)
            return;
    }
    if (when.begin < when.end &&
        ARENA_PUSH(report->arena, report->unreadable, report->unreadable_count) != NULL)
        report->unreadable[report->unreadable_count - 1] =
            (struct unreadable_day){when, arena_strdup(report->arena, message)};
}

void report_read_day(struct report *report, int64_t date, struct ledger_day *day, bool times_only,
                     cycle_visit visit, void *context)
{
    const char *path = ledger_day_path(report->arena, report->directory, date * DAY);
    struct error problem;
    int descriptor = -1;
    int status = ledger_day_open(path, &descriptor, report->arena, &problem);
    if (status > 0) {
        status = (times_only ? ledger_day_read_times : ledger_day_read)(day, descriptor, path,
                                                                        visit, context, &problem);
        close(descriptor);
    }
    if (status < 0)
        note_unreadable(report, date, problem.message);
}

static int take_time(void *context, struct ledger_day *day, struct error *error)
{
    struct time_list *list = context;
    const int64_t time = day->cycle.time;
    list->earliest = MIN(list->earliest, time);
    if (time < list->range->begin - MARGIN || time >= list->range->end + MARGIN)
        return 0;
    int64_t *slot = ARENA_PUSH(&list->arena, list->times, list->count);
    if (slot == NULL)
        return fail_memory(error);
    *slot = time;
    return 0;
}

static void read_times(struct time_list *list, struct report *report)
{
    const int64_t last = (report->range.end + MARGIN) / DAY;
    for (int64_t date = MAX(0, report->range.begin - MARGIN) / DAY; date <= last; date++) {
        struct ledger_day day = {0};
        report_read_day(report, date, &day, true, take_time, list);
        ledger_day_free(&day);
    }
}

/* Also compares cycle times, which begin with their time. */
static int by_time(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Cron keeps its period, where cycles that get through only now and then keep none. */
static bool is_regular(const int64_t *intervals, size_t count, int64_t interval)
{
    size_t alike = 0;
    for (size_t i = 0; i < count; i++)
        alike += 10 * llabs(intervals[i] - interval) <= interval;
    return 3 * alike >= count;
}

/* Above the median, so that a second writer or a run by hand does not make gaps of the rest. */
static int64_t period_at(const struct cycle_times *cycles, size_t at)
{
    int64_t intervals[2 * NEIGHBOURS + 1];
    size_t count = 0;
    for (size_t i = at - MIN(at, NEIGHBOURS); i <= at + NEIGHBOURS && i + 1 < cycles->count; i++) {
        const int64_t interval = cycles->items[i + 1].time - cycles->items[i].time;
        if (interval >= SHORTEST_PERIOD / 2 && interval <= LONGEST_PERIOD + MINUTE)
            intervals[count++] = interval;
    }
    if (count == 0)
        return SHORTEST_PERIOD;
    qsort(intervals, count, sizeof *intervals, by_time);
    size_t rank = (count - 1) * 2 / 3;
    while (rank > 0 && !is_regular(intervals, count, intervals[rank]))
        rank--;
    return MAX(SHORTEST_PERIOD, intervals[rank]);
}

/* A cycle may be three quarters of a period late before it counts as missed. */
static void set_spans(struct cycle_times *cycles, int64_t now)
{
    for (size_t i = 0; i < cycles->count; i++) {
        struct cycle_time *timing = &cycles->items[i];
        const int64_t period = period_at(cycles, i);
        const int64_t next = i + 1 < cycles->count ? timing[1].time : now;
        const bool on_time = next > timing->time && 4 * (next - timing->time) <= 7 * period;
        timing->until = on_time ? next : timing->time + period;
    }
}

static int keep_times(struct cycle_times *cycles, struct time_list *list, struct arena *arena,
                      struct error *error)
{
    cycles->items = arena_alloc(arena, list->count, sizeof *cycles->items);
    if (cycles->items == NULL)
        return fail_memory(error);
    if (list->count > 0)
        qsort(list->times, list->count, sizeof *list->times, by_time);
    for (size_t i = 0; i < list->count; i++) {
        if (i == 0 || list->times[i] != list->times[i - 1])
            cycles->items[cycles->count++].time = list->times[i];
    }
    return 0;
}

int cycle_times_read(struct cycle_times *cycles, struct report *report, int64_t first_date,
                     int64_t now, struct error *error)
{
    struct time_list list = {.range = &report->range, .earliest = NEVER};
    read_times(&list, report);
    /* Before the ledger's first cycle, elbowroom was not installed: that is no gap. */
    report->known_from = MAX(report->range.begin,
                             list.earliest / DAY == first_date ? list.earliest : first_date * DAY);
    int status = arena_check(&list.arena, error);
    if (status == 0)
        status = keep_times(cycles, &list, report->arena, error);
    arena_free(&list.arena);
    set_spans(cycles, now);
    if (cycles->count > 0)
        now = MAX(now, cycles->items[cycles->count - 1].until);
    report->known_until = MIN(now, report->range.end);
    return status;
}

struct cycle_time *cycle_times_find(const struct cycle_times *cycles, int64_t time)
{
    return bsearch(&time, cycles->items, cycles->count, sizeof *cycles->items, by_time);
}

struct interval cycle_interval(const struct cycle_time *timing, const struct range *range)
{
    const int64_t begin = MAX(timing->time, range->begin);
    return (struct interval){begin, MAX(begin, MIN(timing->until, range->end))};
}

void cycle_times_note_defrag(const struct cycle_times *cycles, struct cycle_time *timing,
                             const struct ledger_day *day, struct arena *arena)
{
    if (timing->defrag[0].state == DAEMON_UNKNOWN)
        timing->defrag[0].state = day->cycle.defrag;
    for (size_t i = 0; i < day->standing_count; i++) {
        const struct entry *row = &day->standing[i]->entry;
        const bool dry_run = row->outcome == OUTCOME_DRY_RUN;
        if ((row->verb != VERB_DEFRAG_ON && row->verb != VERB_DEFRAG_OFF) ||
            (row->outcome != OUTCOME_DONE && !dry_run))
            continue;
        struct defrag_switch *change = &timing->defrag[dry_run];
        change->state = row->verb == VERB_DEFRAG_ON ? DAEMON_ON : DAEMON_OFF;
        const bool repeated = timing > cycles->items && timing[-1].until == timing->time &&
                              timing[-1].defrag[dry_run].state == change->state &&
                              timing[-1].defrag[dry_run].reason != NULL;
        change->reason = repeated ? timing[-1].defrag[dry_run].reason
                                  : arena_strdup(arena, or_blank(row->reason));
    }
}

static void add_gap(struct report *report, int64_t begin, int64_t end)
{
    if (end <= begin)
        return;
    struct interval *gap = ARENA_PUSH(report->arena, report->gaps, report->gap_count);
    if (gap != NULL)
        *gap = (struct interval){begin, end};
    report->gap_seconds += end - begin;
}

static bool was_read(const struct cycle_time *timing)
{
    return timing->seen_live || timing->seen_dry;
}

/* What is less than a period from either end of the range is only cron's offset from midnight. */
static void find_gaps(const struct cycle_times *cycles, struct report *report)
{
    int64_t covered = report->known_from, period = 0;
    for (size_t i = 0; i < cycles->count; i++) {
        const struct interval interval = cycle_interval(&cycles->items[i], &report->range);
        if (interval.end == interval.begin || !was_read(&cycles->items[i]))
            continue;
        period = period_at(cycles, i);
        if (covered > report->known_from || interval.begin - covered >= period)
            add_gap(report, covered, interval.begin);
        covered = interval.end;
    }
    if (4 * (report->known_until - covered) > 3 * period)
        add_gap(report, covered, report->known_until);
}

static void find_defrag_runs(const struct cycle_times *cycles, struct report *report, bool dry_run)
{
    struct defrag_run *open = NULL;
    for (size_t i = 0; i < cycles->count; i++) {
        const struct defrag_switch *change = &cycles->items[i].defrag[dry_run];
        const struct interval interval = cycle_interval(&cycles->items[i], &report->range);
        if (interval.end == interval.begin || !was_read(&cycles->items[i]))
            continue;
        if (open != NULL && open->when.end < interval.begin) {
            open->why_off = WHY_GAP;
            open = NULL;
        }
        if (change->state != DAEMON_ON) {
            if (open != NULL)
                open->why_off = change->reason != NULL        ? change->reason
                                : dry_run                     ? "no longer wanted"
                                : change->state == DAEMON_OFF ? "not switched by elbowroom"
                                                              : WHY_UNKNOWN;
            open = NULL;
            continue;
        }
        if (open == NULL) {
            open = ARENA_PUSH(report->arena, report->defrag_runs, report->defrag_run_count);
            if (open == NULL)
                return;
            *open = (struct defrag_run){interval, dry_run, change->reason, ""};
        }
        open->when.end = interval.end;
        if (open->why_on == NULL)
            open->why_on = change->reason;
        *(dry_run ? &report->dry_defrag_seconds : &report->defrag_seconds) +=
            interval.end - interval.begin;
    }
}

void cycle_times_finish(const struct cycle_times *cycles, struct report *report)
{
    find_gaps(cycles, report);
    find_defrag_runs(cycles, report, false);
    find_defrag_runs(cycles, report, true);
    for (size_t i = 0; i < report->defrag_run_count; i++) {
        if (report->defrag_runs[i].why_on == NULL)
            report->defrag_runs[i].why_on = "not switched by elbowroom";
    }
}
