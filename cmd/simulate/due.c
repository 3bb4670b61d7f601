/* Holds the time by which each reservation's room was first said to be due against what came. */
#include "world.h"

#include "base/units.h"

#include <sys/param.h>

void due_begin(struct node *node, int64_t now)
{
    node->due = node->enforced->backfill_until;
    node->due_said = now;
    node->due_shape = node->enforced->shape;
}

/* Returns when the jobs that run there now will have left the room. */
static int64_t room_comes(const struct node *node, int64_t now)
{
    const struct machine *machine = node->machine;
    int64_t first = shape_covers(machine->free, node->due_shape) ? now : NEVER;
    for (size_t last = 0; last < machine->job_count && first > now; last++) {
        struct shape room = machine->free;
        for (size_t i = 0; i < machine->job_count; i++) {
            if (node->slots[i].ends <= node->slots[last].ends)
                room = shape_plus(room, machine->jobs[i].shape);
        }
        if (shape_covers(room, node->due_shape))
            first = MIN(first, node->slots[last].ends);
    }
    return first;
}

/* One that ends early counts by when its room would have come, as slow ones end early most. */
void due_check(struct world *world, struct node *node, int64_t now)
{
    if (node->due == 0 ||
        (node_keeps_room(node) && shape_equal(node->enforced->shape, node->due_shape) &&
         !shape_covers(node->machine->free, node->due_shape)))
        return;
    int64_t *percent = ARENA_PUSH(&world->arena, world->due_percents, world->due_count);
    const int64_t took = MAX(room_comes(node, now) - node->due_said, 1);
    if (percent != NULL)
        *percent = howmany(100 * took, MAX(node->due - node->due_said, 1));
    node->due = 0;
}
