#include "report/clearings.h"

#include "base/text.h"
#include "reservation/clearing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool is_site_defrag(const struct entry *row)
{
    return !row->ours &&
           (same_text(row->reason, SITE_DEFRAG_REASON) || defrag_named_in(row->reason) != NULL);
}

/* condor_drain always gives a reason. A row has none while room is kept after a drain. */
bool is_administrators_drain(const struct entry *row)
{
    return !row->ours && !is_blank(row->reason) && !is_site_defrag(row) &&
           !starts_with(row->reason, DRAIN_REASON);
}

int64_t expected_room_seconds(const struct reported_clearing *clearing)
{
    const struct entry *row = &clearing->row;
    return row->expected == 0 ? -1 : MAX(0, row->expected - row->since);
}

/* Room that is taken at once is never seen ready. */
int64_t actual_room_seconds(const struct reported_clearing *clearing)
{
    const struct entry *row = &clearing->row;
    if (row->ready != 0)
        return MAX(0, row->ready - row->since);
    return clearing->result == ENDING_TAKEN ? clearing->until - row->since : -1;
}

/* Returns the clearing's place in `open`, or NOT_FOUND. */
static size_t find_open(struct open_clearings *clearings, const struct entry *row)
{
    struct arena *arena = &clearings->report->clearing_arena;
    const char *machine = or_blank(row->machine);
    const int64_t key[] = {(int64_t)hash_bytes(machine, strlen(machine)), row->since};
    clearings->keys.arena = arena;
    const size_t number = index_add_bytes(&clearings->keys, key, sizeof key);
    if (number != clearings->open_count)
        return number < clearings->open_count ? number : NOT_FOUND;
    struct reported_clearing *clearing = arena_alloc(arena, 1, sizeof *clearing);
    if (clearing == NULL || ARENA_PUSH(arena, clearings->open, clearings->open_count) == NULL)
        return NOT_FOUND;
    clearings->open[number] = clearing;
    return number;
}

void open_clearings_add(struct open_clearings *clearings, struct item *item,
                        const struct cycle_time *timing, int64_t seconds)
{
    if (item->note == 0)
        item->note = find_open(clearings, &item->entry) + 1;
    if (item->note == 0)
        return;
    struct reported_clearing *clearing = clearings->open[item->note - 1];
    clearing->idle_core_seconds += (double)item->entry.level * (double)seconds;
    if (timing->time < clearing->seen)
        return;
    clearing->seen = timing->time;
    clearing->until = timing->until;
    if (!item->written)
        return;
    const char *code = clearing->row.code, *reason = clearing->row.reason;
    clearing->row = item->entry;
    keep_text(&clearing->row, &clearings->report->clearing_arena);
    if (is_blank(clearing->row.reason))
        clearing->row.reason = or_blank(reason);
    if (is_blank(clearing->row.code))
        clearing->row.code = or_blank(code);
    item->written = false;
}

/* What happened after the range is left out, so that a day reads the same whenever it is asked. */
static void decide_result(struct reported_clearing *clearing, const struct report *report)
{
    struct entry *row = &clearing->row;
    if (row->ready >= report->range.end)
        row->ready = 0;
    if (row->ended != 0 && row->ended < report->range.end) {
        clearing->until = row->ended;
        clearing->result = row->ending == ENDING_NONE ? RESULT_ENDED : (int)row->ending;
    } else {
        clearing->until = MIN(clearing->until, report->range.end);
        clearing->result = clearing->seen >= report->latest.time ? RESULT_UNDER_WAY : RESULT_LOST;
        row->ended = 0;
        if (row->ours)
            row->code = row->reason = "";
    }
    clearing->until = MAX(clearing->until, row->since);
}

static void add_to_sum(struct result_sum *sum, const struct reported_clearing *clearing)
{
    sum->count++;
    sum->seconds += clearing->until - clearing->row.since;
    sum->idle_core_seconds += clearing->idle_core_seconds;
}

static void add_to_tally(struct tallies *tallies, const struct reported_clearing *clearing,
                         struct arena *arena)
{
    const size_t number = tally_find(tallies, &clearing->row, arena);
    if (number == NOT_FOUND)
        return;
    tally_note(&tallies->items[number], clearing->until);
    tallies->items[number].seconds += clearing->idle_core_seconds;
}

static void add_to_group(struct report *report, const struct reported_clearing *clearing)
{
    const size_t number = tally_find_group(report, &clearing->row);
    if (number == NOT_FOUND)
        return;
    struct tally *group = &report->groups.items[number];
    group->clearings++;
    group->under_way += clearing->result == RESULT_UNDER_WAY;
    group->idle_core_seconds += clearing->idle_core_seconds;
}

static void add_to_report(struct report *report, const struct reported_clearing *clearing)
{
    const bool ours = clearing->row.ours;
    add_to_sum(&(ours ? report->ours : report->others)[clearing->result], clearing);
    add_to_sum(ours ? &report->all_ours : &report->all_others, clearing);
    if (expected_room_seconds(clearing) >= 0 && actual_room_seconds(clearing) >= 0) {
        report->forecasts++;
        report->expected_sum += expected_room_seconds(clearing);
        report->actual_sum += actual_room_seconds(clearing);
    }
    report->served.arena = report->arena;
    if (ours) {
        index_add(&report->served, or_blank(clearing->row.owner));
        add_to_group(report, clearing);
    }
    if (is_site_defrag(&clearing->row))
        add_to_sum(&report->site_defrag, clearing);
    if (is_administrators_drain(&clearing->row))
        add_to_sum(&report->administrators, clearing);
    if (clearing->result == ENDING_UNUSED)
        add_to_tally(&report->unused, clearing, report->arena);
    if (clearing->result == ENDING_FAILED)
        add_to_tally(&report->failed, clearing, report->arena);
    if (report->each_clearing != NULL)
        report->each_clearing(report->context, clearing);
}

static int by_start(const void *a, const void *b)
{
    const struct reported_clearing *left = *(struct reported_clearing *const *)a,
                                   *right = *(struct reported_clearing *const *)b;
    if (left->row.since != right->row.since)
        return left->row.since < right->row.since ? -1 : 1;
    return strcmp(or_blank(left->row.machine), or_blank(right->row.machine));
}

static int by_cost(const void *a, const void *b)
{
    const struct reported_clearing *left = *(struct reported_clearing *const *)a,
                                   *right = *(struct reported_clearing *const *)b;
    if (left->idle_core_seconds != right->idle_core_seconds)
        return left->idle_core_seconds > right->idle_core_seconds ? -1 : 1;
    return by_start(a, b);
}

static void carry_over(struct open_clearings *clearings, const struct reported_clearing *clearing)
{
    const size_t number = find_open(clearings, &clearing->row);
    if (number == NOT_FOUND)
        return;
    *clearings->open[number] = *clearing;
    keep_text(&clearings->open[number]->row, &clearings->report->clearing_arena);
}

static void keep_costliest(struct report *report, struct reported_clearing **closed, size_t count)
{
    qsort(closed, count, sizeof(struct reported_clearing *), by_cost);
    count = MIN(count, CLEARING_LIMIT);
    report->clearings = arena_alloc(&report->clearing_arena, count, sizeof *report->clearings);
    report->clearing_count = report->clearings == NULL ? 0 : count;
    for (size_t i = 0; i < report->clearing_count; i++) {
        report->clearings[i] = *closed[i];
        keep_text(&report->clearings[i].row, &report->clearing_arena);
    }
}

static bool is_in_range(const struct reported_clearing *clearing, const struct range *range)
{
    return clearing->row.since < range->end &&
           (clearing->until > range->begin || clearing->row.ended == range->begin ||
            clearing->idle_core_seconds > 0);
}

int open_clearings_close(struct open_clearings *clearings, int64_t time, struct error *error)
{
    struct report *report = clearings->report;
    const struct open_clearings old = *clearings;
    struct reported_clearing **closed =
        arena_alloc(&report->clearing_arena, old.open_count + report->clearing_count,
                    sizeof(struct reported_clearing *));
    if (closed == NULL || report->clearing_arena.failed)
        return fail_memory(error);
    struct arena old_arena = report->clearing_arena;
    report->clearing_arena = (struct arena){0};
    *clearings = (struct open_clearings){.report = report};

    size_t count = 0;
    for (size_t i = 0; i < old.open_count; i++) {
        if (old.open[i]->seen >= time) {
            carry_over(clearings, old.open[i]);
            continue;
        }
        decide_result(old.open[i], report);
        if (is_in_range(old.open[i], &report->range))
            closed[count++] = old.open[i];
    }
    qsort(closed, count, sizeof(struct reported_clearing *), by_start);
    for (size_t i = 0; i < count; i++)
        add_to_report(report, closed[i]);
    for (size_t i = 0; i < report->clearing_count; i++)
        closed[count++] = &report->clearings[i];
    keep_costliest(report, closed, count);
    arena_free(&old_arena);
    return arena_check(&report->clearing_arena, error);
}
