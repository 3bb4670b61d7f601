/* The files: cutting off a torn tail, adding columns, and appending all or nothing. */
#include "ledger/ledger.h"

#include "base/text.h"
#include "base/units.h"
#include "csv/reader.h"
#include "csv/writer.h"
#include "ledger/delta.h"
#include "ledger/directory.h"
#include "ledger/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct ledger {
    char *directory;
    struct arena scratch; /* of one append */
    const char *path;
    struct stat file; /* as it was when opened */

    struct delta delta; /* of that file */
    int64_t day_number;
};

static int make_directories(char *path, struct error *error)
{
    for (char *at = path + 1;; at++) {
        const char saved = *at;
        if (saved != '/' && saved != '\0')
            continue;
        *at = '\0';
        if (mkdir(path, 0777) < 0 && errno != EEXIST)
            return fail_errno(error, "cannot make the ledger's directory %s", path);
        *at = saved;
        if (saved == '\0')
            return 0;
    }
}

struct ledger *ledger_open(const char *directory, struct error *error)
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (ledger == NULL || (ledger->directory = strdup(directory)) == NULL)
        error_set(error, "out of memory");
    else if (is_blank(directory))
        error_set(error, "the ledger's directory has no name");
    else if (make_directories(ledger->directory, error) == 0)
        return ledger;
    ledger_close(ledger);
    return NULL;
}

/* A writer that stays open reads on from where it was, unless the file is another by now. */
static int catch_up(struct ledger *ledger, int descriptor, int64_t time, struct error *error)
{
    const ino_t before = ledger->file.st_ino;
    if (fstat(descriptor, &ledger->file) < 0)
        return fail_errno(error, "cannot read %s", ledger->path);
    if (time / DAY != ledger->day_number || ledger->file.st_ino != before ||
        ledger->file.st_size < ledger->delta.day.intact)
        delta_free(&ledger->delta);
    ledger->day_number = time / DAY;
    return delta_catch_up(&ledger->delta, descriptor, ledger->path, error);
}

/* Adds the columns that the layout lacks, and ends the header's line with their names. */
static int add_columns(struct ledger_day *day, FILE *file, struct error *error)
{
    const char *names[COLUMN_LIMIT] = {0};
    size_t count = day->layout.count > 0; /* an empty cell stands for those that are there */
    for (; (names[count] = layout_missing(&day->layout)) != NULL; count++) {
        if (layout_add(&day->layout, names[count], &day->arena, error) < 0)
            return -1;
    }
    csv_write_row(file, names, count, &day->arena);
    return 0;
}

static int copy_with_new_columns(struct ledger *ledger, int descriptor, FILE *file,
                                 struct error *error)
{
    struct ledger_day *day = &ledger->delta.day;
    const size_t before = day->layout.count;
    if (lseek(descriptor, 0, SEEK_SET) < 0)
        return fail_errno(error, "cannot read %s", ledger->path);
    struct lines lines;
    lines_attach(&lines, descriptor, ledger->path);
    int status = 0;
    while (status >= 0 && lines.number < day->line && (status = lines_next(&lines, error)) > 0) {
        fputs(lines.line, file);
        if (lines.number == 1) {
            status = add_columns(day, file, error);
            continue;
        }
        for (size_t i = before; i < day->layout.count; i++)
            fputc(',', file);
        fputc('\n', file);
    }
    lines_close(&lines);
    return status < 0 ? -1 : 0;
}

/* Replaces a file that an earlier release began by one that has this release's columns too. */
static int rewrite_with_new_columns(struct ledger *ledger, int descriptor, struct error *error)
{
    const char *temporary = arena_printf(&ledger->scratch, "%s.new", ledger->path);
    FILE *file = fopen(temporary, "we");
    if (file == NULL)
        return fail_errno(error, "cannot write %s", temporary);
    int status = copy_with_new_columns(ledger, descriptor, file, error);
    /* A cycle that root runs by hand must not lock cron's account out of the file. */
    const bool owned =
        geteuid() != 0 || fchown(fileno(file), ledger->file.st_uid, ledger->file.st_gid) == 0;
    const bool written = owned && fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0 &&
                         fchmod(fileno(file), ledger->file.st_mode & 0777) == 0;
    if ((fclose(file) != 0 || !written) && status == 0)
        status = fail_errno(error, "cannot write %s", temporary);
    if (status == 0 && rename(temporary, ledger->path) < 0)
        status = fail_errno(error, "cannot replace %s", ledger->path);
    if (status < 0)
        unlink(temporary);
    return status;
}

static int write_all(int descriptor, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes, length));
        if (written < 0)
            return -1;
        bytes += written;
        length -= (size_t)written;
    }
    return 0;
}

static int append_bytes(struct ledger *ledger, int descriptor, const char *bytes, size_t length,
                        struct error *error)
{
    const off_t intact = ledger->delta.day.intact;
    if (ledger->file.st_size > intact && ftruncate(descriptor, intact) < 0)
        return fail_errno(error, "cannot cut the torn cycle off %s", ledger->path);
    if (write_all(descriptor, bytes, length) == 0)
        return 0;
    error_set_errno(error, "cannot write %s", ledger->path);
    if ((intact == 0 ? unlink(ledger->path) : ftruncate(descriptor, intact)) < 0)
        error_prefix(error, "a torn cycle is left");
    return -1;
}

static int append_cycle(struct ledger *ledger, int descriptor, const struct plan *plan,
                        bool dry_run, struct error *error)
{
    struct ledger_day *day = &ledger->delta.day;
    const bool fresh = day->layout.count == 0;
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&bytes, &length);
    if (memory == NULL)
        return fail_memory(error);
    if (day->unterminated)
        fputc('\n', memory);
    int status = fresh ? add_columns(day, memory, error) : 0;
    if (status == 0)
        status = delta_write(&ledger->delta, plan, dry_run, memory, &ledger->scratch, error);
    const bool lost = ferror(memory) != 0;
    if ((fclose(memory) != 0 || lost) && status == 0)
        status = fail_memory(error);
    if (status == 0)
        status = append_bytes(ledger, descriptor, bytes, length, error);
    if (fresh)
        day->layout = (struct layout){0}; /* the next append reads the header back */
    free(bytes);
    return status;
}

/* Returns 1 if the file had to be replaced first. */
static int try_append(struct ledger *ledger, const struct plan *plan, bool dry_run,
                      struct error *error)
{
    const int descriptor = open(ledger->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_errno(error, "cannot write %s", ledger->path);
    const struct layout *layout = &ledger->delta.day.layout;
    int status = catch_up(ledger, descriptor, plan->cycle.time, error);
    if (status == 0 && layout->count > 0 && layout_missing(layout) != NULL)
        status = rewrite_with_new_columns(ledger, descriptor, error) < 0 ? -1 : 1;
    else if (status == 0)
        status = append_cycle(ledger, descriptor, plan, dry_run, error);
    if (close(descriptor) < 0 && status == 0)
        status = fail_errno(error, "cannot write %s", ledger->path);
    if (status != 0)
        delta_free(&ledger->delta);
    return status;
}

int ledger_append(struct ledger *ledger, const struct plan *plan, bool dry_run, struct error *error)
{
    arena_reset(&ledger->scratch);
    ledger->path = ledger_day_path(&ledger->scratch, ledger->directory, plan->cycle.time);
    struct ledger_lock lock;
    if (ledger_lock(&lock, ledger->directory, &ledger->scratch, error) < 0)
        return -1;
    int status = 1;
    while (status > 0)
        status = try_append(ledger, plan, dry_run, error);
    ledger_unlock(&lock);
    return status;
}

void ledger_close(struct ledger *ledger)
{
    if (ledger == NULL)
        return;
    delta_free(&ledger->delta);
    arena_free(&ledger->scratch);
    free(ledger->directory);
    free(ledger);
}
