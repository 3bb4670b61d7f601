/* bookings.ini. elbowroom-bookings(1) explains it. */
#ifndef ELBOWROOM_CONFIG_BOOKINGS_H
#define ELBOWROOM_CONFIG_BOOKINGS_H

#include "config/settings.h"

#define BOOKING_LIMIT 1000

/* Returns the file that the settings name, or NULL if there is none. */
const char *bookings_path(const struct settings *settings, struct arena *arena);

/* Reads all of the file, or none. Each booking has its window as of `now`, and no classes yet. */
int bookings_read(const char *path, int64_t now, struct booking **bookings, size_t *count,
                  struct arena *arena, struct error *error);

/* Gives a booking that was read from a file its window as of another time. */
int booking_set_window(struct booking *booking, int64_t now, struct error *error);

#endif
