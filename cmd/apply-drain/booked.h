/* Carries out the actions of bookings, and keeps the files of the hosts that are taken. */
#ifndef ELBOWROOM_APPLY_BOOKED_H
#define ELBOWROOM_APPLY_BOOKED_H

#include "tool.h"

/* After the other actions, so that a host that is given back keeps its room already. */
int apply_bookings(const struct applying *applying, struct plan *plan, struct error *error);

/* Returns the commands that the action stands for. */
const char *booking_script(const struct applying *applying, const struct action *action);

/* run.c: starts the programs of the hosts that say that they are empty and closed. */
int apply_runs(const struct applying *applying, struct plan *plan, struct error *error);

/* Returns the node that the action is about, as its file would begin. */
struct taken_node taken_by(const struct applying *applying, const struct action *action);

#endif
