/* A row is always one line, so a torn quotation cannot swallow the rows after it. */
#include "ledger/day.h"

#include "base/lines.h"
#include "base/text.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define CSV_OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL)

struct reader {
    struct ledger_day *day;
    struct lines lines;
    struct csv_parser parser;
    bool times_only;
    cycle_visit visit;
    void *context;
    struct error *error;

    struct entry row;
    size_t cells;
    bool bad_cell;

    struct entry cycle;
    bool open;     /* a cycle has begun, and all of its rows so far are sound */
    long bad_line; /* the first since the last `end` */
};

static void take_heading(void *cell, size_t length, void *context)
{
    struct reader *reader = context;
    struct ledger_day *day = reader->day;
    if (layout_add(&day->layout, length > 0 ? cell : "", &day->arena, reader->error) < 0)
        reader->bad_cell = true;
}

static void take_cell(void *cell, size_t length, void *context)
{
    struct reader *reader = context;
    struct ledger_day *day = reader->day;
    const size_t position = reader->cells++;
    if (length == 0 || position >= day->layout.count)
        return;
    struct error ignored;
    if (entry_parse(&reader->row, &day->layout, position, cell, &day->strings, &day->scratch,
                    &ignored) < 0)
        reader->bad_cell = true;
}

static bool parse_line(struct reader *reader, void (*take)(void *, size_t, void *))
{
    const struct lines *lines = &reader->lines;
    reader->cells = 0;
    reader->bad_cell = false;
    if (csv_parse(&reader->parser, lines->line, lines->length, take, NULL, reader) ==
            lines->length &&
        csv_fini(&reader->parser, take, NULL, reader) == 0)
        return !reader->bad_cell;
    csv_free(&reader->parser);
    csv_init(&reader->parser, CSV_OPTIONS);
    return false;
}

static int mark_intact(struct reader *reader)
{
    const struct lines *lines = &reader->lines;
    const off_t position = lseek(lines->descriptor, 0, SEEK_CUR);
    if (position < 0)
        return fail_errno(reader->error, "cannot read %s", lines->name);
    reader->day->intact = position - (off_t)(lines->end - lines->start);
    reader->day->unterminated = lines->unterminated;
    reader->day->line = lines->number;
    return 0;
}

static int read_header(struct reader *reader)
{
    const struct lines *lines = &reader->lines;
    const struct layout *layout = &reader->day->layout;
    if (lines->unterminated && strncmp(lines->line, "kind,", strnlen(lines->line, 5)) == 0)
        return 0;
    if (!parse_line(reader, take_heading) || layout_find(layout, "kind") == NOT_FOUND ||
        layout_find(layout, "time") == NOT_FOUND || layout_find(layout, "changes") == NOT_FOUND)
        return fail_at(lines, reader->error,
                       "not a ledger: the first line must name the columns kind, time and "
                       "changes, with commas between them");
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

/* For the times alone: the rows that end a cycle, and the first, which has the version. */
static bool is_needed_for_times(const struct reader *reader)
{
    const char *line = reader->lines.line;
    return reader->lines.number == 2 || layout_find(&reader->day->layout, "kind") != 0 ||
           starts_with(line + (line[0] == '"'), "end");
}

static int read_row(struct reader *reader)
{
    struct ledger_day *day = reader->day;
    if (reader->lines.length == 0 || (reader->times_only && !is_needed_for_times(reader)))
        return 0;
    reader->row = (struct entry){0};
    if (!parse_line(reader, take_cell) || reader->cells != day->layout.count) {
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

static int read_lines(struct reader *reader)
{
    struct lines *lines = &reader->lines;
    int status = 0;
    while (status == 0) {
        const long before = lines->number;
        struct error problem;
        const int got = lines_next(lines, &problem);
        const bool has_header = reader->day->layout.count > 0;
        if (got == 0)
            break;
        if (got > 0)
            status = has_header ? read_row(reader) : read_header(reader);
        else if (lines->number > before && (has_header || lines->unterminated))
            mark_damaged(reader); /* a crash can leave NUL bytes where the last write should be */
        else
            status = fail(reader->error, "%s", problem.message);
    }
    return status < 0 ? -1 : arena_check(&reader->day->arena, reader->error);
}

static int read_day(struct reader *reader, int descriptor, const char *path)
{
    struct ledger_day *day = reader->day;
    day->strings.arena = day->numbers.arena = &day->arena;
    if (lseek(descriptor, day->intact, SEEK_SET) < 0)
        return fail_errno(reader->error, "cannot read %s", path);
    lines_attach(&reader->lines, descriptor, path);
    reader->lines.number = day->line;
    csv_init(&reader->parser, CSV_OPTIONS);
    const int status = read_lines(reader);
    csv_free(&reader->parser);
    lines_close(&reader->lines);
    return status;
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
