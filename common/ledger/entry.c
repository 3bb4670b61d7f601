#include "ledger/entry.h"

#include "csv/writer.h"

#include <string.h>

static const char *const kind_words[] = {"",        "cycle",   "clearing", "waiting",
                                         "silent",  "action",  "start",    "end",
                                         "booking", "backoff", "running",  NULL};

enum {
    CYCLE = 1 << ENTRY_CYCLE,
    CLEARING = 1 << ENTRY_CLEARING,
    WAITING = 1 << ENTRY_WAITING,
    SILENT = 1 << ENTRY_SILENT,
    ACTION = 1 << ENTRY_ACTION,
    START = 1 << ENTRY_START,
    END = 1 << ENTRY_END,
    BOOKING = 1 << ENTRY_BOOKING,
    BACKOFF = 1 << ENTRY_BACKOFF,
    RUNNING = 1 << ENTRY_RUNNING,
    ITEMS = CLEARING | WAITING | SILENT | ACTION | BOOKING | BACKOFF | RUNNING,
    SHAPED = CLEARING | WAITING | ACTION | START,
    ALL = CYCLE | ITEMS | START | END
};

struct ledger_column {
    struct field field;
    int kinds;
};

#define AT(member) offsetof(struct entry, member)

static const struct ledger_column columns[] = {
    {{"kind", FIELD_WORD, AT(kind), kind_words}, ALL},
    {{"time", FIELD_NUMBER, AT(time), NULL}, ALL},
    {{"number", FIELD_OPTIONAL, AT(number), NULL}, ITEMS},
    {{"level", FIELD_NUMBER, AT(level), NULL}, CLEARING | WAITING | BOOKING | BACKOFF | RUNNING},
    {{"machine", FIELD_TEXT, AT(machine), NULL}, CLEARING | ACTION | BACKOFF},
    {{"owner", FIELD_TEXT, AT(owner), NULL}, SHAPED | BACKOFF | RUNNING},
    {{"cpus", FIELD_OPTIONAL, AT(shape.cpus), NULL}, SHAPED},
    {{"memory_mb", FIELD_OPTIONAL, AT(shape.memory_mb), NULL}, SHAPED},
    {{"gpus", FIELD_OPTIONAL, AT(shape.gpus), NULL}, SHAPED},
    {{"demand", FIELD_TEXT, AT(demand), NULL}, CLEARING},
    {{"ours", FIELD_SWITCH, AT(ours), NULL}, CLEARING},
    {{"method", FIELD_WORD, AT(method), method_words}, CYCLE | CLEARING},
    {{"queued", FIELD_OPTIONAL, AT(queued), NULL}, WAITING | START},
    {{"since", FIELD_OPTIONAL, AT(since), NULL}, CLEARING | START},
    {{"expected", FIELD_OPTIONAL, AT(expected), NULL}, CLEARING},
    {{"ready", FIELD_OPTIONAL, AT(ready), NULL}, CLEARING},
    {{"ended", FIELD_OPTIONAL, AT(ended), NULL}, CLEARING},
    {{"ending", FIELD_WORD, AT(ending), ending_words}, CLEARING | BACKOFF},
    {{"verdict", FIELD_WORD, AT(verdict), verdict_words}, WAITING},
    {{"job", FIELD_NUMBER, AT(job), NULL}, START},
    {{"schedd", FIELD_TEXT, AT(schedd), NULL}, SILENT},
    {{"action", FIELD_WORD, AT(verb), verb_words}, ACTION},
    {{"outcome", FIELD_WORD, AT(outcome), outcome_words}, ACTION},
    {{"reason", FIELD_TEXT, AT(reason), NULL}, ITEMS},
    {{"detail", FIELD_TEXT, AT(detail), NULL}, ACTION},
    {{"changes", FIELD_TEXT, AT(changes), NULL}, END},
    {{"version", FIELD_NUMBER, AT(version), NULL}, CYCLE},
    {{"host", FIELD_TEXT, AT(host), NULL}, CYCLE},
    {{"dry_run", FIELD_SWITCH, AT(dry_run), NULL}, CYCLE},
    {{"paused", FIELD_SWITCH, AT(paused), NULL}, CYCLE},
    {{"defrag", FIELD_WORD, AT(defrag), daemon_state_words}, CYCLE},
    {{"machines", FIELD_NUMBER, AT(totals.machines), NULL}, CYCLE},
    {{"pool_cpus", FIELD_NUMBER, AT(totals.cpus), NULL}, CYCLE},
    {{"busy_cpus", FIELD_NUMBER, AT(totals.busy_cpus), NULL}, CYCLE},
    {{"wide_cpus", FIELD_NUMBER, AT(totals.wide_cpus), NULL}, CYCLE},
    {{"clearing_cpus", FIELD_NUMBER, AT(totals.clearing_cpus), NULL}, CYCLE},
    {{"stranded_cpus", FIELD_NUMBER, AT(totals.stranded_cpus), NULL}, CYCLE},
    {{"unwanted_cpus", FIELD_NUMBER, AT(totals.unwanted_cpus), NULL}, CYCLE},
    {{"max_share", FIELD_REAL, AT(totals.max_share), NULL}, CYCLE},
    {{"routine", FIELD_NUMBER, AT(routine), NULL}, CYCLE},
    {{"code", FIELD_TEXT, AT(code), NULL}, CLEARING | WAITING | ACTION | BOOKING | BACKOFF},
    {{"accounting_group", FIELD_TEXT, AT(accounting_group), NULL}, SHAPED | RUNNING},
    {{"old_conf_machines", FIELD_OPTIONAL, AT(totals.old_conf_machines), NULL}, CYCLE},
    {{"backfill_cpus", FIELD_OPTIONAL, AT(totals.backfill_cpus), NULL}, CYCLE},
    {{"clearing_gpus", FIELD_OPTIONAL, AT(totals.clearing_gpus), NULL}, CYCLE},
    {{"custom", FIELD_CUSTOM, AT(shape.of), NULL}, SHAPED},
    {{"unready_machines", FIELD_OPTIONAL, AT(totals.unready_machines), NULL}, CYCLE},
    {{"booked_cpus", FIELD_OPTIONAL, AT(totals.booked_cpus), NULL}, CYCLE},
    {{"booking", FIELD_TEXT, AT(booking), NULL}, ACTION | BOOKING},
    {{"window_from", FIELD_OPTIONAL, AT(window.from), NULL}, BOOKING},
    {{"window_until", FIELD_OPTIONAL, AT(window.until), NULL}, BOOKING},
    {{"count", FIELD_NUMBER, AT(wanted_count), NULL}, BOOKING},
    {{"ready_count", FIELD_NUMBER, AT(ready_count), NULL}, BOOKING},
    {{"done_count", FIELD_NUMBER, AT(done_count), NULL}, BOOKING},
    {{"needs_hand", FIELD_SWITCH, AT(needs_hand), NULL}, BOOKING},
    {{"short", FIELD_TEXT, AT(progress.resource), NULL}, CLEARING},
    {{"short_free", FIELD_OPTIONAL, AT(progress.free), NULL}, CLEARING},
    {{"short_needed", FIELD_OPTIONAL, AT(progress.needed), NULL}, CLEARING},
    {{"due", FIELD_OPTIONAL, AT(due), NULL}, CLEARING},
    {{"until", FIELD_OPTIONAL, AT(until), NULL}, BACKOFF},
    {{"detailed", FIELD_SWITCH, AT(totals.detailed), NULL}, CYCLE},
    {{"closed_cpus", FIELD_OPTIONAL, AT(totals.closed_cpus), NULL}, CYCLE},
    {{"limited_cpus", FIELD_OPTIONAL, AT(totals.limited_cpus), NULL}, CYCLE},
    {{"unused_cpus", FIELD_OPTIONAL, AT(totals.unused_cpus), NULL}, CYCLE},
    {{"stranded_gpus", FIELD_OPTIONAL, AT(totals.stranded_gpus), NULL}, CYCLE},
    {{"released", FIELD_OPTIONAL, AT(released), NULL}, WAITING},
    {{"quota_use", FIELD_WORD, AT(quota_use), quota_use_words}, WAITING},
};

int layout_add(struct layout *layout, const char *name, struct arena *arena, struct error *error)
{
    const struct ledger_column **added = ARENA_PUSH(arena, layout->columns, layout->count);
    if (added == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (strcmp(columns[i].field.column, name) == 0)
            *added = &columns[i];
    }
    return 0;
}

size_t layout_find(const struct layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->columns[i] != NULL && strcmp(layout->columns[i]->field.column, name) == 0)
            return i;
    }
    return NOT_FOUND;
}

const char *layout_missing(const struct layout *layout)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (layout_find(layout, columns[i].field.column) == NOT_FOUND)
            return columns[i].field.column;
    }
    return NULL;
}

void entry_write(const struct entry *entry, const struct layout *layout, FILE *file,
                 struct arena *scratch)
{
    const char **cells = arena_alloc(scratch, layout->count, sizeof *cells);
    char space[COUNT_OF(columns)][CELL_SIZE];
    if (cells == NULL)
        return;
    for (size_t i = 0; i < layout->count; i++) {
        const struct ledger_column *column = layout->columns[i];
        if (column != NULL && (column->kinds & 1 << entry->kind) != 0)
            cells[i] = field_format(&column->field, entry, space[column - columns]);
    }
    csv_write_row(file, cells, layout->count, scratch);
}

int entry_parse(struct entry *entry, const struct layout *layout, size_t position, const char *cell,
                struct index *strings, struct error *error)
{
    if (layout->columns[position] == NULL)
        return 0;
    const struct field *field = &layout->columns[position]->field;
    if (field->offset == AT(changes)) {
        entry->changes = cell;
        return 0;
    }
    /* A word that a later release added reads as blank. */
    const int status = field_parse(field, entry, cell, strings, error);
    return field->type == FIELD_WORD ? 0 : status;
}
