#include "ads/amounts.h"

#include "base/text.h"

#include <strings.h>

size_t count_resource(struct slots *slots, const char *name)
{
    struct error problem;
    const size_t number = resource_add(name, &problem);
    if (number == NOT_FOUND && slots->uncounted == NULL)
        slots->uncounted = arena_printf(slots->arena, "no room is made for a custom resource: %s",
                                        problem.message);
    return number;
}

void add_custom_resources(struct slots *slots, const struct classad *ad)
{
    struct arena *scratch = &slots->scratch;
    const char *rest = classad_string(&slots->rules->evaluator, ad, "MachineResources", "");
    for (const char *name; (name = list_next(scratch, &rest, " ,")) != NULL;) {
        if (resource_find(name) != NOT_FOUND || strcasecmp(name, "Swap") == 0)
            continue;
        const int64_t total =
            ad_quantity(slots->rules, ad, arena_printf(scratch, "TotalSlot%s", name),
                        ad_quantity(slots->rules, ad, name, 0));
        if (total > 0)
            count_resource(slots, name);
    }
}

const char *offline_devices(struct slots *slots, const struct classad *ad, size_t resource)
{
    return is_optional(resource)
               ? classad_string(&slots->rules->evaluator, ad, resources[resource].offline, "")
               : "";
}

/* A device that went offline at a reconfig stays assigned to its slot, and in the slot's total. */
int64_t amount_in_service(struct slots *slots, const struct classad *ad, size_t resource,
                          const char *attribute, int64_t otherwise)
{
    int64_t amount = ad_quantity(slots->rules, ad, attribute, otherwise);
    const char *offline = amount > 0 ? offline_devices(slots, ad, resource) : "";
    if (offline[0] == '\0')
        return amount;
    const char *rest =
        classad_string(&slots->rules->evaluator, ad, resources[resource].assigned, "");
    for (const char *id; (id = list_next(&slots->scratch, &rest, DEVICE_SEPARATORS)) != NULL;)
        amount -= amount > 0 && list_has(offline, DEVICE_SEPARATORS, id);
    return amount;
}

const char *amount_attributes(struct arena *arena)
{
    struct text text = {.arena = arena};
    for (size_t i = 0; i < resource_count; i++) {
        text_printf(&text, ",%s", resources[i].name);
        if (is_optional(i))
            text_printf(&text, ",%s,%s", resources[i].assigned, resources[i].offline);
    }
    return text_string(&text);
}
