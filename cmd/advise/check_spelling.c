/* Lines that HTCondor passes over in silence, and values that it cannot read. */
#include "checks.h"

#include "sample.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* A shorter name is one letter away from too many good ones: START from STARTD. */
#define SHORTEST_WATCHED 7
#define TWO_TYPOS_FROM 12

/* Knobs of HTCondor's that look like typos. */
#define LOOKALIKES "?(*.)@(NEGOTIATE_ALL_JOBS_IN_CLUSTER|NEGOTIATION_*|WANT_SUSPEND_VM)"

#define CLEARED "# Delete the old line, or blank it like this:\n%s =\n"

/* Watched besides the knobs that the checks read. # stands for a slot type's number. */
static const char *const also_watched[] = {
    "PREEMPTION_RANK",        "WANT_SUSPEND", "PRIORITY_HALFLIFE",
    "GROUP_SORT_EXPR",        "SLOT_WEIGHT",  "DEFRAG_UPDATE_INTERVAL",
    "NUM_SLOTS_TYPE_#",       "SLOT_TYPE_#",  "SLOT_TYPE_#_PARTITIONABLE",
    "ALLOW_PSLOT_PREEMPTION", "DAEMON_LIST",
};

/* Returns it in upper case, and without underscores if `bare`. */
static const char *folded(struct arena *arena, const char *name, bool bare)
{
    struct text text = {.arena = arena};
    for (; *name != '\0'; name++) {
        const char letter = (char)toupper((unsigned char)*name);
        if (!bare || letter != '_')
            text_add_bytes(&text, &letter, 1);
    }
    return text_string(&text);
}

static const char *watched_name(struct arena *arena, size_t number, const char *typed)
{
    const char *name =
        number < KNOB_COUNT ? knob_types[number].name : also_watched[number - KNOB_COUNT];
    const char *mark = strchr(name, '#');
    const char *digits = typed + strcspn(typed, "0123456789");
    if (mark == NULL) /* DEFRAG2_NAME belongs to a second daemon */
        return *digits == '\0' ? name : "";
    return *digits == '\0' ? ""
                           : arena_printf(arena, "%.*s%.*s%s", (int)(mark - name), name,
                                          (int)strspn(digits, "0123456789"), digits, mark + 1);
}

/* Returns the knob that `typed` nearly is, or NULL if it is that very knob or like none. */
static const char *nearest_knob(struct arena *arena, const char *typed)
{
    const char *bare = folded(arena, typed, true);
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < KNOB_COUNT + COUNT_OF(also_watched); i++) {
        const char *name = watched_name(arena, i, typed);
        if (strcasecmp(name, typed) == 0)
            return NULL;
        const size_t typos = edit_distance(bare, folded(arena, name, true));
        if (strlen(name) >= SHORTEST_WATCHED && typos < least &&
            typos <= (strlen(name) >= TWO_TYPOS_FROM ? 2 : 1)) {
            nearest = name;
            least = typos;
        }
    }
    return nearest;
}

/* NEGOCIATOR_ANYTHING, but not NEGOTIATOR2_LOG, which belongs to a second negotiator. */
static const char *with_negotiator(struct arena *arena, const char *typed)
{
    const char *daemon = roles[ROLE_NEGOTIATOR].subsystem;
    const size_t length = strcspn(typed, "_.");
    if (typed[length] == '\0' || starts_with(typed, daemon) ||
        edit_distance(arena_strndup(arena, typed, length), daemon) > 2)
        return typed;
    return arena_printf(arena, "%s%s", daemon, typed + length);
}

static const char *meant_by(struct arena *arena, const char *typed)
{
    if (fnmatch(LOOKALIKES, typed, FNM_EXTMATCH) == 0)
        return NULL;
    const char *mended = with_negotiator(arena, typed);
    const char *dot = strrchr(mended, '.');
    const int prefix = dot != NULL ? (int)(dot - mended + 1) : 0;
    const char *knob = nearest_knob(arena, mended + prefix);
    if (knob != NULL)
        return arena_printf(arena, "%.*s%s", prefix, mended, knob);
    return mended != typed ? mended : NULL;
}

static const char *on_one_line(struct arena *arena, const char *value)
{
    struct text line = {.arena = arena};
    for (; *value != '\0'; value++)
        text_add_bytes(&line, *value == '\n' ? " " : value, 1);
    return text_string(&line);
}

static void report_schedule(struct advice *advice, const struct daemon *host, const char *typed)
{
    remark(advice, host,
           (struct remark){
               LEVEL_WARNING, "defrag-schedule",
               WORDS(advice,
                     "%s is read by nothing, although many examples set it. The knob is "
                     "DEFRAG_DRAINING_SCHEDULE, and only graceful lets jobs finish.",
                     typed),
               .fix = WORDS(advice, "DEFRAG_DRAINING_SCHEDULE = graceful\n" CLEARED, typed)});
}

void check_spelling(struct advice *advice, const struct daemon *host)
{
    const struct conf *conf = host->conf;
    struct arena scratch = {0};
    for (size_t i = 0; i < conf->count; i++) {
        arena_reset(&scratch);
        const struct macro *macro = &conf->macros[i];
        const char *typed = conf->names.entries[i].key;
        const char *dot = strrchr(typed, '.');
        const bool is_schedule = same_text(dot != NULL ? dot + 1 : typed, "DEFRAG_SCHEDULE");
        const char *meant = meant_by(&scratch, typed);
        if ((meant == NULL && !is_schedule) || is_blank(macro->value) || conf_uses(conf, typed))
            continue;
        if (is_schedule) {
            report_schedule(advice, host, typed);
            continue;
        }
        remark(advice, host,
               (struct remark){
                   .level = LEVEL_WARNING,
                   .text = WORDS(advice,
                                 "%s is not a knob, and no other line uses it, so it has no "
                                 "effect. It looks like %s.",
                                 typed, meant),
                   .fix = WORDS(advice, "%s = %s\n" CLEARED, meant,
                                on_one_line(&scratch, macro->value), typed)});
    }
    advice->arena->failed |= scratch.failed;
    arena_free(&scratch);
    if (conf->why_incomplete != NULL)
        not_checked(advice, host,
                    WORDS(advice, "Some lines were not read: %s.", conf->why_incomplete));
}

/* Returns what is wrong with a value, or NULL. */
static const char *fault_in(struct advice *advice, const struct daemon *daemon, enum knob knob,
                            const char *text)
{
    const struct classad_expr *expr = NULL;
    struct error error;
    double number = 0;
    if (knob_types[knob].kind == KNOB_IS_NUMBER && !knob_number(advice, daemon, knob, &number))
        return "neither a number nor true or false";
    if (knob_types[knob].kind == KNOB_IS_EXPRESSION &&
        classad_parse(advice->arena, text, &expr, &error) < 0)
        return WORDS(advice, "no ClassAd expression (%s)", error.message);
    if (expr != NULL && text[0] == '"' && !mentions(expr, "*") &&
        value_of(advice, expr, NULL, NULL).type == CLASSAD_STRING)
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
            return " It has a character that is not ASCII, such as a no-break space or a curly "
                   "quote.";
    }
    if (strchr(value, '#') != NULL)
        return " A comment needs a line of its own.";
    return value[0] == '"' ? " Quotes around a value become part of it." : "";
}

/* Returns whether the knob is only bad because it takes in another bad one, as $(OTHER). */
static bool inherits_fault(const struct daemon *daemon, const char *const bad[], enum knob knob)
{
    for (enum knob other = 0; other < KNOB_COUNT; other++) {
        if (other == knob || bad[other] == NULL || strstr(bad[knob], bad[other]) == NULL)
            continue;
        if (conf_find(daemon->conf, daemon->scope, knob_types[knob].name) == NULL ||
            (conf_uses(daemon->conf, knob_types[other].name) &&
             (other < knob || !same_text(bad[knob], bad[other]))))
            return true;
    }
    return false;
}

void check_values(struct advice *advice, const struct daemon *daemon)
{
    const char *faults[KNOB_COUNT] = {0}, *bad[KNOB_COUNT] = {0};
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        const struct knob_type *type = &knob_types[knob];
        const struct expansion value = conf_get(daemon->conf, daemon->scope, type->name);
        if (type->role == daemon->role && value.why_unknown == NULL && !is_blank(value.text))
            faults[knob] = fault_in(advice, daemon, knob, value.text);
        bad[knob] = faults[knob] != NULL ? value.text : NULL;
    }
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        const struct knob_type *type = &knob_types[knob];
        if (bad[knob] != NULL && !inherits_fault(daemon, bad, knob))
            remark(advice, daemon,
                   (struct remark){
                       .level = LEVEL_ERROR,
                       .text = WORDS(
                           advice,
                           "%s is `%.200s`, which is %s, so %s cannot use it and may not start.%s "
                           "Mend it where it is set: the line below only goes back to the default.",
                           type->name, bad[knob], faults[knob], roles[daemon->role].program,
                           likely_cause(bad[knob])),
                       .fix = knob_line(advice, daemon, knob, type->by_default)});
    }
}
