#include "base/resources.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define ATTRIBUTES(name)                                                                           \
    name, "TotalSlot" name, "Child" name, "Request" name, "Assigned" name, "Offline" name

struct resource resources[RESOURCE_LIMIT] = {
    {ATTRIBUTES("Cpus"), 1, 1},
    {ATTRIBUTES("Memory"), 128, 128},
    {ATTRIBUTES("GPUs"), 1, 0},
    {ATTRIBUTES("Disk"), 1024, 0},
};
size_t resource_count = RESOURCE_FIRST_CUSTOM;

bool is_gpu_kind(size_t resource)
{
    return starts_with(resources[resource].name, GPU_KIND_PREFIX);
}

size_t resource_find(const char *name)
{
    for (size_t i = 0; i < resource_count; i++) {
        if (strcasecmp(resources[i].name, name) == 0)
            return i;
    }
    return NOT_FOUND;
}

/* The name goes into ClassAd expressions as it is. */
static int check_new_name(const char *name, struct error *error)
{
    bool is_plain = isalpha((unsigned char)name[0]) && strlen(name) <= RESOURCE_NAME_LIMIT;
    for (const char *at = name; *at != '\0'; at++)
        is_plain &= isascii(*at) && (isalnum((unsigned char)*at) || *at == '_');
    if (!is_plain)
        return fail(error, "\"%.60s\" is not a resource's name of up to %d letters, digits and _",
                    name, RESOURCE_NAME_LIMIT);
    if (resource_count == RESOURCE_LIMIT)
        return fail(error, "%s is past the limit of %d custom resources", name,
                    CUSTOM_RESOURCE_LIMIT);
    return 0;
}

size_t resource_add(const char *name, struct error *error)
{
    const size_t known = resource_find(name);
    if (known != NOT_FOUND || check_new_name(name, error) < 0)
        return known;
    char lower[RESOURCE_NAME_LIMIT + 1] = "";
    for (size_t i = 0; name[i] != '\0'; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    struct resource *resource = &resources[resource_count];
    snprintf(resource->name, sizeof resource->name, "%s", lower);
    snprintf(resource->total, sizeof resource->total, "TotalSlot%s", lower);
    snprintf(resource->child, sizeof resource->child, "Child%s", lower);
    snprintf(resource->request, sizeof resource->request, "Request%s", lower);
    snprintf(resource->assigned, sizeof resource->assigned, "Assigned%s", lower);
    snprintf(resource->offline, sizeof resource->offline, "Offline%s", lower);
    resource->step = 1;
    return resource_count++;
}

size_t custom_after(size_t previous)
{
    size_t next = NOT_FOUND;
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < resource_count; i++) {
        if ((previous == NOT_FOUND || strcmp(resources[i].name, resources[previous].name) > 0) &&
            (next == NOT_FOUND || strcmp(resources[i].name, resources[next].name) < 0))
            next = i;
    }
    return next;
}

const char *custom_format(const int64_t amounts[RESOURCE_LIMIT], char text[CUSTOM_TEXT_SIZE])
{
    text[0] = '\0';
    for (size_t i = custom_after(NOT_FOUND); i != NOT_FOUND; i = custom_after(i)) {
        const size_t length = strlen(text);
        if (amounts[i] > 0)
            snprintf(text + length, CUSTOM_TEXT_SIZE - length, "%s%s=%" PRId64,
                     length > 0 ? " " : "", resources[i].name, MIN(amounts[i], QUANTITY_MAX));
    }
    return text;
}

static int parse_amount(struct arena *arena, const char *word, bool may_add,
                        int64_t amounts[RESOURCE_LIMIT], struct error *error)
{
    const char *sign = strchr(word, '=');
    if (sign == NULL)
        return fail(error, "\"%.60s\" is not an amount such as licenses=2", word);
    const char *name = arena_strndup(arena, word, (size_t)(sign - word));
    const size_t number = may_add ? resource_add(name, error) : resource_find(name);
    if (number == NOT_FOUND && may_add)
        return -1;
    if (number == NOT_FOUND || number < RESOURCE_FIRST_CUSTOM)
        return fail(error, "%.60s is not a custom resource", name);
    return parse_integer(sign + 1, 0, QUANTITY_MAX, &amounts[number], error);
}

int custom_parse(const char *text, bool may_add, int64_t amounts[RESOURCE_LIMIT],
                 struct error *error)
{
    memset(amounts + RESOURCE_FIRST_CUSTOM, 0, CUSTOM_RESOURCE_LIMIT * sizeof *amounts);
    if (text[0] == '\0')
        return 0;
    struct arena arena = {0};
    int result = 0;
    for (const char *word; result == 0 && (word = list_next(&arena, &text, " ")) != NULL;)
        result = parse_amount(&arena, word, may_add, amounts, error);
    if (arena.failed)
        result = fail_memory(error);
    arena_free(&arena);
    return result;
}
