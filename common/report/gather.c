/* Reads the files of a range, one at a time, and hands each cycle to what keeps count. */
#include "report/clearings.h"
#include "report/sums.h"

#include "base/text.h"
#include "base/units.h"
#include "ledger/directory.h"

#include <sys/param.h>

/* A day's file repeats the starts of the last hour before it. */
struct late_starts {
    struct arena arena;
    struct index keys;
};

struct gathering {
    struct report *report;
    struct cycle_times cycles;
    struct open_clearings clearings;
    struct late_starts late[2]; /* by the parity of the file's date */
    int64_t date;               /* of the file being read */
    const char *path;
    int64_t read_to;   /* the time of its latest cycle so far */
    int64_t last_time; /* of the cycles in the range */
    size_t visits;
};

/* Cycles after the range tell of starts and ends in it. */
static bool is_wanted(const struct cycle_time *timing, const struct range *range)
{
    return timing->until > range->begin && timing->time < range->end + RECENT_SECONDS;
}

static void see_start(struct gathering *gathering, const struct entry *row)
{
    const int64_t key[] = {row->job, row->since};
    const int64_t date = gathering->date;
    if (!range_has(&gathering->report->range, row->since) ||
        index_find_bytes(&gathering->late[(date + 1) % 2].keys, key, sizeof key) != NOT_FOUND)
        return;
    if (row->since >= (date + 1) * DAY - 2 * RECENT_SECONDS)
        index_add_bytes(&gathering->late[date % 2].keys, key, sizeof key);
    sum_start(gathering->report, row);
}

/* A second cycle of the same time adds no seconds, and no actions unless one was a dry run. */
static struct visit begin_visit(struct gathering *gathering, struct cycle_time *timing,
                                const struct entry *cycle)
{
    struct report *report = gathering->report;
    const bool in_range = range_has(&report->range, timing->time);
    const bool first = !timing->seen_live && !timing->seen_dry;
    bool *seen = cycle->dry_run ? &timing->seen_dry : &timing->seen_live;
    const struct visit visit = {.report = report,
                                .number = ++gathering->visits,
                                .time = timing->time,
                                .when = first ? cycle_interval(timing, &report->range)
                                              : (struct interval){0},
                                .counts = in_range && !*seen,
                                .last = timing->time == gathering->last_time};
    *seen = true;
    if (visit.last && first) {
        report->latest = *cycle;
        keep_text(&report->latest, report->arena);
    }
    return visit;
}

/* What could not be read lies between the whole cycle before it and `time`. */
static void see_damage(struct gathering *gathering, struct ledger_day *day, int64_t time)
{
    struct report *report = gathering->report;
    if (day->damaged > 0 && gathering->read_to < report->range.end && time > report->range.begin) {
        report->damaged_cycles += day->damaged;
        if (report->first_damage == NULL)
            report->first_damage =
                arena_printf(report->arena, "%s:%ld", gathering->path, day->first_damaged);
    }
    day->damaged = 0;
}

static int see_cycle(void *context, struct ledger_day *day, struct error *error)
{
    struct gathering *gathering = context;
    struct report *report = gathering->report;
    see_damage(gathering, day, day->cycle.time);
    gathering->read_to = MAX(gathering->read_to, day->cycle.time);
    struct cycle_time *timing = cycle_times_find(&gathering->cycles, day->cycle.time);
    if (timing == NULL || !is_wanted(timing, &report->range))
        return 0;
    struct visit visit = begin_visit(gathering, timing, &day->cycle);
    for (size_t i = 0; i < day->standing_count; i++) {
        struct item *item = day->standing[i];
        if (item->entry.kind == ENTRY_CLEARING)
            open_clearings_add(&gathering->clearings, item, timing,
                               visit.when.end - visit.when.begin);
        else
            sum_row(&visit, &item->entry, &item->note);
    }
    for (size_t i = 0; i < day->row_count; i++) {
        if (day->rows[i].kind == ENTRY_START)
            see_start(gathering, &day->rows[i]);
        else if (day->rows[i].number == 0)
            sum_row(&visit, &day->rows[i], &(size_t){0});
    }
    sum_cycle(&visit, day);
    cycle_times_note_defrag(&gathering->cycles, timing, day, report->arena);
    return arena_check(report->arena, error);
}

static int read_file(struct gathering *gathering, int64_t date, struct error *error)
{
    struct report *report = gathering->report;
    gathering->path = ledger_day_path(report->arena, report->directory, date * DAY);
    struct late_starts *late = &gathering->late[date % 2];
    arena_free(&late->arena);
    late->keys = (struct index){.arena = &late->arena};
    gathering->date = date;
    gathering->read_to = date * DAY;

    struct ledger_day day = {0};
    report_read_day(report, date, &day, false, see_cycle, gathering);
    see_damage(gathering, &day, (date + 1) * DAY);
    ledger_day_free(&day);
    if (arena_check(&late->arena, error) < 0)
        return -1;
    /* What stood in the last cycle may go on in the next file, however long the gap. */
    return open_clearings_close(&gathering->clearings,
                                MIN(gathering->read_to, (date + 1) * DAY - RECENT_SECONDS), error);
}

static int read_files(struct gathering *gathering, struct error *error)
{
    int64_t date = -1;
    for (size_t i = 0; i < gathering->cycles.count; i++) {
        const struct cycle_time *timing = &gathering->cycles.items[i];
        if (timing->time / DAY == date || !is_wanted(timing, &gathering->report->range))
            continue;
        date = timing->time / DAY;
        if (read_file(gathering, date, error) < 0)
            return -1;
    }
    return open_clearings_close(&gathering->clearings, NEVER, error);
}

static int fail_no_cycles(const struct report *report, const struct ledger_dates *files,
                          struct error *error)
{
    const char *dates = range_dates(report->arena, &report->range);
    if (report->unreadable_count > 0)
        return fail(error, "%s", report->unreadable[0].message);
    if (report->first_damage != NULL)
        return fail(error, "%s: the ledger is damaged, and no cycle of %s can be read",
                    report->first_damage, dates);
    if (files->count == 0)
        return fail(error, "no ledger for %s: %s holds none yet; does cron run `elbowroom cycle`?",
                    dates, report->directory);
    return fail(error,
                "no ledger for %s: no cycle was recorded then; the files in %s run from %s to %s "
                "(UTC)",
                dates, report->directory, date_text(report->arena, "%F", files->items[0]),
                date_text(report->arena, "%F", files->items[files->count - 1]));
}

static void count_cycles(struct report *report, const struct cycle_times *cycles)
{
    for (size_t i = 0; i < cycles->count; i++) {
        const struct cycle_time *timing = &cycles->items[i];
        if (range_has(&report->range, timing->time)) {
            report->cycles += timing->seen_live || timing->seen_dry;
            report->dry_cycles += timing->seen_dry && !timing->seen_live;
        }
    }
}

int report_gather(struct report *report, int64_t now, struct error *error)
{
    struct gathering gathering = {
        .report = report, .clearings = {.report = report}, .last_time = -1};
    struct ledger_dates files;
    if (ledger_list_dates(&files, report->directory, report->arena, error) < 0)
        return fail_in(error, "no ledger for %s", range_dates(report->arena, &report->range));
    if (files.count == 0)
        return fail_no_cycles(report, &files, error);
    if (cycle_times_read(&gathering.cycles, report, files.items[0], now, error) < 0)
        return -1;
    for (size_t i = 0; i < gathering.cycles.count; i++) {
        if (range_has(&report->range, gathering.cycles.items[i].time))
            gathering.last_time = gathering.cycles.items[i].time;
    }
    if (gathering.last_time < 0)
        return fail_no_cycles(report, &files, error);
    report->latest.time = gathering.last_time;
    const int status = read_files(&gathering, error);
    arena_free(&gathering.late[0].arena);
    arena_free(&gathering.late[1].arena);
    if (status < 0)
        return -1;
    count_cycles(report, &gathering.cycles);
    if (report->cycles == 0)
        return fail_no_cycles(report, &files, error);
    cycle_times_finish(&gathering.cycles, report);
    sums_finish(report);
    return arena_check(report->arena, error);
}

void report_free(struct report *report)
{
    arena_free(&report->clearing_arena);
}
