#include "classad/syntax.h"

#include <string.h>
#include <strings.h>

#define FIRST_CAPACITY 8
#define PLAIN_DIGIT_LIMIT 18
#define PLAIN_STRING_LIMIT 1000

bool classad_same_name(const struct classad_name *a, const struct classad_name *b)
{
    return a->hash == b->hash && a->length == b->length &&
           (memcmp(a->text, b->text, a->length) == 0 ||
            strncasecmp(a->text, b->text, a->length) == 0);
}

/* A slot holds 0, or the number of an attribute plus 1. There are 2 * capacity of them. */
static inline uint32_t *slot_for(const struct classad *ad, const struct classad_name *name)
{
    const uint32_t slot_count = 2 * ad->capacity;
    uint32_t at = (uint32_t)((uint64_t)name->hash * slot_count >> 32);
    for (; ad->slots[at] != 0; at = at + 1 < slot_count ? at + 1 : 0) {
        const struct classad_name *held = ad->attributes[ad->slots[at] - 1].name;
        if (held->hash == name->hash && classad_same_name(held, name))
            break;
    }
    return &ad->slots[at];
}

bool classad_reserve(struct classad *ad, uint32_t capacity)
{
    if (capacity <= ad->capacity)
        return true;
    struct classad_attribute *attributes = arena_alloc(ad->arena, capacity, sizeof *attributes);
    uint32_t *slots = arena_alloc(ad->arena, capacity, 2 * sizeof *slots);
    if (attributes == NULL || slots == NULL)
        return false;
    if (ad->count > 0)
        memcpy(attributes, ad->attributes, ad->count * sizeof *attributes);
    ad->attributes = attributes;
    ad->slots = slots;
    ad->capacity = capacity;
    for (uint32_t i = 0; i < ad->count; i++)
        *slot_for(ad, attributes[i].name) = i + 1;
    return true;
}

void classad_cut(struct classad *ad, uint32_t count)
{
    /* From the last, since an earlier name never had to pass a later one for its slot. */
    while (ad->count > count)
        *slot_for(ad, ad->attributes[--ad->count].name) = 0;
}

void classad_put(struct classad *ad, const struct classad_name *name,
                 struct classad_definition *definition)
{
    if (ad->count == ad->capacity &&
        !classad_reserve(ad, ad->count == 0 ? FIRST_CAPACITY : 2 * ad->count))
        return;
    uint32_t *slot = slot_for(ad, name);
    if (*slot == 0)
        *slot = ++ad->count;
    ad->attributes[*slot - 1] = (struct classad_attribute){name, definition};
}

/* With neither text nor expression, it hides the attribute. */
static void define(struct classad *ad, const char *name, const char *text,
                   const struct classad_expr *expr)
{
    struct {
        struct classad_name name;
        struct classad_definition definition;
    } *entry = arena_alloc(ad->arena, 1, sizeof *entry);
    if (entry == NULL)
        return;
    entry->name = classad_name(arena_strdup(ad->arena, name));
    entry->definition = (struct classad_definition){text, expr, ad->arena};
    classad_put(ad, &entry->name, text != NULL || expr != NULL ? &entry->definition : NULL);
}

void classad_set(struct classad *ad, const char *name, const char *expression)
{
    define(ad, name, arena_strdup(ad->arena, expression), NULL);
}

void classad_set_integer(struct classad *ad, const char *name, int64_t integer)
{
    define(ad, name, arena_printf(ad->arena, "%lld", (long long)integer), NULL);
}

void classad_set_string(struct classad *ad, const char *name, const char *string)
{
    define(ad, name, classad_quote(ad->arena, string), NULL);
}

void classad_set_expr(struct classad *ad, const char *name, const struct classad_expr *expr)
{
    define(ad, name, classad_unparse(ad->arena, expr), expr);
}

void classad_set_member(struct classad *record, const char *name, const struct classad_expr *expr)
{
    define(record, name, NULL, expr);
}

void classad_hide(struct classad *ad, const char *name)
{
    define(ad, name, NULL, NULL);
}

size_t classad_position(const struct classad *ad, const struct classad_name *name)
{
    const uint32_t slot = ad->count == 0 ? 0 : *slot_for(ad, name);
    return slot == 0 ? NOT_FOUND : slot - 1;
}

struct classad_definition *classad_find(const struct classad *ad, const struct classad_name *name)
{
    for (; ad != NULL; ad = ad->base) {
        const uint32_t slot = ad->count == 0 ? 0 : *slot_for(ad, name);
        if (slot != 0)
            return ad->attributes[slot - 1].definition;
    }
    return NULL;
}

static struct classad_definition *find_spelled(const struct classad *ad, const char *text)
{
    const struct classad_name name = classad_name(text);
    return classad_find(ad, &name);
}

const char *classad_text(const struct classad *ad, const char *name)
{
    const struct classad_definition *definition = find_spelled(ad, name);
    return definition == NULL ? NULL : definition->text;
}

const struct classad_expr *classad_lookup(const struct classad *ad, const char *name)
{
    struct classad_definition *definition = find_spelled(ad, name);
    return definition == NULL ? NULL : classad_parsed(definition);
}

/* Most values are a short number or a string without escapes, and need no parser. */
static const struct classad_expr *plain_literal(struct arena *arena, const char *text)
{
    struct classad_value value = {CLASSAD_INTEGER, .integer = 0};
    size_t length = 0;
    if (text[0] == '"') {
        length = strcspn(text + 1, "\"\\\n");
        if (text[length + 1] != '"' || text[length + 2] != '\0' || length > PLAIN_STRING_LIMIT)
            return NULL;
        value = (struct classad_value){CLASSAD_STRING,
                                       .string = arena_strndup(arena, text + 1, length)};
    } else {
        for (; classad_is_digit(text[length]) && length < PLAIN_DIGIT_LIMIT; length++)
            value.integer = 10 * value.integer + (text[length] - '0');
        if (length == 0 || text[length] != '\0' || (text[0] == '0' && length > 1))
            return NULL;
    }
    struct classad_expr *expr = arena_alloc(arena, 1, sizeof *expr);
    if (expr != NULL)
        *expr = (struct classad_expr){.kind = CLASSAD_LITERAL, .height = 1, .value = value};
    return expr;
}

static const struct classad_expr *parse_or_explain(struct arena *arena, const char *text)
{
    static const struct classad_expr no_memory = {
        .kind = CLASSAD_LITERAL, .value = {CLASSAD_UNKNOWN, .why = "out of memory"}};
    const struct classad_expr *expr = plain_literal(arena, text);
    struct error error;
    if (expr != NULL || classad_parse(arena, text, &expr, &error) == 0)
        return expr;
    struct classad_expr *unknown = arena_alloc(arena, 1, sizeof *unknown);
    if (unknown == NULL)
        return &no_memory;
    *unknown = no_memory;
    unknown->value.why = arena_printf(arena, "the value cannot be read (%s)", error.message);
    return unknown;
}

const struct classad_expr *classad_parsed(struct classad_definition *definition)
{
    if (definition->expr == NULL)
        definition->expr = parse_or_explain(definition->arena, definition->text);
    return definition->expr;
}
