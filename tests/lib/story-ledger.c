/*
 * story-ledger DIR EPOCH < STORY: appends the cycles of a made-up story through the real writer.
 *
 * Each line is `KIND FROM TO | COLUMN=VALUE | ...`, with the ledger's kinds and columns. It holds
 * in the cycles from FROM up to, but not including, TO. All times are durations since EPOCH. Lines
 * of kind `cycle` make the cycles, in their order, and have `every=DURATION`. Text may have \n.
 */
#define LIBBSD_OPENBSD_VIS

#include "base/lines.h"
#include "base/text.h"
#include "base/units.h"
#include "ledger/entry.h"
#include "ledger/ledger.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vis.h>

struct line {
    struct entry row;
    int64_t from, to, every;
};

static struct arena arena;
static struct index strings = {.arena = &arena};
static struct error problem;
static int64_t epoch;

static void require(bool held)
{
    if (!held)
        errx(1, "%s", problem.message);
}

static int64_t duration(const char *text)
{
    int64_t seconds = 0;
    require(parse_duration(or_blank(text), &seconds, &problem) == 0);
    return seconds;
}

static void set_column(struct line *line, const char *name, char *value)
{
    if (same_text(name, "every")) {
        line->every = duration(value);
        return;
    }
    struct layout layout = {0};
    require(layout_add(&layout, name, &arena, &problem) == 0);
    if (value == NULL || layout.columns[0] == NULL || strunvis(value, value) < 0)
        errx(1, "bad column %s", name);
    const char *cell = value;
    if (strstr(" since expected ready ended queued released due ",
               arena_printf(&arena, " %s ", name)) != NULL)
        cell = arena_printf(&arena, "%" PRId64, epoch + duration(value));
    require(entry_parse(&line->row, &layout, 0, cell, &strings, &problem) == 0);
}

static struct line parse_line(char *text)
{
    struct line line = {.every = MINUTE};
    char *head = strsep(&text, "|");
    set_column(&line, "kind", strtok(head, " \t"));
    line.from = epoch + duration(strtok(NULL, " \t"));
    line.to = epoch + duration(strtok(NULL, " \t"));
    while (text != NULL) {
        char *value = trim(strsep(&text, "|"));
        const char *name = strsep(&value, "=");
        set_column(&line, name, value);
    }
    return line;
}

#define APPEND(items, count, ...)                                                                  \
    do {                                                                                           \
        if (ARENA_PUSH(&arena, items, count) == NULL)                                              \
            errx(1, "out of memory");                                                              \
        (items)[(count)-1] = (__typeof__(*(items))){__VA_ARGS__};                                  \
    } while (0)

static void add_to_plan(struct plan *plan, const struct entry *row)
{
    const struct reservation marks = {.demand = row->demand,
                                      .shape = row->shape,
                                      .since = row->since,
                                      .owner = row->owner,
                                      .accounting_group = row->accounting_group,
                                      .method = row->method,
                                      .expected = row->expected,
                                      .ready = row->ready,
                                      .ended = row->ended,
                                      .ending = row->ending};
    if (row->kind == ENTRY_CLEARING) {
        APPEND(plan->clearings, plan->clearing_count, .machine = row->machine, .ours = row->ours,
               .marks = marks, .idle_cpus = row->level, .code = row->code, .reason = row->reason,
               .progress = row->progress, .due = row->due);
        plan->totals.clearing_cpus += row->level;
    }
    if (row->kind == ENTRY_WAITING)
        APPEND(plan->waiting, plan->waiting_count, .owner = row->owner,
               .accounting_group = row->accounting_group, .shape = row->shape,
               .verdict = row->verdict, .count = row->level, .queued = row->queued,
               .released = row->released, .quota_use = row->quota_use, .code = row->code,
               .reason = row->reason);
    if (row->kind == ENTRY_RUNNING)
        APPEND(plan->running, plan->running_count, row->owner, row->accounting_group, row->level);
    if (row->kind == ENTRY_SILENT)
        APPEND(plan->schedds, plan->schedd_count, row->schedd, false, row->reason);
    if (row->kind == ENTRY_ACTION)
        APPEND(plan->actions, plan->action_count, .verb = row->verb, .machine = row->machine,
               .code = row->code, .reason = row->reason, .reservations[PLACE_CLEARING] = marks,
               .outcome = row->outcome, .detail = row->detail);
    if (row->kind == ENTRY_START)
        APPEND(plan->starts, plan->start_count, .machine = row->machine,
               .job = {.id = arena_printf(&arena, "%lld", (long long)row->job),
                       .owner = row->owner,
                       .accounting_group = row->accounting_group,
                       .shape = row->shape,
                       .queued = row->queued,
                       .started = row->since});
}

static void append_cycle(struct ledger *ledger, const struct entry *cycle, int64_t time,
                         const struct line *lines, size_t count)
{
    struct plan plan = {.cycle = {.time = time,
                                  .host = cycle->host,
                                  .paused = cycle->paused,
                                  .defrag = cycle->defrag},
                        .totals = cycle->totals};
    plan.totals.method = cycle->method;
    for (size_t i = 0; i < count; i++) {
        if (lines[i].from <= time && time < lines[i].to)
            add_to_plan(&plan, &lines[i].row);
    }
    require(ledger_append(ledger, &plan, cycle->dry_run, &problem) == 0);
}

int main(int argc, char *argv[])
{
    if (argc != 3)
        errx(2, "usage: story-ledger DIR EPOCH < STORY");
    epoch = duration(argv[2]);
    struct line *lines = NULL;
    size_t count = 0;
    struct lines input;
    require(lines_open(&input, "-", &problem) == 0);
    while (lines_next(&input, &problem) > 0) {
        if (is_blank(trim(input.line)))
            continue;
        struct line *line = ARENA_PUSH(&arena, lines, count);
        require(line != NULL);
        *line = parse_line(input.line);
    }
    lines_close(&input);

    struct ledger *ledger = ledger_open(argv[1], &problem);
    require(ledger != NULL);
    for (size_t i = 0; i < count; i++) {
        const struct line *line = &lines[i];
        for (int64_t time = line->from; line->row.kind == ENTRY_CYCLE && time < line->to;
             time += line->every)
            append_cycle(ledger, &line->row, time, lines, count);
    }
    ledger_close(ledger);
    arena_free(&arena);
    return 0;
}
