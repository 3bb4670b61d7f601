/* Lines that HTCondor passes over in silence. */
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

/* Offered only for a name whose sole typo is in the word NEGOTIATOR. */
static const char negotiator_knobs[] =
    "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION NEGOTIATOR_CONSIDER_EARLY_PREEMPTION "
    "NEGOTIATOR_CYCLE_DELAY "
    "NEGOTIATOR_DEBUG NEGOTIATOR_IGNORE_USER_PRIORITIES NEGOTIATOR_INFORM_STARTD "
    "NEGOTIATOR_JOB_CONSTRAINT "
    "NEGOTIATOR_MATCH_EXPRS NEGOTIATOR_MATCHLIST_CACHING NEGOTIATOR_MAX_TIME_PER_CYCLE "
    "NEGOTIATOR_MAX_TIME_PER_SCHEDD "
    "NEGOTIATOR_MAX_TIME_PER_SUBMITTER NEGOTIATOR_MIN_INTERVAL NEGOTIATOR_SLOT_CONSTRAINT "
    "NEGOTIATOR_TIMEOUT "
    "NEGOTIATOR_UPDATE_AFTER_CYCLE NEGOTIATOR_UPDATE_INTERVAL NEGOTIATOR_USE_SLOT_WEIGHTS";

/* Returns it in upper case, and without underscores. */
static const char *folded(struct arena *arena, const char *name)
{
    struct text text = {.arena = arena};
    for (; *name != '\0'; name++) {
        const char letter = (char)toupper((unsigned char)*name);
        if (letter != '_')
            text_add_bytes(&text, &letter, 1);
    }
    return text_string(&text);
}

/* As NEGOTIATOR_JOB_POST_RANK has of NEGOTIATOR_POST_JOB_RANK. */
static bool has_same_words(struct arena *arena, const char *typed, const char *name)
{
    bool same = strlen(typed) == strlen(name);
    for (const char *word; same && (word = list_next(arena, &name, "_")) != NULL;)
        same = list_has(typed, "_", word);
    return same;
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

/* Returns the knob that `typed` is or nearly is, or NULL. */
static const char *nearest_knob(struct arena *arena, const char *typed)
{
    const char *bare = folded(arena, typed);
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < KNOB_COUNT + COUNT_OF(also_watched); i++) {
        const char *name = watched_name(arena, i, typed);
        if (strcasecmp(name, typed) == 0)
            return typed;
        const size_t typos =
            has_same_words(arena, typed, name) ? 1 : edit_distance(bare, folded(arena, name));
        if (strlen(name) >= SHORTEST_WATCHED && typos < least &&
            typos <= (strlen(name) >= TWO_TYPOS_FROM ? 2 : 1)) {
            nearest = name;
            least = typos;
        }
    }
    return nearest == NULL && list_has(negotiator_knobs, " ", typed) ? typed : nearest;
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

/* Returns NULL if it has no typo, and "" if it has one but is like no knob that is known here. */
static const char *meant_by(struct arena *arena, const char *typed)
{
    if (fnmatch(LOOKALIKES, typed, FNM_EXTMATCH) == 0)
        return NULL;
    const char *mended = with_negotiator(arena, typed);
    const char *dot = strrchr(mended, '.');
    const int prefix = dot != NULL ? (int)(dot - mended + 1) : 0;
    const char *knob = nearest_knob(arena, mended + prefix);
    if (knob == NULL)
        return mended != typed ? "" : NULL;
    const char *meant = arena_printf(arena, "%.*s%s", prefix, mended, knob);
    return same_text(meant, typed) ? NULL : meant;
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

/* Returns why the line should not simply be given its right name, or NULL. */
static const char *harm_in(struct advice *advice, const struct daemon *host, const char *meant,
                           const char *value)
{
    const char *dot = strrchr(meant, '.');
    const struct macro line = {.name = dot != NULL ? dot + 1 : meant, .value = value};
    const struct macro *set = conf_find(host->conf, (struct scope){0}, line.name);
    const struct classad_expr *expr = set != NULL ? parsed(advice, set->value) : NULL;
    const bool is_policy = set != NULL && !is_blank(set->value) &&
                           strcasecmp(set->value, or_blank(default_value(line.name))) != 0 &&
                           (expr == NULL || mentions(expr, "*"));
    if (is_policy ||
        (same_text(line.name, knob_types[KNOB_RETIREMENT].name) && !is_default(host, KNOB_PREEMPT)))
        return "It would replace a policy that other lines set";
    const char *raised = finding_raised_by(advice, host->conf, &line);
    return raised != NULL ? WORDS(advice, "It would bring the finding %s", raised) : NULL;
}

static void report_typo(struct advice *advice, const struct daemon *host, const char *typed,
                        const char *meant, const char *value)
{
    struct text text = {.arena = advice->arena}, fix = text;
    text_printf(&text, "%s is not a knob, and no other line uses it, so it has no effect. ", typed);
    if (is_blank(meant)) {
        text_add(&text, "Its first word looks like NEGOTIATOR.");
    } else {
        const char *harm = harm_in(advice, host, meant, value);
        text_printf(&text, "It looks like %s.", meant);
        if (harm != NULL)
            text_printf(&fix, "# %s, so this line is left as a comment:\n#", harm);
        text_printf(&fix, "%s = %s\n", meant, value);
    }
    text_printf(&fix, CLEARED, typed);
    remark(advice, host,
           (struct remark){
               .level = LEVEL_WARNING, .text = text_string(&text), .fix = text_string(&fix)});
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
        if (is_schedule)
            report_schedule(advice, host, typed);
        else
            report_typo(advice, host, typed, meant, on_one_line(advice->arena, macro->value));
    }
    advice->arena->failed |= scratch.failed;
    arena_free(&scratch);
    if (conf->why_incomplete != NULL)
        not_checked(advice, host,
                    WORDS(advice, "Some lines were not read: %s.", conf->why_incomplete));
}
