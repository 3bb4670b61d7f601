/* Reads the files of a range, one at a time, and hands each cycle to what keeps count. */
#include "episodes.h"
#include "sums.h"

#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define DAY_PATTERN "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].csv"

/* A day's file repeats the starts of the last hour before it. */
struct late_starts {
    struct arena arena;
    struct index keys;
};

struct gathering {
    struct report *report;
    struct moments moments;
    struct tracker tracker;
    struct late_starts late[2]; /* by the parity of the file's date */
    int64_t date;               /* of the file being read */
    const char *path;
    int64_t read_to;   /* the time of its latest cycle so far */
    int64_t last_time; /* of the cycles in the range */
    size_t visits;
};

/* Cycles after the range tell of starts and ends in it. */
static bool is_wanted(const struct moment *moment, const struct range *range)
{
    return moment->until > range->begin && moment->time < range->end + RECENT_SECONDS;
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
static struct visit begin_visit(struct gathering *gathering, struct moment *moment,
                                const struct entry *cycle)
{
    struct report *report = gathering->report;
    const bool in_range = range_has(&report->range, moment->time);
    const bool first = !moment->seen_live && !moment->seen_dry;
    bool *seen = cycle->dry_run ? &moment->seen_dry : &moment->seen_live;
    const struct visit visit = {.report = report,
                                .number = ++gathering->visits,
                                .time = moment->time,
                                .when = first ? moment_stretch(moment, &report->range)
                                              : (struct stretch){0},
                                .counts = in_range && !*seen,
                                .last = moment->time == gathering->last_time};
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
    struct moment *moment = moments_find(&gathering->moments, day->cycle.time);
    if (moment == NULL || !is_wanted(moment, &report->range))
        return 0;
    struct visit visit = begin_visit(gathering, moment, &day->cycle);
    for (size_t i = 0; i < day->standing_count; i++) {
        struct item *item = day->standing[i];
        if (item->entry.kind == ENTRY_CLEARING)
            tracker_see(&gathering->tracker, item, moment, visit.when.end - visit.when.begin);
        else
            sum_row(&visit, &item->entry, &item->note);
    }
    for (size_t i = 0; i < day->row_count; i++) {
        if (day->rows[i].kind == ENTRY_START)
            see_start(gathering, &day->rows[i]);
        else if (day->rows[i].number == 0)
            sum_row(&visit, &day->rows[i], &(size_t){0});
    }
    sum_cycle(&visit, &day->cycle);
    moments_note_defrag(&gathering->moments, moment, day, report->arena);
    return arena_check(report->arena, error);
}

static int read_file(struct gathering *gathering, int64_t date, struct error *error)
{
    struct report *report = gathering->report;
    int descriptor = -1;
    int status = open_day(report, date * DAY, &gathering->path, &descriptor, error);
    if (status <= 0)
        return status;
    struct late_starts *late = &gathering->late[date % 2];
    arena_free(&late->arena);
    late->keys = (struct index){.arena = &late->arena};
    gathering->date = date;
    gathering->read_to = date * DAY;

    struct ledger_day day = {0};
    status = ledger_day_read(&day, descriptor, gathering->path, see_cycle, gathering, error);
    see_damage(gathering, &day, (date + 1) * DAY);
    ledger_day_free(&day);
    close(descriptor);
    if (status < 0 || arena_check(&late->arena, error) < 0)
        return -1;
    /* What stood in the last cycle may go on in the next file, however long the gap. */
    return tracker_settle(&gathering->tracker,
                          MIN(gathering->read_to, (date + 1) * DAY - RECENT_SECONDS), error);
}

static int read_files(struct gathering *gathering, struct error *error)
{
    int64_t date = -1;
    for (size_t i = 0; i < gathering->moments.count; i++) {
        const struct moment *moment = &gathering->moments.items[i];
        if (moment->time / DAY == date || !is_wanted(moment, &gathering->report->range))
            continue;
        date = moment->time / DAY;
        if (read_file(gathering, date, error) < 0)
            return -1;
    }
    return tracker_settle(&gathering->tracker, NEVER, error);
}

static int is_day_file(const struct dirent *entry)
{
    return fnmatch(DAY_PATTERN, entry->d_name, 0) == 0;
}

static int fail_no_cycles(const struct report *report, struct error *error)
{
    const char *dates = range_dates(report->arena, &report->range);
    DIR *directory = opendir(report->directory);
    if (directory == NULL)
        return fail_errno(error, "no ledger for %s: cannot read %s", dates, report->directory);
    char first[sizeof "YYYY-MM-DD"] = "", last[sizeof first] = "";
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        if (is_day_file(entry) && (first[0] == '\0' || strcmp(entry->d_name, first) < 0))
            strlcpy(first, entry->d_name, sizeof first);
        if (is_day_file(entry) && strcmp(entry->d_name, last) > 0)
            strlcpy(last, entry->d_name, sizeof last);
    }
    closedir(directory);
    if (first[0] == '\0')
        return fail(error, "no ledger for %s: %s holds none yet; does cron run `elbowroom cycle`?",
                    dates, report->directory);
    return fail(error,
                "no ledger for %s: no cycle was recorded then; the files in %s run from %s to %s "
                "(UTC)",
                dates, report->directory, first, last);
}

static void count_cycles(struct report *report, const struct moments *moments)
{
    for (size_t i = 0; i < moments->count; i++) {
        const struct moment *moment = &moments->items[i];
        if (range_has(&report->range, moment->time)) {
            report->cycles += moment->seen_live || moment->seen_dry;
            report->dry_cycles += moment->seen_dry && !moment->seen_live;
        }
    }
}

int report_gather(struct report *report, int64_t now, struct error *error)
{
    struct gathering gathering = {.report = report, .tracker = {.report = report}, .last_time = -1};
    if (moments_read(&gathering.moments, report, now, error) < 0)
        return -1;
    for (size_t i = 0; i < gathering.moments.count; i++) {
        if (range_has(&report->range, gathering.moments.items[i].time))
            gathering.last_time = gathering.moments.items[i].time;
    }
    if (gathering.last_time < 0)
        return fail_no_cycles(report, error);
    report->latest.time = gathering.last_time;
    const int status = read_files(&gathering, error);
    arena_free(&gathering.late[0].arena);
    arena_free(&gathering.late[1].arena);
    if (status < 0)
        return -1;
    count_cycles(report, &gathering.moments);
    if (report->cycles == 0)
        return fail(error, "%s: the ledger is damaged, and no cycle of %s can be read",
                    report->first_damage != NULL ? report->first_damage : report->directory,
                    range_dates(report->arena, &report->range));
    moments_finish(&gathering.moments, report);
    sums_finish(report);
    return arena_check(report->arena, error);
}

void report_free(struct report *report)
{
    arena_free(&report->episode_arena);
}
