/*
 * Remembers, in the marks of the machine concerned, whose room went unused. A failure is of a
 * submitter under some concurrency limits, since whatever holds one request back holds the next.
 * A machine whose own clearing went wrong gets a backoff too: it rests.
 */
#ifndef ELBOWROOM_DEMAND_BACKOFF_H
#define ELBOWROOM_DEMAND_BACKOFF_H

#include "base/index.h"
#include "reservation/clearing.h"

/* How the wide jobs of one submitter, under the same concurrency limits, have fared. */
struct track_record {
    const char *name;        /* in the marks */
    const char *submitter;   /* once a demand has asked for its standing */
    int64_t failures;        /* rooms that went unused */
    struct penalty *penalty; /* a list */
    int64_t rooms;           /* that are being made for them */
};

/* The running wide jobs of one submitter and size. */
struct likes {
    size_t number; /* from 0 up */
    int64_t jobs, cores;
    const struct job *job; /* one of them */
    const struct machine *machine;
};

struct backoffs {
    struct index names;
    struct track_record **records; /* numbered as the names */
    size_t count;
    struct index running; /* each submitter, with the size of each wide job that it runs */
    struct likes *likes;  /* numbered as those */
    size_t likes_count;
};

/* Where one demand stands. */
struct standing {
    struct track_record *record; /* NULL if memory ran out */
    const char *size;            /* as a backoff names it */
    bool runs;                   /* a job of its submitter and size does */
    const struct likes *likes;   /* those jobs, or NULL */
};

struct backoffs backoffs_read(const struct pool *pool, const struct settings *settings,
                              struct arena *arena);
struct standing standing_of(struct backoffs *backoffs, const struct demand *demand);

/* Returns when the demand's backoff ends, or 0. */
int64_t backoff_until(const struct standing *standing);

/* Returns the ids of the wide demands that are backed off, whatever their verdicts. */
struct index backed_off_demands(const struct pool *pool, const struct settings *settings,
                                struct arena *arena);

/* Notes that the demand left room unused. Returns a machine's `marked` backoffs with that. */
const char *backoff_extend(struct standing *standing, const char *marked,
                           const struct settings *settings, int64_t now, struct arena *arena);

/* Returns the backoffs without those that are forgotten. */
const char *backoffs_to_carry(const char *marked, int64_t now, struct arena *arena);

/* Returns the last second in which the machine rests after that clearing, or 0. */
int64_t rest_until(const struct reservation *marks, const struct settings *settings);

/* Adds to the plan the backoffs that the clearing's machine will hold, its own rest included. */
void backoffs_list(const struct clearing *clearing, const struct settings *settings, int64_t now,
                   struct plan *plan, struct arena *arena);

/*
 * Returns the words for the mark `lifted` that end what the machine holds against `name`: a
 * submitter's backoffs and failures, or its own rest. Blank if it holds nothing.
 */
const char *lifts_for(const struct machine *machine, const char *name,
                      const struct settings *settings, int64_t now, struct arena *arena);

/* Returns the mark `lifted` with `more`, and without the words that no longer refer to anything. */
const char *lifted_with(const struct reservation *marks, const char *more, int64_t now,
                        struct arena *arena);

#endif
