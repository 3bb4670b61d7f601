/* Every quota and limit in the books as an account, and the accounts that a job is charged to. */
#ifndef ELBOWROOM_DEMAND_ACCOUNTS_H
#define ELBOWROOM_DEMAND_ACCOUNTS_H

#include "config/settings.h"
#include "demand/quotas.h"
#include "model/pool.h"

enum account_type {
    ACCOUNT_CEILING = LIMIT_CEILING,
    ACCOUNT_CONCURRENCY = LIMIT_CONCURRENCY,
    ACCOUNT_SCHEDD = LIMIT_SCHEDD,
    ACCOUNT_QUOTA,  /* of a group that accepts no surplus */
    ACCOUNT_SURPLUS /* the allocation of one that does */
};

/* A running job, and how much of an account it uses. */
struct holding {
    const struct machine *machine;
    const struct job *job;
    double amount;
};

struct account {
    enum account_type type;
    const char *name;
    double used, maximum;
    double quota;             /* the part of the maximum that is no surplus */
    double promised;          /* to idle jobs */
    struct holding *holdings; /* in the machines' order; see accounts_find_holdings */
    size_t holding_count;
};

struct charge {
    struct account *account;
    double amount; /* for each job */
};

/* A job's further limits are taken to hold nothing back. */
#define CHARGE_LIMIT 48

struct charges {
    struct charge items[CHARGE_LIMIT];
    size_t count;
};

struct accounts {
    const struct pool *pool;
    struct arena *arena;
    struct group_tree tree;
    struct account *own, *subtrees; /* numbered as the groups */
    struct limit_accounts {
        struct index names;
        struct account *items;
    } limits[LIMIT_SCHEDD + 1];
    struct index submitters;
    struct group_node **groups; /* numbered as the submitters */
    size_t submitter_count;
    struct index backed_off; /* ids of demands */
    bool has_holdings;
};

/* Works out each group's allocation, from the books and from the pool's demands. */
struct accounts accounts_of(const struct pool *pool, const struct settings *settings,
                            struct arena *arena);

/* Whether the demand is deferred or backed off, so that it must not hold what others could use. */
bool is_put_off(const struct accounts *accounts, const struct demand *demand);

void demand_charges(struct accounts *accounts, const struct demand *demand,
                    struct charges *charges);

/* A running job's schedd is not known, and is left out. */
void job_charges(struct accounts *accounts, const struct job *job, struct charges *charges);

/* Returns how many jobs, up to `most`, the account lets start once `freed` of it is given up. */
int64_t charge_allows(struct charge charge, double freed, int64_t most);

/* Fills in every account's holdings. Later calls cost nothing. */
void accounts_find_holdings(struct accounts *accounts);

/* Returns the next name of a list such as "db,Licence:2", in lower case, or NULL at its end. */
const char *next_concurrency_limit(struct arena *arena, const char **rest, double *amount);

#endif
