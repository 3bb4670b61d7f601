/* When a clearing stops. */
#include "plan/steps.h"

#include "demand/service.h"
#include "plan/in_time.h"

/* The queue is read up to about this long after the snapshot's time. */
#define QUERY_SECONDS 15

struct stop {
    enum ending ending; /* ENDING_NONE: it goes on */
    struct reason reason;
    bool failure; /* of its request */
    const char *taken_by;
};

#define STOP(how, ...) ((struct stop){.ending = (how), .reason = REASON(given->arena, __VA_ARGS__)})

static const struct reason taken = {"taken", "a wide job has taken the room"};

static struct stop stop_taken(const struct given *given, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const struct reservation *marks = &clearing->marks;
    const char *own = submitter_name(marks->owner, marks->accounting_group);
    const char *other = NULL;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!took_room(job, marks))
            continue;
        other = submitter_name(job->owner, job->accounting_group);
        if (is_blank(own) || is_blank(other) || same_text(other, own))
            return (struct stop){.ending = ENDING_TAKEN, .reason = taken};
    }
    struct stop stop =
        STOP(ENDING_TAKEN, "taken-by-other", "a wide job of %s has taken the room that was for %s",
             or_blank(other), own);
    stop.taken_by = other;
    return stop;
}

/* The stops that hold whatever is in the queue. */
static struct stop stop_regardless(const struct given *given, const struct clearing *clearing)
{
    const struct settings *settings = given->settings;
    const struct reservation *marks = &clearing->marks;
    if (clearing->drain != OURS && clearing->taken >= marks->jobs)
        return stop_taken(given, clearing);
    if (clearing->drain == OTHERS)
        return STOP(ENDING_UNNEEDED, "other-drain", "somebody else has begun to drain the machine");
    if (clearing->machine->service != SERVICE_NORMAL)
        return (struct stop){
            .ending = ENDING_UNNEEDED,
            .reason = why_out_of_service(clearing->machine, given->now, settings, given->arena)};
    if (clearing->phase == PHASE_LAPSED)
        return STOP(ENDING_FAILED, "lapsed", "its lease ran out before it was renewed");
    const struct reason ignored = reservation_ignored(clearing->machine, marks->method, settings);
    if (ignored.code != NULL)
        return (struct stop){.ending = ENDING_FAILED, .reason = ignored};
    const struct job *intruder = reservation_intruder(clearing, settings);
    if (intruder != NULL)
        return STOP(ENDING_FAILED, CODE_NOT_HOLDING,
                    "the reservation does not hold: a small job of %s started at %s; run elbowroom "
                    "advise on that machine's configuration",
                    or_blank(intruder->owner), format_utc(given->arena, intruder->started));
    if (clearing->machine->excluded && (settings->steer_defrag || marks->method != METHOD_DEFRAG))
        return STOP(ENDING_UNNEEDED, "excluded", "the machines setting leaves the machine out");
    const struct reason late = out_of_time(given, clearing);
    if (late.code != NULL)
        return (struct stop){.ending = ENDING_TIMED_OUT, .reason = late};
    if (drain_is_overdue(clearing, settings, given->now) &&
        !drain_is_given_up(clearing, settings, &given->pool->cycle))
        return STOP(ENDING_FAILED, "never-began", "%s",
                    marks->method == METHOD_DEFRAG
                        ? "condor_defrag never began to drain it; see its DefragLog"
                        : "the drain never began");
    return (struct stop){0};
}

/* The stops for a clearing whose request still stands. */
static struct stop stop_unused(const struct given *given, const struct clearing *clearing,
                               const struct request *request)
{
    const struct machine *machine = clearing->machine;
    const int64_t grace = given->settings->grace;
    const int64_t ready = clearing->marks.ready;
    const bool drained = !machine->draining && drain_is_marked(machine, &clearing->marks);
    struct stop stop = {0};
    if (clearing_has_room(clearing)) {
        if (ready == 0 || given->now - ready < MAX(grace, 1))
            return stop;
        stop = STOP(ENDING_UNUSED, "unused", "the room has stood unused for grace, %s",
                    format_duration(given->arena, grace));
        stop.failure = true;
        if (demand_need(request->demand, machine) != NULL &&
            demand_match_now(request->demand, machine) == NULL)
            stop = STOP(ENDING_FAILED, CODE_REFUSED,
                        "there is room, but the machine and the job do not match while its other "
                        "jobs run");
    } else if (drained && !drain_made_room(clearing)) {
        stop = STOP(ENDING_FAILED, "drain-stopped", "the drain was stopped before there was room");
    } else if (drained && !machine->has_elbowroom) {
        stop = STOP(ENDING_UNUSED, "not-kept",
                    "small jobs took the room back; execute.conf would have kept it");
        stop.failure = !request->standing.runs && request->from <= given->now;
    }
    return stop;
}

/* A job leaves the queue before its slot shows, so a clearing may have seemed unneeded. */
static bool was_taken_after_all(const struct given *given, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    const struct reservation *marks = &clearing->marks;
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
                    struct requests *requests)
{
    EACH_MACHINE (given, machines, at) {
        struct reservation *marks = &at->clearing.marks;
        if (at->clearing.phase == PHASE_ENDED)
            finish_ended(given, at);
        if (!clearing_is_open(&at->clearing))
            continue;
        struct request *request = first_on_machine(requests, marks->demand, at->clearing.machine);
        struct stop stop = stop_regardless(given, &at->clearing);
        if (stop.ending != ENDING_TAKEN && at->booked.wanted != NULL)
            stop = STOP(ENDING_UNNEEDED, CODE_BOOKED, "the machine is taken for %s",
                        at->booked.wanted->terms.booking);
        if (stop.ending == ENDING_NONE && request != NULL)
            stop = stop_unused(given, &at->clearing, request);
        if (stop.ending == ENDING_NONE) {
            stop.reason = too_slow_to_go_on(given, &at->clearing);
            stop.ending = stop.reason.code != NULL ? ENDING_TIMED_OUT : ENDING_NONE;
        }
        if (stop.failure && request != NULL)
            marks->backoffs = backoff_extend(&request->standing, marks->backoffs, given->settings,
                                             given->now, given->arena);
        marks->taken_by = stop.taken_by;
        if (stop.ending != ENDING_NONE)
            end_clearing(given, at, stop.ending, stop.reason);
    }
    for (struct request *at = requests->items; at < requests->items + requests->count; at++) {
        const int64_t until = backoff_until(&at->standing);
        at->backoff_until = until > given->now ? until : 0;
    }
}
