/*
 * What a quota or limit has left after the jobs that fit goes to those whose clearing is under way,
 * then to the other blocked ones by urgency, and last to those that get no room now.
 */
#include "demand/grants.h"

#include "base/text.h"
#include "base/units.h"
#include "demand/limits.h"
#include "model/startd.h"
#include "reservation/clearing.h"

#include <sys/param.h>

/* A clearing under way, and the jobs whose room is not free yet. */
struct under_way {
    const struct machine *machine;
    int64_t jobs;
    bool ready;             /* room is free there */
    struct under_way *next; /* for the same demand */
};

struct clearings {
    struct index demands;
    struct under_way **first; /* numbered as the demands */
    bool *could_begin;        /* for each machine */
    const struct machine *machines;
};

static struct clearings list_clearings(const struct pool *pool, const struct settings *settings,
                                       struct arena *arena)
{
    struct clearings found = {{.arena = arena},
                              arena_alloc(arena, pool->machine_count, sizeof(struct under_way *)),
                              arena_alloc(arena, pool->machine_count, sizeof(bool)),
                              pool->machines};
    for (size_t i = 0; i < pool->machine_count && !arena->failed; i++) {
        const struct machine *machine = &pool->machines[i];
        if (!is_clearing(machine, pool->cycle.time)) {
            found.could_begin[i] = slot_can_be_cleared(machine) && !machine->excluded &&
                                   !machine->draining &&
                                   !machine_is_away(machine, pool->cycle.time, settings);
            continue;
        }
        const struct clearing clearing = clearing_of(machine, &pool->cycle, settings);
        const size_t number = index_add(&found.demands, or_blank(marks_of(machine)->demand));
        struct under_way *added = arena_alloc(arena, 1, sizeof *added);
        if (number == NOT_FOUND || added == NULL)
            break;
        *added = (struct under_way){machine, clearing_still_coming(&clearing),
                                    clearing_has_room(&clearing), found.first[number]};
        found.first[number] = added;
    }
    return found;
}

static struct under_way *first_under_way(const struct clearings *clearings,
                                         const struct demand *demand)
{
    const size_t number = index_find(&clearings->demands, or_blank(demand->id));
    return number == NOT_FOUND ? NULL : clearings->first[number];
}

static void grant_under_way(struct grant *grant, const struct clearings *clearings,
                            struct accounts *accounts)
{
    for (struct under_way *at = first_under_way(clearings, grant->demand); at != NULL;
         at = at->next) {
        const int64_t jobs =
            limits_promise(accounts, grant->demand, grant->has_room ? NULL : at->machine,
                           MIN(at->jobs, grant->wanted - grant->granted));
        at->jobs -= jobs;
        grant->granted += jobs;
    }
}

/*
 * A group's small jobs take back elsewhere the quota that they leave on the machine. If that ended
 * the clearing, the next cycle would begin another, and no backoff would ever come.
 */
static void grant_in_doubt(struct grant *grant, const struct clearings *clearings,
                           struct accounts *accounts)
{
    if (grant->granted > 0 || grant->wanted < grant->demand->count)
        return;
    const struct under_way *at = first_under_way(clearings, grant->demand);
    while (at != NULL && !(grant->has_room ? at->ready : at->jobs > 0))
        at = at->next;
    if (at != NULL && limits_promise_in_doubt(accounts, grant->demand)) {
        grant->granted = 1;
        grant->ready_on = grant->has_room ? at->machine->name : NULL;
    }
}

static void grant_rest(struct grant *grant, bool *could_begin, struct memo *useless,
                       struct accounts *accounts)
{
    struct demand *demand = grant->demand;
    const int64_t rest = grant->wanted - grant->granted;
    const int64_t jobs = limits_promise(accounts, demand, NULL, rest);
    grant->granted += jobs;
    /* Not both in one cycle, or the planner could not tell which job needs which machine. */
    if (rest > 0 && jobs == 0 && grant->blocked && !grant->has_room)
        grant->granted +=
            limits_promise_freed(accounts, demand, could_begin, useless, rest, &demand->machines);
}

static bool could_begin_for(const void *context, const struct demand *demand,
                            const struct machine *machine)
{
    const struct clearings *clearings = context;
    return clearings->could_begin[machine - clearings->machines] &&
           could_be_cleared(demand, machine);
}

/* A demand that gets no room must not hold for good what others could use. */
static bool may_get_room(const struct grant *grant, const struct clearings *clearings,
                         const struct accounts *accounts, struct memo *memo)
{
    return grant->blocked && !is_put_off(accounts, grant->demand) &&
           some_machine(memo, accounts->pool, grant->demand, could_begin_for, clearings);
}

void grant_within_limits(struct grant *grants, size_t count, struct accounts *accounts,
                         const struct settings *settings)
{
    if (count == 0)
        return;
    const struct clearings clearings = list_clearings(accounts->pool, settings, accounts->arena);
    if (accounts->arena->failed)
        return;
    struct memo memo = memo_new(accounts->arena);
    /* What a clearing has cost is spent, so its jobs go before more urgent ones. */
    for (size_t i = 0; i < count; i++)
        grant_under_way(&grants[i], &clearings, accounts);
    for (size_t i = 0; i < count; i++) {
        grant_in_doubt(&grants[i], &clearings, accounts);
        const int64_t rest = grants[i].wanted - grants[i].granted;
        /* The machines are looked at only for demands that compete for something. */
        if (rest > 0 && limits_allow(accounts, grants[i].demand, QUANTITY_MAX) < QUANTITY_MAX)
            grants[i].blocked = may_get_room(&grants[i], &clearings, accounts, &memo);
    }
    struct memo useless = memo_new(accounts->arena);
    for (int blocked = 1; blocked >= 0; blocked--) {
        for (size_t i = 0; i < count; i++) {
            if (grants[i].blocked == (blocked == 1))
                grant_rest(&grants[i], clearings.could_begin, &useless, accounts);
        }
    }
}
