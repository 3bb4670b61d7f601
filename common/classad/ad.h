/* Ads: named expressions, each parsed when it is first needed. */
#ifndef ELBOWROOM_CLASSAD_AD_H
#define ELBOWROOM_CLASSAD_AD_H

#include "base/index.h"
#include "classad/expr.h"

/* The right side of `Name = ...`. Among the ads of one store, equal text is one definition. */
struct classad_definition {
    const char *text;
    const struct classad_expr *expr; /* NULL until needed; use classad_parsed */
    struct arena *arena;
};

struct classad_attribute {
    const struct classad_name *name;
    struct classad_definition *definition; /* NULL hides the attribute of `base` */
};

/*
 * A new ad is `struct classad ad = {.arena = arena}`. With `.base = other` it is an overlay: it
 * has every attribute of `other` that it does not set or hide. Failure sticks to the arena.
 */
struct classad {
    struct arena *arena;
    const struct classad *base;
    struct classad_attribute *attributes; /* its own, in the order first set */
    uint32_t count;
    uint32_t capacity;
    uint32_t *slots;
};

/* Each replaces an attribute of the same name, and copies the name and any text. */
void classad_set(struct classad *ad, const char *name, const char *expression);
void classad_set_integer(struct classad *ad, const char *name, int64_t integer);
void classad_set_string(struct classad *ad, const char *name, const char *string);
void classad_set_expr(struct classad *ad, const char *name, const struct classad_expr *expr);
void classad_hide(struct classad *ad, const char *name);

/* The cheapest way to set: it copies nothing, so both must outlive the ad. */
void classad_put(struct classad *ad, const struct classad_name *name,
                 struct classad_definition *definition);

/* Each returns NULL if the ad lacks the attribute, or is NULL. */
struct classad_definition *classad_find(const struct classad *ad, const struct classad_name *name);
const char *classad_text(const struct classad *ad, const char *name);
const struct classad_expr *classad_lookup(const struct classad *ad, const char *name);

/* Returns where the name is among the ad's own `attributes`, or NOT_FOUND. */
size_t classad_position(const struct classad *ad, const struct classad_name *name);

/* Never NULL: text that does not parse gives a literal of type CLASSAD_UNKNOWN that says why. */
const struct classad_expr *classad_parsed(struct classad_definition *definition);

/* Holds each distinct name and value once. Start from `{.arena = arena}`. */
struct classad_store {
    struct arena *arena;
    struct index names, texts;
    struct classad_name **name_list;
    struct classad_definition **definitions;
    size_t name_count, definition_count;
};

/*
 * Copies an ad, overlays flattened, into the store's arena. `wanted` picks the attributes; NULL
 * takes all. Returns NULL if memory ran out. The cost is about 24 bytes an attribute.
 */
const struct classad *classad_keep(struct classad_store *store, const struct classad *ad,
                                   bool (*wanted)(const struct classad_name *name, void *context),
                                   void *context);

#endif
