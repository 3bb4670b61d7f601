#include "episodes.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool is_site_defrag(const struct entry *row)
{
    return !row->ours && (same_text(row->reason, SITE_DEFRAG_REASON) ||
                          starts_with(row->reason, SITE_DEFRAG_REASON " "));
}

int64_t episode_expected(const struct episode *episode)
{
    const struct entry *row = &episode->row;
    return row->expected == 0 ? -1 : MAX(0, row->expected - row->since);
}

/* Room that is taken at once is never seen ready. */
int64_t episode_actual(const struct episode *episode)
{
    const struct entry *row = &episode->row;
    if (row->ready != 0)
        return MAX(0, row->ready - row->since);
    return episode->fate == ENDING_TAKEN ? episode->until - row->since : -1;
}

/* Returns the clearing's place in `open`, or NOT_FOUND. */
static size_t find_open(struct tracker *tracker, const struct entry *row)
{
    struct arena *arena = &tracker->report->episode_arena;
    const char *machine = or_blank(row->machine);
    const int64_t key[] = {(int64_t)hash_bytes(machine, strlen(machine)), row->since};
    tracker->keys.arena = arena;
    const size_t number = index_add_bytes(&tracker->keys, key, sizeof key);
    if (number != tracker->open_count)
        return number < tracker->open_count ? number : NOT_FOUND;
    struct episode *episode = arena_alloc(arena, 1, sizeof *episode);
    if (episode == NULL || ARENA_PUSH(arena, tracker->open, tracker->open_count) == NULL)
        return NOT_FOUND;
    tracker->open[number] = episode;
    return number;
}

void tracker_see(struct tracker *tracker, struct item *item, const struct moment *moment,
                 int64_t seconds)
{
    if (item->note == 0)
        item->note = find_open(tracker, &item->entry) + 1;
    if (item->note == 0)
        return;
    struct episode *episode = tracker->open[item->note - 1];
    episode->idle_core_seconds += (double)item->entry.level * (double)seconds;
    if (moment->time < episode->seen)
        return;
    episode->seen = moment->time;
    episode->until = moment->until;
    if (!item->written)
        return;
    const char *reason = episode->row.reason;
    episode->row = item->entry;
    keep_text(&episode->row, &tracker->report->episode_arena);
    if (is_blank(episode->row.reason))
        episode->row.reason = or_blank(reason);
    item->written = false;
}

/* What happened after the range is left out, so that a day reads the same whenever it is asked. */
static void decide_fate(struct episode *episode, const struct report *report)
{
    struct entry *row = &episode->row;
    if (row->ready >= report->range.end)
        row->ready = 0;
    if (row->ended != 0 && row->ended < report->range.end) {
        episode->until = row->ended;
        episode->fate = row->ending == ENDING_NONE ? FATE_ENDED : (int)row->ending;
    } else {
        episode->until = MIN(episode->until, report->range.end);
        episode->fate = episode->seen >= report->latest.time ? FATE_UNDER_WAY : FATE_LOST;
        row->ended = 0;
        if (row->ours)
            row->reason = "";
    }
    episode->until = MAX(episode->until, row->since);
}

static void add_to_sum(struct fate_sum *sum, const struct episode *episode)
{
    sum->count++;
    sum->seconds += episode->until - episode->row.since;
    sum->idle_core_seconds += episode->idle_core_seconds;
}

static void add_to_tally(struct tallies *tallies, const struct episode *episode,
                         struct arena *arena)
{
    const size_t number = tally_find(tallies, &episode->row, arena);
    if (number == NOT_FOUND)
        return;
    tally_note(&tallies->items[number], episode->until);
    tallies->items[number].seconds += episode->idle_core_seconds;
}

static void add_to_report(struct report *report, const struct episode *episode)
{
    const bool ours = episode->row.ours;
    add_to_sum(&(ours ? report->ours : report->others)[episode->fate], episode);
    add_to_sum(ours ? &report->all_ours : &report->all_others, episode);
    if (episode_expected(episode) >= 0 && episode_actual(episode) >= 0) {
        report->forecasts++;
        report->expected_sum += episode_expected(episode);
        report->actual_sum += episode_actual(episode);
    }
    report->served.arena = report->arena;
    if (ours)
        index_add(&report->served, or_blank(episode->row.owner));
    if (is_site_defrag(&episode->row))
        add_to_sum(&report->site_defrag, episode);
    if (episode->fate == ENDING_UNUSED)
        add_to_tally(&report->unused, episode, report->arena);
    if (episode->fate == ENDING_FAILED)
        add_to_tally(&report->failed, episode, report->arena);
    if (report->each_episode != NULL)
        report->each_episode(report->context, episode);
}

static int by_start(const void *a, const void *b)
{
    const struct episode *left = *(struct episode *const *)a, *right = *(struct episode *const *)b;
    if (left->row.since != right->row.since)
        return left->row.since < right->row.since ? -1 : 1;
    return strcmp(or_blank(left->row.machine), or_blank(right->row.machine));
}

static int by_cost(const void *a, const void *b)
{
    const struct episode *left = *(struct episode *const *)a, *right = *(struct episode *const *)b;
    if (left->idle_core_seconds != right->idle_core_seconds)
        return left->idle_core_seconds > right->idle_core_seconds ? -1 : 1;
    return by_start(a, b);
}

static void carry_over(struct tracker *tracker, const struct episode *episode)
{
    const size_t number = find_open(tracker, &episode->row);
    if (number == NOT_FOUND)
        return;
    *tracker->open[number] = *episode;
    keep_text(&tracker->open[number]->row, &tracker->report->episode_arena);
}

static void keep_costliest(struct report *report, struct episode **settled, size_t count)
{
    qsort(settled, count, sizeof(struct episode *), by_cost);
    count = MIN(count, EPISODE_LIMIT);
    report->episodes = arena_alloc(&report->episode_arena, count, sizeof *report->episodes);
    report->episode_count = report->episodes == NULL ? 0 : count;
    for (size_t i = 0; i < report->episode_count; i++) {
        report->episodes[i] = *settled[i];
        keep_text(&report->episodes[i].row, &report->episode_arena);
    }
}

static bool is_in_range(const struct episode *episode, const struct range *range)
{
    return episode->row.since < range->end &&
           (episode->until > range->begin || episode->row.ended == range->begin ||
            episode->idle_core_seconds > 0);
}

int tracker_settle(struct tracker *tracker, int64_t time, struct error *error)
{
    struct report *report = tracker->report;
    const struct tracker old = *tracker;
    struct episode **settled = arena_alloc(
        &report->episode_arena, old.open_count + report->episode_count, sizeof(struct episode *));
    if (settled == NULL || report->episode_arena.failed)
        return fail_memory(error);
    struct arena old_arena = report->episode_arena;
    report->episode_arena = (struct arena){0};
    *tracker = (struct tracker){.report = report};

    size_t count = 0;
    for (size_t i = 0; i < old.open_count; i++) {
        if (old.open[i]->seen >= time) {
            carry_over(tracker, old.open[i]);
            continue;
        }
        decide_fate(old.open[i], report);
        if (is_in_range(old.open[i], &report->range))
            settled[count++] = old.open[i];
    }
    qsort(settled, count, sizeof(struct episode *), by_start);
    for (size_t i = 0; i < count; i++)
        add_to_report(report, settled[i]);
    for (size_t i = 0; i < report->episode_count; i++)
        settled[count++] = &report->episodes[i];
    keep_costliest(report, settled, count);
    arena_free(&old_arena);
    return arena_check(&report->episode_arena, error);
}
