#include "ranking.h"

#include "bits.h"

#include <math.h>
#include <stdlib.h>

#define STRIDE 64

bool ranked_from(struct classad_value value, size_t machine, struct ranked *ranked)
{
    *ranked = (struct ranked){.machine = machine};
    if (value.type == CLASSAD_STRING) {
        ranked->string = value.string;
        return true;
    }
    return value.type != CLASSAD_BOOLEAN && classad_as_real(value, &ranked->number) &&
           !isnan(ranked->number);
}

static int by_value(const void *a, const void *b)
{
    const struct ranked *first = a;
    const struct ranked *second = b;
    if (first->string != NULL && second->string != NULL)
        return strcasecmp(first->string, second->string);
    if (first->string != NULL || second->string != NULL)
        return first->string != NULL ? 1 : -1;
    return (first->number > second->number) - (first->number < second->number);
}

const struct ranking *ranking_new(struct ranked *items, size_t count, size_t words,
                                  struct arena *arena)
{
    struct ranking *ranking = arena_alloc(arena, 1, sizeof *ranking);
    uint64_t *prefixes = arena_alloc(arena, (count / STRIDE + 2) * words, sizeof *prefixes);
    if (ranking == NULL || prefixes == NULL)
        return NULL;
    *ranking = (struct ranking){items, count, 0, words, prefixes};
    qsort(items, count, sizeof *items, by_value);
    for (size_t i = 0; i < count; i++) {
        uint64_t *next = prefixes + (i / STRIDE + 1) * words;
        if (i % STRIDE == 0)
            bits_copy(next, next - words, words);
        bits_add(next, items[i].machine);
        ranking->number_count += items[i].string == NULL;
    }
    return ranking;
}

/* Returns how many items are less than the value, or with `or_equal`, not greater. */
static size_t count_before(const struct ranking *ranking, const struct ranked *value, bool or_equal)
{
    size_t low = 0;
    for (size_t high = ranking->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (by_value(&ranking->items[middle], value) < (or_equal ? 1 : 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void select_range(const struct ranking *ranking, size_t first, size_t end, uint64_t *set)
{
    bits_copy(set, ranking->prefixes + end / STRIDE * ranking->words, ranking->words);
    bits_remove(set, ranking->prefixes + first / STRIDE * ranking->words, ranking->words);
    for (size_t i = end - end % STRIDE; i < end; i++)
        bits_flip(set, ranking->items[i].machine);
    for (size_t i = first - first % STRIDE; i < first; i++)
        bits_flip(set, ranking->items[i].machine);
}

void ranking_below(const struct ranking *ranking, const struct ranked *value, uint64_t *set)
{
    select_range(ranking, value->string == NULL ? 0 : ranking->number_count,
                 count_before(ranking, value, false), set);
}

void ranking_above(const struct ranking *ranking, const struct ranked *value, uint64_t *set)
{
    select_range(ranking, count_before(ranking, value, true),
                 value->string == NULL ? ranking->number_count : ranking->count, set);
}
