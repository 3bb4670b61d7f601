#include "tool.h"

#include <string.h>

const char address_variable[] = "address";
const char master_variable[] = "master";

struct command tool_command(const struct applying *applying, const char *name)
{
    struct command command = {.arena = applying->arena};
    command_add(&command, name);
    if (!is_blank(applying->settings->collector))
        command_add(&command, "-pool", applying->settings->collector);
    return command;
}

bool tool_was_denied(const char *problem)
{
    return strstr(problem, "SECMAN:2010") != NULL || strstr(problem, "AUTHENTICATE:") != NULL;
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
