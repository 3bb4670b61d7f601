#include "demand/accounts.h"

#include "base/text.h"
#include "demand/backoff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *next_concurrency_limit(struct arena *arena, const char **rest, double *amount)
{
    const char *item = list_next(arena, rest, ", \t");
    if (item == NULL)
        return NULL;
    const size_t length = strcspn(item, ":");
    const double given = item[length] == ':' ? strtod(item + length + 1, NULL) : 1;
    *amount = given > 0 && isfinite(given) ? given : 1;
    return lower_case(arena, arena_strndup(arena, item, length));
}

int64_t charge_allows(struct charge charge, double freed, int64_t most)
{
    const struct account *account = charge.account;
    const double left = account->maximum - account->used - account->promised + freed;
    /* The negotiator starts a job of any width while some cores are left. */
    const bool whole = account->type == ACCOUNT_CONCURRENCY || account->type == ACCOUNT_SCHEDD;
    const double jobs = whole ? floor((left + CORES_SLACK) / charge.amount)
                              : ceil((left - CORES_SLACK) / charge.amount);
    return jobs <= 0 ? 0 : jobs < (double)most ? (int64_t)jobs : most;
}

static void add_charge(struct charges *charges, struct account *account, double amount)
{
    if (charges->count < CHARGE_LIMIT)
        charges->items[charges->count++] = (struct charge){account, amount};
}

static void add_limit(const struct limit_accounts *limits, const char *name, double amount,
                      struct charges *charges)
{
    const size_t number = limits->names.count == 0 ? NOT_FOUND : index_find(&limits->names, name);
    if (number != NOT_FOUND)
        add_charge(charges, &limits->items[number], amount);
}

static struct group_node *group_of(struct accounts *accounts, const char *submitter)
{
    if (accounts->tree.root == NULL)
        return NULL;
    const size_t number = index_add(&accounts->submitters, submitter);
    if (number == accounts->submitter_count &&
        arena_push(accounts->arena, &accounts->groups, &accounts->submitter_count,
                   sizeof(void *)) != NULL)
        accounts->groups[number] = group_above(&accounts->tree, submitter);
    return number < accounts->submitter_count ? accounts->groups[number] : NULL;
}

/* Quotas come before the allocation, since they are the plainer reason. */
static void add_groups(const struct accounts *accounts, const struct group_node *own, double cores,
                       struct charges *charges)
{
    const struct group_node *first = accounts->tree.nodes;
    /* Such a group negotiates again at the end, for all of the pool. */
    if (own == NULL || own->group->surplus == SURPLUS_REGROUP)
        return;
    for (const struct group_node *at = own; at->parent != NULL; at = at->parent) {
        if (at->group->surplus == SURPLUS_NO)
            add_charge(charges, &accounts->subtrees[at - first], cores);
    }
    add_charge(charges, &accounts->own[own - first], cores);
}

static void add_limits(const struct accounts *accounts, const char *submitter, double cores,
                       const char *concurrency_limits, struct charges *charges)
{
    add_limit(&accounts->limits[LIMIT_CEILING], submitter, cores, charges);
    double amount = 1;
    for (const char *name;
         !is_blank(concurrency_limits) &&
         (name = next_concurrency_limit(accounts->arena, &concurrency_limits, &amount)) != NULL;)
        add_limit(&accounts->limits[LIMIT_CONCURRENCY], name, amount, charges);
}

static void demand_limits(const struct accounts *accounts, const struct demand *demand,
                          struct charges *charges)
{
    charges->count = 0;
    add_limits(accounts, submitter_name(demand->owner, demand->accounting_group),
               (double)MAX(demand->shape.cpus, 1), demand->concurrency_limits, charges);
    add_limit(&accounts->limits[LIMIT_SCHEDD], or_blank(demand->schedd), 1, charges);
}

static struct group_node *demand_group(struct accounts *accounts, const struct demand *demand)
{
    return group_of(accounts, submitter_name(demand->owner, demand->accounting_group));
}

void demand_charges(struct accounts *accounts, const struct demand *demand, struct charges *charges)
{
    demand_limits(accounts, demand, charges);
    add_groups(accounts, demand_group(accounts, demand), (double)MAX(demand->shape.cpus, 1),
               charges);
}

void job_charges(struct accounts *accounts, const struct job *job, struct charges *charges)
{
    const char *submitter = submitter_name(job->owner, job->accounting_group);
    charges->count = 0;
    add_limits(accounts, submitter, (double)job->shape.cpus, job->concurrency_limits, charges);
    add_groups(accounts, group_of(accounts, submitter), (double)job->shape.cpus, charges);
}

static void add_holdings(struct accounts *accounts, const struct machine *machine,
                         const struct job *job)
{
    struct charges charges;
    job_charges(accounts, job, &charges);
    for (const struct charge *at = charges.items; at < charges.items + charges.count; at++) {
        /* The next small job takes a concurrency limit as soon as it is given up. */
        if (at->account->type == ACCOUNT_CONCURRENCY)
            continue;
        struct holding *holding =
            ARENA_PUSH(accounts->arena, at->account->holdings, at->account->holding_count);
        if (holding != NULL)
            *holding = (struct holding){machine, job, at->amount};
    }
}

void accounts_find_holdings(struct accounts *accounts)
{
    const struct pool *pool = accounts->pool;
    for (size_t i = 0; i < pool->machine_count && !accounts->has_holdings; i++) {
        for (size_t j = 0; j < pool->machines[i].job_count; j++)
            add_holdings(accounts, &pool->machines[i], &pool->machines[i].jobs[j]);
    }
    accounts->has_holdings = true;
}

bool is_put_off(const struct accounts *accounts, const struct demand *demand)
{
    return demand->not_before > accounts->pool->cycle.time ||
           index_find(&accounts->backed_off, or_blank(demand->id)) != NOT_FOUND;
}

/* A group's idle jobs, in cores. */
struct idle {
    double usable, unusable;
    struct class_set classes; /* where the usable ones match */
};

/* The cores of each class of machine. */
struct class_sizes {
    int64_t *cores;
    size_t count;
};

static struct class_sizes class_sizes_of(const struct pool *pool, struct arena *arena)
{
    struct class_sizes sizes = {0};
    for (size_t i = 0; i < pool->machine_count; i++)
        sizes.count = MAX(sizes.count, (size_t)pool->machines[i].class_number + 1);
    sizes.cores = arena_alloc(arena, sizes.count, sizeof *sizes.cores);
    for (size_t i = 0; i < pool->machine_count && sizes.cores != NULL; i++) {
        if (pool->machines[i].type != SLOT_BACKFILL)
            sizes.cores[pool->machines[i].class_number] += pool->machines[i].total.cpus;
    }
    return sizes;
}

static void count_idle(const struct accounts *accounts, const struct demand *demand,
                       size_t word_count, struct idle *idle)
{
    struct charges charges;
    demand_limits(accounts, demand, &charges);
    int64_t jobs = demand->match_count > 0 && !is_put_off(accounts, demand) ? demand->count : 0;
    for (size_t i = 0; i < charges.count; i++)
        jobs = charge_allows(charges.items[i], 0, jobs);
    idle->usable += (double)jobs * (double)demand->shape.cpus;
    idle->unusable += (double)(demand->count - jobs) * (double)demand->shape.cpus;
    if (idle->classes.words == NULL)
        idle->classes.words = arena_alloc(accounts->arena, word_count, sizeof(uint64_t));
    idle->classes.word_count = idle->classes.words != NULL ? word_count : 0;
    for (size_t i = 0; i < demand->match_count && jobs > 0; i++) {
        const struct class_set *set = demand->matches[i].classes;
        for (size_t word = 0; word < MIN(set->word_count, idle->classes.word_count); word++)
            idle->classes.words[word] |= set->words[word];
    }
}

/*
 * The negotiator's later rounds share out what a group was allocated and could not use. So a
 * request leaves out jobs that cannot start, and those beyond the size of their machines.
 */
static void find_requests(struct accounts *accounts)
{
    const struct pool *pool = accounts->pool;
    const struct group_tree *tree = &accounts->tree;
    const struct class_sizes sizes = class_sizes_of(pool, accounts->arena);
    struct idle *idle = arena_alloc(accounts->arena, tree->names.count, sizeof *idle);
    for (size_t i = 0; i < pool->demand_count && !accounts->arena->failed; i++) {
        const struct group_node *node = demand_group(accounts, &pool->demands[i]);
        if (node != NULL)
            count_idle(accounts, &pool->demands[i], sizes.count / 64 + 1,
                       &idle[node - tree->nodes]);
    }
    for (size_t i = 0; i < tree->names.count && !accounts->arena->failed; i++) {
        const struct group_quota *group = tree->nodes[i].group;
        double reach = 0;
        for (size_t number = 0; number < sizes.count && idle[i].usable > 0; number++)
            reach +=
                class_set_has(&idle[i].classes, (int64_t)number) ? (double)sizes.cores[number] : 0;
        const double unseen = group->requested - group->used - idle[i].usable - idle[i].unusable;
        tree->nodes[i].request = group->used + MIN(idle[i].usable, reach) + MAX(unseen, 0);
    }
}

/* The negotiator drops the fraction of what a group may have. */
static double whole_cores(double cores)
{
    return floor(cores + CORES_SLACK);
}

static void open_groups(struct accounts *accounts)
{
    const struct group_tree *tree = &accounts->tree;
    accounts->own = arena_alloc(accounts->arena, tree->names.count, sizeof *accounts->own);
    accounts->subtrees = arena_alloc(accounts->arena, tree->names.count, sizeof *accounts->own);
    find_requests(accounts);
    share_pool(tree);
    for (size_t i = 0; i < tree->names.count && !accounts->arena->failed; i++) {
        const struct group_node *node = &tree->nodes[i];
        const struct group_quota *group = node->group;
        accounts->own[i] =
            (struct account){.type = group->surplus == SURPLUS_NO ? ACCOUNT_QUOTA : ACCOUNT_SURPLUS,
                             .name = group->name,
                             .used = group->used,
                             .maximum = whole_cores(MAX(group->quota, node->allocation)),
                             .quota = whole_cores(group->quota)};
        /* A static quota holds as configured, even where the pool is too small for all of them. */
        accounts->subtrees[i] = (struct account){
            .type = ACCOUNT_QUOTA,
            .name = group->name,
            .used = node->subtree_used,
            .maximum = whole_cores(MAX(group->subtree_quota, group->config_quota))};
    }
}

struct accounts accounts_of(const struct pool *pool, const struct settings *settings,
                            struct arena *arena)
{
    const struct books *books = &pool->books;
    struct accounts accounts = {.pool = pool,
                                .arena = arena,
                                .tree = group_tree_of(books, arena),
                                .submitters = {.arena = arena},
                                .backed_off = {.arena = arena}};
    for (size_t type = 0; type < COUNT_OF(accounts.limits); type++)
        accounts.limits[type] = (struct limit_accounts){
            {.arena = arena}, arena_alloc(arena, books->limit_count, sizeof(struct account))};
    for (size_t i = 0; i < books->limit_count && !arena->failed; i++) {
        const struct limit *limit = &books->limits[i];
        struct limit_accounts *alike = &accounts.limits[limit->type];
        const size_t number = index_add(&alike->names, or_blank(limit->name));
        if (number != NOT_FOUND)
            alike->items[number] = (struct account){.type = (enum account_type)limit->type,
                                                    .name = limit->name,
                                                    .used = limit->used,
                                                    .maximum = limit->maximum};
    }
    if (accounts.tree.root != NULL || books->limit_count > 0)
        accounts.backed_off = backed_off_demands(pool, settings, arena);
    if (accounts.tree.root != NULL)
        open_groups(&accounts);
    return accounts;
}
