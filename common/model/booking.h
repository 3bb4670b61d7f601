/* Bookings and maintenance: the sections of bookings.ini, and what stands for them on machines. */
#ifndef ELBOWROOM_MODEL_BOOKING_H
#define ELBOWROOM_MODEL_BOOKING_H

#include "base/record.h"
#include "base/text.h"
#include "model/reservation.h"

/* From 0 is as soon as possible, and until 0 has no end. */
struct window {
    int64_t from, until;
};

static inline bool window_is_over(struct window window, int64_t now)
{
    return window.until != 0 && window.until <= now;
}

/* A section. One without a name stands for a file that cannot be used, and has only `problem`. */
struct booking {
    const char *name;
    const char *admits;   /* its `for`; blank for maintenance */
    struct shape shape;   /* of one job; with no memory, each core has its share of the machine's */
    int64_t jobs;         /* 0 for all of every host that is picked */
    struct window window; /* the present one or the next; else the last */
    int64_t occasion;     /* that window's start, if it is one of a series; or 0 */
    double at_once;       /* a count, or below 1 a share; 0 for all */
    const char *run;
    const char *problem;
    const char *machines;      /* its expression, which is not in the streams */
    const char *from, *until;  /* likewise */
    struct class_set *classes; /* that it picks */
};

static inline bool is_maintenance(const struct booking *booking)
{
    return is_blank(booking->admits);
}

/* Whether its hosts are out to the window's end, although the work on them is done. */
static inline bool stays_out(const struct booking *booking)
{
    return booking->window.until != 0 && booking->at_once == 0;
}

/* Returns how many of so many hosts it may have at a time. */
int64_t hosts_at_once(const struct booking *booking, int64_t hosts);

/* Returns the room for one of its jobs on a machine of that size. */
struct shape booked_size(const struct booking *booking, struct shape total);

/* What a booking's reservation has that others lack. */
struct booked_terms {
    const char *booking;
    const char *admits;
    const char *served; /* the GlobalJobIds of the booking's own jobs there, with commas */
    struct window window;
    struct window closed; /* when it takes no job at all. This is in the startd's configuration. */
};

/* The end of a closure that has none. */
#define CLOSED_FOR_GOOD INT64_C(999999999999)

/* A booking's reservation on one machine. With no cores in its marks, it is for all of it. */
struct booked {
    struct booked_terms terms;
    struct reservation marks;
};

/* A host that maintenance has taken. The pool cannot remember one that has left it. */
struct taken_node {
    const char *booking;
    int64_t occasion; /* as in the booking */
    const char *node; /* its Machine */
    int64_t since;
    int64_t startds; /* that it had then */
    int64_t ran, ended, done;
    const char *failure; /* of its program */
};

/* Of a struct taken_node: what its file says. */
extern const struct field taken_facts[];

#define TAKEN_FOLDER "bookings"

/* Returns its file within the ledger's folder; if it names no node, the folder of those. */
const char *taken_file(const struct taken_node *node, struct arena *arena);

/* How a booking stands: as a whole, or on one of its hosts or machines. */
struct booking_state {
    const char *booking;
    const char *node; /* a host, or for a booking of a size a slot; blank for the whole */
    const char *code, *reason;
    struct window window;
    int64_t wanted, ready, done; /* hosts, or rooms for a job */
    int64_t expected; /* when all that is taken should be ready; or when it should begin */
    int64_t idle_cpus;
    const char *machines; /* of the whole: some of those that it has or would take, with spaces */
    bool needs_hand;
};

/* These two tell apply-drain to remove a host's file, or all of a booking's; and to note that a
 * host is done. Their window is from the occasion. */
#define CODE_FORGOTTEN "forgotten"
#define CODE_DONE "done"

#define CODE_BAD_BOOKINGS "bad-file"
#define CODE_BOOKED "booked"
#define CODE_LATE "late"

/* Whether somebody should look at a booking that stands so. */
static inline bool is_trouble(const char *code, bool needs_hand)
{
    return needs_hand || same_text(code, CODE_LATE);
}

#endif
