#include "request/turns.h"

#include <string.h>

/* What this reads of a request is also the key of its line, in turns_new. */
static bool has_turn_before(const struct request *a, const struct request *b)
{
    if (a->demand->priority != b->demand->priority)
        return a->demand->priority > b->demand->priority;
    /* Room made for the later one would go to the earlier one all the same. */
    if (a->demand->turn != b->demand->turn)
        return a->demand->turn < b->demand->turn;
    if (a->owner->machines != b->owner->machines)
        return a->owner->machines < b->owner->machines;
    if (a->owner->last_served != b->owner->last_served)
        return a->owner->last_served < b->owner->last_served;
    /* Nor does an owner's one size of job keep their others waiting. */
    const bool a_served = (a->owner->widths & width_bit(a->demand->shape)) != 0;
    const bool b_served = (b->owner->widths & width_bit(b->demand->shape)) != 0;
    return a_served != b_served ? b_served : a < b;
}

struct turns turns_new(const struct requests *requests, struct arena *arena)
{
    const size_t size = sizeof(struct request *);
    struct index keys = {.arena = arena};
    struct turns turns = {.requests = requests,
                          .behind = arena_alloc(arena, requests->count, size),
                          .firsts = arena_alloc(arena, requests->count, size),
                          .heap = arena_alloc(arena, requests->count, size)};
    for (size_t i = requests->count; i-- > 0 && !arena->failed;) {
        struct request *at = &requests->items[i];
        int64_t key[] = {0, at->demand->turn, (intptr_t)at->owner,
                         (int64_t)width_bit(at->demand->shape)};
        memcpy(key, &at->demand->priority, sizeof at->demand->priority);
        const size_t line = index_add_bytes(&keys, key, sizeof key);
        if (line == NOT_FOUND)
            break;
        turns.behind[i] = turns.firsts[line];
        turns.firsts[line] = at;
        turns.lines = keys.count;
    }
    return turns;
}

/* Restores the binary heap from `at` down. */
static void sift(struct turns *turns, size_t at)
{
    struct request **heap = turns->heap;
    for (size_t child = 2 * at + 1; child < turns->count; at = child, child = 2 * at + 1) {
        child += child + 1 < turns->count && has_turn_before(heap[child + 1], heap[child]);
        if (!has_turn_before(heap[child], heap[at]))
            return;
        struct request *lower = heap[at];
        heap[at] = heap[child];
        heap[child] = lower;
    }
}

void turns_reorder(struct turns *turns, const struct owner_plan *owner)
{
    const bool only_first = owner != NULL && owner->requests->same_owner == NULL;
    for (size_t i = only_first ? 1 : turns->count / 2; i-- > 0;) {
        if (owner == NULL || turns->heap[i]->owner == owner)
            sift(turns, i);
    }
}

void turns_restart(struct turns *turns)
{
    for (turns->count = 0; turns->count < turns->lines; turns->count++)
        turns->heap[turns->count] = turns->firsts[turns->count];
    turns_reorder(turns, NULL);
}

struct request *turns_first(const struct turns *turns)
{
    return turns->count > 0 ? turns->heap[0] : NULL;
}

void turns_drop_first(struct turns *turns)
{
    struct request *next = turns->behind[turns->heap[0] - turns->requests->items];
    turns->heap[0] = next != NULL ? next : turns->heap[--turns->count];
    sift(turns, 0);
}
