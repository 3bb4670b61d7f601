#include "demands.h"

#include "accepts_until.h"
#include "classes.h"
#include "closings.h"
#include "demand_id.h"
#include "present.h"
#include "stream/stream.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* The limits on matching, in the evaluator's steps. elbowroom-snapshot(1) states them. */
#define GROUP_STEPS UINT64_C(2000000)
#define GROUP_STEPS_PER_MACHINE UINT64_C(2000)
#define OWNER_GROUPS_WORTH 5
/* What a group may still use after that: enough for one that asks nothing new. */
#define LEAST_STEPS UINT64_C(20000)

struct builder {
    struct queue *queue;
    struct pool *pool;
    struct arena *arena;
    struct matcher matcher;
    struct present present;
    struct foresight foresight;

    struct index owners;
    struct work {
        uint64_t matching, foreseeing;
    } * work; /* by owner */
    size_t owner_count;

    struct index keys; /* numbered as the pool's demands */
    struct tally *tallies;
    size_t tally_count;
    size_t *demand_of; /* by a group's number */

    struct index set_numbers; /* of the probe's sets that some demand has */
    struct class_set **sets;
    size_t set_count;
};

static struct classad_value setting_value(struct builder *builder, const char *setting,
                                          const struct classad_expr *expr,
                                          const struct classad *job, struct matching *matching)
{
    const struct classad_value value =
        classad_eval(&builder->queue->rules->evaluator, expr, job, NULL);
    if (value.type == CLASSAD_UNKNOWN && !matching->unknown) {
        matching->unknown = true;
        matching->reason =
            arena_printf(&builder->matcher.probe.scratch, "the setting %s: %s", setting, value.why);
    }
    return value;
}

static void apply_settings(struct builder *builder, const struct group *group,
                           struct matching *matching, struct demand *demand)
{
    const struct ad_rules *rules = builder->queue->rules;
    /* The requests have been worked out, which for some takes a machine. */
    struct classad job = {.arena = &builder->matcher.probe.scratch, .base = group->ad};
    for (size_t i = 0; i < resource_count; i++) {
        if (classad_text(group->ad, resources[i].request) != NULL)
            classad_set_integer(&job, resources[i].request, matching->shape.of[i]);
    }
    demand->wide = classad_is_true(setting_value(builder, "wide", rules->wide, &job, matching));
    demand->limit = quantity_of(
        setting_value(builder, "runtime_limit", rules->runtime_limit, &job, matching), 0);
    if (!classad_as_real(setting_value(builder, "priority", rules->priority, &job, matching),
                         &demand->priority) ||
        !isfinite(demand->priority))
        demand->priority = 0;
}

static struct matching match_within_budget(struct builder *builder, const struct group *group,
                                           struct demand *demand)
{
    const struct probe *probe = &builder->matcher.probe;
    const size_t owner = index_add(&builder->owners, group->owner);
    if (owner == builder->owner_count)
        (void)ARENA_PUSH(builder->arena, builder->work, builder->owner_count);
    if (owner >= builder->owner_count)
        return (struct matching){0};
    const uint64_t for_group = GROUP_STEPS + GROUP_STEPS_PER_MACHINE * probe->count;
    const bool spent = builder->work[owner].matching >= OWNER_GROUPS_WORTH * for_group;
    const uint64_t before = probe_work(probe);
    const uint64_t budget = spent ? LEAST_STEPS : for_group;
    const char *exhausted = spent ? "matching this owner's jobs takes more than the limit on work"
                                  : "matching it takes more than the limit on work";
    struct matching matching = match_job(&builder->matcher, group->ad, budget, exhausted);
    if (group->incomplete && !matching.unknown) {
        matching.unknown = true;
        matching.reason = "it picks attributes by computed names, as eval() does, and a grouped "
                          "query does not return those";
    }
    apply_settings(builder, group, &matching, demand);
    demand->bookings = admitted_by(&builder->queue->rules->admissions, NULL,
                                   &builder->queue->rules->evaluator, group->ad, builder->arena);
    match_present(&builder->present, group->ad, budget, exhausted, &matching);
    const uint64_t matched = probe_work(probe);
    builder->work[owner].matching += matched - before;
    /* This has a limit of its own, so that it never costs a job its verdict. */
    const uint64_t left = OWNER_GROUPS_WORTH * for_group -
                          MIN(builder->work[owner].foreseeing, OWNER_GROUPS_WORTH * for_group);
    if (demand->wide)
        find_closings(&builder->foresight, demand->not_before != 0, MAX(left, LEAST_STEPS),
                      &matching);
    builder->work[owner].foreseeing += probe_work(probe) - matched;
    return matching;
}

/* Until assign_classes, the set is one of machines. */
static const struct class_set *set_numbered(struct builder *builder, size_t kept)
{
    const struct probe *probe = &builder->matcher.probe;
    const size_t number = index_add_bytes(&builder->set_numbers, &kept, sizeof kept);
    if (number < builder->set_count)
        return builder->sets[number];
    struct class_set *set = arena_alloc(builder->arena, 1, sizeof *set);
    if (builder->arena->failed || set == NULL ||
        arena_push(builder->arena, &builder->sets, &builder->set_count, sizeof(void *)) == NULL)
        return NULL;
    const void *words = bits_at(&probe->sets, kept);
    memcpy(&set->words, &words, sizeof words);
    builder->sets[number] = set;
    return set;
}

/* Groups with the same key differ in nothing that anything later looks at. */
static size_t demand_number(struct builder *builder, const struct group *group,
                            const struct demand *demand, const struct matching *matching)
{
    struct text key = {.arena = &builder->matcher.probe.scratch};
    text_printf(&key, "%s\n%s\n%s\n%d %d %d %" PRId64 " %a\n%s\n", demand->id, group->schedd,
                group->owner, group->young, demand->wide, matching->unknown, demand->limit,
                demand->priority, or_blank(matching->reason));
    text_printf(&key, "%s\n%s\n%s\n", group->accounting_group, group->concurrency_limits,
                or_blank(demand->bookings));
    text_add_bytes(&key, (const char *)&group->trial, sizeof group->trial);
    text_add_bytes(&key, (const char *)&group->terms, sizeof group->terms);
    text_add_bytes(&key, (const char *)&demand->shape, sizeof demand->shape);
    for (size_t i = 0; i < matching->place_count; i++)
        text_add_bytes(&key, (const char *)&matching->places[i], sizeof *matching->places);
    text_add(&key, "\n");
    for (size_t i = 0; i < matching->exception_count; i++)
        text_add_bytes(&key, (const char *)&matching->exceptions[i], sizeof *matching->exceptions);
    text_add(&key, "\n");
    for (size_t i = 0; i < matching->closing_count; i++)
        text_add_bytes(&key, (const char *)&matching->closings[i], sizeof *matching->closings);
    return index_add_bytes(&builder->keys, text_string(&key), key.length);
}

static struct match *matches_of(struct builder *builder, const struct placing *places, size_t count)
{
    struct match *matches = arena_alloc(builder->arena, count, sizeof *matches);
    for (size_t i = 0; matches != NULL && i < count; i++)
        matches[i] = (struct match){places[i].shape, set_numbered(builder, places[i].machines),
                                    places[i].rank, places[i].rounded};
    return matches;
}

static int add_demand(struct builder *builder, struct demand demand,
                      const struct matching *matching, struct error *error)
{
    struct arena *arena = builder->arena;
    struct pool *pool = builder->pool;
    demand.id = arena_strdup(arena, demand.id);
    demand.verdict = matching->unknown ? VERDICT_UNKNOWN : VERDICT_NONE;
    demand.reason = arena_strdup(arena, or_blank(matching->reason));
    demand.match_count = matching->place_count;
    demand.matches = matches_of(builder, matching->places, demand.match_count);
    demand.exception_count = matching->exception_count;
    demand.exceptions = matches_of(builder, matching->exceptions, demand.exception_count);
    demand.closing_count = matching->closing_count;
    demand.closings = arena_alloc(arena, demand.closing_count, sizeof *demand.closings);
    for (size_t i = 0; demand.closings != NULL && i < demand.closing_count; i++)
        demand.closings[i] = (struct closing){
            matching->closings[i].until, set_numbered(builder, matching->closings[i].machines)};
    if (ARENA_PUSH(arena, pool->demands, pool->demand_count) == NULL ||
        ARENA_PUSH(arena, builder->tallies, builder->tally_count) == NULL)
        return fail_memory(error);
    pool->demands[pool->demand_count - 1] = demand;
    return arena_check(arena, error);
}

static int add_group(struct builder *builder, const struct group *group, struct error *error)
{
    struct arena *scratch = &builder->matcher.probe.scratch;
    struct demand demand = {
        .schedd = group->schedd,
        .owner = group->owner,
        .accounting_group = group->accounting_group,
        .concurrency_limits = group->concurrency_limits,
        .first_job = group->trial == 0
                         ? NULL
                         : arena_printf(builder->arena, TRIAL_PREFIX "%zu", group->trial),
        .hosts = group->terms.hosts,
        .deferred = group->terms.not_before != 0,
        .not_before =
            group->terms.not_before > builder->pool->cycle.time ? group->terms.not_before : 0,
    };
    struct matching matching = match_within_budget(builder, group, &demand);
    demand.id = demand_id(builder->queue->names, group, &matching, scratch);
    demand.shape = matching.shape;
    if (matching.unknown)
        matching.place_count = matching.exception_count = 0;
    const size_t number = demand_number(builder, group, &demand, &matching);
    if (arena_check(builder->arena, error) < 0 || arena_check(scratch, error) < 0 ||
        arena_check(&builder->present.matcher.probe.scratch, error) < 0 ||
        (number == builder->tally_count && add_demand(builder, demand, &matching, error) < 0))
        return -1;
    if (number < builder->tally_count)
        tally_add(&builder->tallies[number], group->tally);
    builder->demand_of[group->number] = number;
    return 0;
}

/* Schedds answer in any order, and the stream must not depend on that. */
static int by_age(const void *a, const void *b)
{
    const struct group *first = a;
    const struct group *second = b;
    const int64_t differences[] = {
        (int64_t)first->trial - (int64_t)second->trial,
        strcmp(first->schedd, second->schedd),
        first->tally.queued - second->tally.queued,
        (first->tally.cluster > second->tally.cluster) -
            (first->tally.cluster < second->tally.cluster),
        (first->tally.proc > second->tally.proc) - (first->tally.proc < second->tally.proc),
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

static int find_classes(struct builder *builder, struct error *error)
{
    struct pool *pool = builder->pool;
    for (size_t i = 0; i < pool->booking_count && pool->bookings[i].classes != NULL; i++) {
        if (arena_push(builder->arena, &builder->sets, &builder->set_count, sizeof(void *)) == NULL)
            return fail_memory(error);
        builder->sets[builder->set_count - 1] = pool->bookings[i].classes;
    }
    return assign_classes(pool, builder->sets, builder->set_count, builder->arena, error);
}

static int build(struct builder *builder, struct error *error)
{
    struct queue *queue = builder->queue;
    struct pool *pool = builder->pool;
    if (queue->group_count == 0)
        return find_classes(builder, error);
    const struct slots *slots = queue->slots;
    if (matcher_start(&builder->matcher, slots, slots->ads, pool, queue->names, error) < 0 ||
        present_start(&builder->present, &builder->matcher, slots, error) < 0)
        return -1;
    find_accepts_until(&builder->matcher.cache, pool);
    foresight_start(&builder->foresight, &builder->matcher.cache);
    builder->demand_of = arena_alloc(builder->arena, queue->keys.count, sizeof(size_t));
    if (builder->demand_of == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < queue->keys.count; i++)
        builder->demand_of[i] = NOT_FOUND;
    qsort(queue->groups, queue->group_count, sizeof *queue->groups, by_age);
    for (size_t i = 0; i < queue->group_count; i++) {
        if (add_group(builder, &queue->groups[i], error) < 0)
            return -1;
    }
    origins_give(&queue->origins, builder->demand_of, queue->group_count, pool, builder->arena);
    for (size_t i = 0; i < builder->tally_count; i++) {
        const struct tally *tally = &builder->tallies[i];
        pool->demands[i].count = tally->count;
        pool->demands[i].queued = tally->queued;
        pool->demands[i].released = tally->released;
        pool->demands[i].ahead = tally->ahead;
        if (tally->cluster > 0 && tally->count > 0)
            pool->demands[i].first_job =
                arena_printf(builder->arena, "%" PRId64 ".%" PRId64, tally->cluster, tally->proc);
    }
    return find_classes(builder, error);
}

int find_demands(struct queue *queue, struct pool *pool, struct error *error)
{
    struct arena *arena = queue->arena;
    struct builder builder = {.queue = queue,
                              .pool = pool,
                              .arena = arena,
                              .owners = {.arena = arena},
                              .keys = {.arena = arena},
                              .set_numbers = {.arena = arena}};
    const int result = build(&builder, error);
    matcher_end(&builder.matcher);
    present_end(&builder.present);
    return result < 0 ? -1 : arena_check(arena, error);
}
