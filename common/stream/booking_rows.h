/* The rows of a snapshot that are about bookings. */
#ifndef ELBOWROOM_STREAM_BOOKING_ROWS_H
#define ELBOWROOM_STREAM_BOOKING_ROWS_H

#include "base/record.h"
#include "model/pool.h"

struct booking_row {
    struct booking booking;
    const char *classes;
};

struct booked_row {
    const char *machine;
    struct booked booked;
};

/* Of those two, and of a struct taken_node. */
extern const struct record_type booking_row_type, booked_row_type, taken_row_type;

int take_booking_row(const struct booking_row *row, struct pool *pool, struct arena *arena,
                     struct error *error);
int take_booked_row(const struct booked_row *row, struct machine *machine, struct arena *arena,
                    struct error *error);

#endif
