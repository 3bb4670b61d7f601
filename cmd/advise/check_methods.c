/* Whether the pool is ready for each of elbowroom's methods, and which to choose. */
#include "checks.h"

#include "model/startd.h"
#include "reservation/clearing.h"

/* Authorisation has none: files seldom show it, and that is not held against them. */
static const char *const need_words[NEED_COUNT] = {
    [NEED_SLOTS] = "the slots",
    [NEED_CLAUSE] = "execute.conf",
    [NEED_DAEMON] = "condor_defrag's knobs",
};

bool method_needs(const struct advice *advice, enum method method, enum need need)
{
    const bool needs[NEED_COUNT] = {
        [NEED_SLOTS] = true,
        [NEED_WRITE] = true,
        [NEED_CLAUSE] = method == METHOD_RESERVE || !advice->inputs->settings->evict,
        [NEED_CLOSING_CLAIMS] = method == METHOD_RESERVE,
        [NEED_ADMINISTRATOR] = method != METHOD_RESERVE,
        [NEED_DAEMON] = method == METHOD_DEFRAG,
        [NEED_CONFIG] = method == METHOD_DEFRAG,
    };
    return needs[need];
}

/* A drain covers the whole startd, and so needs all of its slots. */
static bool is_left_out(const struct machine *machine, const struct settings *settings)
{
    bool usable = false, any_excluded = false, drained = false;
    EACH_SLOT (machine, at) {
        usable |= slot_can_be_cleared(at) && !at->excluded;
        any_excluded |= at->type != SLOT_BACKFILL && at->excluded;
        drained |= slot_can_be_cleared(at) && method_on(at, settings) != METHOD_RESERVE;
    }
    return !usable || (drained && any_excluded);
}

/* Returns the words that limit "ready" to some machines, if need be; NULL if none is left. */
static const char *exceptions(struct advice *advice, enum method method)
{
    const struct pool *pool = &advice->inputs->pool;
    struct settings settings = *advice->inputs->settings;
    const char *example = NULL;
    size_t all = 0, left_out = 0;
    settings.method = method;
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        all += first_slot(at) == at;
        if (first_slot(at) == at && is_left_out(at, &settings) && left_out++ == 0)
            example = at->startd;
    }
    if (left_out > 0 && left_out == all)
        return NULL;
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

static enum level judge(struct advice *advice, enum method method)
{
    struct text missing = {.arena = advice->arena}, unseen = missing, text = missing;
    const char *name = method_words[method], *except = exceptions(advice, method), *snippet = NULL;
    for (enum need need = 0; need < NEED_COUNT; need++) {
        const struct need_state *state = &advice->needs[need];
        /* Static slots here and there do not keep the other machines from being used. */
        if (!method_needs(advice, method, need) ||
            (need == NEED_SLOTS && state->met && except != NULL))
            continue;
        if (need == NEED_SLOTS && state->met)
            text_add(&missing, "a startd with a partitionable slot, of which the machines setting "
                               "leaves no slot out");
        else if (state->lack != NULL)
            text_printf(&missing, "%s%s%s%s", missing.length > 0 ? "; " : "", state->lack,
                        state->met ? ", missing on some nodes, such as " : "",
                        state->met ? or_blank(state->unmet) : "");
        else if (!state->met && need_words[need] != NULL)
            text_printf(&unseen, "%s%s", unseen.length > 0 ? ", " : "", need_words[need]);
        if (state->lack != NULL && (need == NEED_CLAUSE || need == NEED_DAEMON))
            snippet = need == NEED_CLAUSE ? "execute.conf" : "central-manager.conf";
    }
    const enum level level = missing.length > 0  ? LEVEL_NOT_READY
                             : unseen.length > 0 ? LEVEL_NOT_CHECKED
                                                 : LEVEL_READY;
    const struct need_state *drain = &advice->needs[NEED_HARMLESS_DRAIN];
    if (missing.length > 0)
        text_printf(&text, "method = %s needs %s.%s", name, text_string(&missing),
                    unseen.length > 0 ? " " : "");
    if (unseen.length > 0)
        text_printf(&text, "Not seen, so not checked: %s.", text_string(&unseen));
    if (level == LEVEL_READY)
        text_printf(&text, "The configuration has all that method = %s needs%s.", name,
                    or_blank(except));
    if (level == LEVEL_READY && method != METHOD_RESERVE && !advice->inputs->settings->evict &&
        drain->lack != NULL)
        text_printf(&text, " It only reserves, and does not drain, where %s (%s).", drain->lack,
                    drain->unmet);
    remark(advice, NULL,
           (struct remark){level, WORDS(advice, "method-%s", name), text_string(&text),
                           .snippet = snippet});
    return level;
}

void check_methods(struct advice *advice)
{
    const enum method current = advice->inputs->settings->method;
    const bool ready = judge(advice, METHOD_RESERVE) == LEVEL_READY;
    judge(advice, METHOD_DRAIN);
    judge(advice, METHOD_DEFRAG);
    struct remark said = {LEVEL_INFO, "method-choice",
                          .text =
                              WORDS(advice,
                                    "Choose reserve%s: it evicts nothing, lets short jobs "
                                    "backfill, and lapses by itself. elbowroom is now set to %s.",
                                    ready ? "" : ", once it is ready", method_words[current])};
    if (ready && current != METHOD_RESERVE) {
        said.fix = "[plan]\nmethod = reserve\n";
        said.paste_on = OUR_SETTINGS;
    }
    remark(advice, NULL, said);
}
