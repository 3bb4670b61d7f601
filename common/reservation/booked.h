/* A booking's reservation: its marks, and whom it turns away. docs/bookings.md tells the rules. */
#ifndef ELBOWROOM_RESERVATION_BOOKED_H
#define ELBOWROOM_RESERVATION_BOOKED_H

#include "base/record.h"
#include "classad/eval.h"
#include "model/pool.h"

/* Of a struct booked_terms. */
extern const struct field booked_fields[];

/* The knob of execute.conf that holds a closure, and its attribute. */
#define CLOSED_KNOB "ElbowroomClosed"

/* Returns NULL if the ad has neither the marks nor a closure, or if memory ran out. */
const struct booked *booked_read(const struct classad *ad, struct classad_evaluator *evaluator,
                                 struct index *strings);

/* Adds the line for condor_update_machine_ad. A reservation without a lease is taken away. */
void booked_write(struct text *text, const struct booked *booked);

/* Returns the line of configuration that holds its closure. */
const char *closure_line(const struct booked *booked, struct arena *arena);

static inline bool is_whole(const struct booked *booked)
{
    return booked->marks.shape.cpus == 0;
}

static inline bool is_closed(const struct booked *booked, int64_t now)
{
    return booked != NULL && booked->terms.closed.from <= now && now < booked->terms.closed.until;
}

/* Whether the machine obeys it now. It may be NULL. */
static inline bool booked_holds(const struct booked *booked, int64_t now)
{
    return booked != NULL && (now < booked->marks.until || is_closed(booked, now));
}

/* Whether a job that these bookings pick, joined by commas, is the reservation's own. */
bool booked_admits(const struct booked *booked, const char *bookings);

/* Returns for how many more of the booking's jobs the machine holds room: ...BookingAwaited. */
int64_t booked_awaited(const struct machine *machine);

/* "being emptied for disk-swap", "out for disk-swap" or "booked for physics-101". */
const char *booked_state(const struct machine *machine, struct arena *arena);

/* Returns the free cores that the booking holds there. */
int64_t booked_idle_cpus(const struct machine *machine, int64_t now);

#endif
