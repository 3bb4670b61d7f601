/* The negotiator's books: the groups of the `quotas` knob, and what a snapshot would read. */
#include "world.h"

#include "base/text.h"

static int join_group(struct world *world, const char *owner, struct group_quota *group,
                      struct error *error)
{
    bool found = false;
    for (struct queue *at = world->queues; at < world->queues + world->workload->group_count;
         at++) {
        if (!same_text(at->group->owner, owner))
            continue;
        if (at->demand.accounting_group != NULL)
            return fail(error, "quotas: %.60s is named twice", owner);
        at->submitter->group = group;
        at->submitter->name = at->demand.accounting_group =
            arena_printf(&world->arena, "%s.%s", group->name, owner);
        found = true;
    }
    return found ? 0 : fail(error, "quotas: no job's owner is %.60s", owner);
}

int books_init(struct world *world, struct error *error)
{
    const struct knobs *knobs = world->knobs;
    struct arena *arena = &world->arena;
    struct books *books = &world->pool.books;
    books->submitters = arena_alloc(arena, world->submitter_count, sizeof *books->submitters);
    books->groups = arena_alloc(arena, knobs->quota_count + 1, sizeof *books->groups);
    if (arena_check(arena, error) < 0)
        return -1;
    const double all = (double)world->cpus;
    double left = all;
    for (size_t i = 0; i < knobs->quota_count; i++) {
        const double cores = (double)knobs->quotas[i].cores;
        struct group_quota *group = &books->groups[i + 1];
        *group = (struct group_quota){.name = arena_printf(arena, "group%zu", i + 1),
                                      .quota = cores,
                                      .subtree_quota = cores,
                                      .config_quota = cores};
        left -= cores;
        const char *rest = knobs->quotas[i].owners;
        for (const char *owner; (owner = list_next(arena, &rest, "+")) != NULL;) {
            if (join_group(world, owner, group, error) < 0)
                return -1;
        }
    }
    if (left < 0)
        return fail(error, "quotas: they add up to more than the pool's %.0f cores", all);
    books->groups[0] = (struct group_quota){.name = ROOT_GROUP,
                                            .quota = left,
                                            .subtree_quota = all,
                                            .sort_key = 1e9,
                                            .surplus = SURPLUS_BY_QUOTA};
    books->group_count = knobs->quota_count > 0 ? knobs->quota_count + 1 : 0;
    for (size_t i = 0; i < world->submitter_count; i++) {
        if (world->submitters[i].group == NULL)
            world->submitters[i].group = &books->groups[0];
    }
    return arena_check(arena, error);
}

void books_charge(struct submitter *submitter, int64_t cpus)
{
    struct group_quota *group = submitter->group;
    submitter->usage += cpus;
    group->used += (double)cpus;
    if (group->surplus == SURPLUS_NO)
        group->sort_key = group->used / group->quota;
}

void books_rank_submitters(struct world *world)
{
    struct books *books = &world->pool.books;
    books->submitter_count = 0;
    for (size_t i = 0; i < world->waiting_count; i++)
        world->waiting[i]->submitter->idle = world->waiting[i];
    for (size_t i = 0; i < world->waiting_count && world->knobs->order == ORDER_FAIR_SHARE; i++) {
        const struct submitter *submitter = world->waiting[i]->submitter;
        if (submitter->idle == world->waiting[i])
            books->submitters[books->submitter_count++] =
                (struct submitter_rank){.name = submitter->name, .priority = submitter->priority};
    }
}
