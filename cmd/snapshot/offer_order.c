#include "offer_order.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A knob's value is an expression, and one that is not defined reads as none. */
static int64_t next_knob(const char **values, int64_t otherwise, struct ad_rules *rules,
                         struct arena *arena)
{
    struct classad ad = {.arena = arena};
    classad_set(&ad, "Knob", or_blank(list_next(arena, values, "\n")));
    double number = 0;
    return classad_as_real(classad_get(&rules->evaluator, "Knob", &ad, NULL), &number)
               ? (int64_t)MIN(MAX(number, 0), (double)QUANTITY_MAX)
               : otherwise;
}

int64_t offer_limit(const char **values, struct ad_rules *rules, struct arena *arena)
{
    const bool is_recent = limits_offers(or_blank(list_next(arena, values, "\n")));
    const bool is_on = next_knob(values, 1, rules, arena) != 0;
    const int64_t limit = next_knob(values, 0, rules, arena);
    return is_recent && is_on ? limit : 0;
}

static int in_offer_order(const void *left, const void *right)
{
    const struct place_in_line *a = left;
    const struct place_in_line *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->tally.cluster != b->tally.cluster)
        return a->tally.cluster < b->tally.cluster ? -1 : 1;
    if (a->tally.proc != b->tally.proc)
        return a->tally.proc < b->tally.proc ? -1 : 1;
    /* A trial of a job does not stand behind the job itself. */
    return (a->tally.count > b->tally.count) - (a->tally.count < b->tally.count);
}

void find_hidden(struct queue *queue)
{
    struct index lines = {.arena = queue->arena};
    struct place_in_line *end = queue->places + queue->place_count;
    for (struct place_in_line *at = queue->places; at < end; at++) {
        const struct group *group = &queue->groups[at->group];
        arena_reset(&queue->scratch);
        at->line =
            index_add(&lines, arena_printf(&queue->scratch, "%s\n%s", group->schedd,
                                           submitter_name(group->owner, group->accounting_group)));
        queue->groups[at->group].tally.ahead = group->offer_limit > 0 ? QUANTITY_MAX : 0;
    }
    if (queue->place_count > 1)
        qsort(queue->places, queue->place_count, sizeof *queue->places, in_offer_order);
    int64_t ahead = 0;
    for (const struct place_in_line *at = queue->places; at < end; at++) {
        struct group *group = &queue->groups[at->group];
        ahead = at > queue->places && at[-1].line == at->line ? ahead : 0;
        group->tally.ahead = MIN(group->tally.ahead, ahead >= group->offer_limit ? ahead : 0);
        ahead = MIN(ahead + at->tally.count, QUANTITY_MAX);
    }
}
