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

static int by_line_and_key(const void *left, const void *right)
{
    const struct place_in_line *a = left;
    const struct place_in_line *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    const int order = in_offer_order(&a->key, &b->key);
    /* A trial of a job does not stand behind the job itself. */
    return order != 0 ? order : (a->count > b->count) - (a->count < b->count);
}

void find_hidden(struct queue *queue)
{
    struct index lines = {.arena = queue->arena};
    struct place_in_line *end = queue->places + queue->place_count;
    for (struct place_in_line *at = queue->places; at < end; at++) {
        const struct group *group = &queue->groups[at->group];
        arena_reset(&queue->scratch);
        at->line = index_add(&lines, line_name(&queue->scratch, group->schedd, group->owner,
                                               group->accounting_group));
        queue->groups[at->group].tally.ahead = group->offer_limit > 0 ? QUANTITY_MAX : 0;
    }
    if (queue->place_count > 1)
        qsort(queue->places, queue->place_count, sizeof *queue->places, by_line_and_key);
    int64_t ahead = 0;
    for (const struct place_in_line *at = queue->places; at < end; at++) {
        struct group *group = &queue->groups[at->group];
        ahead = at > queue->places && at[-1].line == at->line ? ahead : 0;
        group->tally.ahead = MIN(group->tally.ahead, ahead >= group->offer_limit ? ahead : 0);
        ahead = MIN(ahead + at->count, QUANTITY_MAX);
    }
}
