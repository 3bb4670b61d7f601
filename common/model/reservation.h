/* A reservation: the only way in which a machine turns jobs away. It stands in the machine's ad. */
#ifndef ELBOWROOM_MODEL_RESERVATION_H
#define ELBOWROOM_MODEL_RESERVATION_H

#include "model/shape.h"

/* What enforces a reservation. Each enum has its words beside it, in order and ending with NULL. */
enum method { METHOD_NONE, METHOD_DEFRAG, METHOD_DRAIN, METHOD_RESERVE };
extern const char *const method_words[];

/* How a clearing ended. */
enum ending {
    ENDING_NONE,
    ENDING_TAKEN,     /* a wide job took the room */
    ENDING_UNNEEDED,  /* its demand went away, or another machine serves it better */
    ENDING_TIMED_OUT, /* max_duration passed, or soon would */
    ENDING_UNUSED,    /* the room was made, and no wide job came */
    ENDING_FAILED     /* it never began, or something else stopped it */
};
extern const char *const ending_words[];

/* A machine holds one reservation in each place. START asks them in this order. */
enum place {
    PLACE_CLEARING, /* gathers cores as they come free, until its jobs have started */
    PLACE_KEEP,     /* these two hold only room that is free already, and only for a short time */
    PLACE_KEEP2,
    PLACES
};

struct reservation {
    /* What the machine enforces. */
    struct shape shape; /* of the room for one job */
    struct shape lead;  /* the part of that which is for a small job of `owner`: demand/leads.h */
    int64_t jobs;       /* how many of them it holds room for */
    int64_t since;
    int64_t until; /* the lease */
    double rank;   /* that the machine gives those jobs; it does not hold against a higher one */
    int64_t backfill_until;
    const char *backfill_owners; /* small jobs that usually end in time: backfill_name.h */
    const char *overrun_owners;  /* whose declared limits are not believed; with commas */
    int64_t spare_gpus;          /* that the machine has, and those jobs do not want */
    int64_t closes;              /* 1: kept room closes the claims that are as large */
    enum method method;

    /* What a later cycle needs to know. */
    const char *host; /* where the elbowroom that wrote it runs */
    const char *demand;
    const char *owner;
    const char *accounting_group;
    const char *schedd;
    int64_t together; /* as in its request */
    int64_t starved;  /* for how long its job had waited, if that starved; it may last as long */
    int64_t expected; /* when the room was expected, as of the start */
    int64_t ready;    /* since when the room has stood ready */
    int64_t unseen;   /* since when the queue has shown no job of its demand */
    int64_t ended;
    enum ending ending;
    const char *cause;    /* the reason code of its ending */
    const char *taken_by; /* the submitter whose job took the room, if not its own */
    /* These two pass from one clearing on the machine to the next. */
    const char *earlier_starts; /* times that still count against per_hour */
    const char *backoffs;       /* words of the form NAME:TIMES:UNTIL:SUBMITTER */
    /* Which of those, and which rest, no longer count. No cycle writes it, so none can undo it. */
    const char *lifted;
};

/* Returns the size of the job that it is for. Jobs at least as large may enter. */
static inline struct shape awaited_size(const struct reservation *marks)
{
    return shape_minus(marks->shape, marks->lead);
}

#endif
