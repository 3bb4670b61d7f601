#include "accounting.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct group_ad {
    struct group_quota quota;
    const char *parent;
    int64_t configured; /* when the negotiator had last read its configuration */
    double divided;     /* the sum of its subgroups' quotas */
};

struct submitter_ad {
    const char *name; /* with its domain; NULL until the ad comes */
    const char *group;
    double priority, used, ceiling, floor;
    int64_t updated;
    bool ambiguous; /* the name is in use in several domains */
};

/* One negotiator's ads. Nothing withdraws them, so they stay for a while after a failover. */
struct negotiator {
    const char *name;
    int64_t started, updated; /* by its newest ad */
    struct index group_names; /* in lower case */
    struct group_ad *groups;  /* numbered as their names */
    size_t group_count;
    struct submitter_ad *submitters; /* numbered as the accounting's submitter_names */
};

struct accounting accounting_start(struct ad_rules *rules, struct pool *pool, struct arena *arena)
{
    struct accounting accounting = {
        .rules = rules,
        .pool = pool,
        .arena = arena,
        .submitter_names = {.arena = arena},
        .wide = arena_alloc(arena, pool->demand_count, sizeof *accounting.wide)};
    for (size_t i = 0; i < pool->demand_count && !arena->failed; i++) {
        const struct demand *demand = &pool->demands[i];
        const size_t number = index_add(&accounting.submitter_names,
                                        submitter_name(demand->owner, demand->accounting_group));
        if (number != NOT_FOUND)
            accounting.wide[number] |= is_judged(demand);
    }
    return accounting;
}

void add_limit(struct books *books, struct limit limit, struct arena *arena)
{
    if (ARENA_PUSH(arena, books->limits, books->limit_count) != NULL)
        books->limits[books->limit_count - 1] = limit;
}

static double real_of(struct ad_rules *rules, const struct classad *ad, const char *name,
                      double otherwise)
{
    double value = 0;
    const bool known = classad_as_real(classad_get(&rules->evaluator, name, ad, NULL), &value);
    return known && isfinite(value) ? value : otherwise;
}

void take_schedd_limit(struct ad_rules *rules, const struct classad *ad, struct books *books,
                       struct arena *arena)
{
    const struct limit limit = {
        .type = LIMIT_SCHEDD,
        .name = arena_strdup(arena, classad_string(&rules->evaluator, ad, "Name", "")),
        .used = real_of(rules, ad, "ShadowsRunning", -1),
        .maximum = real_of(rules, ad, "MaxJobsRunning", -1)};
    if (limit.used >= 0 && limit.maximum >= 0)
        add_limit(books, limit, arena);
}

static int fail_lacks(const char *name, const char *attribute, struct error *error)
{
    return fail(error, "the ad of %s has no usable %s; is it cut off?", name, attribute);
}

static int take_group(const struct accounting *accounting, struct negotiator *from,
                      const struct classad *ad, const char *name, struct error *error)
{
    struct ad_rules *rules = accounting->rules;
    struct arena *arena = accounting->arena;
    struct group_ad group = {
        .quota = {.name = arena_strdup(arena, name),
                  .sort_key = real_of(rules, ad, "GroupSortKey", 0)},
        .parent =
            lower_case(arena, classad_string(&rules->evaluator, ad, "AccountingGroup", ROOT_GROUP)),
        .configured = ad_quantity(rules, ad, "DaemonLastReconfigTime", 0)};
    const struct {
        const char *name;
        double *value;
    } figures[] = {
        {"ConfigQuota", &group.quota.config_quota},   {"EffectiveQuota", &group.quota.quota},
        {"Requested", &group.quota.requested},        {"SubtreeQuota", &group.quota.subtree_quota},
        {"WeightedResourcesUsed", &group.quota.used},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const double value = real_of(rules, ad, figures[i].name, NAN);
        if (isnan(value))
            return fail_lacks(name, figures[i].name, error);
        *figures[i].value = MAX(value, 0);
    }
    const char *policy = classad_string(&rules->evaluator, ad, "SurplusPolicy", "");
    size_t surplus = 0;
    while (surplus_words[surplus] != NULL && strcmp(surplus_words[surplus], policy) != 0)
        surplus++;
    if (surplus_words[surplus] == NULL)
        return fail_lacks(name, "SurplusPolicy", error);
    group.quota.surplus = (enum surplus)surplus;

    const size_t number = index_add(&from->group_names, lower_case(arena, name));
    if (number == from->group_count)
        (void)ARENA_PUSH(arena, from->groups, from->group_count);
    if (number < from->group_count)
        from->groups[number] = group;
    return arena_check(arena, error);
}

static int take_submitter(const struct accounting *accounting, struct negotiator *from,
                          const struct classad *ad, const char *name, int64_t updated,
                          struct error *error)
{
    struct ad_rules *rules = accounting->rules;
    const size_t number =
        index_find_bytes(&accounting->submitter_names, name, length_without_domain(name));
    if (number == NOT_FOUND)
        return 0;
    struct submitter_ad *known = &from->submitters[number];
    const struct submitter_ad submitter = {
        .name = arena_strdup(accounting->arena, name),
        .group = lower_case(accounting->arena,
                            classad_string(&rules->evaluator, ad, "AccountingGroup", ROOT_GROUP)),
        .priority = real_of(rules, ad, "Priority", NAN),
        .used = real_of(rules, ad, "WeightedResourcesUsed", NAN),
        .ceiling = real_of(rules, ad, "Ceiling", -1),
        .floor = real_of(rules, ad, "Floor", 0),
        .updated = updated,
        .ambiguous = known->ambiguous || (known->name != NULL && strcmp(known->name, name) != 0)};
    if (isnan(submitter.priority) || isnan(submitter.used))
        return fail_lacks(name, isnan(submitter.priority) ? "Priority" : "WeightedResourcesUsed",
                          error);
    if (known->name == NULL || submitter.priority <= known->priority)
        *known = submitter;
    known->ambiguous = submitter.ambiguous;
    return 0;
}

static int take_other(struct accounting *accounting, const struct classad *ad, struct error *error)
{
    const char *type = classad_string(&accounting->rules->evaluator, ad, "MyType", "");
    if (strcmp(type, "Scheduler") == 0) {
        take_schedd_limit(accounting->rules, ad, &accounting->pool->books, accounting->arena);
        return 0;
    }
    if (strcmp(type, "Accounting") == 0 || (type[0] == '\0' && accounting->ads > 0))
        return fail(error, "the accounting ad is not whole; is it cut off?");
    return fail(error, "this is %s%s%s; save the output of `" ACCOUNTING_COMMAND "`",
                type[0] != '\0' ? "a " : "no accounting ad", type,
                type[0] != '\0' ? " ad, and no accounting ad" : "");
}

/* An ad that names none is cut off, and is taken for the last one's. */
static struct negotiator *negotiator_named(struct accounting *accounting, const char *name)
{
    struct arena *arena = accounting->arena;
    for (size_t i = accounting->negotiator_count; i-- > 0;) {
        if (is_blank(name) || same_text(accounting->negotiators[i].name, name))
            return &accounting->negotiators[i];
    }
    struct negotiator *added =
        ARENA_PUSH(arena, accounting->negotiators, accounting->negotiator_count);
    if (added != NULL)
        *added =
            (struct negotiator){.name = arena_strdup(arena, name),
                                .group_names = {.arena = arena},
                                .submitters = arena_alloc(arena, accounting->submitter_names.count,
                                                          sizeof *added->submitters)};
    return arena->failed ? NULL : added;
}

static int take_ad(const struct classad *ad, void *context, struct error *error)
{
    struct accounting *accounting = context;
    struct classad_evaluator *evaluator = &accounting->rules->evaluator;
    classad_evaluator_reset(evaluator);
    const struct classad_value is_group = classad_get(evaluator, "IsAccountingGroup", ad, NULL);
    const char *name = classad_string(evaluator, ad, "Name", NULL);
    const int64_t updated = ad_quantity(accounting->rules, ad, "LastUpdate", 0);
    if (is_group.type != CLASSAD_BOOLEAN || name == NULL || updated == 0)
        return take_other(accounting, ad, error);
    struct negotiator *from =
        negotiator_named(accounting, classad_string(evaluator, ad, "NegotiatorName", ""));
    if (from == NULL)
        return fail_memory(error);
    accounting->ads++;
    from->started = MAX(from->started, ad_quantity(accounting->rules, ad, "DaemonStartTime", 0));
    from->updated = MAX(from->updated, updated);
    return classad_is_true(is_group) ? take_group(accounting, from, ad, name, error)
                                     : take_submitter(accounting, from, ad, name, updated, error);
}

struct classad_reading accounting_reading(struct accounting *accounting)
{
    return (struct classad_reading){
        .each = take_ad, .context = accounting, .command = ACCOUNTING_COMMAND, .lenient = true};
}

/* The ad of a group that has left the configuration stays in the collector for a while. */
static struct group_ad *current_group(const struct negotiator *from, const char *lower_name)
{
    const size_t root = index_find(&from->group_names, ROOT_GROUP);
    const size_t number = index_find(&from->group_names, lower_name);
    return root == NOT_FOUND || number == NOT_FOUND ||
                   from->groups[number].configured < from->groups[root].configured
               ? NULL
               : &from->groups[number];
}

static bool is_current(const struct negotiator *from, size_t number)
{
    return current_group(from, from->group_names.entries[number].key) != NULL;
}

/* The negotiator renews only the ads of submitters who have jobs in its latest cycle. */
static bool is_active(const struct negotiator *from, const struct submitter_ad *submitter)
{
    return submitter->name != NULL && submitter->updated >= from->updated;
}

static int fail_missing(const char *group, struct error *error)
{
    return fail(error, "the ad of the group %s is missing; are the ads cut off?", group);
}

static int check_whole(const struct accounting *accounting, const struct negotiator *from,
                       struct error *error)
{
    const struct group_ad *root = current_group(from, ROOT_GROUP);
    if (root == NULL && from->group_count > 0)
        return fail_missing(ROOT_GROUP, error);
    for (size_t i = 0; i < accounting->submitter_names.count; i++) {
        const struct submitter_ad *submitter = &from->submitters[i];
        if (is_active(from, submitter) && strcmp(submitter->group, ROOT_GROUP) != 0 &&
            index_find(&from->group_names, submitter->group) == NOT_FOUND)
            return fail_missing(submitter->group, error);
    }
    for (size_t i = 0; i < from->group_count; i++) {
        const struct group_ad *group = &from->groups[i];
        if (group == root || !is_current(from, i))
            continue;
        struct group_ad *parent = current_group(from, group->parent);
        if (parent == NULL)
            return fail_missing(group->parent, error);
        parent->divided += group->quota.subtree_quota;
    }
    for (size_t i = 0; i < from->group_count; i++) {
        const struct group_ad *group = &from->groups[i];
        const double lost = group->quota.subtree_quota - group->quota.quota - group->divided;
        if (is_current(from, i) && lost >= 1)
            return fail(error,
                        "%g cores of the quota of %s are in no subgroup's ad; are the ads cut off?",
                        lost, group->quota.name);
    }
    return 0;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct group_quota *)a)->name, ((const struct group_quota *)b)->name);
}

static void add_groups(const struct accounting *accounting, const struct negotiator *from,
                       struct books *books)
{
    const struct group_ad *root = current_group(from, ROOT_GROUP);
    /* A negotiator that has seen no slot yet has given every group a quota of 0. */
    if (root == NULL || root->quota.subtree_quota == 0 || from->group_count == 1)
        return;
    for (size_t i = 0; i < from->group_count; i++) {
        if (is_current(from, i) &&
            ARENA_PUSH(accounting->arena, books->groups, books->group_count) != NULL)
            books->groups[books->group_count - 1] = from->groups[i].quota;
    }
    if (books->groups != NULL)
        qsort(books->groups, books->group_count, sizeof *books->groups, by_name);
}

static void add_submitters(const struct accounting *accounting, const struct negotiator *from,
                           struct books *books)
{
    for (size_t i = 0; i < accounting->submitter_names.count; i++) {
        const struct submitter_ad *ad = &from->submitters[i];
        const char *name = accounting->submitter_names.entries[i].key;
        if (ad->name != NULL && accounting->wide[i] &&
            ARENA_PUSH(accounting->arena, books->submitters, books->submitter_count) != NULL)
            books->submitters[books->submitter_count - 1] =
                (struct submitter_rank){name, ad->priority, ad->used < ad->floor};
        if (is_active(from, ad) && ad->ceiling >= 0 && !ad->ambiguous)
            add_limit(books, (struct limit){LIMIT_CEILING, name, ad->used, ad->ceiling},
                      accounting->arena);
    }
}

/* At a failover the two may overlap, but soon the old one has been silent for longer than that. */
static bool has_replaced(const struct negotiator *later, const struct negotiator *earlier)
{
    const int64_t overlap = earlier->updated - MAX(later->started, earlier->started);
    return later->updated - earlier->updated > MAX(overlap, 0);
}

/* There is at least one. */
static const struct negotiator *in_office(const struct accounting *accounting, struct error *error)
{
    const struct negotiator *end = accounting->negotiators + accounting->negotiator_count;
    const struct negotiator *latest = accounting->negotiators;
    for (const struct negotiator *at = latest; at < end; at++)
        latest = at->updated > latest->updated ? at : latest;
    for (const struct negotiator *at = accounting->negotiators; at < end; at++) {
        if (at == latest || has_replaced(latest, at))
            continue;
        error_set(error,
                  "the ads come from several negotiators, %s and %s, and nothing says which "
                  "serves which job",
                  MIN(at, latest)->name, MAX(at, latest)->name);
        return NULL;
    }
    return latest;
}

int accounting_negotiator(const struct accounting *accounting, const char **name,
                          struct error *error)
{
    *name = "";
    if (accounting->negotiator_count == 0)
        return 0;
    const struct negotiator *negotiator = in_office(accounting, error);
    if (negotiator == NULL)
        return -1;
    *name = negotiator->name;
    return 0;
}

int accounting_finish(struct accounting *accounting, int64_t stale_after, struct error *error)
{
    const struct negotiator *from = in_office(accounting, error);
    if (from == NULL)
        return -1;
    const int64_t age = accounting->pool->cycle.time - from->updated;
    if (llabs(age) > stale_after)
        return fail(error, "the ads are %s %s than the snapshot, which is more than stale_after",
                    format_duration(accounting->arena, llabs(age)), age > 0 ? "older" : "newer");
    if (check_whole(accounting, from, error) < 0)
        return -1;
    add_groups(accounting, from, &accounting->pool->books);
    add_submitters(accounting, from, &accounting->pool->books);
    return arena_check(accounting->arena, error);
}
