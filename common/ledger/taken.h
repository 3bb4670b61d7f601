/*
 * The hosts that maintenance has taken: a file for each, under `bookings` in the ledger's folder.
 * Lines are only added, since a host's program ends while later cycles run.
 */
#ifndef ELBOWROOM_LEDGER_TAKEN_H
#define ELBOWROOM_LEDGER_TAKEN_H

#include "model/pool.h"

/* Reads them all into the pool. A folder that is not there holds none. */
int taken_read(const char *ledger, struct pool *pool, struct arena *arena, struct error *error);

/* Makes the node's file if it has none, or if `afresh`. Then sets `node` to what the file says. */
int taken_open(const char *ledger, struct taken_node *node, bool afresh, struct arena *arena,
               struct error *error);

/* Adds what `news` has of ran, ended, failure and done to the file of that node. */
int taken_add(const char *ledger, const struct taken_node *news, struct arena *arena,
              struct error *error);

/* Removes the node's file; or, if it names no node, all of its booking and window. */
int taken_forget(const char *ledger, const struct taken_node *node, struct arena *arena,
                 struct error *error);

#endif
