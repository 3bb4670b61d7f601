/* The answer for one job, or for the first of several that are alike. */
#ifndef ELBOWROOM_WHY_ANSWER_H
#define ELBOWROOM_WHY_ANSWER_H

#include "quota.h"
#include "rooms.h"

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

struct estimate {
    int64_t time; /* 0 if it cannot be foreseen */
    bool guessed; /* it rests on jobs that have no history */
};

struct answer {
    const char *job, *schedd, *owner, *accounting_group;
    enum state state;
    int64_t count;
    const struct demand *demand, *part; /* as in its place; NULL if it has none */
    enum verdict verdict;
    struct reason cause;
    struct group_use quota;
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

static inline bool wants_room(enum verdict verdict)
{
    return verdict == VERDICT_FITS || verdict == VERDICT_BLOCKED || verdict == VERDICT_WAITING_TURN;
}

static inline bool plan_is_sooner(const struct answer *answer)
{
    const int64_t planned = answer->expected_planned.time;
    return planned != 0 && (answer->expected.time == 0 || planned < answer->expected.time);
}

static inline int64_t soonest_start(const struct answer *answer)
{
    return plan_is_sooner(answer) ? answer->expected_planned.time : answer->expected.time;
}

static inline bool start_is_guessed(const struct answer *answer)
{
    return answer->expected.guessed || (plan_is_sooner(answer) && answer->expected_planned.guessed);
}

#endif
