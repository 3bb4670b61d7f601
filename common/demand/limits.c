#include "demand/limits.h"

#include "base/text.h"

#include <math.h>
#include <sys/param.h>

/* The planner chooses among at most this many machines whose jobs free a quota. */
#define NAMED_MACHINES 64

static const struct holding *first_holding(const struct account *account,
                                           const struct machine *machine)
{
    size_t low = 0;
    for (size_t high = account->holding_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (account->holdings[middle].machine < machine)
            low = middle + 1;
        else
            high = middle;
    }
    return &account->holdings[low];
}

/* Nobody knows which jobs will end first, so the account's own are taken to. */
static double freed_on(const struct account *account, const struct demand *demand,
                       const struct machine *machine, int64_t jobs)
{
    const struct shape *need = machine != NULL ? demand_need(demand, machine) : NULL;
    if (need == NULL || account->holding_count == 0 || shape_count(machine->free, *need) >= jobs)
        return 0;
    int64_t lacking =
        MAX(need->cpus * MIN(jobs, shape_count(machine->total, *need)) - machine->free.cpus, 1);
    double freed = 0;
    const struct holding *end = account->holdings + account->holding_count;
    for (const struct holding *at = first_holding(account, machine);
         at < end && at->machine == machine && lacking > 0; at++) {
        if (is_as_large(at->job, machine, *need))
            continue;
        freed += at->amount;
        lacking -= at->job->shape.cpus;
    }
    return freed;
}

static int64_t allowed(const struct charges *charges, const struct demand *demand,
                       const struct machine *machine, int64_t most)
{
    int64_t jobs = most;
    for (const struct charge *at = charges->items; at < charges->items + charges->count; at++)
        jobs = charge_allows(*at, freed_on(at->account, demand, machine, most), jobs);
    return jobs;
}

/* What is freed counts only for the jobs that it is freed for. */
static void promise(const struct charges *charges, const struct demand *demand,
                    const struct machine *machine, int64_t jobs)
{
    for (const struct charge *at = charges->items; at < charges->items + charges->count; at++)
        at->account->promised +=
            MAX((double)jobs * at->amount - freed_on(at->account, demand, machine, jobs), 0);
}

int64_t limits_allow(struct accounts *accounts, const struct demand *demand, int64_t most)
{
    struct charges charges;
    demand_charges(accounts, demand, &charges);
    return allowed(&charges, demand, NULL, most);
}

int64_t limits_promise(struct accounts *accounts, const struct demand *demand,
                       const struct machine *machine, int64_t most)
{
    struct charges charges;
    demand_charges(accounts, demand, &charges);
    if (machine != NULL && charges.count > 0)
        accounts_find_holdings(accounts);
    const int64_t jobs = allowed(&charges, demand, machine, most);
    promise(&charges, demand, machine, jobs);
    return jobs;
}

/* One that running jobs have used up is a plainer reason than one that is promised away. */
static const struct charge *first_spent(const struct charges *charges)
{
    const struct charge *promised = NULL;
    for (const struct charge *at = charges->items; at < charges->items + charges->count; at++) {
        if (charge_allows(*at, at->account->promised, 1) == 0)
            return at;
        if (promised == NULL && charge_allows(*at, 0, 1) == 0)
            promised = at;
    }
    return promised;
}

bool could_be_cleared(const struct demand *demand, const struct machine *machine)
{
    const struct shape *need = demand_need(demand, machine);
    return need != NULL && shape_covers(room_without_smaller(machine, *need), *need);
}

int64_t limits_promise_freed(struct accounts *accounts, const struct demand *demand, bool *usable,
                             struct memo *useless, int64_t most, const char **machines)
{
    struct charges charges;
    demand_charges(accounts, demand, &charges);
    const struct charge *spent = first_spent(&charges);
    if (spent == NULL)
        return 0;
    accounts_find_holdings(accounts);
    const struct account *account = spent->account;
    const struct machine *first = accounts->pool->machines;
    const struct machine *found[NAMED_MACHINES];
    size_t count = 0;
    /* Promises only add up, so the holdings that were of no use to like demands stay so. */
    const uint64_t key[] = {(uintptr_t)account,
                            hash_bytes(charges.items, charges.count * sizeof *charges.items)};
    struct memo_entry *entry = memo_find(useless, demand, key, sizeof key, sizeof(size_t));
    if (entry == NULL)
        return 0;
    size_t *passed = entry->answer;
    entry->known = true;
    for (size_t i = *passed; i < account->holding_count && count < NAMED_MACHINES; i++) {
        const struct machine *machine = account->holdings[i].machine;
        if ((i > 0 && machine == account->holdings[i - 1].machine) || !usable[machine - first])
            continue;
        if (allowed(&charges, demand, machine, 1) > 0 && could_be_cleared(demand, machine)) {
            found[count++] = machine;
        } else if (count == 0) {
            memo_looked_at(entry, demand, machine);
            *passed = i + 1;
        }
    }
    *passed = count == 0 ? account->holding_count : *passed;
    struct text names = {.arena = accounts->arena};
    int64_t jobs = 0;
    for (size_t i = 0; i < count; i++) {
        text_printf(&names, "%s%s", i > 0 ? " " : "", found[i]->name);
        if (jobs == most || allowed(&charges, demand, found[i], 1) == 0)
            continue;
        promise(&charges, demand, found[i], 1);
        usable[found[i] - first] = false;
        jobs++;
    }
    *machines = text_string(&names);
    return jobs;
}

static double held_by_smaller(const struct account *account, struct shape need)
{
    double held = 0;
    for (size_t i = 0; i < account->holding_count && held < (double)need.cpus; i++) {
        const struct holding *holding = &account->holdings[i];
        held += is_as_large(holding->job, holding->machine, need) ? 0 : holding->amount;
    }
    return held;
}

bool limits_promise_in_doubt(struct accounts *accounts, const struct demand *demand)
{
    struct charges charges;
    demand_charges(accounts, demand, &charges);
    accounts_find_holdings(accounts);
    for (const struct charge *at = charges.items; at < charges.items + charges.count; at++) {
        if (charge_allows(*at, held_by_smaller(at->account, demand->shape), 1) == 0)
            return false;
    }
    promise(&charges, demand, NULL, 1);
    return true;
}

bool limits_allow_after(const struct charges *idle, const struct charges *running)
{
    for (const struct charge *at = idle->items; at < idle->items + idle->count; at++) {
        double freed = 0;
        for (size_t i = 0; i < running->count; i++)
            freed += running->items[i].account == at->account ? running->items[i].amount : 0;
        if (charge_allows(*at, freed, 1) == 0)
            return false;
    }
    return true;
}

static const char *figure(struct arena *arena, double value)
{
    return arena_printf(arena, "%.15g", round(value * 100) / 100);
}

struct reason limits_explain(struct accounts *accounts, const struct demand *demand)
{
    struct arena *arena = accounts->arena;
    struct charges charges;
    demand_charges(accounts, demand, &charges);
    const struct charge *spent = first_spent(&charges);
    if (spent == NULL)
        return (struct reason){0};
    const struct account *account = spent->account;
    const char *name = or_blank(account->name);
    const char *used = figure(arena, account->used);
    const char *maximum = figure(arena, account->maximum);
    const char *ahead = account->promised > 0
                            ? arena_printf(arena, "; jobs ahead of these will take %s more",
                                           figure(arena, account->promised))
                            : "";
    switch (account->type) {
    case ACCOUNT_CEILING:
        return REASON(arena, "submitter-ceiling", "%s uses %s of its ceiling of %s cores%s", name,
                      used, maximum, ahead);
    case ACCOUNT_CONCURRENCY:
        return REASON(arena, "concurrency-limit",
                      "the concurrency limit %s has %s of %s in use, and each job needs %s%s", name,
                      used, maximum, figure(arena, spent->amount), ahead);
    case ACCOUNT_SCHEDD:
        return REASON(arena, "schedd-limit", "schedd %s runs %s of its MAX_JOBS_RUNNING of %s%s",
                      name, used, maximum, ahead);
    case ACCOUNT_QUOTA:
        return REASON(arena, "group-quota",
                      "%s uses %s of its quota of %s cores, and accepts no surplus%s", name, used,
                      maximum, ahead);
    case ACCOUNT_SURPLUS:
        break;
    }
    return REASON(arena, "no-surplus",
                  "%s uses %s cores; its quota is %s, and other groups leave it a surplus of %s%s",
                  name, used, figure(arena, account->quota),
                  figure(arena, account->maximum - account->quota), ahead);
}
