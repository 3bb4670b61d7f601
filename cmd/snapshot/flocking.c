#include "flocking.h"

#include "base/text.h"

#include <string.h>

struct flocking flocking_start(struct ad_rules *rules, struct arena *arena)
{
    const struct index empty = {.arena = arena};
    return (struct flocking){rules, empty, empty, empty, empty, empty};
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
    if (ad_quantity(flocking->rules, ad, "IdleJobs", 1) > 0) {
        index_add(&flocking->offering, schedd);
        index_add(&flocking->submitters,
                  arena_printf(arena, "%s\n%.*s", schedd, (int)strcspn(name, "@"), name));
    }
    return arena_check(arena, error);
}

/* One that spells our collector otherwise counts as a guest, and is heeded once it has offers. */
void flocking_find_guests(struct flocking *flocking, const struct slots *slots)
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
            index_add_bytes(&flocking->guests, schedd, length);
    }
}

static bool is_guest(const struct flocking *flocking, const char *schedd)
{
    return index_find(&flocking->guests, schedd) != NOT_FOUND;
}

bool schedd_is_present(const struct flocking *flocking, const char *schedd)
{
    return !is_guest(flocking, schedd) || index_find(&flocking->present, schedd) != NOT_FOUND;
}

bool schedd_is_offering(const struct flocking *flocking, const char *schedd)
{
    return !is_guest(flocking, schedd) || index_find(&flocking->offering, schedd) != NOT_FOUND;
}

void keep_offered(const struct flocking *flocking, struct queue *queue)
{
    size_t kept = 0;
    for (const struct group *at = queue->groups; at < queue->groups + queue->group_count; at++) {
        if (at->trial != 0 || !is_guest(flocking, at->schedd) ||
            index_find(&flocking->submitters,
                       arena_printf(queue->arena, "%s\n%s", at->schedd,
                                    submitter_name(at->owner, at->accounting_group))) != NOT_FOUND)
            queue->groups[kept++] = *at;
    }
    queue->group_count = kept;
}
