#include "check.h"

#include "base/text.h"
#include "base/units.h"
#include "reservation/clearing.h"
#include "stream/stream.h"

#include <string.h>
#include <time.h>

#define NAME_LIMIT ((size_t)1024)

struct checking {
    const struct plan *plan; /* as far as it has been read */
    struct index *subjects;  /* that have an action */
};

bool is_for_daemon(const struct action *action)
{
    return action->verb == VERB_DEFRAG_ON || action->verb == VERB_DEFRAG_OFF;
}

/* Whoever edits a row's machine may leave its startd as it was, and then the machine decides. */
static const char *startd_of(const struct action *action)
{
    const char *at = strchr(action->machine, '@');
    for (const char *later = at; later != NULL; later = strchr(later + 1, '@')) {
        if (same_text(later + 1, action->startd))
            return later + 1;
    }
    return at == NULL || same_text(action->machine, action->startd) ? action->machine : at + 1;
}

static int check_lease(const struct checking *checking, const struct action *action,
                       struct error *error)
{
    const char *verb = verb_words[action->verb];
    const struct reservation *marks = &action->reservations[PLACE_CLEARING];
    const int64_t planned = checking->plan->cycle.time;
    if (action->verb == VERB_KEEP && !action_writes(action, PLACE_KEEP) &&
        !action_writes(action, PLACE_KEEP2))
        return fail(error, "column keep_until: keep needs the end of its lease");
    if (action->verb != VERB_RESERVE && action->verb != VERB_RENEW)
        return 0;
    if (marks->shape.cpus == 0 && !is_for_booking(action))
        return fail(error, "column cpus: %s needs the cores of the job to make room for", verb);
    const enum phase phase = phase_of(&(struct machine){0}, marks, planned);
    if (phase != PHASE_HOLDS && phase != PHASE_ENDED)
        return fail(error, "column until: %s needs the end of its lease, after the plan's time",
                    verb);
    if (phase == PHASE_ENDED)
        return fail(error, "column ended: %s has no effect once the clearing has ended; empty it",
                    verb);
    return 0;
}

static int check_action(const void *context, const struct action *action, struct error *error)
{
    const struct checking *checking = context;
    const char *verb = verb_words[action->verb];
    const bool daemon = is_for_daemon(action);
    if (daemon && !is_blank(action->machine))
        return fail(error, "column machine: %s is for the whole pool, so it must be empty", verb);
    if (!daemon && is_blank(startd_of(action)))
        return fail(error, "column machine: %s needs a slot's name, such as slot1@node", verb);
    if (strlen(action->machine) > NAME_LIMIT)
        return fail(error, "column machine: longer than the limit of %zu bytes", NAME_LIMIT);
    const size_t known = checking->subjects->count;
    if (index_add(checking->subjects,
                  arena_printf(checking->subjects->arena, "%d %d %s", is_for_booking(action),
                               action->verb == VERB_RUN, or_blank(action->machine))) < known)
        return fail(error, "a second action for %s; keep one of the two",
                    daemon ? "condor_defrag" : action->machine);
    if (is_for_booking(action) ? !list_has("reserve renew unreserve run", " ", verb)
                               : action->verb == VERB_RUN)
        return fail(error, "column booking: a booking's actions are reserve, renew, unreserve and "
                           "run, and run is only a booking's");
    if (action->verb == VERB_RUN && (!starts_with(action->run, "/") ||
                                     is_blank(action->taken.node) || is_blank(action->machines)))
        return fail(error, "column run: it needs a program's whole path, a node and its machines");
    return check_lease(checking, action, error);
}

int read_checked_plan(struct plan *plan, const struct settings *settings, struct arena *arena,
                      struct error *error)
{
    struct index subjects = {.arena = arena};
    const struct checking checking = {plan, &subjects};
    if (plan_read(plan, "-", check_action, &checking, arena, error) < 0)
        return -1;
    for (struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        at->startd = startd_of(at);
        /* The row may be that of another action, with only that word changed. */
        struct reservation *marks = &at->reservations[PLACE_CLEARING];
        if (is_for_booking(at))
            continue;
        if (at->verb == VERB_UNRESERVE)
            marks_end(marks, plan->cycle.time);
        if (at->verb == VERB_RESERVE || at->verb == VERB_DRAIN)
            marks->method = at->verb == VERB_DRAIN ? METHOD_DRAIN : METHOD_RESERVE;
        /* Without a lease the machine would not protect its jobs. */
        if (at->verb == VERB_DRAIN && marks->until == 0)
            marks->until = plan->cycle.time + settings->lease;
    }
    return arena_check(arena, error);
}

int check_plan_age(const struct plan *plan, const struct settings *settings, struct arena *arena,
                   struct error *error)
{
    const int64_t age = time(NULL) - plan->cycle.time;
    if (age > settings->lease)
        return fail(error,
                    "the plan is from %s, %s ago, which is longer than the lease of %s; make a "
                    "new one, or look at this one with --dry-run",
                    format_utc(arena, plan->cycle.time), format_duration(arena, age),
                    format_duration(arena, settings->lease));
    if (-age > settings->lease)
        return fail(error, "the plan is from %s, %s in the future; check the clocks and --now",
                    format_utc(arena, plan->cycle.time), format_duration(arena, -age));
    return 0;
}
