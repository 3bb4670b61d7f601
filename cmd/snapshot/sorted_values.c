#include "sorted_values.h"

#include "bits.h"

#include <math.h>
#include <stdlib.h>

#define STRIDE 64

bool machine_value_from(struct classad_value value, size_t machine, struct machine_value *item)
{
    *item = (struct machine_value){.machine = machine};
    if (value.type == CLASSAD_STRING) {
        item->string = value.string;
        return true;
    }
    return value.type != CLASSAD_BOOLEAN && classad_as_real(value, &item->number) &&
           !isnan(item->number);
}

static int by_value(const void *a, const void *b)
{
    const struct machine_value *first = a;
    const struct machine_value *second = b;
    if (first->string != NULL && second->string != NULL)
        return strcasecmp(first->string, second->string);
    if (first->string != NULL || second->string != NULL)
        return first->string != NULL ? 1 : -1;
    return (first->number > second->number) - (first->number < second->number);
}

struct sorted_values *sorted_values_new(struct machine_value *items, size_t count, size_t words,
                                        struct arena *arena)
{
    struct sorted_values *sorted = arena_alloc(arena, 1, sizeof *sorted);
    uint64_t *prefixes = arena_alloc(arena, (count / STRIDE + 2) * words, sizeof *prefixes);
    if (sorted == NULL || prefixes == NULL)
        return NULL;
    *sorted = (struct sorted_values){items, count, 0, 0, words, prefixes, false};
    qsort(items, count, sizeof *items, by_value);
    for (size_t i = 0; i < count; i++) {
        uint64_t *next = prefixes + (i / STRIDE + 1) * words;
        if (i % STRIDE == 0)
            bits_copy(next, next - words, words);
        bits_add(next, items[i].machine);
        sorted->number_count += items[i].string == NULL;
        sorted->distinct_strings +=
            items[i].string != NULL && (i == 0 || by_value(&items[i - 1], &items[i]) != 0);
    }
    return sorted;
}

/* Returns how many items are less than the value, or with `or_equal`, not greater. */
static size_t count_before(const struct sorted_values *sorted, const struct machine_value *value,
                           bool or_equal)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (by_value(&sorted->items[middle], value) < (or_equal ? 1 : 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void select_range(const struct sorted_values *sorted, size_t first, size_t end,
                         uint64_t *set)
{
    bits_copy(set, sorted->prefixes + end / STRIDE * sorted->words, sorted->words);
    bits_remove(set, sorted->prefixes + first / STRIDE * sorted->words, sorted->words);
    for (size_t i = end - end % STRIDE; i < end; i++)
        bits_flip(set, sorted->items[i].machine);
    for (size_t i = first - first % STRIDE; i < first; i++)
        bits_flip(set, sorted->items[i].machine);
}

void sorted_values_below(const struct sorted_values *sorted, const struct machine_value *value,
                         uint64_t *set)
{
    select_range(sorted, value->string == NULL ? 0 : sorted->number_count,
                 count_before(sorted, value, false), set);
}

void sorted_values_above(const struct sorted_values *sorted, const struct machine_value *value,
                         uint64_t *set)
{
    select_range(sorted, count_before(sorted, value, true),
                 value->string == NULL ? sorted->number_count : sorted->count, set);
}

void sorted_values_strings(const struct sorted_values *sorted, uint64_t *set)
{
    select_range(sorted, sorted->number_count, sorted->count, set);
}

void sorted_values_add_equal(const struct sorted_values *sorted, const char *string, uint64_t *set)
{
    const struct machine_value value = {.string = string};
    const size_t end = count_before(sorted, &value, true);
    for (size_t i = count_before(sorted, &value, false); i < end; i++)
        bits_add(set, sorted->items[i].machine);
}
