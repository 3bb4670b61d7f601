/* Whether the pool is ready for each of elbowroom's methods, and which to choose. */
#include "checks.h"

#include "model/startd.h"

#include <string.h>

#define BIT(need) (1U << (need))
#define TO_DRAIN                                                                                   \
    (BIT(NEED_SLOTS) | BIT(NEED_RETIREMENT) | BIT(NEED_KEPT_ROOM) | BIT(NEED_WRITE) |              \
     BIT(NEED_ADMINISTRATOR))

/* The best first. */
static const struct method_needs {
    enum method method;
    unsigned needs;
    const char *snippet;
    const char *why_chosen;
} methods[] = {
    {METHOD_RESERVE, BIT(NEED_SLOTS) | BIT(NEED_CLAUSE) | BIT(NEED_WRITE), "execute.conf",
     "it evicts nothing, lets short jobs backfill, and lapses by itself"},
    {METHOD_DRAIN, TO_DRAIN, "execute.conf",
     "it is ready now, and reserve, which wastes less, needs execute.conf first"},
    {METHOD_DEFRAG, TO_DRAIN | BIT(NEED_DAEMON) | BIT(NEED_CONFIG), "central-manager.conf", NULL},
};

/* Authorisation has none: files seldom show it, and that is not held against them. */
static const char *const need_words[NEED_COUNT] = {
    [NEED_SLOTS] = "the slots",
    [NEED_CLAUSE] = "execute.conf",
    [NEED_KEPT_ROOM] = "START",
    [NEED_RETIREMENT] = "retirement time",
    [NEED_DAEMON] = "condor_defrag's knobs",
};

static void report_refusal(struct advice *advice, const struct daemon *daemon, enum need need,
                           const char *level, const char *text, const char *identity)
{
    note_need(advice, daemon, need, WORDS(advice, "%s authorisation", level));
    const struct method_needs *current = methods;
    while (current->method != advice->inputs->settings->method)
        current++;
    if ((current->needs & BIT(need)) == 0)
        return;
    const char *knob = WORDS(advice, "%sALLOW_%s", need == NEED_CONFIG ? "DEFRAG." : "", level);
    remark(
        advice, daemon,
        (struct remark){
            LEVEL_WARNING, "not-authorised",
            WORDS(advice, "%s, which method = %s needs. With a token, it must have that level too.",
                  text, method_words[current->method]),
            .fix =
                identity == NULL
                    ? NULL
                    : WORDS(advice,
                            "# If this is the identity that elbowroom runs under:\n%s = $(%s) %s\n",
                            knob, knob, identity)});
}

/* Returns whether an ALLOW_ list would take it for that one account, and nobody else. */
static bool is_one_account(const char *identity)
{
    return identity != NULL && strchr(identity, '@') != NULL &&
           strpbrk(identity, "*$,/\\") == NULL && strstr(identity, "unmapped") == NULL;
}

void check_authorisation(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    bool defrag_answered = false;
    for (size_t i = 0; i < inputs->permission_count; i++) {
        const struct permission *asked = &inputs->permissions[i];
        const struct daemon daemon = {.role = asked->role, .where = asked->where, .count = 1};
        const enum need need = asked->role == ROLE_DEFRAG         ? NEED_CONFIG
                               : same_text(asked->level, "WRITE") ? NEED_WRITE
                                                                  : NEED_ADMINISTRATOR;
        const char *identity = is_one_account(asked->identity) ? asked->identity : NULL;
        defrag_answered |= need == NEED_CONFIG;
        if (asked->granted)
            note_need(advice, &daemon, need, NULL);
        else
            report_refusal(advice, &daemon, need, asked->level,
                           WORDS(advice, "This account (%s) is refused %s",
                                 identity != NULL ? identity : "not authenticated", asked->level),
                           identity);
    }
    /* By default nobody has CONFIG. A file that names no administrator leaves that to another. */
    const struct daemon *defrag = inputs_first(inputs, ROLE_DEFRAG);
    if (defrag_answered || !inputs->settings->steer_defrag || !advice->needs[NEED_DAEMON].met ||
        conf_find(defrag->conf, defrag->scope, "ALLOW_ADMINISTRATOR") == NULL)
        return;
    const struct expansion allowed =
        conf_expand(defrag->conf, defrag->scope, "$(ALLOW_CONFIG:)$(ALLOW_CONFIG_DEFRAG:)");
    if (is_blank(allowed.text) && allowed.why_unknown == NULL)
        report_refusal(advice, defrag, NEED_CONFIG, "CONFIG",
                       "ALLOW_CONFIG gives nobody CONFIG on condor_defrag",
                       "condor@$(TRUST_DOMAIN)");
}

static bool is_left_out(const struct machine *machine, enum method method)
{
    bool usable = false, any_excluded = false;
    EACH_SLOT (machine, at) {
        usable |= slot_can_be_cleared(at) && !at->excluded;
        any_excluded |= at->type != SLOT_BACKFILL && at->excluded;
    }
    return !usable || (method != METHOD_RESERVE && any_excluded);
}

static bool is_usable(const struct pool *pool, enum method method)
{
    for (size_t i = 0; i < pool->machine_count; i++) {
        if (!is_left_out(&pool->machines[i], method))
            return true;
    }
    return false;
}

/* Returns the words that limit "ready" to the machines on which room can be made, if need be. */
static const char *exceptions(struct advice *advice, enum method method)
{
    const struct pool *pool = &advice->inputs->pool;
    const char *example = NULL;
    size_t all = 0, left_out = 0;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        all += first_slot(at) == at;
        if (first_slot(at) == at && is_left_out(at, method) && left_out++ == 0)
            example = at->startd;
    }
    if (left_out > 0)
        return WORDS(advice,
                     ", on %zu of the %zu machines. It leaves out the rest, such as %s, for lack "
                     "of a partitionable slot or by the machines setting",
                     all - left_out, all, example);
    const struct need_state *slots = &advice->needs[NEED_SLOTS];
    return slots->lack == NULL
               ? ""
               : WORDS(advice,
                       ", but it leaves out the machines without a partitionable slot, such as %s",
                       or_blank(slots->unmet));
}

static enum level judge(struct advice *advice, const struct method_needs *method_needs)
{
    struct text missing = {.arena = advice->arena}, unseen = missing, text = missing;
    const struct pool *pool = &advice->inputs->pool;
    for (enum need need = 0; need < NEED_COUNT; need++) {
        const struct need_state *need_state = &advice->needs[need];
        /* Static slots here and there do not keep the other machines from being used. */
        if ((method_needs->needs & BIT(need)) == 0 ||
            (need == NEED_SLOTS && need_state->met &&
             (pool->machine_count == 0 || is_usable(pool, method_needs->method))))
            continue;
        if (need == NEED_SLOTS && need_state->met)
            text_add(&missing, "a startd with a partitionable slot, of which the machines setting "
                               "leaves no slot out");
        else if (need_state->lack != NULL)
            text_printf(&missing, "%s%s%s%s", missing.length > 0 ? "; " : "", need_state->lack,
                        need_state->met ? ", missing on some nodes, such as " : "",
                        need_state->met ? or_blank(need_state->unmet) : "");
        else if (!need_state->met && need_words[need] != NULL)
            text_printf(&unseen, "%s%s", unseen.length > 0 ? ", " : "", need_words[need]);
    }
    const enum level level = missing.length > 0  ? LEVEL_NOT_READY
                             : unseen.length > 0 ? LEVEL_NOT_CHECKED
                                                 : LEVEL_READY;
    if (missing.length > 0)
        text_printf(&text, "method = %s needs %s.%s", method_words[method_needs->method],
                    text_string(&missing), unseen.length > 0 ? " " : "");
    if (unseen.length > 0)
        text_printf(&text, "Not seen, so not checked: %s.", text_string(&unseen));
    const bool daemon_lacks = advice->needs[NEED_DAEMON].lack != NULL;
    const bool clause_lacks = advice->needs[NEED_CLAUSE].lack != NULL;
    const bool snippet_helps = method_needs->method == METHOD_DEFRAG ? daemon_lacks : clause_lacks;
    remark(
        advice, NULL,
        (struct remark){level, WORDS(advice, "method-%s", method_words[method_needs->method]),
                        level == LEVEL_READY
                            ? WORDS(advice, "The configuration has all that method = %s needs%s.",
                                    method_words[method_needs->method],
                                    exceptions(advice, method_needs->method))
                            : text_string(&text),
                        .snippet = level == LEVEL_NOT_READY && snippet_helps ? method_needs->snippet
                                                                             : NULL});
    return level;
}

void check_methods(struct advice *advice)
{
    const enum method current = advice->inputs->settings->method;
    const struct method_needs *best = NULL;
    for (const struct method_needs *method_needs = methods;
         method_needs < methods + COUNT_OF(methods); method_needs++) {
        /* Whatever is ready for defrag is ready for drain, which chooses its machines exactly. */
        if (judge(advice, method_needs) == LEVEL_READY && best == NULL &&
            method_needs->why_chosen != NULL)
            best = method_needs;
    }
    const struct method_needs *chosen = best != NULL ? best : methods;
    const char *name = method_words[chosen->method];
    struct remark said = {LEVEL_INFO, "method-choice",
                          .text = WORDS(advice, "Choose %s%s: %s. elbowroom is now set to %s.",
                                        name, best != NULL ? "" : ", once it is ready",
                                        chosen->why_chosen, method_words[current])};
    if (best != NULL && best->method != current) {
        said.fix = WORDS(advice, "[plan]\nmethod = %s\n", name);
        said.paste_on = OUR_SETTINGS;
    }
    remark(advice, NULL, said);
}
