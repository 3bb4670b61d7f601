/* Whether the pool is ready for each of elbowroom's methods, and which to choose. */
#include "checks.h"

#include "model/startd.h"

static const struct {
    const char *unseen; /* what was not seen, if no check has spoken of the need */
    const char *snippet;
} need_words[NEED_COUNT] = {
    [NEED_SLOTS] = {"the slots", NULL},
    [NEED_CLAUSE] = {"execute.conf", "execute.conf"},
    [NEED_DAEMON] = {"condor_defrag's knobs", "central-manager.conf"},
};

static bool method_needs(const struct advice *advice, enum method method, enum need need)
{
    const bool needs[NEED_COUNT] = {
        [NEED_SLOTS] = true,
        [NEED_CLAUSE] = method == METHOD_RESERVE || !advice->inputs->settings->evict,
        [NEED_CLOSING_CLAIMS] = method == METHOD_RESERVE,
        [NEED_DAEMON] = method == METHOD_DEFRAG,
    };
    return needs[need];
}

/* The needs that no one daemon shows. */
static void note_needs_of_pool(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    const struct daemon *manager = inputs_first(inputs, ROLE_NEGOTIATOR);
    if (manager != NULL && !manager->fragment && inputs_first(inputs, ROLE_DEFRAG) == NULL)
        note_need(advice, manager, NEED_DAEMON,
                  "central-manager.conf (DEFRAG is not in DAEMON_LIST)");
    size_t partitionable = 0, usable = 0;
    for (size_t i = 0; i < inputs->pool.machine_count; i++) {
        const struct machine *machine = &inputs->pool.machines[i];
        partitionable += slot_can_be_cleared(machine);
        usable += slot_can_be_cleared(machine) && !machine->excluded;
    }
    if (partitionable > 0 && usable == 0)
        advice->needs[NEED_SLOTS] =
            (struct need_state){.lack = "a partitionable slot that the machines setting lets in"};
}

static const char *ready_text(struct advice *advice, enum method method)
{
    const struct need_state *slots = &advice->needs[NEED_SLOTS];
    const struct need_state *drain = &advice->needs[NEED_HARMLESS_DRAIN];
    struct text text = {.arena = advice->arena};
    text_printf(&text, "The configuration has all that method = %s needs, authorisation aside.",
                method_words[method]);
    if (slots->lack != NULL)
        text_printf(&text, " It leaves out static slots (%s).", slots->unmet);
    if (method != METHOD_RESERVE && !advice->inputs->settings->evict && drain->lack != NULL)
        text_printf(&text, " It only reserves, and does not drain, where %s (%s).", drain->lack,
                    drain->unmet);
    return text_string(&text);
}

static enum level judge(struct advice *advice, enum method method)
{
    struct text missing = {.arena = advice->arena}, unseen = missing;
    const char *name = method_words[method];
    struct remark said = {LEVEL_READY, WORDS(advice, "method-%s", name),
                          .text = ready_text(advice, method)};
    for (enum need need = 0; need < NEED_COUNT; need++) {
        const struct need_state *state = &advice->needs[need];
        /* Static slots here and there do not keep the other machines from being used. */
        if (!method_needs(advice, method, need) || (need == NEED_SLOTS && state->met))
            continue;
        if (state->lack != NULL) {
            text_printf(&missing, "%s%s%s%s", missing.length > 0 ? "; " : "", state->lack,
                        state->met ? ", missing on some nodes, such as " : "",
                        state->met ? state->unmet : "");
            said.snippet = need_words[need].snippet;
        } else if (!state->met && need_words[need].unseen != NULL) {
            text_printf(&unseen, "%s%s", unseen.length > 0 ? ", " : "", need_words[need].unseen);
        }
    }
    if (missing.length > 0) {
        said.level = LEVEL_NOT_READY;
        said.text = WORDS(advice, "method = %s needs %s.", name, text_string(&missing));
    } else if (unseen.length > 0) {
        said.level = LEVEL_NOT_CHECKED;
        said.text = WORDS(advice, "Not seen, so not checked: %s.", text_string(&unseen));
    }
    remark(advice, NULL, said);
    return said.level;
}

void check_methods(struct advice *advice)
{
    note_needs_of_pool(advice);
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
