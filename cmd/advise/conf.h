/* One host's HTCondor configuration: its macros, and what could not be found out about them. */
#ifndef ELBOWROOM_ADVISE_CONF_H
#define ELBOWROOM_ADVISE_CONF_H

#include "base/index.h"
#include "base/lines.h"
#include "base/text.h"

#define CONF_VALUE_LIMIT ((size_t)1024 * 1024)
/* Of macros within macros, and `if` within `if`. Files within files get a quarter of it. */
#define CONF_DEPTH_LIMIT 32

struct macro {
    const char *name;
    const char *value;       /* references to itself are replaced; others are not */
    const char *why_unknown; /* why the value cannot be known, or NULL */
    /* Something read later, which could not be followed and may have changed it; or NULL. */
    const char *why_uncertain;
};

/* Start from `{.names.arena = arena}`. Running out of memory sticks to the arena. */
struct conf {
    struct index names; /* in upper case; they number `macros` */
    struct macro *macros;
    size_t count;
    bool is_dump;               /* so HTCondor's defaults are among the macros */
    const char *why_incomplete; /* why a macro that is not here may be set all the same, or NULL */
};

/* Whose value is meant: LOCAL.KNOB wins over SUBSYSTEM.KNOB, and that over KNOB. May be NULLs. */
struct scope {
    const char *local, *subsystem;
};

struct expansion {
    const char *text; /* never NULL; of no use if `why_unknown` is set */
    const char *why_unknown, *why_uncertain;
};

/* Names ignore letter case. Returns NULL if it is not set. */
const struct macro *conf_find(const struct conf *conf, struct scope scope, const char *name);

/* As the line `name = value`. `why_unknown` says why that line may not count, or is NULL. */
int conf_set(struct conf *conf, const char *name, const char *value, const char *why_unknown,
             struct error *error);

/* Records that something which could have set any macro was not read. */
void conf_note_unread(struct conf *conf, const char *why);

/* Replaces each $(MACRO) in `text`. */
struct expansion conf_expand(const struct conf *conf, struct scope scope, const char *text);

/* Returns a knob's value, or its default; "" if it has neither. */
struct expansion conf_get(const struct conf *conf, struct scope scope, const char *name);

/* Returns whether any other macro uses this one, as $(NAME) or in a list of attributes. */
bool conf_uses(const struct conf *conf, const char *name);

/* A $(NAME), $(NAME:DEFAULT) or $FUNCTION(NAME) in some text. */
struct reference {
    const char *start, *end;
    const char *function, *name;
    const char *fallback; /* NULL if there is none */
};

/* Finds the first one. */
bool next_reference(struct arena *arena, const char *text, struct reference *reference);

#define WORD_SEPARATORS ", \t\n" /* of HTCondor's lists */

/* As list_has, but in any letter case. */
bool lists_word(struct arena *arena, const char *list, const char *word);

/* Returns a copy without the space around it. */
const char *trimmed(struct arena *arena, const char *text, size_t length);

#endif
