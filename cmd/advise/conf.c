#include "conf.h"

#include "classad/eval.h"
#include "knobs.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define NAME_LIMIT 256
#define EXPANSION_STEP_LIMIT 100000

const char *trimmed(struct arena *arena, const char *text, size_t length)
{
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    while (length > 0 && isspace((unsigned char)*text))
        text++, length--;
    return arena_strndup(arena, text, length);
}

bool lists_word(struct arena *arena, const char *list, const char *word)
{
    for (const char *item; (item = list_next(arena, &list, WORD_SEPARATORS)) != NULL;) {
        if (strcasecmp(item, word) == 0)
            return true;
    }
    return false;
}

static bool make_key(char key[NAME_LIMIT], const char *prefix, const char *name)
{
    key[0] = '\0';
    if (prefix != NULL) {
        strlcat(key, prefix, NAME_LIMIT);
        strlcat(key, ".", NAME_LIMIT);
    }
    if (strlcat(key, name, NAME_LIMIT) >= NAME_LIMIT)
        return false;
    for (char *letter = key; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return true;
}

static const struct macro *find(const struct conf *conf, const char *prefix, const char *name)
{
    char key[NAME_LIMIT];
    const size_t number = make_key(key, prefix, name) ? index_find(&conf->names, key) : NOT_FOUND;
    return number < conf->count ? &conf->macros[number] : NULL;
}

const struct macro *conf_find(const struct conf *conf, struct scope scope, const char *name)
{
    const struct macro *macro = find(conf, scope.local, name);
    if (macro == NULL || scope.local == NULL)
        macro = find(conf, scope.subsystem, name);
    return macro != NULL ? macro : find(conf, NULL, name);
}

bool next_reference(struct arena *arena, const char *text, struct reference *reference)
{
    for (const char *dollar = text; (dollar = strchr(dollar, '$')) != NULL; dollar++) {
        if (dollar[1] == '$') { /* $$(NAME) is filled in when a job is matched */
            dollar++;
            continue;
        }
        const char *open = dollar + 1;
        while (isalpha((unsigned char)*open) || *open == '_')
            open++;
        if (*open != '(')
            continue;
        const char *colon = NULL;
        const char *close = open + 1;
        for (int depth = 1; (depth += (*close == '(') - (*close == ')')) > 0; close++) {
            if (*close == '\0')
                return false;
            if (*close == ':' && depth == 1 && colon == NULL)
                colon = close;
        }
        *reference = (struct reference){
            .start = dollar,
            .end = close + 1,
            .function = arena_strndup(arena, dollar + 1, (size_t)(open - dollar - 1)),
            .name = trimmed(arena, open + 1, (size_t)((colon != NULL ? colon : close) - open - 1)),
            .fallback =
                colon != NULL ? arena_strndup(arena, colon + 1, (size_t)(close - colon - 1)) : NULL,
        };
        return true;
    }
    return false;
}

static const char *either(const char *first, const char *second)
{
    return first != NULL ? first : second;
}

/* Returns what `reference` in a new value of `macro` stands for, or NULL if it names another. */
static const char *earlier_value(const struct conf *conf, struct macro *macro,
                                 const struct reference *reference)
{
    /* To a daemon, $(START) in STARTD.START is a self-reference. A dump has lost the order. */
    const char *dot = strchr(macro->name, '.');
    const bool short_form =
        dot != NULL && !conf->is_dump && strcasecmp(reference->name, dot + 1) == 0;
    if (reference->function[0] != '\0' ||
        (!short_form && strcasecmp(reference->name, macro->name) != 0))
        return NULL;
    const struct macro *old = find(conf, NULL, macro->name);
    if (old == NULL && short_form)
        old = find(conf, NULL, dot + 1);
    macro->why_unknown = either(macro->why_unknown, old != NULL ? old->why_unknown : NULL);
    macro->why_uncertain =
        either(macro->why_uncertain, old != NULL ? old->why_uncertain : conf->why_incomplete);
    const char *value = old != NULL ? old->value : default_value(reference->name);
    return is_blank(value) ? or_blank(reference->fallback) : value;
}

int conf_set(struct conf *conf, const char *name, const char *value, const char *why_unknown,
             struct error *error)
{
    struct arena *arena = conf->names.arena;
    char key[NAME_LIMIT];
    if (!make_key(key, NULL, name))
        return fail(error, "the name is longer than the limit of %d bytes", NAME_LIMIT - 1);
    struct macro macro = {.name = arena_strdup(arena, name), .why_unknown = why_unknown};
    struct text text = {.arena = arena};
    struct reference reference;
    while (text.length <= CONF_VALUE_LIMIT && next_reference(arena, value, &reference)) {
        const char *earlier = earlier_value(conf, &macro, &reference);
        const char *kept = earlier != NULL ? reference.start : reference.end;
        text_add_bytes(&text, value, (size_t)(kept - value));
        text_add(&text, or_blank(earlier));
        value = reference.end;
    }
    if (text.length + strlen(value) > CONF_VALUE_LIMIT)
        return fail(error, "the value of %s is longer than the limit of 1 MB", name);
    text_add(&text, value);
    macro.value = text_string(&text);
    const size_t number = index_add(&conf->names, key);
    if (number == NOT_FOUND ||
        (number == conf->count && ARENA_PUSH(arena, conf->macros, conf->count) == NULL))
        return fail_memory(error);
    conf->macros[number] = macro;
    return 0;
}

void conf_note_unread(struct conf *conf, const char *why)
{
    conf->why_incomplete = either(conf->why_incomplete, why);
    for (size_t i = 0; i < conf->count; i++)
        conf->macros[i].why_uncertain = either(conf->macros[i].why_uncertain, why);
}

struct expander {
    const struct conf *conf;
    struct scope scope;
    struct arena *arena;
    struct expansion result;
    int steps;
};

static void expand(struct expander *expander, const char *text, const struct macro *within,
                   int depth, struct text *out);

static void note_unknown(struct expander *expander, const char *why)
{
    expander->result.why_unknown = either(expander->result.why_unknown, why);
}

/* Returns whether the macro is set or has a default. */
static bool expand_name(struct expander *expander, const char *name, const struct macro *within,
                        int depth, struct text *out)
{
    const struct macro *macro = conf_find(expander->conf, expander->scope, name);
    if (macro != NULL && macro == within)
        macro = find(expander->conf, NULL, name);
    if (macro == NULL) {
        note_unknown(expander, expander->conf->why_incomplete);
        expand(expander, or_blank(default_value(name)), NULL, depth + 1, out);
        return default_value(name) != NULL;
    }
    note_unknown(expander, macro->why_unknown);
    expander->result.why_uncertain = either(expander->result.why_uncertain, macro->why_uncertain);
    expand(expander, macro->value, macro, depth + 1, out);
    return true;
}

/* $INT(NAME) or $INT(EXPRESSION). The other functions depend on the host, or on chance. */
static void expand_function(struct expander *expander, const struct reference *reference, int depth,
                            struct text *out)
{
    struct text argument = {.arena = expander->arena};
    struct classad_evaluator evaluator = {0};
    struct error ignored;
    const struct classad_expr *expr = NULL;
    int64_t value = 0;
    if (conf_find(expander->conf, expander->scope, reference->name) != NULL)
        expand_name(expander, reference->name, NULL, depth, &argument);
    else
        expand(expander, reference->name, NULL, depth + 1, &argument);
    if (strcmp(reference->function, "INT") == 0 &&
        classad_parse(expander->arena, text_string(&argument), &expr, &ignored) == 0 &&
        classad_as_integer(classad_eval(&evaluator, expr, NULL, NULL), &value))
        text_printf(out, "%" PRId64, value);
    else
        note_unknown(expander, arena_printf(expander->arena, "$%s(%s) cannot be worked out here",
                                            reference->function, reference->name));
    classad_evaluator_free(&evaluator);
}

static void expand_reference(struct expander *expander, const struct reference *reference,
                             const struct macro *within, int depth, struct text *out)
{
    struct text name = {.arena = expander->arena};
    expand(expander, reference->name, within, depth + 1, &name);
    const size_t before = out->length;
    const bool known = expand_name(expander, text_string(&name), within, depth, out);
    if (out->length == before && reference->fallback != NULL)
        expand(expander, reference->fallback, within, depth + 1, out);
    else if (!known && !expander->conf->is_dump)
        note_unknown(expander, arena_printf(expander->arena, "$(%s) is not set in what was read",
                                            text_string(&name)));
}

static void expand(struct expander *expander, const char *text, const struct macro *within,
                   int depth, struct text *out)
{
    struct reference reference;
    while (next_reference(expander->arena, text, &reference)) {
        if (depth > CONF_DEPTH_LIMIT || ++expander->steps > EXPANSION_STEP_LIMIT ||
            out->length > CONF_VALUE_LIMIT) {
            note_unknown(expander, "its macros refer to each other in a circle, or grow past 1 MB");
            expander->steps = EXPANSION_STEP_LIMIT;
            return;
        }
        text_add_bytes(out, text, (size_t)(reference.start - text));
        if (reference.function[0] != '\0')
            expand_function(expander, &reference, depth, out);
        else
            expand_reference(expander, &reference, within, depth, out);
        text = reference.end;
    }
    text_add(out, text);
}

struct expansion conf_expand(const struct conf *conf, struct scope scope, const char *text)
{
    struct expander expander = {.conf = conf, .scope = scope, .arena = conf->names.arena};
    struct text out = {.arena = expander.arena};
    expand(&expander, text, NULL, 0, &out);
    expander.result.text = trimmed(expander.arena, text_string(&out), out.length);
    return expander.result;
}

struct expansion conf_get(const struct conf *conf, struct scope scope, const char *name)
{
    return conf_expand(conf, scope, arena_printf(conf->names.arena, "$(%s:)", name));
}

bool conf_uses(const struct conf *conf, const char *name)
{
    struct arena *arena = conf->names.arena;
    for (const struct macro *macro = conf->macros; macro < conf->macros + conf->count; macro++) {
        if (strcasestr(macro->value, name) == NULL)
            continue;
        if (strcasestr(macro->name, "_ATTRS") != NULL && lists_word(arena, macro->value, name))
            return true;
        struct reference reference;
        for (const char *rest = macro->value; next_reference(arena, rest, &reference);) {
            if (strcasecmp(reference.name, name) == 0)
                return true;
            rest = reference.start + 1;
        }
    }
    return false;
}
