#include "ads/emptied.h"

#include "ads/amounts.h"
#include "ads/gpus.h"
#include "ads/references.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* What tells of the jobs there now, or of a drain. Our own clauses in START read the last two. */
static const char *const hidden_prefixes[] = {
    "ChildElbowroom", "RemoteOwner", "RemoteUser", "Draining",
    "DrainReason",    "LastDrain",   "Elbowroom",
};

static bool is_wanted(const struct classad_name *name, void *context)
{
    (void)context;
    for (size_t i = 0; i < COUNT_OF(hidden_prefixes); i++) {
        const char *prefix = hidden_prefixes[i];
        if ((name->text[0] & ~0x20) == prefix[0] && name->length >= strlen(prefix) &&
            strncasecmp(name->text, prefix, strlen(prefix)) == 0)
            return false;
    }
    return true;
}

/* Frees also those of the site's resources that are past the limit of what is counted. */
static void free_other_resources(struct slots *slots, struct classad *emptied)
{
    const char *at = classad_string(&slots->rules->evaluator, emptied, "MachineResources", "");
    for (const char *name; (name = list_next(&slots->scratch, &at, " ,")) != NULL;) {
        const char *total =
            classad_text(emptied->base, arena_printf(&slots->scratch, "TotalSlot%s", name));
        if (total != NULL)
            classad_set(emptied, name, total);
    }
}

static void empty_lists(struct classad *emptied)
{
    struct classad_definition *none = arena_alloc(emptied->arena, 1, sizeof *none);
    if (none == NULL)
        return;
    *none = (struct classad_definition){.text = "{ }", .arena = emptied->arena};
    for (uint32_t i = 0; i < emptied->base->count; i++) {
        const struct classad_name *name = emptied->base->attributes[i].name;
        if (starts_with(name->text, "Child"))
            classad_put(emptied, name, none);
    }
}

/* So that a policy that goes by the daemon's own clock or age can be asked about later times. */
static void let_time_advance(struct slots *slots, struct classad *emptied, int64_t heard)
{
    if (classad_text(emptied, "MyCurrentTime") != NULL)
        classad_set(emptied, "MyCurrentTime", "time()");
    const int64_t age = ad_quantity(slots->rules, emptied, "MonitorSelfAge", -1);
    const int64_t measured = ad_quantity(slots->rules, emptied, "MonitorSelfTime", heard);
    if (age >= 0 && measured > 0)
        classad_set(emptied, "MonitorSelfAge",
                    arena_printf(&slots->scratch, "time() - %" PRId64, measured - age));
}

/* The load of HTCondor's own jobs goes with them; any other stays. */
static void remove_load(struct slots *slots, struct classad *emptied, const char *all,
                        const char *of_jobs)
{
    struct classad_evaluator *evaluator = &slots->rules->evaluator;
    double load = 0;
    double own = 0;
    if (!classad_as_real(classad_get(evaluator, of_jobs, emptied, NULL), &own) || own <= 0 ||
        !classad_as_real(classad_get(evaluator, all, emptied, NULL), &load))
        return;
    classad_set(emptied, all, arena_printf(&slots->scratch, "%.2f", load > own ? load - own : 0));
    classad_set(emptied, of_jobs, "0.0");
}

/* Requirements is plain false in a drain or shutdown, and while a static slot passes between
 * claims. */
static void restore_requirements(struct classad *emptied, const struct machine *machine)
{
    const bool has_limits = classad_text(emptied, "WithinResourceLimits") != NULL;
    const char *own = classad_text(emptied, "Requirements");
    const bool is_closed = machine->draining || machine->service == SERVICE_SHUTTING_DOWN;
    if (is_closed)
        classad_set(emptied, "START", "true");
    const bool is_hidden =
        own != NULL && strcasecmp(own, "false") == 0 && (is_closed || machine->type == SLOT_STATIC);
    if (own != NULL && !is_hidden)
        return;
    if (classad_text(emptied, "START") != NULL)
        classad_set(emptied, "Requirements",
                    has_limits ? "START && WithinResourceLimits" : "START");
    else if (own == NULL)
        classad_set(emptied, "Requirements", has_limits ? "WithinResourceLimits" : "true");
}

static struct classad *keep_overlay(struct slots *slots, const struct classad *own,
                                    const struct classad *base)
{
    const struct classad *kept = classad_keep(slots->store, own, is_wanted, NULL);
    struct classad *overlay = arena_alloc(slots->store->arena, 1, sizeof *overlay);
    if (kept == NULL || overlay == NULL)
        return NULL;
    *overlay = *kept;
    overlay->base = base;
    return overlay;
}

/* Most of a machine's ad is as in the first machine's, so only the difference is kept. */
static const struct classad *keep_difference(struct slots *slots, const struct classad *emptied)
{
    const struct classad *first = slots->first_ad;
    struct classad differing = {.arena = &slots->scratch};
    uint32_t in_both = 0;
    for (const struct classad *layer = emptied; layer != NULL; layer = layer->base) {
        for (uint32_t i = 0; i < layer->count; i++) {
            const struct classad_attribute each = layer->attributes[i];
            if (layer != emptied && classad_position(emptied, each.name) != NOT_FOUND)
                continue;
            const struct classad_definition *usual = classad_find(first, each.name);
            in_both += usual != NULL;
            if (usual == NULL || strcmp(usual->text, each.definition->text) != 0)
                classad_put(&differing, each.name, each.definition);
        }
    }
    struct classad *overlay = keep_overlay(slots, &differing, first);
    if (overlay == NULL)
        return NULL;
    for (uint32_t i = 0; in_both < first->count && i < first->count; i++) {
        if (classad_find(emptied, first->attributes[i].name) == NULL)
            classad_put(overlay, first->attributes[i].name, NULL);
    }
    return overlay;
}

/* Takes the jobs off it. */
static void empty(struct slots *slots, const struct slot *slot, struct classad *emptied)
{
    const struct machine *machine = &slot->machine;
    free_other_resources(slots, emptied);
    for (size_t i = 0; i < resource_count; i++) {
        if (machine->total.of[i] > 0 || offline_devices(slots, emptied->base, i)[0] != '\0')
            classad_set_integer(emptied, resources[i].name, machine->total.of[i]);
    }
    if (slot->gpus != NULL)
        gpus_free_all(slot->gpus, emptied);
    classad_set(emptied, "State", "\"Unclaimed\"");
    classad_set(emptied, "Activity", "\"Idle\"");
    if (machine->type != SLOT_STATIC)
        classad_set(emptied, "NumDynamicSlots", "0");
    empty_lists(emptied);
    remove_load(slots, emptied, "TotalLoadAvg", "TotalCondorLoadAvg");
    remove_load(slots, emptied, "LoadAvg", "CondorLoadAvg");
}

/* Returns what `empty` has changed, as it was. The lists are long, so START must have read them. */
static struct classad as_before(const struct classad *emptied)
{
    const struct classad *ad = emptied->base;
    const bool reads_lists = refers_to(ad, classad_lookup(ad, "START"), "Child");
    struct classad before = {.arena = emptied->arena};
    for (uint32_t i = 0; i < emptied->count; i++) {
        const struct classad_attribute *each = &emptied->attributes[i];
        struct classad_definition *own = classad_find(ad, each->name);
        if (own != NULL && strcmp(own->text, each->definition->text) != 0 &&
            (reads_lists || !starts_with(each->name->text, "Child")))
            classad_put(&before, each->name, own);
    }
    return before;
}

bool keep_ads(struct slots *slots, struct slot *slot, const struct classad *ad)
{
    const struct machine *machine = &slot->machine;
    struct classad emptied = {.arena = &slots->scratch, .base = ad};
    empty(slots, slot, &emptied);
    const bool has_room = machine->free.cpus > 0 && !machine->draining;
    struct classad present = has_room ? as_before(&emptied) : (struct classad){0};
    if (present.count > 0 && slot->gpus != NULL)
        gpus_show_free(slot->gpus, &present);
    restore_requirements(&emptied, machine);
    let_time_advance(slots, &emptied, machine->heard);
    if (slots->first_ad != NULL)
        slot->ad = keep_difference(slots, &emptied);
    else
        slot->ad = slots->first_ad = classad_keep(slots->store, &emptied, is_wanted, NULL);
    slot->present_ad = present.count == 0 ? NULL : keep_overlay(slots, &present, slot->ad);
    return !slots->store->arena->failed;
}
