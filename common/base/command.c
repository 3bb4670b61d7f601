#include "base/child.h"

#include "base/text.h"

#include <string.h>

void command_add_words(struct command *command, const char *const words[])
{
    size_t added = 0;
    while (words[added] != NULL)
        added++;
    /* A new array each time, so that copies of a command can grow apart; it ends with NULL. */
    const char **all = arena_alloc(command->arena, command->count + added + 1, sizeof *all);
    if (all == NULL)
        return;
    for (size_t i = 0; i < command->count + added; i++)
        all[i] = i < command->count ? command->words[i] : words[i - command->count];
    command->words = all;
    command->count += added;
}

static void add_quoted(struct text *text, const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./:@,";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        text_add(text, word);
        return;
    }
    text_add(text, "'");
    for (const char *at = word; *at != '\0'; at++) {
        if (*at == '\'')
            text_add(text, "'\\''");
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, "'");
}

const char *command_text(const struct command *command)
{
    struct text text = {.arena = command->arena};
    for (size_t i = 0; i < command->count; i++) {
        text_add(&text, i > 0 ? " " : "");
        add_quoted(&text, command->words[i]);
    }
    return text_string(&text);
}
