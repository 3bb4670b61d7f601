/* Attribute names as numbers, and which of them an expression leads to. */
#ifndef ELBOWROOM_SNAPSHOT_NAMES_H
#define ELBOWROOM_SNAPSHOT_NAMES_H

#include "base/text.h"
#include "classad/ad.h"

/* The references in an expression. */
struct mentions {
    struct mention {
        size_t name;
        enum classad_prefix scope;
    } * items;
    size_t count;
    bool computed; /* it also picks attributes by names that it works out, as eval() does */
};

struct name {
    struct classad_name name;
    uint64_t own_visit, other_visit; /* the last call of `reach` that came by it */
    uint64_t read_in;                /* the last evaluation that read it in a machine's ad */
    bool on_machine;                 /* some machine has it */
};

struct names {
    struct arena *arena;
    struct classad known; /* without values */
    struct name *items;   /* numbered as the attributes of `known` */
    size_t count;
    struct index texts;
    struct mentions *by_text;
    size_t text_count;
    uint64_t visit, round;
};

void names_start(struct names *names, struct arena *arena);

/* Returns NOT_FOUND if memory ran out. Here and below, failure also sticks to the arena. */
size_t name_number(struct names *names, const struct classad_name *name);

void mentions_add_name(struct names *names, struct mentions *mentions, const char *name);
void mentions_add_expr(struct names *names, struct mentions *mentions,
                       const struct classad_expr *expr);
struct mentions mentions_in(struct names *names, struct classad_definition *definition);

/* Returns `list` with the names added, as -attributes takes them. */
const char *mentions_projection(const struct names *names, const char *list,
                                const struct mentions *mentions);

/* Where some references lead, directly or by way of others, from one ad. */
struct reached {
    struct own {
        size_t name;
        struct classad_definition *definition;
    } * own;
    size_t own_count;
    size_t *other; /* names that are sought in the other ad of a match */
    size_t other_count;
    bool computed;
};

/* Starts a new search, with its arrays in `scratch`. Calls of reach_on add to it. */
struct reached reach(struct names *names, const struct classad *ad, const struct mentions *roots,
                     struct arena *scratch);
void reach_on(struct names *names, const struct classad *ad, const struct mentions *roots,
              struct reached *reached, struct arena *scratch);

/* Returns whether the last search found the name in its own ad. */
bool was_reached(struct names *names, const struct classad_name *name);

bool is_named(const struct classad_name *name, const char *text);

#endif
