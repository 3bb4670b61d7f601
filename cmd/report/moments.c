#include "moments.h"

#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Cron's period is not recorded. It is learnt from this many intervals on either side. */
#define NEIGHBOURS 6
#define SHORTEST_PERIOD MINUTE
#define LONGEST_PERIOD (30 * MINUTE)
#define MARGIN (NEIGHBOURS * LONGEST_PERIOD)

struct skim {
    const struct range *range;
    struct arena arena;
    int64_t *times;
    size_t count;
};

/* Log rotation may have done it, and the day would pass for one on which cron did not run. */
static int refuse_compressed(const char *path, struct arena *arena, struct error *error)
{
    static const char *const endings[] = {"gz", "bz2", "xz", "zst"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (access(arena_printf(arena, "%s.%s", path, endings[i]), F_OK) == 0)
            return fail(error, "%s.%s is compressed; unpack it first", path, endings[i]);
    }
    return 0;
}

int open_day(const struct report *report, int64_t time, const char **path, int *descriptor,
             struct error *error)
{
    *path = ledger_day_path(report->arena, report->directory, time);
    *descriptor = open(*path, O_RDONLY | O_CLOEXEC);
    if (*descriptor >= 0)
        return 1;
    if (errno != ENOENT)
        return fail_errno(error, "cannot read %s", *path);
    const bool needed = time < report->range.end && time + DAY > report->range.begin;
    return needed ? refuse_compressed(*path, report->arena, error) : 0;
}

static int take_time(void *context, struct ledger_day *day, struct error *error)
{
    struct skim *skim = context;
    const int64_t time = day->cycle.time;
    if (time < skim->range->begin - MARGIN || time >= skim->range->end + MARGIN)
        return 0;
    int64_t *slot = ARENA_PUSH(&skim->arena, skim->times, skim->count);
    if (slot == NULL)
        return fail_memory(error);
    *slot = time;
    return 0;
}

static int skim_files(struct skim *skim, const struct report *report, struct error *error)
{
    const int64_t last = (report->range.end + MARGIN) / DAY;
    for (int64_t date = MAX(0, report->range.begin - MARGIN) / DAY; date <= last; date++) {
        const char *path = NULL;
        int descriptor = -1;
        int status = open_day(report, date * DAY, &path, &descriptor, error);
        if (status > 0) {
            struct ledger_day day = {0};
            status = ledger_day_skim(&day, descriptor, path, take_time, skim, error);
            ledger_day_free(&day);
            close(descriptor);
        }
        if (status < 0)
            return -1;
    }
    return 0;
}

/* Also compares moments, which begin with their time. */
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
static int64_t period_at(const struct moments *moments, size_t at)
{
    int64_t intervals[2 * NEIGHBOURS + 1];
    size_t count = 0;
    for (size_t i = at - MIN(at, NEIGHBOURS); i <= at + NEIGHBOURS && i + 1 < moments->count; i++) {
        const int64_t interval = moments->items[i + 1].time - moments->items[i].time;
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
static void set_spans(struct moments *moments, int64_t now)
{
    for (size_t i = 0; i < moments->count; i++) {
        struct moment *moment = &moments->items[i];
        const int64_t period = period_at(moments, i);
        const int64_t next = i + 1 < moments->count ? moment[1].time : now;
        const bool on_time = next > moment->time && 4 * (next - moment->time) <= 7 * period;
        moment->until = on_time ? next : moment->time + period;
    }
}

static int keep_times(struct moments *moments, struct skim *skim, struct arena *arena,
                      struct error *error)
{
    moments->items = arena_alloc(arena, skim->count, sizeof *moments->items);
    if (moments->items == NULL)
        return fail_memory(error);
    if (skim->count > 0)
        qsort(skim->times, skim->count, sizeof *skim->times, by_time);
    for (size_t i = 0; i < skim->count; i++) {
        if (i == 0 || skim->times[i] != skim->times[i - 1])
            moments->items[moments->count++].time = skim->times[i];
    }
    return 0;
}

int moments_read(struct moments *moments, struct report *report, int64_t now, struct error *error)
{
    struct skim skim = {.range = &report->range};
    int status = skim_files(&skim, report, error);
    if (status == 0)
        status = keep_times(moments, &skim, report->arena, error);
    arena_free(&skim.arena);
    set_spans(moments, now);
    if (moments->count > 0)
        now = MAX(now, moments->items[moments->count - 1].until);
    report->horizon = MIN(now, report->range.end);
    return status;
}

struct moment *moments_find(const struct moments *moments, int64_t time)
{
    return bsearch(&time, moments->items, moments->count, sizeof *moments->items, by_time);
}

struct stretch moment_stretch(const struct moment *moment, const struct range *range)
{
    const int64_t begin = MAX(moment->time, range->begin);
    return (struct stretch){begin, MAX(begin, MIN(moment->until, range->end))};
}

void moments_note_defrag(const struct moments *moments, struct moment *moment,
                         const struct ledger_day *day, struct arena *arena)
{
    if (moment->defrag[0].state == DAEMON_UNKNOWN)
        moment->defrag[0].state = day->cycle.defrag;
    for (size_t i = 0; i < day->standing_count; i++) {
        const struct entry *row = &day->standing[i]->entry;
        const bool dry_run = row->outcome == OUTCOME_DRY_RUN;
        if ((row->verb != VERB_DEFRAG_ON && row->verb != VERB_DEFRAG_OFF) ||
            (row->outcome != OUTCOME_DONE && !dry_run))
            continue;
        struct switching *switching = &moment->defrag[dry_run];
        switching->state = row->verb == VERB_DEFRAG_ON ? DAEMON_ON : DAEMON_OFF;
        const bool repeated = moment > moments->items && moment[-1].until == moment->time &&
                              moment[-1].defrag[dry_run].state == switching->state &&
                              moment[-1].defrag[dry_run].reason != NULL;
        switching->reason = repeated ? moment[-1].defrag[dry_run].reason
                                     : arena_strdup(arena, or_blank(row->reason));
    }
}

static void add_gap(struct report *report, int64_t begin, int64_t end)
{
    if (end <= begin)
        return;
    struct stretch *gap = ARENA_PUSH(report->arena, report->gaps, report->gap_count);
    if (gap != NULL)
        *gap = (struct stretch){begin, end};
    report->gap_seconds += end - begin;
}

static bool was_read(const struct moment *moment)
{
    return moment->seen_live || moment->seen_dry;
}

/* What is less than a period from either end of the range is only cron's offset from midnight. */
static void find_gaps(const struct moments *moments, struct report *report)
{
    int64_t covered = report->range.begin, period = 0;
    for (size_t i = 0; i < moments->count; i++) {
        const struct stretch stretch = moment_stretch(&moments->items[i], &report->range);
        if (stretch.end == stretch.begin || !was_read(&moments->items[i]))
            continue;
        period = period_at(moments, i);
        if (covered > report->range.begin || stretch.begin - covered >= period)
            add_gap(report, covered, stretch.begin);
        covered = stretch.end;
    }
    if (4 * (report->horizon - covered) > 3 * period)
        add_gap(report, covered, report->horizon);
}

static void find_spells(const struct moments *moments, struct report *report, bool dry_run)
{
    struct spell *open = NULL;
    for (size_t i = 0; i < moments->count; i++) {
        const struct switching *switching = &moments->items[i].defrag[dry_run];
        const struct stretch stretch = moment_stretch(&moments->items[i], &report->range);
        if (stretch.end == stretch.begin || !was_read(&moments->items[i]))
            continue;
        if (open != NULL && open->when.end < stretch.begin) {
            open->why_off = WHY_GAP;
            open = NULL;
        }
        if (switching->state != DAEMON_ON) {
            if (open != NULL)
                open->why_off = switching->reason != NULL        ? switching->reason
                                : dry_run                        ? "no longer wanted"
                                : switching->state == DAEMON_OFF ? "not switched by elbowroom"
                                                                 : WHY_UNKNOWN;
            open = NULL;
            continue;
        }
        if (open == NULL) {
            open = ARENA_PUSH(report->arena, report->spells, report->spell_count);
            if (open == NULL)
                return;
            *open = (struct spell){stretch, dry_run, switching->reason, ""};
        }
        open->when.end = stretch.end;
        if (open->why_on == NULL)
            open->why_on = switching->reason;
        *(dry_run ? &report->dry_defrag_seconds : &report->defrag_seconds) +=
            stretch.end - stretch.begin;
    }
}

void moments_finish(const struct moments *moments, struct report *report)
{
    find_gaps(moments, report);
    find_spells(moments, report, false);
    find_spells(moments, report, true);
    for (size_t i = 0; i < report->spell_count; i++) {
        if (report->spells[i].why_on == NULL)
            report->spells[i].why_on = "not switched by elbowroom";
    }
}
