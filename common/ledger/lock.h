/*
 * Makes a ledger's writers take turns. Whoever can open a file can hold a lock on it, so the lock
 * is a file of its own, which only those who may write the directory can open.
 */
#ifndef ELBOWROOM_LEDGER_LOCK_H
#define ELBOWROOM_LEDGER_LOCK_H

#include "base/arena.h"

struct ledger_lock {
    const char *path;
    int descriptor;
};

/* Waits for any other writer. Also fails if the arena has. */
int ledger_lock(struct ledger_lock *lock, const char *directory, struct arena *arena,
                struct error *error);

void ledger_unlock(const struct ledger_lock *lock);

#endif
