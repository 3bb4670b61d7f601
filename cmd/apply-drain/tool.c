#include "tool.h"

#include <string.h>

const char address_variable[] = "address";
const char master_variable[] = "master";

struct command tool_command(const struct applying *applying, const char *name)
{
    /* Chosen at the first call, which a plan with no action never makes. */
    static const char *collector;
    const struct settings *settings = applying->settings;
    /* If none will do, a startd can still be reached by its address. */
    if (collector == NULL)
        (void)choose_collector(settings->collector, settings->timeout, applying->arena, &collector,
                               &(struct error){0});
    return pool_tool(applying->arena, name, collector);
}

struct reason denial_reason(struct arena *arena, enum denial denial, const char *daemon,
                            const char *level)
{
    if (denial == DENIAL_AUTHENTICATION)
        return REASON(arena, "not-authenticated",
                      "not authorised; %s cannot tell who the account is: the account needs a "
                      "valid token, and that host needs the key that signed it, in "
                      "SEC_PASSWORD_DIRECTORY",
                      daemon);
    return REASON(arena, "not-authorised",
                  "not authorised; the account needs %s on %s: add it to ALLOW_%s there", level,
                  daemon, level);
}

void set_outcome(struct action *action, enum outcome outcome, struct reason cause)
{
    if (action->outcome == OUTCOME_FAILED)
        return;
    action->outcome = outcome;
    action->detail_code = cause.code;
    action->detail = cause.text;
}

static void add_word(struct text *script, const char *word)
{
    /* Told apart by where they are, since a machine may well be called "master". */
    if (word == address_variable || word == master_variable)
        text_printf(script, "\"$%s\"", word);
    else
        text_add(script, command_text(&(struct command){script->arena, &word, 1}));
}

static void add_command(struct text *script, struct command command)
{
    for (size_t i = 0; i < command.count; i++) {
        text_add(script, i > 0 ? " " : "");
        add_word(script, command.words[i]);
    }
}

void script_run(struct text *script, struct command command, const char *input)
{
    text_add(script, script->length > 0 ? "\n" : "");
    if (input != NULL) {
        text_add(script, "printf '%s\\n'");
        for (const char *end = NULL; (end = strchr(input, '\n')) != NULL; input = end + 1) {
            text_add(script, " ");
            add_word(script, arena_strndup(script->arena, input, (size_t)(end - input)));
        }
        text_add(script, " | ");
    }
    add_command(script, command);
}

void script_assign(struct text *script, const char *variable, struct command command)
{
    text_printf(script, "%s%s=$(", script->length > 0 ? "\n" : "", variable);
    add_command(script, command);
    text_add(script, ")");
}
