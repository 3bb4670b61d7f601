/*
 * Each job attribute that a START reads splits every schedd's autoclusters, which slows the
 * negotiator. So backfill never goes by ClusterId, and by Cmd and JobBatchName only while they have
 * few values. A reference inside eval() would split nothing, but the negotiator would then judge an
 * owner's short and long jobs as one.
 */
#include "origins.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* So many more autoclusters cost a negotiator nothing that shows, however few it had. */
#define FEW_AUTOCLUSTERS 50

/* Equal texts are one. Jobs of several clusters have none. */
static void add(struct origins *origins, size_t set, struct origin origin)
{
    const uintptr_t key[] = {set, is_blank(origin.program) ? 0 : (uintptr_t)origin.program,
                             is_blank(origin.batch) ? 0 : (uintptr_t)origin.batch};
    const size_t number = index_add_bytes(&origins->keys, key, sizeof key);
    if (number == origins->count &&
        ARENA_PUSH(origins->keys.arena, origins->items, origins->count) != NULL)
        origins->items[number] = (struct set_origin){set, origin};
    if (number < origins->count &&
        !same_text(origins->items[number].origin.cluster, origin.cluster))
        origins->items[number].origin.cluster = "";
}

/* A row has JobIds = "2.0 ... 12.1". Returns 0 unless they are of one cluster. */
static long long only_cluster(struct ad_rules *rules, const struct classad *ad)
{
    const char *ids = classad_string(&rules->evaluator, ad, "JobIds", NULL);
    if (ids == NULL || classad_text(ad, "ProcId") != NULL)
        return ad_quantity(rules, ad, "ClusterId", 0);
    const char *last = strrchr(ids, ' ');
    const long long first = strtoll(ids, NULL, 10);
    return last == NULL || strtoll(last, NULL, 10) == first ? first : 0;
}

void origins_note(struct origins *origins, size_t group, struct ad_rules *rules,
                  const struct classad *ad, const char *schedd, struct arena *scratch)
{
    struct origin origin = ad_origin(rules, ad, &origins->strings);
    const long long cluster = is_blank(origin.cluster) ? only_cluster(rules, ad) : 0;
    if (cluster > 0)
        origin.cluster =
            index_intern(&origins->strings, arena_printf(scratch, "%s#%lld", schedd, cluster));
    add(origins, group, origin);
}

/* Keeps the program if `words` is 1, and the batch too if it is 2. */
static struct origin cut(struct origin origin, size_t words)
{
    return (struct origin){words >= 1 ? origin.program : "", words >= 2 ? origin.batch : "",
                           origin.cluster};
}

/*
 * An attribute that START reads splits every autocluster by its values. Groups stand for
 * autoclusters here. Returns how many of the two attributes would at most double them.
 */
static size_t shared_words(const struct origins *origins, size_t group_count)
{
    const size_t most = group_count + MAX(group_count, FEW_AUTOCLUSTERS);
    if (origins->count <= most)
        return 2;
    struct origins programs = {.keys.arena = origins->keys.arena};
    for (size_t i = 0; i < origins->count && programs.count <= most; i++)
        add(&programs, origins->items[i].set, cut(origins->items[i].origin, 1));
    return programs.count <= most ? 1 : 0;
}

/* Schedds answer in any order, and the stream must not depend on that. */
static int by_names(const void *left, const void *right)
{
    const struct origin *a = &((const struct set_origin *)left)->origin;
    const struct origin *b = &((const struct set_origin *)right)->origin;
    const int order = strcmp(a->program, b->program);
    return order != 0 ? order : strcmp(a->batch, b->batch);
}

void origins_give(const struct origins *origins, const size_t *demand_of, size_t group_count,
                  struct pool *pool, struct arena *arena)
{
    const size_t words = shared_words(origins, group_count);
    struct origins given = {.keys.arena = arena};
    for (const struct set_origin *at = origins->items; at < origins->items + origins->count; at++) {
        if (demand_of[at->set] != NOT_FOUND)
            add(&given, demand_of[at->set], cut(at->origin, words));
    }
    if (given.count > 0)
        qsort(given.items, given.count, sizeof *given.items, by_names);
    for (size_t i = 0; i < given.count; i++) {
        struct demand *demand = &pool->demands[given.items[i].set];
        if (ARENA_PUSH(arena, demand->origins, demand->origin_count) != NULL)
            demand->origins[demand->origin_count - 1] = given.items[i].origin;
    }
}
