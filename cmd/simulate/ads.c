/* The collector's side: a machine's ad follows a change on the machine after `ad_delay`. */
#include "world.h"

#include <string.h>
#include <sys/param.h>

void ad_outdate(const struct world *world, struct node *node, int64_t now)
{
    node->ad_due = MIN(node->ad_due, now + world->knobs->ad_delay);
}

void ad_send(struct node *node)
{
    struct job *jobs = node->ad->jobs;
    *node->ad = *node->machine;
    node->ad->jobs = memcpy(jobs, node->machine->jobs, node->machine->job_count * sizeof *jobs);
    node->ad_due = NEVER;
}
