#include "demand/leads.h"

#include "base/text.h"

#include <inttypes.h>
#include <sys/param.h>

struct lead_list {
    const struct demand **items;
    size_t count;
};

static const char *line_of(const struct demand *demand, struct arena *arena)
{
    return line_name(arena, demand->schedd, demand->owner, demand->accounting_group);
}

/* The marks of a reservation have no place for a lead's other resources. */
static bool may_lead(const struct demand *demand)
{
    if (demand->wide || demand->ahead > 0 || demand->count == 0 || demand->match_count == 0 ||
        demand->not_before != 0 || demand->hosts > 0)
        return false;
    for (size_t i = 0; i < resource_count; i++) {
        if (is_optional(i) && demand->shape.of[i] > 0)
            return false;
    }
    return true;
}

struct leads find_leads(const struct pool *pool, struct accounts *accounts, struct arena *arena)
{
    struct leads leads = {
        .submitters = {.arena = arena}, .pairs = {.arena = arena}, .arena = arena};
    const struct demand *end = pool->demands + pool->demand_count;
    for (const struct demand *at = pool->demands; at < end; at++) {
        if (at->wide && at->ahead > 0 &&
            index_add(&leads.submitters, line_of(at, arena)) == leads.list_count)
            (void)ARENA_PUSH(arena, leads.lists, leads.list_count);
    }
    for (const struct demand *at = pool->demands; at < end && leads.list_count > 0; at++) {
        const size_t number =
            may_lead(at) ? index_find(&leads.submitters, line_of(at, arena)) : NOT_FOUND;
        struct lead_list *list = number < leads.list_count ? &leads.lists[number] : NULL;
        if (list != NULL && limits_allow(accounts, at, 1) > 0 &&
            arena_push(arena, &list->items, &list->count, sizeof(void *)) != NULL)
            list->items[list->count - 1] = at;
    }
    return leads;
}

/* Returns NULL if they have no class in common. */
static const struct class_set *shared_classes(struct leads *leads, const struct class_set *a,
                                              const struct class_set *b)
{
    const struct class_set *pair[] = {a, b};
    const size_t number = index_add_bytes(&leads->pairs, pair, sizeof pair);
    if (number < leads->shared_count)
        return leads->shared[number];
    const size_t count = a == NULL || b == NULL ? 0 : MIN(a->word_count, b->word_count);
    struct class_set *set = arena_alloc(leads->arena, 1, sizeof *set);
    uint64_t *words = arena_alloc(leads->arena, count, sizeof *words);
    if (arena_push(leads->arena, &leads->shared, &leads->shared_count, sizeof(void *)) == NULL ||
        leads->arena->failed)
        return NULL;
    *set = (struct class_set){words, count};
    for (size_t i = 0; i < count; i++) {
        words[i] = a->words[i] & b->words[i];
        if (words[i] != 0)
            leads->shared[number] = set;
    }
    return leads->shared[number];
}

static bool shares_machines(struct leads *leads, const struct demand *demand,
                            const struct match *lead)
{
    for (size_t i = 0; i < demand->match_count; i++) {
        if (shared_classes(leads, demand->matches[i].classes, lead->classes) != NULL)
            return true;
    }
    return false;
}

static const struct match *smallest_lead(struct leads *leads, const struct demand *demand)
{
    const size_t number = index_find(&leads->submitters, line_of(demand, leads->arena));
    const struct match *best = NULL;
    /* A schedd gives what is left of a machine to no job that has a concurrency limit. */
    if (number >= leads->list_count || !is_blank(demand->concurrency_limits))
        return NULL;
    for (size_t i = 0; i < leads->lists[number].count; i++) {
        const struct demand *lead = leads->lists[number].items[i];
        for (const struct match *at = lead->matches; at < lead->matches + lead->match_count; at++) {
            if ((best == NULL || !shape_covers(at->shape, best->shape)) &&
                (best == NULL || at->shape.cpus <= best->shape.cpus) &&
                shares_machines(leads, demand, at))
                best = at;
        }
    }
    return best;
}

static struct match *with_lead(struct leads *leads, const struct match *lead,
                               const struct match *matches, size_t *count)
{
    struct match *led = arena_alloc(leads->arena, *count, sizeof *led);
    const size_t before = led != NULL && lead != NULL ? *count : 0;
    *count = 0;
    for (const struct match *at = matches; at < matches + before; at++) {
        const struct class_set *classes = shared_classes(leads, at->classes, lead->classes);
        if (classes != NULL)
            led[(*count)++] =
                (struct match){at->shape.cpus > 0 ? shape_plus(at->shape, lead->shape) : at->shape,
                               classes, at->rank, 0};
    }
    return led;
}

void give_lead(struct leads *leads, struct demand *demand)
{
    const struct match *lead = smallest_lead(leads, demand);
    demand->lead = lead != NULL ? lead->shape : (struct shape){0};
    demand->matches = with_lead(leads, lead, demand->matches, &demand->match_count);
    demand->exceptions = with_lead(leads, lead, demand->exceptions, &demand->exception_count);
}

const char *why_hidden(const struct demand *demand, struct arena *arena)
{
    return arena_printf(arena,
                        "its schedd does not offer it to the negotiator while %" PRId64
                        " of its submitter's jobs are ahead of it (`condor_prio -p N %s`, with N "
                        "above their priority, puts it first)",
                        demand->ahead, is_blank(demand->first_job) ? "JOB" : demand->first_job);
}
