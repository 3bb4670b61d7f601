#include "demand/vacancies.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"

#include <stdlib.h>
#include <sys/param.h>

/* Free room that no more urgent demand has been given. */
struct vacancy {
    const struct machine *machine;
    struct shape room;
    bool cleared, kept; /* by a clearing; by any reservation */
    size_t taker;       /* the demand that the clearing is for; NOT_FOUND unless that still waits */
    struct shape spare; /* of cleared room, for jobs with GPUs */
    int64_t now;
};

bool room_is_cleared(const struct machine *machine, int64_t now)
{
    return start_awaited(machine, machine->reservations, PLACE_CLEARING, now) > 0;
}

static void update_node(struct vacancy_tree *tree, size_t node)
{
    for (size_t i = 0; i < resource_count; i++)
        tree->most[node].of[i] = MAX(tree->most[2 * node].of[i], tree->most[2 * node + 1].of[i]);
}

/* So that those which a demand cannot have are passed over together. */
static int by_taker_and_class(const void *left, const void *right)
{
    const struct vacancy *a = left;
    const struct vacancy *b = right;
    if (a->taker != b->taker)
        return a->taker < b->taker ? -1 : 1;
    if (a->machine->class_number != b->machine->class_number)
        return a->machine->class_number < b->machine->class_number ? -1 : 1;
    return (a->machine > b->machine) - (a->machine < b->machine);
}

static void build_tree(struct vacancy_tree *tree, struct arena *arena)
{
    if (tree->count > 1)
        qsort(tree->items, tree->count, sizeof *tree->items, by_taker_and_class);
    for (tree->leaves = 1; tree->leaves < tree->count;)
        tree->leaves *= 2;
    tree->most = arena_alloc(arena, 2 * tree->leaves, sizeof *tree->most);
    if (tree->most == NULL) {
        tree->count = 0;
        return;
    }
    for (size_t i = 0; i < tree->count; i++)
        tree->most[tree->leaves + i] = tree->items[i].room;
    for (size_t node = tree->leaves; node-- > 1;)
        update_node(tree, node);
}

/* Returns the first vacancy from `from` on whose room covers `least`, or the count. */
static size_t next_covering(const struct vacancy_tree *tree, size_t from, struct shape least)
{
    if (from >= tree->count)
        return tree->count;
    for (size_t node = tree->leaves + from; node > 0;) {
        if (shape_covers(tree->most[node], least)) {
            if (node >= tree->leaves)
                return MIN(node - tree->leaves, tree->count);
            node *= 2;
            continue;
        }
        while (node % 2 == 1)
            node /= 2;
        node += node > 0;
    }
    return tree->count;
}

/* One demand's way through the vacancies. */
struct search {
    const struct demand *demand;
    struct shape least; /* that it needs, on whichever machine */
    size_t taker;       /* its own number */
    bool others_matter; /* it may get room that is cleared for another demand that waits */
};

static struct search search_for(const struct vacancies *vacancies, const struct demand *demand)
{
    struct search search = {demand, demand->shape,
                            index_find(&vacancies->waiting, or_blank(demand->id)),
                            vacancies->weakest == NULL};
    for (size_t i = 0; i < demand->match_count + demand->exception_count; i++) {
        const struct match *match = i < demand->match_count
                                        ? &demand->matches[i]
                                        : &demand->exceptions[i - demand->match_count];
        for (size_t at = 0; match->shape.cpus > 0 && at < resource_count; at++)
            search.least.of[at] = MIN(search.least.of[at], match->shape.of[at]);
        search.others_matter = search.others_matter || match->shape.gpus > 0 ||
                               outranks(match->rank, vacancies->weakest);
    }
    return search;
}

/* Returns the first vacancy that is of that taker and class or comes after them, or the count. */
static size_t seek(const struct vacancy_tree *tree, size_t taker, int64_t class_number)
{
    size_t low = 0;
    for (size_t high = tree->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const struct vacancy *at = &tree->items[middle];
        if (at->taker != taker ? at->taker < taker : at->machine->class_number < class_number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns the first class above `after` that one of the matches names, or NO_CLASS. */
static int64_t next_class(const struct match *matches, size_t count, int64_t after)
{
    int64_t next = NO_CLASS;
    for (const struct match *at = matches; at < matches + count; at++)
        next = MIN(next, class_set_seek(at->classes, after + 1, true));
    return next;
}

/* Returns the first vacancy from `from` on that is not ruled out, or the count. */
static size_t next_vacancy(const struct search *search, const struct vacancy_tree *tree,
                           size_t from)
{
    const struct demand *demand = search->demand;
    size_t at;
    while ((at = next_covering(tree, from, search->least)) < tree->count) {
        const size_t taker = tree->items[at].taker;
        const int64_t class = tree->items[at].machine->class_number;
        if (!search->others_matter && taker != NOT_FOUND && taker != search->taker)
            from = seek(tree, taker < search->taker ? search->taker : NOT_FOUND, 0);
        else if (demand_match_now(demand, tree->items[at].machine) == NULL)
            from = seek(tree, taker,
                        MIN(next_class(demand->matches, demand->match_count, class),
                            next_class(demand->exceptions, demand->exception_count, class)));
        else
            break;
    }
    return at;
}

#define EACH_VACANCY(search, tree, at)                                                             \
    for (size_t at = next_vacancy((search), (tree), 0); (at) < (tree)->count;                      \
         (at) = next_vacancy((search), (tree), (at) + 1))

struct vacancies list_vacancies(const struct pool *pool, const struct settings *settings,
                                struct arena *arena)
{
    const int64_t now = pool->cycle.time;
    struct vacancies vacancies = {.waiting = {.arena = arena}};
    for (size_t i = 0; i < pool->demand_count; i++) {
        if (pool->demands[i].wide)
            index_add(&vacancies.waiting, or_blank(pool->demands[i].id));
    }
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        if (at->free.cpus == 0 || at->draining || machine_is_away(at, now, settings))
            continue;
        const bool cleared = room_is_cleared(at, now);
        struct vacancy_tree *tree = cleared || now < left_room_kept_until(at, at->reservations, now)
                                        ? &vacancies.kept
                                        : &vacancies.open;
        struct vacancy *vacancy = ARENA_PUSH(arena, tree->items, tree->count);
        if (vacancy == NULL)
            return (struct vacancies){0};
        *vacancy = (struct vacancy){
            .machine = at,
            .room = at->free,
            .cleared = cleared,
            .kept = tree == &vacancies.kept,
            .taker = cleared ? index_find(&vacancies.waiting, or_blank(marks_of(at)->demand))
                             : NOT_FOUND,
            .spare = spare_for_gpu_jobs(at, at->reservations, now),
            .now = now};
        if (cleared && (vacancies.weakest == NULL || marks_of(at)->rank < vacancies.weakest->rank))
            vacancies.weakest = marks_of(at);
    }
    build_tree(&vacancies.kept, arena);
    build_tree(&vacancies.open, arena);
    return vacancies;
}

/* Room that a clearing has gathered counts for its own demand alone, while that waits. */
static bool is_kept_from(const struct vacancy *vacancy, const struct demand *demand,
                         const struct match *match)
{
    const struct machine *machine = vacancy->machine;
    const struct applicant job = {.shape = match->shape, .rank = match->rank, .wide = true};
    if (!vacancy->cleared)
        return vacancy->kept &&
               start_refusal_by(machine, machine->reservations, &job, vacancy->now) != NULL;
    return !outranks(match->rank, marks_of(machine)) &&
           (vacancy->taker != NOT_FOUND ? !same_text(marks_of(machine)->demand, demand->id)
                                        : !may_take(match->shape, marks_of(machine)->shape));
}

/* Returns how many of the demand's jobs a booking there would let into the vacancy. */
static int64_t booking_allows(const struct vacancy *vacancy, const struct demand *demand,
                              struct shape need)
{
    const struct machine *machine = vacancy->machine;
    if (!booked_holds(machine->booked, vacancy->now))
        return QUANTITY_MAX;
    struct machine full = *machine;
    full.free = (struct shape){0};
    const struct applicant job = {.shape = need,
                                  .owner = demand->owner,
                                  .limit = demand->limit,
                                  .wide = true,
                                  .bookings = demand->bookings};
    if (!booking_refuses(&full, &job, vacancy->now))
        return QUANTITY_MAX;
    const struct shape beside =
        shape_add(vacancy->room, -booked_awaited(machine), machine->booked->marks.shape);
    full.free = vacancy->room;
    return booking_refuses(&full, &job, vacancy->now) ? 0 : MAX(shape_count(beside, need), 1);
}

/* Returns how many of the demand's jobs, up to `most`, the vacancy takes. */
static int64_t fill(struct vacancy *vacancy, const struct demand *demand, int64_t most)
{
    const struct machine *machine = vacancy->machine;
    const struct match *match = demand_match_now(demand, machine);
    if (match == NULL || !shape_covers(vacancy->room, *match_least(match, demand)))
        return 0;
    const struct shape *need = &match->shape;
    most = MIN(most, booking_allows(vacancy, demand, *need));
    /* Only a partitionable slot has anything left once a lead has started. */
    if (most == 0 || (demand->lead.cpus > 0 && machine->type == SLOT_STATIC))
        return 0;
    if (is_kept_from(vacancy, demand, match)) {
        most =
            need->gpus > 0 && vacancy->cleared ? MIN(most, shape_count(vacancy->spare, *need)) : 0;
        vacancy->spare = shape_minus(vacancy->spare, shape_times(*need, most));
    }
    if (machine->type == SLOT_STATIC) {
        vacancy->room = (struct shape){0};
        return 1;
    }
    const int64_t count = MIN(most, shape_count(vacancy->room, *need));
    vacancy->room = shape_minus(vacancy->room, shape_times(*need, count));
    if (count == most || !shape_covers(vacancy->room, *match_least(match, demand)))
        return count;
    vacancy->room = shape_minus(vacancy->room, *match_least(match, demand));
    return count + 1;
}

/* Room kept for the jobs goes first, which leaves the rest to others. */
int64_t place(struct vacancies *vacancies, const struct demand *demand, int64_t most,
              const char **first)
{
    struct vacancy_tree *const trees[] = {&vacancies->kept, &vacancies->open};
    const struct search search = search_for(vacancies, demand);
    int64_t placed = 0;
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        struct vacancy_tree *tree = trees[i];
        EACH_VACANCY (&search, tree, at) {
            if (placed >= most)
                return placed;
            const int64_t count = fill(&tree->items[at], demand, most - placed);
            if (count == 0)
                continue;
            *first = placed == 0 ? tree->items[at].machine->name : *first;
            placed += count;
            tree->most[tree->leaves + at] = tree->items[at].room;
            for (size_t node = (tree->leaves + at) / 2; node > 0; node /= 2)
                update_node(tree, node);
        }
    }
    return placed;
}

bool has_vacancy(const struct vacancies *vacancies, const struct demand *demand)
{
    const struct vacancy_tree *const trees[] = {&vacancies->kept, &vacancies->open};
    const struct search search = search_for(vacancies, demand);
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        EACH_VACANCY (&search, trees[i], at) {
            struct vacancy copy = trees[i]->items[at];
            if (fill(&copy, demand, 1) > 0)
                return true;
        }
    }
    return false;
}

const char *room_kept_from(const struct vacancies *vacancies, const struct demand *demand,
                           struct arena *arena)
{
    struct search search = search_for(vacancies, demand);
    search.others_matter = true;
    EACH_VACANCY (&search, &vacancies->kept, at) {
        const struct vacancy *vacancy = &vacancies->kept.items[at];
        const struct machine *machine = vacancy->machine;
        const struct match *match = demand_match_now(demand, machine);
        if (match == NULL || !shape_covers(vacancy->room, match->shape) ||
            !is_kept_from(vacancy, demand, match))
            continue;
        const char *owner = vacancy->cleared ? marks_of(machine)->owner : NULL;
        return arena_printf(arena,
                            "there is room on %s, but elbowroom keeps it for another job%s%s",
                            machine->name, is_blank(owner) ? "" : " of ", or_blank(owner));
    }
    return NULL;
}
