/* Finds the note of a cycle that failed before it reached the ledger. cron/cycle writes it. */
#ifndef ELBOWROOM_STATUS_FAILURE_H
#define ELBOWROOM_STATUS_FAILURE_H

#include "ledger/directory.h"

/* Sets `failed` to the latest up to `now`: from the ledger's folder, or from a spare one. */
int failure_find(struct failed_cycle *failed, const char *directory, int64_t now,
                 struct arena *arena, struct error *error);

#endif
