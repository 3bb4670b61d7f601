#include "flocking.h"

#include "base/text.h"

#include <string.h>

struct flocking flocking_start(struct ad_rules *rules, struct arena *arena)
{
    const struct index empty = {.arena = arena};
    return (struct flocking){rules, empty, empty, empty, empty, empty, empty};
}

void flocking_take_schedd(struct flocking *flocking, const struct classad *ad)
{
    struct classad_evaluator *evaluator = &flocking->rules->evaluator;
    const char *home = classad_string(evaluator, ad, "CollectorHost", NULL);
    if (home != NULL)
        index_add(&flocking->homes, arena_printf(flocking->homes.arena, "%s\n%s",
                                                 classad_string(evaluator, ad, "Name", ""), home));
}

int flocking_take_submitter(const struct classad *ad, void *context, struct error *error)
{
    struct flocking *flocking = context;
    struct classad_evaluator *evaluator = &flocking->rules->evaluator;
    struct arena *arena = flocking->homes.arena;
    const char *schedd = classad_string(evaluator, ad, "ScheddName", "");
    const char *name = classad_string(evaluator, ad, "Name", "");
    index_add(&flocking->present, schedd);
    /* The tag names the pool that the schedd flocks to, and is empty in its own. */
    if (is_blank(classad_string(evaluator, ad, "SubmitterTag", "unknown")))
        index_add(&flocking->locals, schedd);
    if (classad_boolean(evaluator, ad, "ScheddsAreSubmitters", false))
        name = "";
    if (ad_quantity(flocking->rules, ad, "IdleJobs", 1) > 0) {
        index_add(&flocking->offering, schedd);
        index_add(&flocking->submitters,
                  arena_printf(arena, "%s\n%.*s", schedd, (int)length_without_domain(name), name));
    }
    return arena_check(arena, error);
}

void flocking_find_strangers(struct flocking *flocking, const struct slots *slots)
{
    struct index collectors = {.arena = flocking->homes.arena};
    for (size_t i = 0; i < slots->count && flocking->homes.count > 0; i++) {
        const struct classad *ad = slots->items[i]->ad;
        const char *host = ad == NULL ? NULL
                                      : classad_string(&flocking->rules->evaluator, ad,
                                                       "COLLECTOR_HOST_STRING", NULL);
        if (host != NULL)
            index_add(&collectors, host);
    }
    for (size_t i = 0; i < flocking->homes.count && collectors.count > 0; i++) {
        const char *schedd = flocking->homes.entries[i].key;
        const size_t length = strcspn(schedd, "\n");
        if (index_find(&collectors, schedd + length + 1) == NOT_FOUND)
            index_add_bytes(&flocking->strangers, schedd, length);
    }
}

static bool is_guest(const struct flocking *flocking, const char *schedd)
{
    return index_find(&flocking->strangers, schedd) != NOT_FOUND &&
           index_find(&flocking->locals, schedd) == NOT_FOUND;
}

bool schedd_is_present(const struct flocking *flocking, const char *schedd)
{
    return !is_guest(flocking, schedd) || index_find(&flocking->present, schedd) != NOT_FOUND;
}

bool schedd_is_offering(const struct flocking *flocking, const char *schedd)
{
    return !is_guest(flocking, schedd) || index_find(&flocking->offering, schedd) != NOT_FOUND;
}

static bool offers(const struct flocking *flocking, const char *schedd, const char *submitter)
{
    return index_find(&flocking->submitters, arena_printf(flocking->submitters.arena, "%s\n%s",
                                                          schedd, submitter)) != NOT_FOUND;
}

void keep_offered(const struct flocking *flocking, struct queue *queue)
{
    size_t kept = 0;
    for (const struct group *at = queue->groups; at < queue->groups + queue->group_count; at++) {
        if (at->trial != 0 || !is_guest(flocking, at->schedd) || offers(flocking, at->schedd, "") ||
            offers(flocking, at->schedd, submitter_name(at->owner, at->accounting_group)))
            queue->groups[kept++] = *at;
    }
    queue->group_count = kept;
}
