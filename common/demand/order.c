#include "demand/order.h"

#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* That of a submitter who has used nothing, with HTCondor's DEFAULT_PRIO_FACTOR. */
#define NEW_PRIORITY 500

/* What the negotiator sorts by, the least first. */
struct sort_key {
    double keys[3]; /* the group's sort key; 0 if below the floor; the submitter's priority */
    struct demand *demand;
};

static int by_place(const void *left, const void *right)
{
    const struct sort_key *a = left;
    const struct sort_key *b = right;
    for (size_t i = 0; i < COUNT_OF(a->keys); i++) {
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    }
    return 0;
}

void find_turns(struct demand *demands, size_t count, const struct books *books,
                const struct group_tree *tree, struct arena *arena)
{
    struct index names = {.arena = arena};
    struct submitter_rank *submitters =
        arena_alloc(arena, books->submitter_count, sizeof *submitters);
    struct sort_key *places = arena_alloc(arena, count, sizeof *places);
    for (size_t i = 0; i < books->submitter_count && !arena->failed; i++) {
        const size_t number = index_add(&names, or_blank(books->submitters[i].name));
        if (number != NOT_FOUND)
            submitters[number] = books->submitters[i];
    }
    if (arena->failed || (names.count == 0 && tree->root == NULL))
        return;
    size_t wide = 0;
    for (struct demand *at = demands; at < demands + count; at++) {
        if (!at->wide)
            continue;
        const char *name = submitter_name(at->owner, at->accounting_group);
        const struct group_node *node = group_above(tree, name);
        const size_t number = index_find(&names, name);
        const struct submitter_rank submitter =
            number != NOT_FOUND ? submitters[number]
                                : (struct submitter_rank){.priority = NEW_PRIORITY};
        places[wide++] = (struct sort_key){
            {node != NULL ? node->group->sort_key : 0, !submitter.below_floor, submitter.priority},
            at};
    }
    qsort(places, wide, sizeof *places, by_place);
    int64_t turn = 0;
    for (size_t i = 0; i < wide; i++) {
        turn += i == 0 || by_place(&places[i - 1], &places[i]) != 0;
        places[i].demand->turn = turn;
    }
}

int by_urgency(const void *left, const void *right)
{
    const struct demand *a = left;
    const struct demand *b = right;
    if (a->wide != b->wide)
        return a->wide ? -1 : 1;
    if (a->not_before != b->not_before)
        return a->not_before < b->not_before ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    if (a->queued != b->queued)
        return (a->queued == 0 ? NEVER : a->queued) < (b->queued == 0 ? NEVER : b->queued) ? -1 : 1;
    const int order = strcmp(or_blank(a->id), or_blank(b->id));
    return order != 0 ? order : (a->count < b->count) - (a->count > b->count);
}
