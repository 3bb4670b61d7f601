/* The steps of a plan, in the order of planner.c. Each has a file, and changes only what it takes
 * without const. */
#ifndef ELBOWROOM_PLAN_STEPS_H
#define ELBOWROOM_PLAN_STEPS_H

#include "plan/backfill.h"
#include "plan/expected.h"
#include "plan/queue_jump.h"

/* find_clearings.c. Returns NULL when memory runs out. */
struct machine_plan *find_clearings(const struct given *given);

/* book.c: adds the bookings' actions and states to the plan. They come before any waiting job. */
void plan_bookings(const struct given *given, const struct backfill *backfill,
                   struct machine_plan *machines, struct plan *plan);

/* stop_rules.c: ends the clearings that should stop, and backs off requests that left room unused.
 */
void stop_clearings(const struct given *given, struct machine_plan *machines,
                    struct requests *requests);

/*
 * assign.c: gives each clearing that is left to its own request, or to another, or else ends it.
 * Returns a schedd whose silence keeps one going, or NULL.
 */
const char *assign_clearings(const struct given *given, struct rivals *rivals,
                             struct machine_plan *machines, struct requests *requests,
                             struct budget *budget);

/* choose.c: begins, widens and moves clearings, and tells the other requests why not. */
void choose_machines(const struct given *given, struct rivals *rivals,
                     struct machine_plan *machines, struct requests *requests,
                     struct budget *budget);

/* actions.c: gives each clearing that goes on the action that it needs, if any. */
void continue_clearings(const struct given *given, const struct backfill *backfill,
                        struct machine_plan *machines);

/* keep.c: sets, renews and ends the reservations that keep free room. */
void keep_left_room(const struct given *given, const struct requests *waiting, struct budget budget,
                    struct machine_plan *machines);

/* defrag_switch.c. Returns VERB_NONE if the daemon is to stay as it is. */
struct action switch_defrag(const struct given *given, const struct machine_plan *machines,
                            const struct budget *budget, struct requests *requests);

/* These add to the plan: clearings and backoffs, in find_clearings.c; notes, in notes.c. */
void list_clearings(const struct given *given, const struct machine_plan *machines,
                    struct plan *plan);
void write_notes(const struct given *given, struct requests *requests, const struct budget *budget,
                 const char *awaited_schedd, struct plan *plan);

/* Adds the action, unless it has no verb. */
void plan_add_action(struct plan *plan, struct action action, struct arena *arena);

#endif
