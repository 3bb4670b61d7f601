#include "ads/emptied.h"

#include "ads/amounts.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* What tells of the jobs there now, or of a drain. Our own clauses in START read the last two. */
static const char *const hidden_prefixes[] = {
    "Child", "RemoteOwner", "RemoteUser", "Draining", "DrainReason", "LastDrain", "Elbowroom",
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

/* The device "GPU-1f" has the ad GPUs_GPU_1f. */
static bool is_offline(struct slots *slots, const struct classad *ad, const char *id)
{
    const char *rest = offline_devices(slots, ad, RESOURCE_GPUS);
    for (const char *at; (at = list_next(&slots->scratch, &rest, DEVICE_SEPARATORS)) != NULL;) {
        size_t i = 0;
        while (at[i] != '\0' && id[i] == (isalnum((unsigned char)at[i]) ? at[i] : '_'))
            i++;
        if (at[i] == '\0' && id[i] == '\0')
            return true;
    }
    return false;
}

/* Each GPU is described by a nested ad named GPUs_ID. AvailableGPUs lists only the free ones. */
static void free_gpus(struct slots *slots, struct classad *emptied)
{
    struct text list = {.arena = &slots->scratch};
    for (uint32_t i = 0; i < emptied->base->count; i++) {
        const struct classad_attribute *attribute = &emptied->base->attributes[i];
        if (strncasecmp(attribute->name->text, "GPUs_", 5) == 0 &&
            attribute->definition->text[0] == '[' &&
            !is_offline(slots, emptied, attribute->name->text + 5))
            text_printf(&list, "%s%.*s", list.length == 0 ? "{ " : ",",
                        (int)attribute->name->length, attribute->name->text);
    }
    if (list.length > 0) {
        text_add(&list, " }");
        classad_set(emptied, "AvailableGPUs", text_string(&list));
    }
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

/* Requirements is plain false during a drain, and while a static slot passes between claims. */
static void restore_requirements(struct classad *emptied, const struct machine *machine)
{
    const bool has_limits = classad_text(emptied, "WithinResourceLimits") != NULL;
    const char *own = classad_text(emptied, "Requirements");
    if (machine->draining)
        classad_set(emptied, "START", "true");
    const bool is_hidden = own != NULL && strcasecmp(own, "false") == 0 &&
                           (machine->draining || machine->type == SLOT_STATIC);
    if (own != NULL && !is_hidden)
        return;
    if (classad_text(emptied, "START") != NULL)
        classad_set(emptied, "Requirements",
                    has_limits ? "START && WithinResourceLimits" : "START");
    else if (own == NULL)
        classad_set(emptied, "Requirements", has_limits ? "WithinResourceLimits" : "true");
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
    const struct classad *kept = classad_keep(slots->store, &differing, is_wanted, NULL);
    struct classad *overlay = arena_alloc(slots->store->arena, 1, sizeof *overlay);
    if (kept == NULL || overlay == NULL)
        return NULL;
    *overlay = *kept;
    overlay->base = first;
    for (uint32_t i = 0; in_both < first->count && i < first->count; i++) {
        if (classad_find(emptied, first->attributes[i].name) == NULL)
            classad_put(overlay, first->attributes[i].name, NULL);
    }
    return overlay;
}

const struct classad *keep_emptied(struct slots *slots, const struct classad *ad,
                                   const struct machine *machine)
{
    struct classad emptied = {.arena = &slots->scratch, .base = ad};
    struct shape total = machine->total;
    free_other_resources(slots, &emptied);
    for (size_t i = 0; i < resource_count; i++) {
        if (total.of[i] > 0 || offline_devices(slots, ad, i)[0] != '\0')
            classad_set_integer(&emptied, resources[i].name, total.of[i]);
    }
    if (total.gpus > 0)
        free_gpus(slots, &emptied);
    classad_set(&emptied, "State", "\"Unclaimed\"");
    classad_set(&emptied, "Activity", "\"Idle\"");
    if (machine->type != SLOT_STATIC)
        classad_set(&emptied, "NumDynamicSlots", "0");
    remove_load(slots, &emptied, "TotalLoadAvg", "TotalCondorLoadAvg");
    remove_load(slots, &emptied, "LoadAvg", "CondorLoadAvg");
    restore_requirements(&emptied, machine);
    if (slots->first_ad != NULL)
        return keep_difference(slots, &emptied);
    slots->first_ad = classad_keep(slots->store, &emptied, is_wanted, NULL);
    return slots->first_ad;
}
