#include "forecast/survival.h"

#include <stdlib.h>
#include <sys/param.h>

static int by_entry(const void *left, const void *right)
{
    const struct watched *a = left;
    const struct watched *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

static int by_exit(const void *left, const void *right)
{
    const struct watched *a = left;
    const struct watched *b = right;
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to) : b->ended - a->ended;
}

float *likely_runs(struct watched *jobs, size_t count, struct arena *arena)
{
    float *runs = arena_alloc(arena, count, sizeof *runs);
    struct watched *entries = arena_alloc(arena, count, sizeof *entries);
    if (runs == NULL || entries == NULL)
        return NULL;
    size_t entry_count = 0;
    double watched = 0;
    for (size_t i = 0; i < count; i++) {
        if (jobs[i].from > 0)
            entries[entry_count++] = jobs[i];
        else
            watched += jobs[i].weight;
    }
    qsort(entries, entry_count, sizeof *entries, by_entry);
    qsort(jobs, count, sizeof *jobs, by_exit);
    double left = (double)count; /* of the runs: how many last beyond this age */
    size_t filled = 0;
    size_t entered = 0;
    for (const struct watched *job = jobs; job < jobs + count; job++) {
        for (; entered < entry_count && entries[entered].from <= job->to; entered++)
            watched += entries[entered].weight;
        /* Jobs that are first seen when older show that not all end here. */
        if (job->ended)
            left *= 1 - job->weight / (watched + (entered < entry_count));
        watched -= job->weight;
        while (filled < count && (double)(count - filled) - 0.5 > left)
            runs[filled++] = job->to;
    }
    /* Those that outlast all that was seen are as likely as not to last as long again. */
    const size_t beyond = count - filled;
    for (size_t i = 0; i < beyond; i++)
        runs[filled + i] = jobs[count - 1].to * (float)(2 * beyond) /
                           MAX((float)(2 * (beyond - i) - 1), (float)beyond / 2);
    return runs;
}
