#include "failure.h"

#include "base/text.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

static int take_later(struct failed_cycle *failed, const char *folder, int64_t now,
                      struct arena *arena, struct error *error)
{
    struct failed_cycle found;
    if (ledger_read_failed_cycle(&found, folder, arena, error) < 0)
        return -1;
    if (found.time > failed->time && found.time <= now)
        *failed = found;
    return 0;
}

/* It is in memory, so that no full or read-only disk keeps a cycle from writing there. */
static const char *spare_folder(const char *directory, uid_t account, struct arena *arena)
{
    struct text path = {.arena = arena};
    text_printf(&path, "/dev/shm/elbowroom-%lu-", (unsigned long)account);
    for (const char *at = directory; *at != '\0'; at++)
        text_add_bytes(&path, *at == '/' ? "%" : at, 1);
    return text_string(&path);
}

static uid_t owner_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_uid : 0;
}

int failure_find(struct failed_cycle *failed, const char *directory, int64_t now,
                 struct arena *arena, struct error *error)
{
    /* Anybody can write in /dev/shm, so only accounts that may be the cycles' are believed. */
    const struct passwd *condor = getpwnam("condor");
    const uid_t accounts[] = {0, geteuid(), condor != NULL ? condor->pw_uid : 0,
                              owner_of(directory),
                              owner_of(arena_printf(arena, "%s/cycle.lock", directory))};
    *failed = (struct failed_cycle){0};
    for (size_t i = 0; i < COUNT_OF(accounts); i++) {
        const char *spare = spare_folder(directory, accounts[i], arena);
        struct stat folder;
        if (lstat(spare, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == accounts[i] &&
            take_later(failed, spare, now, arena, error) < 0)
            return -1;
    }
    /* A ledger that cannot be read may be the very fault that a spare note tells of. */
    struct error unread;
    if (take_later(failed, directory, now, arena, &unread) < 0 && failed->time == 0)
        return fail(error, "%s", unread.message);
    return 0;
}
