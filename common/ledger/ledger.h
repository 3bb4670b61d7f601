/* Appends cycles to the ledger: one CSV per UTC day, by the snapshot's time. */
#ifndef ELBOWROOM_LEDGER_LEDGER_H
#define ELBOWROOM_LEDGER_LEDGER_H

#include "model/plan.h"

struct ledger;

/* Makes the directory if it is missing. Returns NULL on failure. */
struct ledger *ledger_open(const char *directory, struct error *error);

/* Appends one cycle whole, or fails and leaves the ledger as it was. Actions have outcomes. */
int ledger_append(struct ledger *ledger, const struct plan *plan, bool dry_run,
                  struct error *error);

/* Frees the ledger, which may be NULL. */
void ledger_close(struct ledger *ledger);

#endif
