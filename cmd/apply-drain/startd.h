/* The commands that read and change one machine. */
#ifndef ELBOWROOM_APPLY_STARTD_H
#define ELBOWROOM_APPLY_STARTD_H

#include "model/plan.h"
#include "tool.h"

/* A machine as its own startd tells it, since the collector's copy may be minutes old. */
struct sighting {
    struct machine machine; /* only its drain, its marks and has_elbowroom */
    const char *address;
};

struct command look_command(const struct applying *applying, const struct action *action);

/* Reads the output of look_command. Fails if the action's slot is not in it. */
int read_sighting(struct sighting *sighting, const struct action *action, int output,
                  struct arena *arena, struct error *error);

struct command mark_command(const struct applying *applying, const struct action *action);

/* condor_drain would take a name that starts with '-' for an option, so it gets the address. */
bool needs_address(const struct action *action);
struct command address_command(const struct applying *applying, const struct action *action);
struct command drain_command(const struct applying *applying, const struct action *action,
                             const char *address);
struct command cancel_command(const struct applying *applying, const struct action *action,
                              const char *address, const char *drain_id);

#endif
