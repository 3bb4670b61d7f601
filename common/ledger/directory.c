#include "ledger/directory.h"

#include "base/lines.h"
#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Log rotation may have packed a day, which must not pass for one on which cron did not run. */
static const char *const compressed_endings[] = {".gz", ".bz2", ".xz", ".zst"};

/* Returns -1 for the name of any other file. */
static int64_t date_of_file(const char *name)
{
    struct tm parts = {0};
    const char *ending = strptime(name, "%Y-%m-%d.csv", &parts);
    if (ending != name + strnlen(name, strlen("YYYY-MM-DD.csv")))
        return -1;
    bool known = *ending == '\0';
    for (size_t i = 0; i < COUNT_OF(compressed_endings); i++)
        known |= same_text(ending, compressed_endings[i]);
    return known ? timegm(&parts) / DAY : -1;
}

int ledger_list_dates(struct ledger_dates *dates, const char *directory, struct arena *arena,
                      struct error *error)
{
    struct dirent **files = NULL;
    const int count = scandir(directory, &files, NULL, alphasort);
    if (count < 0)
        return fail_errno(error, "cannot read %s", directory);
    *dates = (struct ledger_dates){0};
    for (int i = 0; i < count; i++) {
        const int64_t date = date_of_file(files[i]->d_name);
        if (date >= 0 && ARENA_PUSH(arena, dates->items, dates->count) != NULL)
            dates->items[dates->count - 1] = date;
        free(files[i]);
    }
    free(files);
    return arena_check(arena, error);
}

const char *ledger_day_path(struct arena *arena, const char *directory, int64_t time)
{
    const char *utc = format_utc(arena, time);
    return arena_printf(arena, "%s/%.*s.csv", directory, (int)strcspn(utc, " "), utc);
}

int ledger_day_open(const char *path, int *descriptor, struct arena *arena, struct error *error)
{
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor >= 0)
        return 1;
    if (errno != ENOENT)
        return fail_errno(error, "cannot read %s", path);
    for (size_t i = 0; i < COUNT_OF(compressed_endings); i++) {
        const char *packed = arena_printf(arena, "%s%s", path, compressed_endings[i]);
        if (access(packed, F_OK) == 0)
            return fail(error, "%s is compressed; unpack it first", packed);
    }
    return 0;
}

static int parse_failed_cycle(struct failed_cycle *failed, struct lines *lines, struct arena *arena,
                              struct error *error)
{
    const int status = lines_next(lines, error);
    if (status <= 0)
        return status;
    const char *rest = lines->line;
    const char *time = or_blank(list_next(arena, &rest, " "));
    if (parse_integer(time, 1, QUANTITY_MAX, &failed->time, error) < 0)
        return fail_at(lines, error, "expected a time in Unix seconds, and then a message");
    failed->message = arena_strdup(arena, rest + strspn(rest, " "));
    return 0;
}

int ledger_read_failed_cycle(struct failed_cycle *failed, const char *directory,
                             struct arena *arena, struct error *error)
{
    const char *path = arena_printf(arena, "%s/cycle.failed", directory);
    *failed = (struct failed_cycle){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? 0 : fail_errno(error, "cannot read %s", path);
    struct lines lines;
    lines_attach(&lines, descriptor, path);
    const int status = parse_failed_cycle(failed, &lines, arena, error);
    lines_close(&lines);
    close(descriptor);
    return status;
}
