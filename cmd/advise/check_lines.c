/* Lines that HTCondor passes over or cannot read. None gets a fix: it could replace a policy. */
#include "checks.h"

#include "sample.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* A shorter name is one letter away from too many good ones: START from STARTD. */
#define SHORTEST_WATCHED 7
#define TWO_TYPOS_FROM 12

/* Watched besides the knobs that the checks read. */
static const char *const also_watched[] = {"DAEMON_LIST", "NUM_SLOTS_TYPE_N", "SLOT_TYPE_N",
                                           "SLOT_TYPE_N_PARTITIONABLE"};

/* Returns it in upper case, without the `skipped` character, and with N for a number. */
static const char *folded(struct arena *arena, const char *name, char skipped)
{
    struct text text = {.arena = arena};
    for (; *name != '\0'; name++) {
        const char letter =
            isdigit((unsigned char)*name) ? 'N' : (char)toupper((unsigned char)*name);
        if (letter != skipped &&
            (!isdigit((unsigned char)name[0]) || !isdigit((unsigned char)name[1])))
            text_add_bytes(&text, &letter, 1);
    }
    return text_string(&text);
}

/* Returns the knob that `typed` nearly is, or NULL. */
static const char *meant_by(struct arena *arena, const char *typed)
{
    if (same_text(typed, "DEFRAG_SCHEDULE")) /* many examples set it */
        return knob_types[KNOB_DEFRAG_SCHEDULE].name;
    if (fnmatch("+([A-Z])+([0-9])_*", typed, FNM_EXTMATCH) == 0) /* DEFRAG2_NAME: a second daemon */
        return NULL;
    const char *nearest = NULL;
    const char *exact = folded(arena, typed, ' '), *bare = folded(arena, typed, '_');
    for (size_t i = 0; i < KNOB_COUNT + COUNT_OF(also_watched); i++) {
        const char *name = i < KNOB_COUNT ? knob_types[i].name : also_watched[i - KNOB_COUNT];
        const size_t typos = edit_distance(bare, folded(arena, name, '_'));
        if (strcasecmp(exact, name) == 0)
            return NULL;
        if (strlen(name) >= SHORTEST_WATCHED && typos <= (strlen(name) < TWO_TYPOS_FROM ? 1 : 2))
            nearest = name;
    }
    return nearest;
}

void check_spelling(struct advice *advice, const struct daemon *host)
{
    const struct conf *conf = host->conf;
    struct arena *scratch = &advice->inputs->slots.scratch;
    for (size_t i = 0; i < conf->count; i++) {
        arena_reset(scratch);
        const char *typed = conf->names.entries[i].key, *dot = strrchr(typed, '.');
        const char *meant = meant_by(scratch, dot != NULL ? dot + 1 : typed);
        if (meant != NULL && !is_blank(conf->macros[i].value) && !conf_uses(conf, typed))
            remark(advice, host,
                   (struct remark){LEVEL_WARNING,
                                   .text = WORDS(advice,
                                                 "%s is not a knob, and no other line uses it, so "
                                                 "it has no effect. It looks like %s.",
                                                 typed, meant)});
    }
    if (conf->why_incomplete != NULL)
        not_checked(advice, host,
                    WORDS(advice, "Some lines were not read: %s.", conf->why_incomplete));
}

/* One file often serves every host, and execute.conf adds to a value that it finds. */
static bool reaches_its_daemon(const struct inputs *inputs, enum knob knob, const char *value)
{
    EACH_DAEMON (inputs, daemon) {
        const struct macro *macro = conf_find(daemon->conf, daemon->scope, knob_types[knob].name);
        if (daemon->role == knob_types[knob].role && macro != NULL &&
            strstr(macro->value, value) != NULL)
            return true;
    }
    return false;
}

void check_hosts_knobs(struct advice *advice, const struct daemon *host)
{
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        const struct knob_type *type = &knob_types[knob];
        if ((host->lacks & ROLE_BIT(type->role)) == 0 || is_default(host, knob) ||
            reaches_its_daemon(advice->inputs, knob,
                               conf_find(host->conf, host->scope, type->name)->value))
            continue;
        /* A host that was not seen may have the same line. */
        const bool sure = inputs_first(advice->inputs, type->role) != NULL ||
                          (knob == KNOB_DEFRAG_RATE && drains_by_itself(advice, host));
        remark(advice, host,
               (struct remark){sure ? LEVEL_WARNING : LEVEL_INFO,
                               .text = WORDS(advice,
                                             "%s has no effect here: only %s reads it, and "
                                             "DAEMON_LIST does not start %s. It counts on %s.",
                                             type->name, roles[type->role].program,
                                             roles[type->role].subsystem, roles[type->role].host)});
    }
}

/* Returns what is wrong with a value, or NULL. */
static const char *fault_in(struct advice *advice, enum knob knob, const char *text)
{
    const struct classad_expr *expr = NULL;
    struct error error;
    double number = 0;
    if (knob_types[knob].kind == KNOB_IS_NUMBER && !as_number(advice, text, &number))
        return "neither a number nor true or false";
    if (knob_types[knob].kind == KNOB_IS_EXPRESSION &&
        classad_parse(advice->arena, text, &expr, &error) < 0)
        return WORDS(advice, "no ClassAd expression (%s)", error.message);
    if (expr != NULL && text[0] == '"' && !mentions(expr, "*"))
        return "a string, not an expression";
    if (knob == KNOB_DEFRAG_SCHEDULE && !lists_word(advice->arena, "graceful quick fast", text))
        return "not graceful, quick or fast";
    return NULL;
}

/* The mistakes that are hard to see, or right in other kinds of config file. */
static const char *likely_cause(const char *value)
{
    for (const char *byte = value; *byte != '\0'; byte++) {
        if (!isascii((unsigned char)*byte))
            return " It has a character that is not ASCII, such as a no-break space.";
    }
    return strchr(value, '#') != NULL ? " A comment needs a line of its own." : "";
}

void check_values(struct advice *advice, const struct daemon *daemon)
{
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        const char *name = knob_name(daemon, knob);
        const struct expansion value = conf_get(daemon->conf, daemon->scope, name);
        if (knob_types[knob].role != daemon->role || value.why_unknown != NULL ||
            is_blank(value.text) || fault_in(advice, knob, value.text) == NULL)
            continue;
        remark(advice, daemon,
               (struct remark){
                   LEVEL_ERROR,
                   .text = WORDS(advice,
                                 "%s is `%.200s`, which is %s, so %s cannot use it and may not "
                                 "start.%s",
                                 name, value.text, fault_in(advice, knob, value.text),
                                 roles[daemon->role].program, likely_cause(value.text))});
    }
}
