/* Decides which clearings stop, which pass to another demand, and which go on. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"
#include "policy/room.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* However short `grace` is, a drain gets this long to show in the ads. */
#define BEGIN_SECONDS (5 * MINUTE)
/* The queue is read up to about this long after the snapshot's time. */
#define QUERY_SECONDS 15

static bool has_room(const struct site *site)
{
    return site->marks.shape.cpus > 0 && shape_covers(site->machine->free, site->marks.shape);
}

static void count_taken(struct site *site)
{
    const struct machine *machine = site->machine;
    struct marks *marks = &site->marks;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!took_room(job, marks))
            continue;
        site->taken++;
        /* Room for the next job has stood ready no longer than since the last one came. */
        if (marks->ready != 0 && marks->until != 0 && site->taken < marks->jobs)
            marks->ready = MAX(marks->ready, job->started);
    }
}

/* Returns the schedd whose silence hides the clearing's demand, or NULL. */
static const char *silent_schedd(const struct planner *planner, const struct site *site)
{
    const struct pool *pool = planner->pool;
    if (is_blank(site->marks.schedd))
        return planner->silent == NULL ? NULL : planner->silent->name;
    for (size_t i = 0; i < pool->schedd_count; i++) {
        if (same_text(pool->schedds[i].name, site->marks.schedd))
            return pool->schedds[i].answered ? NULL : site->marks.schedd;
    }
    return pool->cycle.saved ? NULL : site->marks.schedd;
}

static bool drain_is_over(const struct site *site)
{
    const struct machine *machine = site->machine;
    return site->marks.until == 0 && !machine->draining &&
           (site->marks.ready != 0 || machine->drain_started >= site->marks.since ||
            machine->drain_stopped > site->marks.since);
}

/* Whether there was room when the drain stopped: what is free, and what has started since. */
static bool room_was_made(const struct site *site)
{
    const struct machine *machine = site->machine;
    struct shape room = machine->free;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (machine->jobs[i].started >= machine->drain_stopped)
            room = shape_plus(room, machine->jobs[i].shape);
    }
    return site->marks.ready != 0 || shape_covers(room, site->marks.shape);
}

/* Whether a job like the site's has started anywhere since its room was made. */
static bool demand_moves(const struct planner *planner, const struct site *site)
{
    const int64_t since = site->marks.ready != 0 ? site->marks.ready : site->machine->drain_stopped;
    for (size_t i = 0; i < planner->site_count; i++) {
        const struct machine *machine = planner->sites[i].machine;
        for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count;
             job++) {
            if (job->wide && job->started >= since && same_text(job->owner, site->marks.owner) &&
                may_take(job->shape, site->marks.shape))
                return true;
        }
    }
    return false;
}

/* The stops that hold whatever is in the queue. */
static void stop_regardless(struct planner *planner, struct site *site)
{
    const struct settings *settings = planner->settings;
    const struct marks *marks = &site->marks;
    const bool reserved = marks->until != 0;
    const bool unbegun = !reserved && !site->our_drain && !drain_is_over(site);
    if (!site->our_drain && site->taken >= (reserved ? marks->jobs : 1))
        end_clearing(planner, site, ENDING_TAKEN, "a wide job has taken the room");
    else if (site->foreign)
        end_clearing(planner, site, ENDING_FAILED, "somebody else has begun to drain the machine");
    else if (reserved && marks->until <= planner->now)
        end_clearing(planner, site, ENDING_FAILED, "its lease ran out before it was renewed");
    else if (site->machine->excluded && (settings->steer_defrag || marks->method != METHOD_DEFRAG))
        end_clearing(planner, site, ENDING_UNNEEDED, "the machines setting leaves the machine out");
    else if (planner->now - marks->since >= settings->max_duration)
        end_clearing(planner, site, ENDING_TIMED_OUT,
                     arena_printf(planner->arena, "it has gone on for max_duration, %s",
                                  format_duration(planner->arena, settings->max_duration)));
    else if ((site->our_drain || unbegun) && !has_room(site) &&
             protection(planner, site->machine) <= 0)
        end_to_protect(planner, site);
    else if (unbegun && planner->now - marks->since >= MAX(settings->grace, BEGIN_SECONDS))
        end_clearing(planner, site, ENDING_FAILED,
                     marks->method == METHOD_DEFRAG
                         ? "condor_defrag never began to drain it; see its DefragLog"
                         : "the drain never began");
}

/* The stops for a clearing whose demand still waits. */
static void stop_unused(struct planner *planner, struct site *site)
{
    const struct marks *marks = &site->marks;
    const int64_t grace = planner->settings->grace;
    if (has_room(site)) {
        if (marks->ready == 0 || planner->now - marks->ready < MAX(grace, 1))
            return;
        strike(planner, site);
        end_clearing(planner, site, ENDING_UNUSED,
                     arena_printf(planner->arena, "the room has stood unused for grace, %s",
                                  format_duration(planner->arena, grace)));
    } else if (drain_is_over(site) && !room_was_made(site)) {
        end_clearing(planner, site, ENDING_FAILED, "the drain was stopped before there was room");
    } else if (drain_is_over(site)) {
        if (!demand_moves(planner, site))
            strike(planner, site);
        end_clearing(planner, site, ENDING_UNUSED,
                     site->machine->has_elbowroom
                         ? "no wide job came while the room was kept, and small jobs have it back"
                         : "small jobs took the room back; execute.conf would keep it for a while");
    }
}

/* Returns the want that the site's marks name, if it has a job that no other clearing is for. */
static struct want *own_want(const struct planner *planner, const struct site *site)
{
    struct want *found = NULL;
    for (struct want *want = first_want(planner, site->marks.demand); want != NULL;
         want = want->same_id) {
        if (want->held < want->idle && want->backoff_until <= planner->now &&
            (found == NULL || (demand_need(found->demand, site->machine) == NULL &&
                               demand_need(want->demand, site->machine) != NULL)))
            found = want;
    }
    return found;
}

static bool could_serve(const struct planner *planner, const struct site *site,
                        const struct want *want)
{
    const struct machine *machine = site->machine;
    const struct shape *need = demand_need(want->demand, machine);
    if (need == NULL || want->backoff_until > planner->now || want->held >= want->idle)
        return false;
    if (!machine->draining && shape_covers(machine->free, *need))
        return want->fitting > want->held - want->coming;
    return unserved(want) > 0 && !drain_is_over(site) && share_refusal(planner, want) == NULL &&
           shape_covers(room_without_smaller(machine, *need), *need);
}

static const char *why_unneeded(const struct planner *planner, const struct site *site)
{
    const char *id = site->marks.demand;
    const struct want *want = first_want(planner, id);
    if (is_blank(id))
        return "no waiting wide job could use the machine";
    if (want == NULL)
        return arena_printf(planner->arena, "no job of %s waits for room any more", id);
    return arena_printf(planner->arena,
                        want->backoff_until > planner->now
                            ? "%s left other room unused, and is backed off"
                            : "other machines will have room for all of %s sooner",
                        id);
}

/* The cores that it has gathered are paid for, so another demand gets them if one can. */
static void hand_over(struct planner *planner, struct site *site)
{
    const bool unmarked = is_blank(site->marks.demand);
    const bool may = site->taken == 0 && (unmarked || !planner->pool->cycle.paused);
    for (struct want *want = planner->wants; may && want < planner->wants + planner->want_count;
         want++) {
        if (could_serve(planner, site, want)) {
            site->reason = arena_printf(planner->arena, "%s; the room is now for %s",
                                        unmarked ? "it had no marks" : why_unneeded(planner, site),
                                        want->demand->id);
            dedicate(site, want);
            enlist(planner, site, want);
            return;
        }
    }
    end_clearing(planner, site, site->taken > 0 ? ENDING_TAKEN : ENDING_UNNEEDED,
                 why_unneeded(planner, site));
}

struct claim {
    struct site *site;
    int64_t wait;
};

static int soonest_first(const void *left, const void *right)
{
    const struct claim *a = left;
    const struct claim *b = right;
    if (a->wait != b->wait)
        return a->wait < b->wait ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

/* Returns false if the site is left without a demand. */
static bool keep_for_own(struct planner *planner, struct site *site)
{
    struct want *want = own_want(planner, site);
    const char *silent = silent_schedd(planner, site);
    if (want != NULL) {
        if (site->marks.shape.cpus == 0)
            dedicate(site, want);
        /* A job leaves the queue before its slot shows, so room that looks free may be taken. */
        const int64_t unseen = has_room(site) ? 1 : 0;
        site->marks.jobs = site->taken + MIN(pending(site), want->idle - want->held + unseen);
    } else if (silent != NULL && first_want(planner, site->marks.demand) == NULL) {
        planner->awaited_schedd = silent;
    } else {
        return false;
    }
    enlist(planner, site, want);
    return true;
}

/* For the same reason, a clearing may have seemed unneeded when its job had just come. */
static void correct_ending(struct planner *planner, struct site *site)
{
    const struct machine *machine = site->machine;
    struct marks *marks = &site->marks;
    if (marks->ending != ENDING_UNNEEDED || site->row == 0 || site->verb != VERB_NONE ||
        !same_text(marks->host, planner->pool->cycle.host))
        return;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (took_room(job, marks) && job->started <= marks->ended + QUERY_SECONDS &&
            same_text(job->owner, marks->owner)) {
            marks->ending = ENDING_TAKEN;
            site->verb = VERB_MARK;
            site->reason = "a wide job has taken the room";
            record_clearing(planner, site, site->reason);
        }
    }
}

void stop_clearings(struct planner *planner)
{
    for (struct site *site = planner->sites; site < planner->sites + planner->site_count; site++) {
        if (site->our_drain && !site->live && !site->stale) {
            site->verb = VERB_CANCEL;
            site->reason = "its clearing has ended, but the drain goes on";
        }
        if (!site->live) {
            correct_ending(planner, site);
            continue;
        }
        count_taken(site);
        stop_regardless(planner, site);
        if (site->live && first_want(planner, site->marks.demand) != NULL)
            stop_unused(planner, site);
    }
}

void assign_clearings(struct planner *planner)
{
    struct claim *claims = NULL;
    size_t count = 0;
    for (struct site *site = planner->sites; site < planner->sites + planner->site_count; site++) {
        struct claim *claim = site->live ? ARENA_PUSH(planner->arena, claims, count) : NULL;
        if (claim == NULL)
            continue;
        const struct forecast *forecast = site_forecast(planner, site, site->marks.shape);
        *claim = (struct claim){site, forecast->count > 0 ? forecast->offers[0].wait : NEVER};
    }
    if (count == 0)
        return;
    qsort(claims, count, sizeof *claims, soonest_first);
    size_t orphans = 0;
    for (size_t i = 0; i < count; i++) {
        if (!keep_for_own(planner, claims[i].site))
            claims[orphans++] = claims[i];
    }
    for (size_t i = 0; i < orphans; i++)
        hand_over(planner, claims[i].site);
}
