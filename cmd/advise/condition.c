#include "condition.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A file does not say which HTCondor reads it. It is taken to be this one or later. */
#define OLDEST_MAJOR_VERSION 9

/* Macros that HTCondor itself sets, differently from host to host. */
#define DETECTED                                                                                   \
    "@(DETECTED_*|*HOSTNAME|IP*_ADDRESS|OPSYS*|ARCH|UNAME_*|CONDOR_*|Is*|LOCALNAME|SUBSYSTEM|"     \
    "*_DIR|LOG|SPOOL|EXECUTE|LIBEXEC|BIN|SBIN|NUM_CPUS|MEMORY)"

static struct answer is_defined(const struct conf *conf, const char *name)
{
    if (name[0] == '\0')
        return (struct answer){.holds = false};
    if (conf_find(conf, (struct scope){0}, name) == NULL &&
        (strchr(name, ' ') != NULL || fnmatch(DETECTED, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0))
        return (struct answer){
            .why_unknown =
                arena_printf(conf->names.arena, "only the host knows if %s is defined", name)};
    const struct macro *macro = conf_find(conf, (struct scope){0}, name);
    if (macro != NULL)
        return (struct answer){macro->value[0] != '\0', macro->why_unknown};
    const struct expansion by_default = conf_get(conf, (struct scope){0}, name);
    return (struct answer){by_default.text[0] != '\0', by_default.why_unknown};
}

static struct answer is_version(const char *comparison)
{
    const long major = strtol(comparison + strspn(comparison, "<>=! \t"), NULL, 10);
    if (major <= 0 || major >= OLDEST_MAJOR_VERSION)
        return (struct answer){.why_unknown = "it depends on HTCondor's version"};
    return (struct answer){.holds = comparison[0] == '>' || comparison[0] == '!'};
}

static const char *after(const char *text, const char *word)
{
    const size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 ? text + length + strspn(text + length, " \t")
                                                : NULL;
}

int condition_answer(const struct conf *conf, const char *condition, struct answer *answer,
                     struct error *error)
{
    struct arena *arena = conf->names.arena;
    const struct expansion expanded = conf_expand(conf, (struct scope){0}, condition);
    const bool negated = expanded.text[0] == '!';
    const char *text = negated ? after(expanded.text, "!") : expanded.text;
    char *end = NULL;
    const double number = strtod(text, &end);
    if (expanded.why_unknown != NULL)
        *answer = (struct answer){.why_unknown = expanded.why_unknown};
    else if (after(text, "defined") != NULL)
        *answer = is_defined(conf, after(text, "defined"));
    else if (after(text, "version") != NULL)
        *answer = is_version(after(text, "version"));
    else if (lists_word(arena, "true yes t false no f", text))
        *answer = (struct answer){.holds = lists_word(arena, "true yes t", text)};
    else if (*end == '\0')
        *answer = (struct answer){.holds = number != 0};
    else
        return fail(error,
                    "HTCondor cannot test \"%.60s\": a condition is true, false, a number, "
                    "\"defined NAME\" or \"version >= X.Y\"",
                    text);
    answer->holds ^= negated;
    return 0;
}
