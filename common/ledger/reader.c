/* A day's rows as whole cycles, past damaged lines and up to a torn tail. */
#include "ledger/day.h"

#include "base/text.h"
#include "csv/reader.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct reader {
    struct ledger_day *day;
    struct lines lines;
    bool times_only;
    cycle_visit visit;
    void *context;
    struct error *error;

    struct entry row;
    struct entry cycle;
    bool open;     /* a cycle has begun, and all of its rows so far are sound */
    long bad_line; /* the first since the last `end` */
};

static int mark_intact(struct reader *reader)
{
    const struct lines *lines = &reader->lines;
    const off_t position = ftello(lines->file);
    if (position < 0)
        return fail_errno(reader->error, "cannot read %s", lines->name);
    reader->day->intact = position;
    reader->day->unterminated = lines->unterminated;
    reader->day->line = lines->number;
    return 0;
}

static int read_header(struct reader *reader, const struct csv_row *row)
{
    const struct lines *lines = &reader->lines;
    struct layout *layout = &reader->day->layout;
    /* A crash can cut the first write short, or leave NUL bytes where it should be. */
    if (lines->unterminated &&
        (lines->fault != NULL || strncmp(lines->line, "kind,", strnlen(lines->line, 5)) == 0))
        return 0;
    if (lines->fault != NULL)
        return fail_at(lines, reader->error, "%s", lines->fault);
    for (size_t i = 0; i < row->count; i++) {
        if (layout_add(layout, row->cells[i], &reader->day->arena, reader->error) < 0)
            return -1;
    }
    if (row->fault != NULL || row->line > 1 || layout_find(layout, "kind") == NOT_FOUND ||
        layout_find(layout, "time") == NOT_FOUND || layout_find(layout, "changes") == NOT_FOUND)
        return fail(reader->error,
                    "%s:1: not a ledger: the first line must name the columns kind, time and "
                    "changes, with commas between them",
                    lines->name);
    return mark_intact(reader);
}

static void mark_damaged(struct reader *reader)
{
    reader->open = false;
    if (reader->bad_line == 0)
        reader->bad_line = reader->lines.number;
}

static void forget_rows(struct ledger_day *day)
{
    day->rows = NULL;
    day->row_count = 0;
    arena_reset(&day->scratch);
}

static int begin_cycle(struct reader *reader)
{
    if (reader->day->until != 0 && reader->row.time > reader->day->until)
        return 1;
    if (reader->open)
        mark_damaged(reader);
    forget_rows(reader->day);
    reader->cycle = reader->row;
    reader->open = true;
    return 0;
}

static int end_cycle(struct reader *reader)
{
    struct ledger_day *day = reader->day;
    const bool whole =
        reader->times_only || (reader->open && reader->cycle.time == reader->row.time);
    if (!whole)
        mark_damaged(reader);
    if (reader->bad_line != 0 && day->damaged++ == 0)
        day->first_damaged = reader->bad_line;
    reader->bad_line = 0;
    reader->open = false;
    if (mark_intact(reader) < 0 || arena_check(&day->scratch, reader->error) < 0)
        return -1;
    if (!whole)
        return 0;
    day->cycle = reader->times_only ? reader->row : reader->cycle;
    if (!reader->times_only && ledger_day_apply(day, reader->row.changes, reader->error) < 0)
        return -1;
    const int status = reader->visit(reader->context, day, reader->error);
    forget_rows(day);
    return status;
}

/* Sets `reader->row` from the cells that can be read. Returns whether the row is sound. */
static bool parse_row(struct reader *reader, const struct csv_row *row)
{
    struct ledger_day *day = reader->day;
    bool sound = row->fault == NULL && row->count == day->layout.count;
    struct error ignored;
    reader->row = (struct entry){0};
    for (size_t i = 0; i < row->count && i < day->layout.count; i++) {
        if (row->cells[i][0] != '\0' &&
            entry_parse(&reader->row, &day->layout, i, row->cells[i], &day->strings, &ignored) < 0)
            sound = false;
    }
    return sound;
}

/* The rows that end a cycle, and the first, which has the version. */
static bool is_needed_for_times(const struct reader *reader, const struct csv_row *row)
{
    const size_t kind = layout_find(&reader->day->layout, "kind");
    return row->line == 2 || (kind < row->count && strcasecmp(row->cells[kind], "end") == 0);
}

static int read_row(struct reader *reader, const struct csv_row *cells)
{
    struct ledger_day *day = reader->day;
    if (reader->times_only && !is_needed_for_times(reader, cells))
        return 0;
    if (!parse_row(reader, cells)) {
        mark_damaged(reader);
        /* A cycle that was written to its end is damaged, not torn: no writer may cut it off. */
        return reader->row.kind == ENTRY_END && !reader->lines.unterminated ? end_cycle(reader) : 0;
    }
    if (reader->row.version > LEDGER_VERSION)
        return fail_at(&reader->lines, reader->error,
                       "the ledger is of version %" PRId64 ", and this release knows only %d; "
                       "upgrade elbowroom",
                       reader->row.version, LEDGER_VERSION);
    if (reader->row.kind == ENTRY_END)
        return end_cycle(reader);
    if (reader->times_only || reader->row.kind == ENTRY_UNKNOWN)
        return 0;
    if (reader->row.kind == ENTRY_CYCLE)
        return begin_cycle(reader);
    struct entry *row = ARENA_PUSH(&day->scratch, day->rows, day->row_count);
    if (row == NULL)
        return fail_memory(reader->error);
    *row = reader->row;
    return 0;
}

static int visit_row(void *context, const struct csv_row *row, struct error *error)
{
    struct reader *reader = context;
    (void)error; /* it is the reader's */
    return reader->day->layout.count > 0 ? read_row(reader, row) : read_header(reader, row);
}

static int read_day(struct reader *reader, int descriptor, const char *path)
{
    struct ledger_day *day = reader->day;
    day->strings.arena = day->numbers.arena = &day->arena;
    if (lseek(descriptor, day->intact, SEEK_SET) < 0)
        return fail_errno(reader->error, "cannot read %s", path);
    lines_attach(&reader->lines, descriptor, path);
    reader->lines.number = day->line;
    const int status =
        csv_read_rows(&reader->lines, CSV_ROWS_ARE_LINES, visit_row, reader, reader->error);
    lines_close(&reader->lines);
    return status < 0 ? -1 : arena_check(&day->arena, reader->error);
}

int ledger_day_read(struct ledger_day *day, int descriptor, const char *path, cycle_visit visit,
                    void *context, struct error *error)
{
    struct reader reader = {.day = day, .visit = visit, .context = context, .error = error};
    return read_day(&reader, descriptor, path);
}

int ledger_day_read_times(struct ledger_day *day, int descriptor, const char *path,
                          cycle_visit visit, void *context, struct error *error)
{
    struct reader reader = {
        .day = day, .times_only = true, .visit = visit, .context = context, .error = error};
    return read_day(&reader, descriptor, path);
}
