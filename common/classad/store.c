#include "classad/syntax.h"

struct choice {
    bool (*wanted)(const struct classad_name *name, void *context);
    void *context;
};

static const struct classad_name *keep_name(struct classad_store *store,
                                            const struct classad_name *name)
{
    const size_t number = index_add_bytes(&store->names, name->text, name->length);
    if (number < store->name_count)
        return store->name_list[number];
    struct classad_name *copy = arena_alloc(store->arena, 1, sizeof *copy);
    struct classad_name **slot = ARENA_PUSH(store->arena, store->name_list, store->name_count);
    if (store->arena->failed)
        return NULL;
    *copy = (struct classad_name){store->names.entries[number].key, name->length, name->hash};
    return *slot = copy;
}

static struct classad_definition *keep_definition(struct classad_store *store, const char *text)
{
    const size_t number = index_add(&store->texts, text);
    if (number < store->definition_count)
        return store->definitions[number];
    struct classad_definition *copy = arena_alloc(store->arena, 1, sizeof *copy);
    struct classad_definition **slot =
        ARENA_PUSH(store->arena, store->definitions, store->definition_count);
    if (store->arena->failed)
        return NULL;
    *copy = (struct classad_definition){store->texts.entries[number].key, NULL, store->arena};
    return *slot = copy;
}

/* Returns the number of attributes chosen, and adds them to `copy` unless it is NULL. */
static uint32_t copy_chosen(struct classad_store *store, const struct classad *ad,
                            struct choice choice, struct classad *copy)
{
    uint32_t count = 0;
    for (const struct classad *layer = ad; layer != NULL; layer = layer->base) {
        for (size_t i = 0; i < layer->count && !store->arena->failed; i++) {
            const struct classad_attribute each = layer->attributes[i];
            if (each.definition == NULL ||
                (layer != ad && classad_find(ad, each.name) != each.definition) ||
                (choice.wanted != NULL && !choice.wanted(each.name, choice.context)))
                continue;
            count++;
            const struct classad_name *name = copy == NULL ? NULL : keep_name(store, each.name);
            if (name != NULL)
                classad_put(copy, name, keep_definition(store, each.definition->text));
        }
    }
    return count;
}

const struct classad *classad_keep(struct classad_store *store, const struct classad *ad,
                                   bool (*wanted)(const struct classad_name *name, void *context),
                                   void *context)
{
    const struct choice choice = {wanted, context};
    store->names.arena = store->texts.arena = store->arena;
    struct classad *copy = arena_alloc(store->arena, 1, sizeof *copy);
    if (copy == NULL)
        return NULL;
    copy->arena = store->arena;
    if (classad_reserve(copy, copy_chosen(store, ad, choice, NULL)))
        copy_chosen(store, ad, choice, copy);
    return store->arena->failed ? NULL : copy;
}
