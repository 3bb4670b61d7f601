#include "names.h"

#include <ctype.h>
#include <string.h>

void names_start(struct names *names, struct arena *arena)
{
    *names = (struct names){.arena = arena, .known = {.arena = arena}, .texts = {.arena = arena}};
}

bool is_named(const struct classad_name *name, const char *text)
{
    return name->length == strlen(text) && strncasecmp(name->text, text, name->length) == 0;
}

size_t name_number(struct names *names, const struct classad_name *name)
{
    const size_t number = classad_position(&names->known, name);
    if (number != NOT_FOUND)
        return number < names->count ? number : NOT_FOUND;
    classad_hide(&names->known, arena_strndup(names->arena, name->text, name->length));
    if (names->arena->failed || ARENA_PUSH(names->arena, names->items, names->count) == NULL)
        return NOT_FOUND;
    names->items[names->count - 1].name = *names->known.attributes[names->count - 1].name;
    return names->count - 1;
}

bool was_reached(struct names *names, const struct classad_name *name)
{
    const size_t number = classad_position(&names->known, name);
    return number < names->count && names->items[number].own_visit == names->visit;
}

static void add_mention(struct names *names, struct mentions *mentions,
                        const struct classad_name *name, enum classad_prefix scope)
{
    const struct mention mention = {name_number(names, name), scope};
    if (mention.name != NOT_FOUND &&
        ARENA_PUSH(names->arena, mentions->items, mentions->count) != NULL)
        mentions->items[mentions->count - 1] = mention;
}

void mentions_add_name(struct names *names, struct mentions *mentions, const char *name)
{
    const struct classad_name whole = classad_name(name);
    add_mention(names, mentions, &whole, CLASSAD_MY);
}

struct collecting {
    struct names *names;
    struct mentions *mentions;
};

static bool is_whole_ad(const struct classad_name *name)
{
    return is_named(name, "my") || is_named(name, "target") || is_named(name, "self") ||
           is_named(name, "parent") || is_named(name, "root") || is_named(name, "toplevel");
}

static void collect(const struct classad_expr *node, void *context)
{
    struct collecting *collecting = context;
    if ((node->kind == CLASSAD_CALL && is_named(&node->name, "eval")) ||
        (node->kind == CLASSAD_REFERENCE && is_whole_ad(&node->name)))
        collecting->mentions->computed = true;
    else if (node->kind == CLASSAD_REFERENCE)
        add_mention(collecting->names, collecting->mentions, &node->name, node->scope);
}

void mentions_add_expr(struct names *names, struct mentions *mentions,
                       const struct classad_expr *expr)
{
    classad_walk(expr, collect, &(struct collecting){names, mentions});
}

/* Spares a look-up for nearly all values: numbers, and strings with no quote inside. */
static bool is_plain(const char *text)
{
    if (text[0] == '"') {
        const char *end = strchr(text + 1, '"');
        return end != NULL && end[1] == '\0';
    }
    if (isdigit((unsigned char)text[0]))
        return text[strspn(text, "0123456789.")] == '\0';
    return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
}

struct mentions mentions_in(struct names *names, struct classad_definition *definition)
{
    const size_t number =
        is_plain(definition->text) ? NOT_FOUND : index_add(&names->texts, definition->text);
    if (number == names->text_count &&
        ARENA_PUSH(names->arena, names->by_text, names->text_count) != NULL)
        mentions_add_expr(names, &names->by_text[number], classad_parsed(definition));
    return number < names->text_count ? names->by_text[number] : (struct mentions){0};
}

const char *mentions_projection(const struct names *names, const char *list,
                                const struct mentions *mentions)
{
    struct text text = {.arena = names->arena};
    text_add(&text, list);
    for (size_t i = 0; i < mentions->count; i++) {
        const char *name = names->items[mentions->items[i].name].name.text;
        if (strpbrk(name, ", \t\r\n") == NULL)
            text_printf(&text, ",%s", name);
    }
    return text_string(&text);
}

static void follow(struct names *names, const struct classad *ad, struct mention mention,
                   struct reached *reached, struct arena *scratch)
{
    struct name *name = &names->items[mention.name];
    struct classad_definition *definition =
        mention.scope == CLASSAD_TARGET ? NULL : classad_find(ad, &name->name);
    if (definition != NULL && name->own_visit != names->visit) {
        name->own_visit = names->visit;
        if (ARENA_PUSH(scratch, reached->own, reached->own_count) != NULL)
            reached->own[reached->own_count - 1] = (struct own){mention.name, definition};
    } else if (definition == NULL && mention.scope != CLASSAD_MY &&
               name->other_visit != names->visit) {
        name->other_visit = names->visit;
        if (ARENA_PUSH(scratch, reached->other, reached->other_count) != NULL)
            reached->other[reached->other_count - 1] = mention.name;
    }
}

void reach_on(struct names *names, const struct classad *ad, const struct mentions *roots,
              struct reached *reached, struct arena *scratch)
{
    struct mentions mentions = *roots;
    for (size_t next = reached->own_count;; next++) {
        reached->computed |= mentions.computed;
        for (size_t i = 0; i < mentions.count; i++)
            follow(names, ad, mentions.items[i], reached, scratch);
        if (next >= reached->own_count)
            return;
        mentions = mentions_in(names, reached->own[next].definition);
    }
}

struct reached reach(struct names *names, const struct classad *ad, const struct mentions *roots,
                     struct arena *scratch)
{
    struct reached reached = {0};
    names->visit++;
    reach_on(names, ad, roots, &reached, scratch);
    return reached;
}
