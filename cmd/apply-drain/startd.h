/* The commands that read and change one machine. */
#ifndef ELBOWROOM_APPLY_STARTD_H
#define ELBOWROOM_APPLY_STARTD_H

#include "model/plan.h"
#include "tool.h"

/* `startd` and `slot` are the startd's address or, failing that, the name that the tool takes. */
bool is_address(const char *text);

/* Asks the startd itself, since the collector's copy may be minutes old. */
struct command query_command(const struct applying *applying, const char *startd);
struct command slots_command(const struct applying *applying, const char *startd,
                             const char *constraint);

/* After a first query has failed, has `startd` go by its name. Returns whether that is new. */
bool retry_by_name(const char **startd, const struct action *action, const struct child *child);

/*
 * Reads the output of either: only the address, the drain, the marks and has_elbowroom.
 * Fails if the action's slot is not in it.
 */
int read_machine(struct machine *machine, const struct action *action, int output,
                 struct arena *arena, struct error *error);

/* Returns lines of marks as the action's startd takes them, with a lease to `until` or beyond. */
const char *with_lease(const struct applying *applying, const struct action *action,
                       const char *marks, int64_t until);

/* Returns its input. `before` is NULL if the machine has not been asked. */
const char *mark_input(const struct applying *applying, const struct action *action,
                       const struct machine *before);
struct command address_command(const struct applying *applying, const struct action *action);
struct command mark_command(const struct applying *applying, const char *startd);
struct command drain_command(const struct applying *applying, const struct action *action,
                             const char *slot);
struct command cancel_command(const struct applying *applying, const char *slot,
                              const char *drain_id);

#endif
