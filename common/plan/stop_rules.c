/* When a clearing stops. */
#include "plan/steps.h"

#include "base/text.h"
#include "clearing/start_rule.h"
#include "demand/backoff.h"
#include "plan/in_time.h"

/* However short `grace` is, a drain gets this long to show in the ads. */
#define BEGIN_SECONDS (5 * MINUTE)
/* The queue is read up to about this long after the snapshot's time. */
#define QUERY_SECONDS 15

struct stop {
    enum ending ending; /* ENDING_NONE: it goes on */
    struct reason reason;
    enum failure failure; /* of its demand */
    const char *taken_by;
};

#define STOP(how, ...) ((struct stop){.ending = (how), .reason = REASON(given->arena, __VA_ARGS__)})

static const struct reason taken = {"taken", "a wide job has taken the room"};
const struct reason would_evict = {
    "would-evict", "a job's retirement time is running out, and the drain would kill it"};

/* Returns the submitter's place in the negotiator's order; 0 if none of its wide jobs waits. */
static int64_t turn_of(const struct pool *pool, const char *submitter)
{
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (at->wide && same_text(submitter_name(at->owner, at->accounting_group), submitter))
            return at->turn;
    }
    return 0;
}

static struct stop stop_taken(const struct given *given, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const struct marks *marks = &clearing->marks;
    const char *own = submitter_name(marks->owner, marks->accounting_group);
    const char *other = NULL;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!took_room(job, marks))
            continue;
        /* The first release's marks name no group. */
        other = submitter_name(job->owner, job->accounting_group);
        if (is_blank(own) || is_blank(other) || same_text(other, own) ||
            (is_blank(marks->accounting_group) && same_text(job->owner, own)))
            return (struct stop){.ending = ENDING_TAKEN, .reason = taken};
    }
    struct stop stop =
        STOP(ENDING_TAKEN, "taken-by-other", "a wide job of %s has taken the room that was for %s",
             or_blank(other), own);
    /* To lose to a submitter that is served first is no sign that anything holds the job back. */
    const int64_t turn = turn_of(given->pool, other);
    stop.failure = turn > 0 && turn < turn_of(given->pool, own) ? FAILURE_NONE : FAILURE_LOST;
    stop.taken_by = other;
    return stop;
}

/* The stops that hold whatever is in the queue. */
static struct stop stop_regardless(const struct given *given, const struct clearing *clearing)
{
    const struct settings *settings = given->settings;
    const struct marks *marks = &clearing->marks;
    const int64_t age = given->now - marks->since;
    if (clearing->drain != OURS && clearing->taken >= marks_awaited(marks))
        return stop_taken(given, clearing);
    if (clearing->drain == OTHERS)
        return STOP(ENDING_UNNEEDED, "other-drain", "somebody else has begun to drain the machine");
    if (clearing->phase == PHASE_LAPSED)
        return STOP(ENDING_FAILED, "lapsed", "its lease ran out before it was renewed");
    const struct reason ignored = reservation_ignored(clearing->machine);
    if (clearing->phase == PHASE_RESERVED && ignored.code != NULL)
        return (struct stop){.ending = ENDING_FAILED, .reason = ignored};
    const struct job *intruder = reservation_intruder(clearing, settings);
    if (intruder != NULL)
        return STOP(ENDING_FAILED, CODE_NOT_HOLDING,
                    "the reservation does not hold: a small job of %s started at %s; run elbowroom "
                    "advise on that machine's configuration",
                    or_blank(intruder->owner), format_utc(given->arena, intruder->started));
    if (clearing->machine->excluded && (settings->steer_defrag || marks->method != METHOD_DEFRAG))
        return STOP(ENDING_UNNEEDED, "excluded", "the machines setting leaves the machine out");
    if (age >= settings->max_duration)
        return STOP(ENDING_TIMED_OUT, "max-duration", "it has gone on for max_duration, %s",
                    format_duration(given->arena, settings->max_duration));
    if ((clearing->phase == PHASE_DRAINING || clearing->phase == PHASE_MARKED) &&
        !clearing_has_room(clearing) && seconds_until_eviction(clearing->machine, settings) <= 0)
        return (struct stop){.ending = ENDING_TIMED_OUT, .reason = would_evict};
    if (clearing->phase == PHASE_MARKED && age >= MAX(settings->grace, BEGIN_SECONDS))
        return STOP(ENDING_FAILED, "never-began", "%s",
                    marks->method == METHOD_DEFRAG
                        ? "condor_defrag never began to drain it; see its DefragLog"
                        : "the drain never began");
    return (struct stop){0};
}

/* Whether a job like the clearing's has started anywhere since its room was made. */
static bool demand_moves(const struct pool *pool, const struct clearing *clearing)
{
    const struct marks *marks = &clearing->marks;
    const int64_t since = marks->ready != 0 ? marks->ready : clearing->machine->drain_stopped;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (job->wide && job->started >= since && same_text(job->owner, marks->owner) &&
                may_take(job->shape, marks->shape))
                return true;
        }
    }
    return false;
}

/* The stops for a clearing whose demand still waits. */
static struct stop stop_unused(const struct given *given, const struct clearing *clearing)
{
    const int64_t grace = given->settings->grace;
    const int64_t ready = clearing->marks.ready;
    struct stop stop = {0};
    if (clearing_has_room(clearing)) {
        if (ready != 0 && given->now - ready >= MAX(grace, 1))
            stop = STOP(ENDING_UNUSED, "unused", "the room has stood unused for grace, %s",
                        format_duration(given->arena, grace));
        stop.failure = stop.ending != ENDING_NONE ? FAILURE_UNUSED : FAILURE_NONE;
    } else if (clearing->phase == PHASE_DRAINED && !drain_made_room(clearing)) {
        stop = STOP(ENDING_FAILED, "drain-stopped", "the drain was stopped before there was room");
    } else if (clearing->phase == PHASE_DRAINED) {
        stop = clearing->machine->has_elbowroom
                   ? STOP(ENDING_UNUSED, "retaken",
                          "no wide job came while the room was kept, and small jobs have it back")
                   : STOP(ENDING_UNUSED, "not-kept",
                          "small jobs took the room back; execute.conf would keep it for a while");
        stop.failure = demand_moves(given->pool, clearing) ? FAILURE_NONE : FAILURE_UNUSED;
    }
    return stop;
}

/* A job leaves the queue before its slot shows, so a clearing may have seemed unneeded. */
static bool was_taken_after_all(const struct given *given, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const struct marks *marks = &clearing->marks;
    if (marks->ending != ENDING_UNNEEDED || !same_text(marks->host, given->pool->cycle.host))
        return false;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (took_room(job, marks) && job->started <= marks->ended + QUERY_SECONDS &&
            same_text(job->owner, marks->owner))
            return true;
    }
    return false;
}

static void finish_ended(const struct given *given, struct machine_plan *machine)
{
    if (machine->clearing.drain == OURS) {
        machine->verb = VERB_CANCEL;
        machine->reason =
            (struct reason){"drain-left", "its clearing has ended, but the drain goes on"};
    } else if (machine->record.machine != NULL && was_taken_after_all(given, &machine->clearing)) {
        machine->verb = VERB_MARK;
        machine->reason = taken;
        machine->clearing.marks.ending = machine->record.marks.ending = ENDING_TAKEN;
        machine->clearing.marks.cause = machine->record.marks.cause = machine->record.code =
            taken.code;
        machine->record.reason = taken.text;
    }
}

void stop_clearings(const struct given *given, struct machine_plan *machines,
                    struct demand_plans *demands)
{
    EACH_MACHINE (given, machines, at) {
        struct marks *marks = &at->clearing.marks;
        if (at->clearing.phase == PHASE_ENDED)
            finish_ended(given, at);
        if (!clearing_is_open(&at->clearing))
            continue;
        const struct demand_plan *demand = first_with_id(demands, marks->demand);
        struct stop stop = stop_regardless(given, &at->clearing);
        if (stop.ending == ENDING_NONE && demand != NULL)
            stop = stop_unused(given, &at->clearing);
        if (stop.ending == ENDING_NONE) {
            stop.reason =
                too_slow_to_go_on(given, &at->clearing, demand != NULL ? demand->demand : NULL);
            stop.ending = stop.reason.code != NULL ? ENDING_TIMED_OUT : ENDING_NONE;
        }
        /* A drain may be over before a deferred job could come. */
        if (stop.failure != FAILURE_NONE && demand != NULL &&
            demand->demand->not_before <= given->now)
            marks->backoffs = backoff_extend(demands, marks, stop.failure, given->settings,
                                             given->now, given->arena);
        marks->taken_by = stop.taken_by;
        if (stop.ending != ENDING_NONE)
            end_clearing(given, at, stop.ending, stop.reason);
    }
}
