/* A bookings file in a simulation: its sections, and how each of their windows fares. */
#ifndef ELBOWROOM_SIMULATE_BOOKED_H
#define ELBOWROOM_SIMULATE_BOOKED_H

#include "world.h"

struct section {
    struct booking booking;  /* with its present window; its classes are `picked` */
    struct class_set all;    /* the machines that it picks at first; each has its own class */
    struct class_set picked; /* those on which the work has yet to be done */
    struct tally tally;      /* of that window */
    int64_t holds;           /* machines */
    bool over;
};

#define EACH_SECTION(world, at)                                                                    \
    for (struct section * (at) = (world)->sections;                                                \
         (at) < (world)->sections + (world)->section_count; (at)++)

/* sections.c */
int sections_init(struct world *world, struct classad_evaluator *evaluator, struct error *error);
struct section *section_named(const struct world *world, const char *name);
/* Whether it is in the file by now, and has a window to come or open. */
bool section_is_written(const struct world *world, const struct section *section, int64_t now);
/* Returns when a window next opens or ends, or NEVER. */
int64_t sections_next_event(const struct world *world, int64_t now);
/* Ends the work that is done, notes what is ready, and goes on to the next windows. */
int sections_watch(struct world *world, int64_t now, struct error *error);
bool sections_are_over(const struct world *world);
/* Hands the tallies of the windows that are still open to the result. */
void sections_finish(struct world *world, int64_t end);

/* booked.c: the machine is now the section's, or nobody's if that is NULL. */
void node_give(struct world *world, struct node *node, struct section *section, int64_t now);
void node_count_booked(const struct node *node, int64_t now);
/* The host leaves the pool for `work_time`, and then comes back. */
void work_begin(struct world *world, struct node *node, int64_t now);
void work_end(struct world *world, struct node *node, int64_t now);
/* What snapshot adds for bookings, and what apply-drain does for them. */
void booked_snapshot(struct world *world, int64_t now);
void booked_apply(struct world *world, struct node *node, const struct action *action, int64_t now);
void booked_forget(struct world *world, const struct plan *plan);

/* plain_drain.c: one run of a script that serves the same file with condor_drain. */
void plain_drain(struct world *world, int64_t now);

/* Returns for how many of its jobs the booking has room in `room` of that machine. */
int64_t rooms_in(const struct booking *booking, const struct machine *machine, struct shape room);

#endif
