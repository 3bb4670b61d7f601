/* Keeps count of what each wide demand, and each owner, wants and is getting. */
#include "policy/planner.h"

#include "base/text.h"
#include "policy/room.h"

#include <string.h>
#include <sys/param.h>

static bool could_run(const struct demand *demand)
{
    return demand->verdict == VERDICT_FITS || demand->verdict == VERDICT_BLOCKED ||
           demand->verdict == VERDICT_WAITING_TURN;
}

/* Verdicts gate new clearings only. One under way lasts while its demand has idle jobs. */
static bool is_wanted(const struct demand *demand, const struct index *under_way)
{
    return could_run(demand) ||
           (demand->wide && index_find(under_way, or_blank(demand->id)) != NOT_FOUND);
}

static bool same_matches(const struct demand *a, const struct demand *b)
{
    return a->match_count == b->match_count &&
           (a->match_count == 0 ||
            memcmp(a->matches, b->matches, a->match_count * sizeof *a->matches) == 0);
}

static struct want *want_for(struct planner *planner, const struct demand *demand)
{
    const size_t number = index_add(&planner->want_ids, or_blank(demand->id));
    const size_t owner = index_add(&planner->owner_names, or_blank(demand->owner));
    if (number == NOT_FOUND || owner == NOT_FOUND)
        return NULL;
    struct want **link = &planner->first_with_id[number];
    while (*link != NULL && !same_matches((*link)->demand, demand))
        link = &(*link)->same_id;
    if (*link == NULL) {
        *link = &planner->wants[planner->want_count++];
        **link = (struct want){.demand = demand, .owner = &planner->owners[owner]};
    }
    return *link;
}

void list_wants(struct planner *planner)
{
    const struct pool *pool = planner->pool;
    planner->wants = arena_alloc(planner->arena, pool->demand_count, sizeof(struct want));
    planner->owners = arena_alloc(planner->arena, pool->demand_count, sizeof(struct owner));
    planner->first_with_id = arena_alloc(planner->arena, pool->demand_count, sizeof(struct want *));
    struct index under_way = {.arena = planner->arena};
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct marks *marks = &pool->machines[i].marks;
        if (marks_are_live(marks, planner->now) && !is_blank(marks->demand))
            index_add(&under_way, marks->demand);
    }
    for (size_t i = 0; i < pool->demand_count && !planner->arena->failed; i++) {
        const struct demand *demand = &pool->demands[i];
        struct want *want = is_wanted(demand, &under_way) ? want_for(planner, demand) : NULL;
        if (want == NULL)
            continue;
        want->idle += demand->count;
        want->fitting += demand->verdict == VERDICT_FITS ? demand->count : 0;
        want->blocked += demand->verdict == VERDICT_BLOCKED ? demand->count : 0;
        want->in_turn += demand->verdict == VERDICT_WAITING_TURN ? demand->count : 0;
    }
}

struct want *first_want(const struct planner *planner, const char *id)
{
    const size_t number = index_find(&planner->want_ids, or_blank(id));
    return number == NOT_FOUND ? NULL : planner->first_with_id[number];
}

struct owner *find_owner(const struct planner *planner, const char *name)
{
    const size_t number = index_find(&planner->owner_names, or_blank(name));
    return number == NOT_FOUND ? NULL : &planner->owners[number];
}

int64_t unserved(const struct want *want)
{
    return MAX(MIN(want->blocked - want->coming, want->idle - want->held), 0);
}

uint64_t width_bit(struct shape shape)
{
    return UINT64_C(1) << (63 - __builtin_clzll((uint64_t)shape.cpus | 1));
}

/* Room that is free for the taking has been counted already, by the verdict `fits`. */
static int64_t still_coming(const struct site *site)
{
    const struct machine *machine = site->machine;
    const int64_t there = machine->draining ? 0 : shape_count(machine->free, site->marks.shape);
    return MAX(pending(site) - there, 0);
}

/* A job that fits elsewhere meanwhile is one job, not two. */
static int64_t coming_for_unfitted(const struct want *want)
{
    return MIN(want->coming, want->idle - want->fitting);
}

static void count(struct planner *planner, const struct site *site, int64_t sign)
{
    struct want *want = site->want;
    int64_t jobs = sign * still_coming(site);
    if (want != NULL) {
        const int64_t before = coming_for_unfitted(want);
        want->held += sign * pending(site);
        want->coming += jobs;
        want->owner->machines += sign;
        jobs = coming_for_unfitted(want) - before;
    }
    planner->machines_left -= sign;
    /* The jobs of a demand that cannot be seen are no part of the queue that queue_ratio is of. */
    planner->jobs_left -= want != NULL ? jobs : 0;
    planner->cores_left -= jobs * site->marks.shape.cpus;
}

void enlist(struct planner *planner, struct site *site, struct want *want)
{
    site->want = want;
    count(planner, site, 1);
    if (want != NULL) {
        site->next = want->clearings;
        want->clearings = site;
        want->owner->widths |= width_bit(want->demand->shape);
    }
}

void discharge(struct planner *planner, struct site *site)
{
    count(planner, site, -1);
    if (site->want != NULL) {
        struct site **link = &site->want->clearings;
        while (*link != site)
            link = &(*link)->next;
        *link = site->next;
    }
    site->want = NULL;
}
