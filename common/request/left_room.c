#include "request/left_room.h"

#include "base/units.h"
#include "demand/bracket.h"
#include "demand/limits.h"
#include "request/sieve.h"

#include <stdlib.h>
#include <sys/param.h>

struct heir {
    const struct demand *demand;
    int64_t jobs;
    struct charges *charges; /* if only a quota or limit holds it back, which a job may give up */
};

struct heirs {
    struct heir *items; /* the first to inherit first */
    size_t count;
    struct sieve sieves[2];    /* from the first to the last, and back */
    struct sieve several[2];   /* likewise, of those that have more than one job */
    struct accounts accounts;  /* if any is limited */
    struct index small_owners; /* who have small jobs idle */
    struct charges *held;      /* room to work in: those of one machine's wide claims */
    size_t held_count;
    int64_t now;
    struct arena *arena;
};

static void add_heir(struct heirs *heirs, struct heir heir)
{
    if (ARENA_PUSH(heirs->arena, heirs->items, heirs->count) != NULL)
        heirs->items[heirs->count - 1] = heir;
}

/* The same jobs' ends free like demands under the same limits, so the first stands for all. */
static void add_limited(struct heirs *heirs, struct index *kinds, const struct demand *demand)
{
    struct {
        struct bracket bracket;
        const struct demand *alone;
        double priority;
        struct charges charges;
    } kind;
    memset(&kind, 0, sizeof kind);
    bracket_of(demand, &kind.bracket);
    demand_charges(&heirs->accounts, demand, &kind.charges);
    kind.alone = kind.bracket.classes == NULL ? demand : NULL;
    kind.priority = demand->priority;
    const size_t length = (size_t)((char *)&kind.charges.items[kind.charges.count] - (char *)&kind);
    const size_t known = kinds->count;
    const size_t number = index_add_bytes(kinds, &kind, length);
    struct charges *charges =
        number == known ? arena_alloc(heirs->arena, 1, sizeof *charges) : NULL;
    if (charges != NULL) {
        *charges = kind.charges;
        add_heir(heirs, (struct heir){demand, demand->count, charges});
    } else if (!heirs->arena->failed) {
        heirs->items[heirs->count - known + number].jobs += demand->count;
    }
}

static void find_limited(struct heirs *heirs, const struct pool *pool,
                         const struct settings *settings)
{
    const struct demand *end = pool->demands + pool->demand_count;
    bool any = false;
    for (const struct demand *at = pool->demands; at < end; at++)
        any = any || at->verdict == VERDICT_LIMITED;
    if (!any)
        return;
    heirs->accounts = accounts_of(pool, settings, heirs->arena);
    struct index kinds = {.arena = heirs->arena};
    for (const struct demand *at = pool->demands; at < end && !heirs->arena->failed; at++) {
        if (at->hosts > 1 || is_put_off(&heirs->accounts, at))
            continue;
        if (at->verdict == VERDICT_FITS || at->verdict == VERDICT_BLOCKED)
            limits_promise(&heirs->accounts, at, NULL, at->count);
        if (at->verdict == VERDICT_LIMITED)
            add_limited(heirs, &kinds, at);
    }
}

/* A large room costs the most to make again. */
static int first_to_inherit(const void *left, const void *right)
{
    const struct demand *a = ((const struct heir *)left)->demand;
    const struct demand *b = ((const struct heir *)right)->demand;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    /* GPUs and custom resources count before cores. */
    for (int optional = 1; optional >= 0; optional--) {
        for (size_t i = 0; i < resource_count; i++) {
            if (is_optional(i) == (optional == 1) && a->shape.of[i] != b->shape.of[i])
                return a->shape.of[i] > b->shape.of[i] ? -1 : 1;
        }
    }
    return (a > b) - (a < b);
}

struct heirs *find_heirs(const struct pool *pool, const struct settings *settings,
                         const struct requests *waiting, struct arena *arena)
{
    struct heirs *heirs = arena_alloc(arena, 1, sizeof *heirs);
    if (heirs == NULL)
        return NULL;
    *heirs =
        (struct heirs){.small_owners = {.arena = arena}, .now = pool->cycle.time, .arena = arena};
    for (const struct request *at = waiting->items; at < waiting->items + waiting->count; at++) {
        const int64_t jobs = at->fitting + at->blocked + at->in_turn;
        if (takes_any_room(at, heirs->now) && jobs > 0 && at->backoff_until == 0)
            add_heir(heirs, (struct heir){at->demand, jobs, NULL});
    }
    find_limited(heirs, pool, settings);
    if (heirs->count == 0)
        return NULL;
    qsort(heirs->items, heirs->count, sizeof *heirs->items, first_to_inherit);
    for (size_t last = 0; last <= 1; last++) {
        heirs->sieves[last] = sieve_new(heirs->count, arena);
        heirs->several[last] = sieve_new(heirs->count, arena);
        for (size_t i = 0; i < heirs->count; i++) {
            const size_t place = last ? heirs->count - 1 - i : i;
            sieve_add(&heirs->sieves[last], place, heirs->items[i].demand);
            if (heirs->items[i].jobs > 1)
                sieve_add(&heirs->several[last], place, heirs->items[i].demand);
        }
    }
    for (size_t i = 0; i < pool->demand_count; i++) {
        if (!pool->demands[i].wide)
            index_add(&heirs->small_owners, or_blank(pool->demands[i].owner));
    }
    return heirs;
}

bool has_wide_claim(const struct job *job)
{
    return job->wide || job->on_wide_claim;
}

/* The room on one machine. */
struct estate {
    const struct clearing *clearing;
    const struct charges *held; /* in step with its wide claims; NULL if no heir is limited */
    struct shape largest;       /* no room there has more of anything */
    bool left, just_left;       /* what is free counts; and has not been kept for long */
    bool only_cleared;          /* no room will be left there but by the clearing's jobs */
};

static struct shape room_after(const struct job *job, const struct machine *machine)
{
    struct shape spare = machine->free;
    spare.cpus = 0; /* small jobs take those at once */
    return shape_plus(job->shape, spare);
}

static void widen_to(struct shape *shape, struct shape other)
{
    for (size_t i = 0; i < resource_count; i++)
        shape->of[i] = MAX(shape->of[i], other.of[i]);
}

/* Returns how many jobs of `need` could follow those that run there, or are about to. */
static int64_t rooms_for(const struct estate *estate, const struct heir *heir, struct shape need)
{
    const struct clearing *clearing = estate->clearing;
    const struct machine *machine = clearing->machine;
    if (clearing->given_back && heir->charges == NULL)
        return shape_count(machine->free, need);
    /* The books still count a job that has just ended, until the next negotiation cycle. */
    const bool free_counts = heir->charges != NULL ? estate->just_left : estate->left;
    int64_t rooms = free_counts ? shape_count(machine->free, need) : 0;
    if (clearing->drain == OTHERS)
        return heir->charges != NULL ? 0 : shape_count(machine->total, need);
    size_t claim = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (has_wide_claim(job) &&
            (heir->charges == NULL || limits_allow_after(heir->charges, &estate->held[claim++])))
            rooms += shape_count(room_after(job, machine), need);
    }
    if (heir->charges == NULL && clearing_is_open(clearing) &&
        heir->jobs > clearing_pending(clearing))
        rooms += clearing_pending(clearing) * shape_count(clearing->marks.shape, need);
    return rooms;
}

bool room_will_be_left(const struct clearing *clearing, struct shape need)
{
    return rooms_for(&(struct estate){.clearing = clearing}, &(struct heir){.jobs = QUANTITY_MAX},
                     need) > 0;
}

static struct estate estate_of(struct heirs *heirs, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    struct estate estate = {
        .clearing = clearing,
        .left = room_is_left(machine, machine->reservations, heirs->now),
        .just_left = heirs->now < left_room_kept_until(machine, machine->reservations, heirs->now),
        .largest = clearing->drain == OTHERS ? machine->total : machine->free};
    if (clearing_is_open(clearing))
        widen_to(&estate.largest, clearing->marks.shape);
    estate.only_cleared =
        !estate.left && !estate.just_left && clearing->drain != OTHERS && !clearing->given_back;
    size_t claims = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (!has_wide_claim(job))
            continue;
        estate.only_cleared = false;
        widen_to(&estate.largest, room_after(job, machine));
        if (heirs->accounts.pool != NULL &&
            (claims < heirs->held_count ||
             ARENA_PUSH(heirs->arena, heirs->held, heirs->held_count) != NULL))
            job_charges(&heirs->accounts, job, &heirs->held[claims++]);
    }
    estate.held = heirs->held;
    return estate;
}

/* A schedd would hand the claim to any idle job of the same owner that fits it. */
static bool claims_need_closing(const struct heirs *heirs, const struct clearing *clearing)
{
    const struct machine *machine = clearing->machine;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        if (job->on_wide_claim ||
            (job->wide && index_find(&heirs->small_owners, or_blank(job->owner)) != NOT_FOUND))
            return true;
    }
    return clearing_is_open(clearing) &&
           index_find(&heirs->small_owners, or_blank(clearing->marks.owner)) != NOT_FOUND;
}

/* The first heir from one end of the line that the room suits gives the size. Each heir that is at
 * least as large adds to the count. */
static struct request request_from_end(const struct heirs *heirs, const struct estate *estate,
                                       bool last)
{
    struct request request = {0};
    const struct shape *size = NULL;
    int64_t most = 0;
    const struct machine *machine = estate->clearing->machine;
    const struct sieve *sieve = estate->only_cleared ? &heirs->several[last] : &heirs->sieves[last];
    EACH_SIFTED (sieve, machine, &estate->largest, i) {
        if (size != NULL && request.rooms >= most)
            break;
        const struct heir *heir = &heirs->items[last ? heirs->count - 1 - i : i];
        const struct shape *need = demand_need(heir->demand, machine);
        const int64_t rooms = need == NULL || (size != NULL && !may_take(*need, *size))
                                  ? 0
                                  : rooms_for(estate, heir, *need);
        if (rooms > 0 && size == NULL) {
            request.demand = heir->demand;
            size = need;
            most = rooms;
        }
        if (rooms > 0)
            request.rooms = MIN(request.rooms + heir->jobs * need->cpus / MAX(size->cpus, 1), most);
    }
    return request;
}

void request_left_room(struct heirs *heirs, const struct clearing *clearing,
                       struct request requests[PLACES])
{
    const struct estate estate = estate_of(heirs, clearing);
    struct request *largest = &requests[PLACE_KEEP];
    struct request *smallest = &requests[PLACE_KEEP2];
    if (heirs->arena->failed || (*largest = request_from_end(heirs, &estate, false)).rooms == 0)
        return;
    *smallest = request_from_end(heirs, &estate, true);
    if (smallest->demand != NULL && may_take(smallest->demand->shape, largest->demand->shape)) {
        *largest = *smallest;
        *smallest = (struct request){0};
    }
    largest->closes_claims = smallest->closes_claims = claims_need_closing(heirs, clearing);
}
