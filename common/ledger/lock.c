#include "ledger/lock.h"

#include <fcntl.h>
#include <libutil.h>
#include <sys/stat.h>
#include <unistd.h>

int ledger_lock(struct ledger_lock *lock, const char *directory, struct arena *arena,
                struct error *error)
{
    struct stat folder;
    lock->path = arena_printf(arena, "%s/append.lock", directory);
    if (arena_check(arena, error) < 0)
        return -1;
    if (stat(directory, &folder) < 0)
        return fail_errno(error, "cannot write %s", directory);
    lock->descriptor = flopen(lock->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                              0600 | (folder.st_mode & 0022));
    if (lock->descriptor < 0)
        return fail_errno(error, "cannot write %s", lock->path);
    /* A cycle that root runs by hand must not lock cron's account out. Root can append even where
     * it cannot give a file away, so that is no failure. */
    if (geteuid() == 0)
        (void)!fchown(lock->descriptor, folder.st_uid, folder.st_gid);
    return 0;
}

/* A writer that is waiting in flopen sees that the file is gone, and makes it anew. */
void ledger_unlock(const struct ledger_lock *lock)
{
    unlink(lock->path);
    close(lock->descriptor);
}
