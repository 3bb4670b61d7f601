/*
 * Which jobs a reservation turns away, and which claims it closes. start_text.c says the same to
 * the startd, and tests/reservation/start_rule.bats holds the two to the same answers.
 */
#ifndef ELBOWROOM_RESERVATION_START_RULE_H
#define ELBOWROOM_RESERVATION_START_RULE_H

#include "base/text.h"
#include "config/settings.h"

/* A job that asks to start. */
struct applicant {
    struct shape shape; /* as the startd rounds it */
    const char *owner;
    int64_t limit;
    double rank;
    bool wide;
    const char *bookings; /* that pick it, with commas */
    struct origin origin;
    const char *accounting_group;
    bool negotiated; /* the negotiator asks, and not a schedd that fills what its match has left */
};

/*
 * The negotiator matches a machine once in a cycle. On a large machine some core is spare in every
 * cycle, so small jobs with a better priority would take every turn, and the room would go unused.
 * Therefore the awaited jobs have the first turn: for keep_seconds once a clearing is ready, and at
 * kept room while no more than this part of the machine is spare, as it is in a full pool.
 */
#define FULL_MACHINE_SPARES 4

/* Throughout, `reservations` may be others than the machine's own. */

/* Returns the reservation for which a partitionable slot turns the job away, or NULL. */
const struct reservation *start_refusal_by(const struct machine *machine,
                                           const struct reservation reservations[PLACES],
                                           const struct applicant *job, int64_t now);

/* The part of that which is the booking's, on any slot: ElbowroomBookingRefuses, or a closure. */
bool booking_refuses(const struct machine *machine, const struct applicant *job, int64_t now);

/* Whether the job's claim ends with it, instead of passing to the schedd's next. */
bool claim_closes(const struct machine *machine, const struct reservation reservations[PLACES],
                  const struct job *job, int64_t now);

/* Whether the machine prefers a job of this rank to those that the reservation is for. */
bool outranks(double rank, const struct reservation *marks);

/* Whether a job of this shape may take room that is kept for `marked`. */
bool may_take(struct shape shape, struct shape marked);

/* Whether the job has started in room that a clearing made: ElbowroomServed. */
bool took_room(const struct job *job, const struct reservation *marks);

/* Returns for how many jobs the reservation in that place holds room now: Elbowroom...Awaited. */
int64_t start_awaited(const struct machine *machine, const struct reservation reservations[PLACES],
                      enum place place, int64_t now);

/* Whether the machine drains, or has done so since the clearing began. */
bool drain_has_begun(const struct machine *machine, const struct reservation *marks);

/* Whether a drain is to enforce a clearing, and has yet to begin: ElbowroomDrainComing. */
bool drain_is_coming(const struct machine *machine, const struct reservation *marks);

/* Whether room that is to be kept is free: ElbowroomRoomLeft. */
bool room_is_left(const struct machine *machine, const struct reservation reservations[PLACES],
                  int64_t now);

/* Returns when the machine gives that room back to small jobs, if nothing changes; or 0. */
int64_t left_room_kept_until(const struct machine *machine,
                             const struct reservation reservations[PLACES], int64_t now);

/* Returns the free cores that small jobs cannot have until then. */
int64_t left_room_cpus(const struct machine *machine, const struct reservation reservations[PLACES],
                       int64_t now);

/* Returns what more jobs with GPUs may take of a slot that is clearing for jobs without. */
struct shape spare_for_gpu_jobs(const struct machine *machine,
                                const struct reservation reservations[PLACES], int64_t now);

/* Whether its GPUs have to be of certain kinds. Then a reservation keeps no others. */
bool names_gpu_kind(struct shape shape);

/*
 * start_text.c: adds the marks that execute.conf and condor_defrag evaluate, for one place.
 * `terms` is blank, or a nested ad. Under these names and a resource's, that has what a job would
 * get of it and what the slot has free, where the usual expressions would be wrong.
 */
void start_text(struct text *text, enum place place, const struct reservation *marks,
                const char *terms);
/* The same for a booking's reservation. */
void booked_text(struct text *text, const struct booked *booked, const char *terms);
#define TERM_ASKED "Asked"
#define TERM_HELD "Held"

/* Adds those of the terms whose names begin so. They are marks, to which the others refer. */
void start_term_marks(struct text *text, const char *terms);
#define TERM_MARK "Elbowroom"

/* Adds the marks by which all of a startd's reservations know a wide job, and a job's limit. */
void job_test_marks(struct text *text, const struct settings *settings);

/* Returns the expression for that limit: runtime_limit, or allowed_execute_duration if it is less.
 */
const char *job_limit_expression(const struct settings *settings, struct arena *arena);

/* Returns the highest rank that does not outrank them. A startd keeps ranks less exactly. */
double rank_bar(const struct reservation *marks);

/* Returns the most of a resource that is too little for `marked`, after the usual rounding. */
int64_t too_little(struct shape marked, size_t resource);

#endif
