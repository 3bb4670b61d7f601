/* What the steps that plan bookings share. docs/bookings.md tells the rules. */
#ifndef ELBOWROOM_PLAN_BOOKING_H
#define ELBOWROOM_PLAN_BOOKING_H

#include "plan/backfill.h"
#include "plan/machine_plan.h"
#include "reservation/booked.h"

/* A host, with all its startds and slots. */
struct node {
    const char *name;
    struct machine_plan **slots;
    size_t slot_count;
    int64_t startds;
    bool summed; /* the next two are worked out when first wanted; see node_summed */
    int64_t late;
    double idle_core_hours;
};

struct booker {
    const struct given *given;
    const struct backfill *backfill;
    struct machine_plan *machines;
    struct index names, booking_names;
    struct node *nodes;       /* numbered as `names` */
    size_t *node_of;          /* by machine */
    int64_t *class_of;        /* likewise; every booking goes through them */
    struct ranked *ranked;    /* every machine, for book_rooms.c; NULL until wanted */
    struct holding *holdings; /* by booking */
    struct action *runs;
    size_t run_count;
    struct plan *plan;
};

/* What a booking had when the cycle began. */
struct holding {
    struct machine_plan **machines;
    size_t machine_count;
    const struct taken_node **taken;
    size_t taken_count;
};

/* Its hosts are ready a little early, since cycles come only now and then. */
static inline int64_t booking_margin(const struct given *given)
{
    return given->settings->lease / 3;
}

static inline const struct machine *machine_of(const struct machine_plan *plan)
{
    return plan->clearing.machine;
}

static inline struct node *node_of(const struct booker *booker, const struct machine_plan *plan)
{
    return &booker->nodes[booker->node_of[plan - booker->machines]];
}

/* Sets by when, nine times in ten, its jobs will have ended; and what a drain would idle. */
const struct node *node_summed(const struct booker *booker, struct node *node);

/* Returns why the booking cannot begin on the machine, or no reason. */
struct reason booking_obstacle(const struct booker *booker, const struct booking *booking,
                               const struct machine_plan *plan);

/* Returns the booking that has the machine and comes before this one, or NULL. */
const struct booking *booking_before(const struct booker *booker, const struct booking *booking,
                                     const struct machine_plan *plan);

/* Returns the machine's reservation for the booking as it is, or a new one. */
struct booked booked_for(const struct booker *booker, const struct booking *booking,
                         const struct machine_plan *plan);

/* Gives the machine that reservation, with a lease, and with backfill until `due`. `booking` is
 * NULL if the file does not give it. */
void book(struct booker *booker, const struct booking *booking, struct machine_plan *plan,
          struct booked booked, int64_t due, struct reason reason);

/* Says why a machine that the booking has is let go, unless another takes it. */
void let_go(struct machine_plan *plan, struct reason reason);

/* Adds the jobs on the machine that are expected to outlast `seconds`; `named` counts them all. */
void name_jobs_in_the_way(const struct booker *booker, const struct booking *booking,
                          const struct machine *machine, int64_t seconds, struct text *text,
                          size_t *named);

/* Returns an action on the machine, with what its host's file needs. `booking` may be NULL. */
struct action booking_action(const struct booking *booking, const struct machine *machine,
                             const struct node *node);

/* Adds the state by which apply-drain changes the host's file; or, unless `alone`, its folder. */
void note_in_file(struct booker *booker, const struct taken_node *taken, struct reason reason,
                  bool alone);

/* Adds a name to the state's `machines`, unless it has enough. */
void name_machine(struct booking_state *whole, const char *name, struct arena *arena);

/* Adds the state, and counts it towards `whole` unless that is NULL. */
void add_state(struct booker *booker, struct booking_state state, struct booking_state *whole);

/* Each plans one booking, and fills in its state as a whole. */
void book_hosts(struct booker *booker, const struct booking *booking, struct booking_state *whole);
void book_rooms(struct booker *booker, const struct booking *booking, struct booking_state *whole);

#endif
