/*
 * The idle jobs are offered the free room in several rounds, and each round lifts one obstacle.
 * What jobs take in a round is idle because of that obstacle. So one job accounts for its own
 * cores, and not for all that it could choose from.
 */
#include "plan/idle_cores.h"

#include "demand/limits.h"
#include "request/sieve.h"

#include <sys/param.h>

enum round { AS_IT_IS, WITHOUT_LIMITS, WITHOUT_CPU_JOBS, WITH_MEMORY };

struct offers {
    struct free_room *rooms;
    size_t room_count;
    struct accounts *accounts;
    struct sieve sieve;
    int64_t *unplaced; /* jobs, by demand */
    int64_t *wanting;  /* those that still take part in this round */
    size_t *onward;    /* leads from a demand to the first, from it on, that has any */
};

static size_t next_demand(struct offers *offers, size_t from, const struct free_room *free)
{
    size_t *onward = offers->onward;
    while (onward[from] != from)
        from = onward[from] = onward[onward[from]];
    return sieve_next(&offers->sieve, from, free->machine, &free->room);
}

static void set_wanting(struct offers *offers, size_t number, int64_t jobs)
{
    offers->wanting[number] = jobs;
    offers->onward[number] = number + (jobs == 0);
}

/* Returns the room as it would be in that round. */
static struct free_room room_in(enum round round, struct free_room free)
{
    const struct machine *machine = free.machine;
    if (round == WITH_MEMORY)
        free.room.memory_mb = machine->total.memory_mb;
    for (size_t i = 0; round == WITHOUT_CPU_JOBS && i < machine->job_count; i++)
        free.room = shape_add(free.room, machine->jobs[i].shape.gpus == 0, machine->jobs[i].shape);
    return free;
}

/* Returns what the jobs take of the room. */
static struct shape offer_room(struct offers *offers, enum round round, struct free_room free)
{
    struct shape taken = {0};
    for (size_t i = 0; free.room.cpus > 0 && (i = next_demand(offers, i, &free)) != NOT_FOUND;
         i++) {
        const struct demand *demand = &offers->accounts->pool->demands[i];
        const struct match *match = demand_match_now(demand, free.machine);
        if (offers->wanting[i] == 0 || match == NULL || !shape_covers(free.room, match->shape))
            continue;
        struct shape need = match->shape;
        need.memory_mb = round == WITH_MEMORY ? 0 : need.memory_mb;
        const int64_t fitting = MIN(offers->wanting[i], shape_count(free.room, need));
        const int64_t jobs =
            round == AS_IT_IS ? limits_promise(offers->accounts, demand, NULL, fitting) : fitting;
        set_wanting(offers, i, jobs < fitting ? 0 : offers->wanting[i] - jobs);
        /* A job that lacks cores here may lack memory there. */
        offers->unplaced[i] -= round == WITHOUT_CPU_JOBS ? 0 : jobs;
        free.room = shape_add(free.room, -jobs, need);
        taken = shape_add(taken, jobs, need);
    }
    return taken;
}

static struct shape run_round(struct offers *offers, enum round round)
{
    const struct pool *pool = offers->accounts->pool;
    for (size_t i = 0; i < pool->demand_count; i++) {
        const struct demand *demand = &pool->demands[i];
        int64_t jobs =
            round == WITHOUT_CPU_JOBS && demand->shape.gpus == 0 ? 0 : offers->unplaced[i];
        if (jobs > 0 && round > WITHOUT_LIMITS)
            jobs = limits_allow(offers->accounts, demand, jobs);
        set_wanting(offers, i, jobs);
    }
    struct shape all = {0};
    for (struct free_room *at = offers->rooms; at < offers->rooms + offers->room_count; at++) {
        if (round == WITHOUT_CPU_JOBS && at->room.gpus == 0)
            continue;
        const struct shape taken = offer_room(offers, round, room_in(round, *at));
        all = shape_plus(all, taken);
        if (round != WITHOUT_CPU_JOBS)
            at->room = shape_minus(at->room, taken);
    }
    return all;
}

/* A parallel job starts only whole. */
static int64_t slots_wanted(const struct demand *demand)
{
    if (demand->not_before != 0 ||
        (demand->hosts > 1 && demand->wide && demand->verdict != VERDICT_FITS))
        return 0;
    return demand->count * MAX(demand->hosts, 1);
}

void explain_idle_cores(struct free_room *rooms, size_t count, struct accounts *accounts,
                        struct totals *totals)
{
    const struct pool *pool = accounts->pool;
    struct arena *arena = accounts->arena;
    const size_t demands = pool->demand_count;
    struct offers offers = {.rooms = rooms,
                            .room_count = count,
                            .accounts = accounts,
                            .sieve = sieve_of_demands(pool, false, arena),
                            .unplaced = arena_alloc(arena, demands, sizeof(int64_t)),
                            .wanting = arena_alloc(arena, demands, sizeof(int64_t)),
                            .onward = arena_alloc(arena, demands + 1, sizeof(size_t))};
    if (arena->failed)
        return;
    for (size_t i = 0; i < demands; i++)
        offers.unplaced[i] = slots_wanted(&pool->demands[i]);
    offers.onward[demands] = demands;
    run_round(&offers, AS_IT_IS);
    totals->limited_cpus += run_round(&offers, WITHOUT_LIMITS).cpus;
    totals->stranded_gpus += run_round(&offers, WITHOUT_CPU_JOBS).gpus;
    totals->stranded_cpus += run_round(&offers, WITH_MEMORY).cpus;
    for (const struct free_room *at = rooms; at < rooms + count; at++)
        *(at->machine->closed ? &totals->closed_cpus : &totals->unwanted_cpus) += at->room.cpus;
}
