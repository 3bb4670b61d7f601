#include "ads/ask_snapshot.h"

#include "base/child.h"
#include "base/units.h"
#include "config/home.h"
#include "stream/stream.h"

#include <sys/stat.h>

static const struct flag flags[] = {SNAPSHOT_FLAGS};

/* snapshot reads the files again, in a process that has none of our descriptors. */
int check_snapshot_flags(const struct invocation *call, struct error *error)
{
    const char *now = flag_value(call, FLAG_NOW);
    size_t files = 0;
    if (now != NULL && parse_integer(now, 1, QUANTITY_MAX, &(int64_t){0}, error) < 0)
        return fail_in(error, "--now takes Unix seconds, as `date +%%s` prints them");
    for (size_t flag = 0; flag < FLAG_NOW; flag++) {
        for (size_t i = 0; i < call->given[flag].count; i++) {
            const char *path = call->given[flag].values[i];
            struct stat status;
            files += flag != FLAG_BOOKINGS;
            if (strcmp(path, "-") == 0 || starts_with(path, "/dev/std") ||
                (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
                return fail(error, "--%s %s: a pipe will not do; save it in a file",
                            flags[flag].name, path);
        }
    }
    if (files > 0 && (call->given[FLAG_MACHINES].count == 0 || call->given[FLAG_JOBS].count == 0))
        return fail(error, "give both --machines and --jobs, or no file to ask the live pool");
    return 0;
}

static int read_snapshot(struct child *child, struct error *error)
{
    struct arena *arena = child->command.arena;
    if (pool_read(child->context, STREAM_SNAPSHOT,
                  arena_printf(arena, "/proc/self/fd/%d", child->output), arena, error) < 0)
        return child->status == 0 ? -1
               : child->status > 0 && !is_blank(child->errors)
                   ? fail(error, "%.*s", (int)strcspn(child->errors, "\n"), child->errors)
                   : fail(error, "%s", child->problem);
    return 0;
}

int ask_snapshot(const struct invocation *call, const char *trials, struct pool *pool,
                 struct error *error)
{
    const struct settings *settings = &call->settings;
    struct arena *arena = call->arena;
    struct child child = {.command = {.arena = arena},
                          .input = trials,
                          .timeout = settings->deadline,
                          .context = pool};
    command_add(&child.command, arena_printf(arena, "%s/snapshot", program_folder(arena)),
                "--format", "csv");
    for (size_t flag = 0; flag < SNAPSHOT_FLAG_COUNT; flag++) {
        for (size_t i = 0; i < call->given[flag].count; i++)
            command_add(&child.command, arena_printf(arena, "--%s=%s", flags[flag].name,
                                                     call->given[flag].values[i]));
    }
    if (trials != NULL)
        command_add(&child.command, "--try", "-");
    if (!is_blank(settings->path))
        command_add(&child.command, "--config", settings->path);
    return children_run(&child, 1, 1, read_snapshot, error);
}
