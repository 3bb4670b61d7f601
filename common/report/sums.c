#include "report/sums.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int64_t seconds_of(const struct visit *visit)
{
    return visit->when.end - visit->when.begin;
}

static struct tally *tally_of(struct tallies *tallies, const struct entry *row, size_t *note,
                              struct arena *arena)
{
    if (*note == 0)
        *note = tally_find(tallies, row, arena) + 1;
    return *note == 0 ? NULL : &tallies->items[*note - 1];
}

/* Several rows of one cycle may say the same. */
static void add_once(int64_t *seconds, size_t *last_visit, const struct visit *visit)
{
    *seconds += *last_visit == visit->number ? 0 : seconds_of(visit);
    *last_visit = visit->number;
}

static void add_waiting(struct tally *tally, const struct visit *visit, const struct entry *row)
{
    const int64_t jobs = row->level;
    tally->level = jobs + (tally->visit == visit->number ? tally->level : 0);
    tally->visit = visit->number;
    tally->peak = MAX(tally->peak, tally->level);
    tally->seconds += (double)jobs * (double)seconds_of(visit);
    tally->job_seconds[row->verdict] += (double)jobs * (double)seconds_of(visit);
    if (row->verdict == VERDICT_BLOCKED)
        add_once(&tally->blocked_seconds, &tally->blocked_visit, visit);
    if (row->quota_use == QUOTA_BELOW)
        add_once(&tally->below_quota_seconds, &tally->below_visit, visit);
    tally->has_quota |= row->quota_use != QUOTA_UNKNOWN;
    if (!visit->last)
        return;
    tally->at_end = tally->level;
    if (row->queued != 0 && (tally->oldest_queued == 0 || row->queued < tally->oldest_queued))
        tally->oldest_queued = row->queued;
}

/* Returns the number in `wide`, whatever the row's verdict, or NOT_FOUND. */
static size_t find_wide(struct report *report, const struct entry *row)
{
    struct entry any_verdict = *row;
    any_verdict.verdict = VERDICT_NONE;
    const size_t known = report->wide.count;
    const size_t number = tally_find(&report->wide, &any_verdict, report->arena);
    if (number == known)
        report->wide.items[number].group = tally_find_group(report, row);
    return report->arena->failed ? NOT_FOUND : number;
}

static void sum_waiting(struct visit *visit, const struct entry *row, size_t *note)
{
    struct report *report = visit->report;
    if (*note == 0)
        *note = find_wide(report, row) + 1;
    if (*note == 0)
        return;
    struct tally *tally = &report->wide.items[*note - 1];
    add_waiting(&report->groups.items[tally->group], visit, row);
    add_waiting(tally, visit, row);
    add_waiting(&report->all_wide, visit, row);
    visit->waiting[row->verdict] += row->level;
    if (row->verdict != VERDICT_NOWHERE && row->verdict != VERDICT_UNKNOWN)
        return;
    struct tally *stuck = tally_of(&report->stuck, row, &(size_t){0}, report->arena);
    if (stuck != NULL) {
        add_waiting(stuck, visit, row);
        tally_note(stuck, visit->when.begin);
        /* The jobs of one owner and shape come and go, and the reason is that of the latest. */
        report->reasons.arena = report->arena;
        if (stuck->last == visit->when.begin && !same_text(stuck->row.reason, row->reason))
            stuck->row.reason = index_intern(&report->reasons, or_blank(row->reason));
    }
}

static void sum_running(const struct visit *visit, const struct entry *row, size_t *note)
{
    if (*note == 0)
        *note = tally_find_group(visit->report, row) + 1;
    if (*note != 0)
        visit->report->groups.items[*note - 1].wide_core_seconds +=
            (double)row->level * (double)seconds_of(visit);
}

static void sum_action(const struct visit *visit, const struct entry *row, size_t *note)
{
    struct report *report = visit->report;
    struct tally *tally = tally_of(&report->actions, row, note, report->arena);
    if (tally == NULL)
        return;
    tally_note(tally, visit->time);
    report->failed_actions += row->outcome == OUTCOME_FAILED;
    if (row->outcome == OUTCOME_FAILED && !same_text(tally->row.detail, row->detail))
        tally->row.detail = arena_strdup(report->arena, or_blank(row->detail));
}

static void sum_silent(const struct visit *visit, const struct entry *row, size_t *note)
{
    struct tally *tally = tally_of(&visit->report->silent, row, note, visit->report->arena);
    if (tally != NULL) {
        tally_note(tally, visit->when.begin);
        tally->seconds += (double)seconds_of(visit);
    }
}

static void add_booking(struct tally *tally, const struct visit *visit, const struct entry *row)
{
    struct report *report = visit->report;
    tally_note(tally, visit->when.begin);
    tally->seconds += (double)seconds_of(visit);
    tally->idle_core_seconds += (double)row->level * (double)seconds_of(visit);
    if (tally->last != visit->when.begin)
        return;
    report->reasons.arena = report->arena;
    tally->at_end = visit->last;
    if (visit->last) {
        tally->row = *row;
        keep_text(&tally->row, report->arena);
        return;
    }
    /* A long range has too many wordings to keep them all. */
    tally->row.code = index_intern(&report->reasons, or_blank(row->code));
    tally->row.wanted_count = row->wanted_count;
    tally->row.ready_count = row->ready_count;
    tally->row.done_count = row->done_count;
}

static void sum_booking(const struct visit *visit, const struct entry *row, size_t *note)
{
    struct report *report = visit->report;
    struct entry any_code = *row;
    any_code.code = NULL;
    struct tally *tally =
        is_blank(row->booking) ? NULL : tally_of(&report->bookings, &any_code, note, report->arena);
    if (tally != NULL)
        add_booking(tally, visit, row);
    tally = is_trouble(row->code, row->needs_hand)
                ? tally_of(&report->troubles, row, &(size_t){0}, report->arena)
                : NULL;
    if (tally != NULL)
        add_booking(tally, visit, row);
}

void sum_row(struct visit *visit, const struct entry *row, size_t *note)
{
    if (row->kind == ENTRY_ACTION && visit->counts)
        sum_action(visit, row, note);
    else if (row->kind == ENTRY_WAITING && seconds_of(visit) > 0)
        sum_waiting(visit, row, note);
    else if (row->kind == ENTRY_RUNNING && seconds_of(visit) > 0)
        sum_running(visit, row, note);
    else if (row->kind == ENTRY_SILENT && seconds_of(visit) > 0)
        sum_silent(visit, row, note);
    else if (row->kind == ENTRY_BOOKING && seconds_of(visit) > 0)
        sum_booking(visit, row, note);
}

static void add_start(struct tally *tally, const struct entry *row)
{
    tally_note(tally, row->since);
    if (row->queued == 0)
        return;
    const int64_t wait = MAX(0, row->since - row->queued);
    tally->waits++;
    tally->wait_sum += wait;
    tally->wait_max = MAX(tally->wait_max, wait);
}

void sum_start(struct report *report, const struct entry *row)
{
    const size_t number = find_wide(report, row);
    if (number == NOT_FOUND)
        return;
    add_start(&report->wide.items[number], row);
    add_start(&report->groups.items[report->wide.items[number].group], row);
    add_start(&report->all_wide, row);
}

static int64_t take(int64_t *left, int64_t wanted)
{
    const int64_t taken = MIN(*left, wanted);
    *left -= taken;
    return taken;
}

static int64_t drained_cpus(const struct ledger_day *day)
{
    int64_t cpus = 0;
    for (size_t i = 0; i < day->standing_count; i++) {
        const struct entry *row = &day->standing[i]->entry;
        cpus += row->kind == ENTRY_CLEARING && is_administrators_drain(row) ? row->level : 0;
    }
    return cpus;
}

static bool has_silent_schedd(const struct ledger_day *day)
{
    for (size_t i = 0; i < day->standing_count; i++) {
        if (day->standing[i]->entry.kind == ENTRY_SILENT)
            return true;
    }
    return false;
}

/* Ads of one machine can be of different ages, so the parts are held to the whole. */
static void split_cores(const struct ledger_day *day, int64_t cores[USES])
{
    const struct totals *totals = &day->cycle.totals;
    int64_t left = totals->cpus;
    cores[USE_CLEARING] = take(&left, totals->clearing_cpus);
    cores[USE_DRAINED] = take(&cores[USE_CLEARING], drained_cpus(day));
    cores[USE_BOOKED] = take(&left, totals->booked_cpus);
    cores[USE_SMALL] = take(&left, totals->busy_cpus);
    cores[USE_WIDE] = take(&cores[USE_SMALL], totals->wide_cpus);
    cores[USE_BACKFILL] = take(&left, totals->backfill_cpus);
    cores[USE_CLAIMED] = take(&left, totals->unused_cpus);
    cores[USE_CLOSED] = take(&left, totals->closed_cpus);
    cores[USE_LIMITED] = take(&left, totals->limited_cpus);
    cores[USE_STRANDED] = take(&left, totals->stranded_cpus);
    cores[USE_UNWANTED] = cores[USE_UNSEEN] = 0;
    cores[has_silent_schedd(day) ? USE_UNSEEN : USE_UNWANTED] = take(&left, totals->unwanted_cpus);
    cores[USE_UNMATCHED] = left;
}

static void sum_slices(const struct visit *visit, const int64_t cores[USES], double limit)
{
    const struct range *range = &visit->report->range;
    const double width = (double)(range->end - range->begin) / SLICES;
    const double begin = (double)(visit->when.begin - range->begin);
    const double end = (double)(visit->when.end - range->begin);
    for (int i = (int)(begin / width); i < SLICES && i * width < end; i++) {
        struct slice *slice = &visit->report->slices[i];
        const double seconds = MIN(end, (i + 1) * width) - MAX(begin, i * width);
        slice->seconds += seconds;
        slice->limit_core_seconds += limit * seconds;
        for (size_t use = 0; use < USES; use++)
            slice->core_seconds[use] += (double)cores[use] * seconds;
        for (size_t verdict = 0; verdict < VERDICTS; verdict++)
            slice->job_seconds[verdict] += (double)visit->waiting[verdict] * seconds;
    }
}

void sum_cycle(const struct visit *visit, const struct ledger_day *day)
{
    struct report *report = visit->report;
    const struct entry *cycle = &day->cycle;
    const int64_t seconds = seconds_of(visit);
    if (seconds == 0)
        return;
    int64_t cores[USES];
    split_cores(day, cores);
    const double all = (double)cycle->totals.cpus, wide = (double)cores[USE_WIDE];
    const double limit = MIN(1, cycle->totals.max_share) * all;
    report->seconds += seconds;
    report->paused_seconds += cycle->paused ? seconds : 0;
    report->over_share_seconds += wide > limit ? seconds : 0;
    report->pool_core_seconds += all * (double)seconds;
    report->clearing_gpu_seconds += (double)cycle->totals.clearing_gpus * (double)seconds;
    report->stranded_gpu_seconds += (double)cycle->totals.stranded_gpus * (double)seconds;
    report->undetailed_seconds += cycle->totals.detailed ? 0 : seconds;
    if (all > 0)
        report->peak_wide_share = MAX(report->peak_wide_share, wide / all);
    for (size_t use = 0; use < USES; use++)
        report->core_seconds[use] += (double)cores[use] * (double)seconds;
    sum_slices(visit, cores, limit);
}

static int by_weight(const void *a, const void *b)
{
    const struct tally *left = a, *right = b;
    if (left->seconds != right->seconds)
        return left->seconds > right->seconds ? -1 : 1;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    if (left->first != right->first)
        return left->first < right->first ? -1 : 1;
    int order = strcmp(left->row.machine, right->row.machine);
    if (order == 0)
        order = strcmp(left->row.owner, right->row.owner);
    if (order == 0)
        order = strcmp(left->row.booking, right->row.booking);
    return order != 0 ? order : strcmp(left->row.accounting_group, right->row.accounting_group);
}

static int costliest_first(const void *a, const void *b)
{
    const struct tally *left = a, *right = b;
    if (left->idle_core_seconds != right->idle_core_seconds)
        return left->idle_core_seconds > right->idle_core_seconds ? -1 : 1;
    return strcmp(left->row.booking, right->row.booking);
}

void sums_finish(struct report *report)
{
    struct tallies *lists[] = {&report->wide,   &report->stuck,   &report->unused,
                               &report->failed, &report->actions, &report->silent,
                               &report->groups, &report->troubles};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i]->count > 0)
            qsort(lists[i]->items, lists[i]->count, sizeof(struct tally), by_weight);
    }
    if (report->bookings.count > 0)
        qsort(report->bookings.items, report->bookings.count, sizeof(struct tally),
              costliest_first);
}
