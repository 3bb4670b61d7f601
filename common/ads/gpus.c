#include "ads/gpus.h"

#include "ads/amounts.h"
#include "base/text.h"
#include "base/units.h"
#include "reservation/start_rule.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define GPU_PREFIX "GPUs_"

static bool is_named_in(const struct gpu *gpu, const char *ids, struct arena *scratch)
{
    const char *own = gpu->attribute + strlen(GPU_PREFIX);
    for (const char *id; (id = list_next(scratch, &ids, DEVICE_SEPARATORS)) != NULL;) {
        size_t i = 0;
        while (id[i] != '\0' && own[i] == (isalnum((unsigned char)id[i]) ? id[i] : '_'))
            i++;
        if (id[i] == '\0' && own[i] == '\0')
            return true;
    }
    return false;
}

static bool is_property(const char *name)
{
    return strcasecmp(name, "Id") != 0 && strcasecmp(name, "DeviceUuid") != 0 &&
           strcasecmp(name, "DevicePciBusId") != 0;
}

static void note_model(struct slots *slots, const struct classad *device)
{
    const int64_t memory = ad_quantity(slots->rules, device, "GlobalMemoryMb", 0);
    const char *capability = classad_text(device, "Capability");
    struct text model = {.arena = &slots->scratch};
    text_add(&model, classad_string(&slots->rules->evaluator, device, "DeviceName", "a GPU"));
    if (memory > 0)
        text_printf(&model, " with GlobalMemoryMb %lld", (long long)memory);
    if (capability != NULL)
        text_printf(&model, " %s Capability %s", memory > 0 ? "and" : "with", capability);
    index_add(&slots->gpu_models, text_string(&model));
}

static const char *describe(struct slots *slots, const struct classad *device)
{
    struct text text = {.arena = &slots->scratch};
    text_add(&text, "[");
    for (uint32_t i = 0; i < device->count; i++) {
        const struct classad_attribute *each = &device->attributes[i];
        if (is_property(each->name->text))
            text_printf(&text, "%s = %s; ", each->name->text,
                        classad_unparse(&slots->scratch, classad_parsed(each->definition)));
    }
    text_add(&text, "]");
    return index_intern(&slots->strings, text_string(&text));
}

static int by_description(const void *a, const void *b)
{
    const struct gpu *first = a;
    const struct gpu *second = b;
    const int order = strcmp(first->description, second->description);
    return order != 0 ? order : strcmp(first->attribute, second->attribute);
}

static bool is_first_of_kind(const struct gpus *gpus, const struct gpu *gpu)
{
    return gpu == gpus->items || !same_text(gpu[-1].description, gpu->description);
}

#define EACH_GPU(gpus, at)                                                                         \
    for (struct gpu * (at) = (gpus)->items; (at) < (gpus)->items + (gpus)->count; (at)++)

/* Marks name a kind by its number, so that must not depend on what is free or offline. */
static void number_kinds(struct slots *slots, struct gpus *gpus)
{
    qsort(gpus->items, gpus->count, sizeof *gpus->items, by_description);
    if (same_text(gpus->items[0].description, gpus->items[gpus->count - 1].description))
        return;
    size_t number = 0;
    EACH_GPU (gpus, at) {
        at->kind = is_first_of_kind(gpus, at)
                       ? count_resource(
                             slots, arena_printf(&slots->scratch, GPU_KIND_PREFIX "%zu", ++number))
                       : at[-1].kind;
    }
}

const struct gpus *gpus_read(struct slots *slots, const struct classad *ad)
{
    struct gpus *gpus = arena_alloc(&slots->unsettled, 1, sizeof *gpus);
    const char *available = or_blank(classad_text(ad, "AvailableGPUs"));
    for (uint32_t i = 0; gpus != NULL && i < ad->count; i++) {
        const struct classad_attribute *each = &ad->attributes[i];
        if (strncasecmp(each->name->text, GPU_PREFIX, strlen(GPU_PREFIX)) != 0 ||
            classad_parsed(each->definition)->kind != CLASSAD_RECORD)
            continue;
        const struct classad *device = classad_parsed(each->definition)->record;
        struct gpu *gpu = ARENA_PUSH(&slots->unsettled, gpus->items, gpus->count);
        if (gpu == NULL)
            return NULL;
        const char *id = classad_string(&slots->rules->evaluator, device, "Id", "");
        *gpu = (struct gpu){.attribute = arena_strdup(&slots->unsettled, each->name->text),
                            .id = classad_quote(&slots->unsettled, id),
                            .description = describe(slots, device),
                            .kind = NOT_FOUND,
                            .free = list_has(available, "{}, ", each->name->text)};
        gpu->offline = is_named_in(gpu, offline_devices(slots, ad, RESOURCE_GPUS), &slots->scratch);
        if (!gpu->offline)
            note_model(slots, device);
    }
    if (gpus == NULL || gpus->count == 0)
        return NULL;
    number_kinds(slots, gpus);
    return gpus;
}

static bool is_counted(const struct gpu *gpu)
{
    return gpu->kind != NOT_FOUND && !gpu->offline;
}

void gpus_free_all(const struct gpus *gpus, struct classad *emptied)
{
    struct text list = {.arena = emptied->arena};
    struct shape total = {0};
    EACH_GPU (gpus, at) {
        if (!at->offline)
            text_printf(&list, "%s%s", list.length == 0 ? "" : ",", at->attribute);
        if (!is_counted(at))
            continue;
        const char *kind = resources[at->kind].name;
        classad_set_integer(emptied, kind, ++total.of[at->kind]);
        classad_set(emptied, arena_printf(list.arena, GPU_SAMPLE_PREFIX "%s", kind),
                    arena_printf(list.arena, "{%s}", at->description));
    }
    classad_set(emptied, "AvailableGPUs", arena_printf(list.arena, "{ %s }", text_string(&list)));
}

void gpus_show_free(const struct gpus *gpus, struct classad *present)
{
    struct shape free = {0};
    EACH_GPU (gpus, at) {
        if (is_counted(at))
            classad_set_integer(present, resources[at->kind].name, free.of[at->kind] += at->free);
    }
}

static int64_t gpus_without_kind(const struct job *job)
{
    int64_t count = job->shape.gpus;
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < resource_count; i++)
        count -= is_gpu_kind(i) ? job->shape.of[i] : 0;
    return count;
}

/* A busy GPU that no job's ad names is taken to be that of a job whose ad is missing. */
static struct job *holder(const struct gpu *gpu, struct machine *machine,
                          const char *const *assigned, struct arena *scratch)
{
    struct job *found = NULL;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (gpus_without_kind(&machine->jobs[i]) <= 0)
            continue;
        if (is_named_in(gpu, or_blank(assigned[i]), scratch))
            return &machine->jobs[i];
        found = found == NULL && is_blank(assigned[i]) ? &machine->jobs[i] : found;
    }
    return found;
}

void gpus_count_kinds(const struct gpus *gpus, struct machine *machine, const char *const *assigned,
                      struct arena *scratch)
{
    EACH_GPU (gpus, at) {
        if (!is_counted(at))
            continue;
        const bool is_free = at->free && machine->free.gpus > 0;
        struct job *job = is_free ? NULL : holder(at, machine, assigned, scratch);
        if (!is_free && job == NULL)
            continue;
        machine->total.of[at->kind]++;
        (is_free ? &machine->free : &job->shape)->of[at->kind]++;
    }
}

/*
 * Adds a mark for how many kinds the job accepts, of all or of one, and returns a reference to it.
 * Once countMatches() has found its first argument in the job, HTCondor reads the rest of that
 * attribute with the job as MY. So the call has an attribute to itself, and names the GPUs without
 * MY. The subscript keeps the negotiator from copying it into Requirements.
 */
static const char *add_accepted(const struct gpus *gpus, const struct gpu *only, struct text *terms)
{
    const char *name = arena_printf(terms->arena, TERM_MARK "Accepts%s",
                                    only == NULL ? "Gpus" : resources[only->kind].name);
    const char *separator = "";
    text_printf(terms, "%s = countMatches(TARGET.RequireGPUs, {", name);
    EACH_GPU (gpus, at) {
        if (is_first_of_kind(gpus, at) && (only == NULL || at == only)) {
            text_printf(terms, "%s%s", separator, at->attribute);
            separator = ", ";
        }
    }
    text_add(terms, "}); ");
    return arena_printf(terms->arena, "MY[\"%s\"]", name);
}

void gpus_start_terms(const struct gpus *gpus, struct text *terms)
{
    if (gpus->items[0].kind == NOT_FOUND)
        return;
    const char *of_all = add_accepted(gpus, NULL, terms);
    EACH_GPU (gpus, first) {
        if (first->kind == NOT_FOUND || !is_first_of_kind(gpus, first))
            continue;
        const char *kind = resources[first->kind].name;
        const char *of_kind = add_accepted(gpus, first, terms);
        /* A job that matches no GPU at all has no RequireGPUs, and may be given any. */
        text_printf(terms,
                    TERM_ASKED "%s = ifThenElse((%s == 0 && %s > 0) =?= true, 0, "
                               "ceiling(TARGET.RequestGPUs ?: 0)); ",
                    kind, of_kind, of_all);
        text_printf(terms, TERM_HELD "%s = countMatches(false", kind);
        EACH_GPU (gpus, at) {
            if (at->kind == first->kind)
                text_printf(terms, " || Id =?= %s", at->id);
        }
        text_add(terms, ", MY.AvailableGPUs); ");
    }
}
