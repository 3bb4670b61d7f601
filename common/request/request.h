/*
 * A request: room that is wanted, where, from when, and for whom. Each purpose has a file here that
 * makes its requests. The planner serves them, and does not ask what they are for.
 */
#ifndef ELBOWROOM_REQUEST_REQUEST_H
#define ELBOWROOM_REQUEST_REQUEST_H

#include "demand/backoff.h"
#include "reservation/clearing.h"

/* What one owner is getting in this plan. */
struct owner_plan {
    int64_t machines;               /* being cleared for them */
    int64_t last_served;            /* when their latest clearing began */
    int64_t last_starved;           /* and the latest that was for a starving job */
    uint64_t widths;                /* a bit for each size of job that those machines are for */
    bool tried_in_vain;             /* rooms that are needed together were planned, and given up */
    const struct request *requests; /* a list, through same_owner */
};

/* A part of the share that max_share and queue_ratio give to wide jobs. */
struct usage {
    int64_t jobs, cores;
};

/* A clearing, and the request that it is counted towards: none if that cannot be seen. */
struct assignment {
    const struct clearing *clearing;
    struct request *request;
    struct assignment *next; /* of the same request */
};

struct request {
    /* What is asked. */
    const struct demand *demand; /* the size of one room, the machines that suit it, and whose */
    int64_t from;                /* no room is of use before then; 0 for as soon as possible */
    int64_t together;            /* so many rooms are of use only all at once; or 0 */
    int64_t rooms;               /* in all; the next three are parts of it */
    int64_t fitting;             /* free now */
    int64_t blocked;             /* a clearing could make them */
    int64_t in_turn;             /* no clearing would help them */
    bool closes_claims;          /* even where it only keeps room that is free */
    const char *reserved;        /* says where room for it is kept for another job, or is NULL */
    struct reason not_helped;    /* why a clearing would not help those in turn */
    struct request *same_id;     /* the next with this demand's id, which suits other machines */
    const struct request *same_owner;
    struct standing standing;
    int64_t backoff_until; /* 0 unless it is backed off now */

    /* What it is getting. */
    struct owner_plan *owner;
    int64_t held;   /* rooms that clearings are for */
    int64_t coming; /* those of them that are not free for the taking yet */
    struct assignment *clearings;
    struct reason refusal; /* why the rest get nothing */
    int64_t starved;       /* for how long it has waited, while it is served as starving; or 0 */

    /* For share.c. */
    struct usage below;        /* running jobs whose like wait with a lower priority */
    int64_t *group_cores_left; /* of its group's part of the share, if that is below its quota */

    /* For plan/expected.c. */
    struct request_queue *queue;
    const struct request *next_with_room;
    bool has_had_room;
};

struct requests {
    struct request *items; /* most urgent first */
    size_t count;
    struct index ids;
    struct request **first_with_id;
    size_t likes_count;
};

struct request *first_with_id(const struct requests *requests, const char *id);

/* Whether it could use the machine. If its match is unknown, that is not ruled out. */
bool request_may_use(const struct request *request, const struct machine *machine);

/* Returns the first request with that id that could, or NULL. */
struct request *first_on_machine(const struct requests *requests, const char *id,
                                 const struct machine *machine);

/* Returns the blocked rooms that no clearing is for. */
int64_t unserved(const struct request *request);

/* Whether any one room would be taken as soon as it is free. */
bool takes_any_room(const struct request *request, int64_t now);

/* Whether a job of its submitter runs in room that would do for the request. */
bool like_runs(const struct request *request);

/* Makes a reservation on the machine one for a single room of the request. */
void reservation_give(struct reservation *marks, const struct request *request,
                      const struct machine *machine);

/* waiting.c: a request for each wide demand that could run, or has a clearing. */
struct requests request_waiting_jobs(const struct pool *pool, const struct settings *settings,
                                     struct arena *arena);

#endif
