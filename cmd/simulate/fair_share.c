/*
 * User priorities, and the slices of the pool that the negotiator deals out by them. A priority
 * follows the owner's cores in use, with a half-life of a day. The best goes first, and takes
 * machines up to its share of the pool; the schedd fills each such machine with that owner's jobs.
 */
#include "negotiator.h"

#include "base/units.h"

#include <math.h>
#include <sys/param.h>

#define PRIORITY_HALFLIFE DAY
#define BEST_PRIORITY 0.5

void priorities_update(struct world *world, int64_t seconds)
{
    const double kept = exp2(-(double)seconds / PRIORITY_HALFLIFE);
    for (struct submitter *at = world->submitters; at < world->submitters + world->submitter_count;
         at++)
        at->priority = MAX(kept * at->priority + (1 - kept) * (double)at->usage, BEST_PRIORITY);
}

/* The group that has least of its quota, and in a group the best priority. */
static bool goes_before(const struct submitter *a, const struct submitter *b)
{
    if (a->group == b->group)
        return a->priority < b->priority;
    return a->group->sort_key != b->group->sort_key ? a->group->sort_key < b->group->sort_key
                                                    : a->group < b->group;
}

/* Links each submitter's queues, and lists the submitters in their order. */
static size_t line_up(struct queue **queues, size_t count, struct submitter **line)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        queues[i]->submitter->idle = NULL;
    for (size_t i = count; i-- > 0;) {
        queues[i]->next_idle = queues[i]->submitter->idle;
        queues[i]->submitter->idle = queues[i];
    }
    for (size_t i = 0; i < count; i++) {
        struct submitter *submitter = queues[i]->submitter;
        if (submitter->idle != queues[i])
            continue;
        size_t at = length++;
        for (; at > 0 && goes_before(submitter, line[at - 1]); at--)
            line[at] = line[at - 1];
        line[at] = submitter;
    }
    return length;
}

/* One spin of the pie. Those who can start nothing more leave the line, and the rest share theirs.
 * Returns whether anything changed. */
static bool spin(struct negotiation *negotiation, struct submitter **line, size_t *length)
{
    const double pie = line[0]->group->subtree_quota;
    double weights = 0;
    for (size_t i = 0; i < *length; i++)
        weights += 1 / line[i]->priority;
    bool changed = false;
    size_t kept = 0;
    for (size_t i = 0; i < *length; i++) {
        struct submitter *submitter = line[i];
        const double slice = pie / submitter->priority / weights;
        bool wants_more = true;
        while (wants_more && (double)submitter->usage < slice) {
            wants_more = match_submitter(negotiation, submitter);
            changed = true;
        }
        if (wants_more)
            line[kept++] = submitter;
    }
    *length = kept;
    return changed;
}

void share_fairly(struct negotiation *negotiation, struct queue **queues, size_t count)
{
    struct submitter **line = negotiation->world->line;
    struct submitter **end = line + line_up(queues, count, line);
    for (size_t members = 0; line < end; line += members) {
        for (members = 1; line + members < end && line[members]->group == line[0]->group;)
            members++;
        for (size_t length = members;
             length > 0 && negotiation->open_count > 0 && spin(negotiation, line, &length);)
            continue;
    }
}
