/*
 * What a site does without bookings: a script drains whole machines in the order of their names,
 * and begins as long before a window as the longest job so far has run.
 */
#include "booked.h"

#include <sys/param.h>

static int64_t longest_run(const struct world *world, int64_t now)
{
    int64_t longest = world->longest_run;
    for (size_t i = 0; i < world->pool.machine_count; i++) {
        const struct machine *machine = world->nodes[i].machine;
        for (size_t job = 0; job < machine->job_count; job++)
            longest = MAX(longest, now - machine->jobs[job].started);
    }
    return longest;
}

/* Of hosts or of rooms. */
static int64_t gives(const struct booking *booking, const struct machine *machine)
{
    return booking->jobs == 0 ? 1 : rooms_in(booking, machine, machine->total);
}

static void serve(struct world *world, struct section *section, int64_t now)
{
    const struct booking *booking = &section->booking;
    struct node *const end = world->nodes + world->pool.machine_count;
    int64_t missing = MIN(section->tally.wanted, hosts_at_once(booking, section->tally.wanted));
    for (struct node *node = world->nodes; node < end; node++) {
        if (node->section == section && !class_set_has(&section->picked, node - world->nodes))
            node_give(world, node, NULL, now);
        missing -= node->section == section ? gives(booking, node->machine) : 0;
    }
    for (struct node *node = world->nodes; node < end && missing > 0; node++) {
        if (node->section != NULL || node->machine->excluded || node->back_at != 0 ||
            !class_set_has(&section->picked, node - world->nodes) ||
            gives(booking, node->machine) == 0)
            continue;
        missing -= gives(booking, node->machine);
        node_give(world, node, section, now);
        node->drained_for_booking = node->unmarked = true;
        node_drain(world, node, "by command", now);
    }
}

void plain_drain(struct world *world, int64_t now)
{
    const int64_t lead = longest_run(world, now) + world->knobs->cycle_interval;
    EACH_SECTION (world, at) {
        if (section_is_written(world, at, now) &&
            (at->holds > 0 || at->booking.window.from - now <= lead))
            serve(world, at, now);
    }
}
