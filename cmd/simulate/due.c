/* Holds the time by which each reservation's room was first said to be due against what came. */
#include "world.h"

#include "base/units.h"

#include <sys/param.h>

void due_begin(struct node *node, int64_t now)
{
    node->due = node->room.backfill_until;
    node->due_said = now;
}

void due_check(struct world *world, struct node *node, int64_t now)
{
    if (node->due == 0)
        return;
    const bool came = shape_covers(node->machine->free, node->room.shape);
    if (!came && node_keeps_room(node))
        return;
    /* One that ends early and without room says nothing either way. */
    if (came || now > node->due) {
        int64_t *percent = ARENA_PUSH(&world->arena, world->due_percents, world->due_count);
        const int64_t took = MAX(now - node->due_said, 1);
        if (percent != NULL)
            *percent = howmany(100 * took, MAX(node->due - node->due_said, 1));
    }
    node->due = 0;
}
