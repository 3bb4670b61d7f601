/* Whether the pool is ready for each of elbowroom's methods, and which to choose. */
#include "checks.h"

#define BIT(need) (1U << (need))

/* The best first. */
static const struct method_needs {
    enum method method;
    unsigned needs;
    const char *snippet;
    const char *why_chosen;
} methods[] = {
    {METHOD_RESERVE, BIT(NEED_SLOTS) | BIT(NEED_CLAUSE), "execute.conf",
     "it evicts nothing, lets short jobs backfill, and lapses by itself"},
    {METHOD_DRAIN, BIT(NEED_SLOTS) | BIT(NEED_RETIREMENT) | BIT(NEED_KEPT_ROOM), "execute.conf",
     "it is ready now, and reserve, which wastes less, needs execute.conf first"},
    {METHOD_DEFRAG, BIT(NEED_SLOTS) | BIT(NEED_RETIREMENT) | BIT(NEED_KEPT_ROOM) | BIT(NEED_DAEMON),
     "central-manager.conf", NULL},
};

static const char *const need_words[NEED_COUNT] = {
    [NEED_SLOTS] = "the slots",
    [NEED_CLAUSE] = "execute.conf",
    [NEED_KEPT_ROOM] = "START",
    [NEED_RETIREMENT] = "retirement time",
    [NEED_DAEMON] = "condor_defrag's knobs",
};

static enum level judge(struct advice *advice, const struct method_needs *method_needs)
{
    struct text missing = {.arena = advice->arena}, unseen = missing, text = missing;
    for (enum need need = 0; need < NEED_COUNT; need++) {
        const struct need_state *need_state = &advice->needs[need];
        /* Static slots here and there do not keep the other machines from being used. */
        if ((method_needs->needs & BIT(need)) == 0 || (need == NEED_SLOTS && need_state->met))
            continue;
        if (need_state->lack != NULL)
            text_printf(&missing, "%s%s%s%s", missing.length > 0 ? "; " : "", need_state->lack,
                        need_state->met ? ", missing on some nodes, such as " : "",
                        need_state->met ? or_blank(need_state->unmet) : "");
        else if (!need_state->met)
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
    remark(advice, NULL,
           (struct remark){level, WORDS(advice, "method-%s", method_words[method_needs->method]),
                           level == LEVEL_READY
                               ? WORDS(advice, "The configuration has all that method = %s needs.",
                                       method_words[method_needs->method])
                               : text_string(&text),
                           .snippet = level == LEVEL_NOT_READY && snippet_helps
                                          ? method_needs->snippet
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
