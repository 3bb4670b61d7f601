/* Reads bookings.ini, and finds the machines and the jobs that each booking picks. */
#ifndef ELBOWROOM_SNAPSHOT_BOOKINGS_H
#define ELBOWROOM_SNAPSHOT_BOOKINGS_H

#include "survey.h"

/* Before any job is read. `path` may be NULL. A mistake becomes a booking's `problem`, so only
 * lack of memory is a failure. */
int read_bookings(struct survey *survey, const char *path, struct error *error);

/* After slots_finish. Gives each booking a set of machines, which find_demands makes classes. */
int pick_machines(struct survey *survey, struct error *error);

/* Returns the start of a constraint, "A || B || ", for the jobs of bookings that have a machine. */
const char *or_booked(const struct survey *survey);

#endif
