#include "demand_id.h"

#include <ctype.h>
#include <inttypes.h>

#define OWNER_LIMIT 24

/* Adds the job's Requirements and what they lead to, apart from requests that are plain amounts. */
static void add_definitions(struct text *text, struct names *names, const struct classad *job,
                            const bool varies[RESOURCE_LIMIT])
{
    struct classad rest = {.arena = text->arena, .base = job};
    struct mentions roots = {0};
    mentions_add_name(names, &roots, "Requirements");
    mentions_add_name(names, &roots, "RequireGPUs");
    for (size_t i = 0; i < RESOURCE_FIRST_CUSTOM; i++) {
        if (varies[i])
            mentions_add_name(names, &roots, resources[i].request);
        else
            classad_hide(&rest, resources[i].request);
    }
    classad_hide(&rest, "GlobalJobId");
    classad_hide(&rest, "ServerTime");
    const struct reached reached = reach(names, &rest, &roots, text->arena);
    for (const struct own *own = reached.own; own < reached.own + reached.own_count; own++)
        text_printf(text, "%s=%s\n", lower_case(text->arena, names->items[own->name].name.text),
                    own->definition->text);
}

/* condor_submit names each in Requirements, so that add_definitions has usually seen it. */
static void add_custom_requests(struct text *text, struct names *names, const struct classad *job)
{
    for (size_t i = custom_after(NOT_FOUND); i != NOT_FOUND; i = custom_after(i)) {
        const struct classad_name name = classad_name(resources[i].request);
        const struct classad_definition *definition = classad_find(job, &name);
        if (definition != NULL && !was_reached(names, &name))
            text_printf(text, "%s=%s\n", name.text, definition->text);
    }
}

const char *demand_id(struct names *names, const struct group *group,
                      const struct matching *matching, struct arena *scratch)
{
    struct text text = {.arena = scratch};
    struct shape shape = matching->shape;
    text_printf(&text, "%s\n%s\n", group->schedd, group->owner);
    for (size_t i = 0; i < RESOURCE_FIRST_CUSTOM; i++)
        text_printf(&text, "%" PRId64 "\n", matching->varies[i] ? -1 : shape.of[i]);
    add_definitions(&text, names, group->ad, matching->varies);
    add_custom_requests(&text, names, group->ad);
    if (group->accounting_group[0] != '\0' || group->concurrency_limits[0] != '\0')
        text_printf(&text, "%s\n%s\n", group->accounting_group, group->concurrency_limits);
    if (group->terms.hosts > 1)
        text_printf(&text, "%" PRId64 " hosts\n", group->terms.hosts);
    const uint64_t hash = hash_bytes(text_string(&text), text.length);

    text_clear(&text);
    for (const char *at = group->owner; *at != '\0' && text.length < OWNER_LIMIT; at++) {
        const bool is_safe = isascii(*at) && (isalnum((unsigned char)*at) ||
                                              (text.length > 0 && strchr(".-", *at) != NULL));
        text_add_bytes(&text, is_safe ? at : "_", 1);
    }
    text_add(&text, text.length == 0 ? "nobody" : "");
    if (matching->varies[RESOURCE_CPUS])
        text_add(&text, "-any");
    else
        text_printf(&text, "-%" PRId64 "c", shape.cpus);
    text_printf(&text, "-%06" PRIx64, hash & 0xFFFFFF);
    return text_string(&text);
}
