/* One job that was asked about: what is found out about it, step by step, and the answer. */
#ifndef ELBOWROOM_WHY_QUESTION_H
#define ELBOWROOM_WHY_QUESTION_H

#include "rooms.h"

#include "ads/rules.h"
#include "config/program.h"

enum state {
    STATE_MISSING,
    STATE_AMBIGUOUS,
    STATE_UNKNOWN, /* a schedd that may have it did not answer */
    STATE_FINISHED,
    STATE_IDLE, /* from here on, it is in a queue */
    STATE_RUNNING,
    STATE_HELD,
    STATE_LEAVING
};

/* The job as one schedd has it. */
struct found_job {
    const char *schedd;
    const struct classad *ad;
};

/* The job with smaller requests. */
struct variant {
    int64_t cpus, memory_mb; /* 0 for a request that stays as it is */
    size_t trial;
};

struct estimate {
    int64_t time; /* 0 if it cannot be foreseen */
    bool guessed; /* it rests on jobs that have no history */
};

struct answer {
    const char *job, *schedd, *owner;
    enum state state;
    struct shape shape;
    int64_t hosts; /* of a parallel job */
    enum verdict verdict;
    struct reason cause;
    struct room_list rooms; /* for its demand */
    struct reason no_room;  /* why no clearing is for this job */
    const char *booking;    /* that turns it away from free room */
    const char *booked;     /* words for that, unless the cause has them */
    int64_t ahead, own_ahead;
    struct estimate expected;         /* by what is under way */
    struct estimate expected_planned; /* if what is planned begins too */
    int64_t fit_cpus, fit_memory_mb, backfill_limit;
    const char *fit_advice, *backfill_advice;
};

static inline bool plan_is_sooner(const struct answer *answer)
{
    const int64_t planned = answer->expected_planned.time;
    return planned != 0 && (answer->expected.time == 0 || planned < answer->expected.time);
}

static inline bool start_is_guessed(const struct answer *answer)
{
    return answer->expected.guessed || (plan_is_sooner(answer) && answer->expected_planned.guessed);
}

#define NO_HISTORY "no history says how long the jobs before it run"

struct question {
    int64_t cluster, proc; /* proc is -1 for a cluster's first idle job */
    struct found_job *found;
    size_t found_count;
    bool unmaterialized; /* a factory has yet to make it */
    int64_t like_ahead;  /* like jobs that its schedd offers before it */
    size_t trial;        /* its number among the ads given to snapshot --try; 0 if it is not idle */
    struct variant *variants; /* the least changed first */
    size_t variant_count;
    struct answer answer;
};

struct inquiry {
    const struct invocation *call;
    struct ad_rules rules;
    struct question *questions;
    size_t count;
};

#define EACH_QUESTION(inquiry, at)                                                                 \
    for (struct question * (at) = (inquiry)->questions;                                            \
         (at) < (inquiry)->questions + (inquiry)->count; (at)++)

#endif
