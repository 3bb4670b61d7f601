#include "config/ini.h"

#include "base/lines.h"
#include "base/text.h"

#include <iniparser.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ENTRY_LIMIT ((size_t)1000) /* iniparser's lines stop at 1,022 bytes */

static int stay_quiet(const char *format, ...)
{
    (void)format;
    return 0;
}

/* Mends or refuses the values that iniparser would shorten without a word. */
static int check_value(const char *line, struct ini_entry *entry, struct arena *arena,
                       struct error *error)
{
    const char *equals = strchr(line, '=');
    const char *value = equals == NULL ? "" : equals + 1 + strspn(equals + 1, " \t");
    if (starts_with(value, "\u201C") || starts_with(value, "\u2018"))
        return fail(error, "%s: the value starts with a curly quote; use a straight one, or none",
                    entry->key);
    if (*value != '"' && *value != '\'') {
        const char *mark = value + strcspn(value, ";#");
        entry->commented = *mark != '\0';
        const bool touches = entry->commented && mark > value && !strchr(" \t", mark[-1]);
        entry->like_list = touches && *mark == ';' && mark[1] != '\0';
        if (touches && !strchr(" \t", mark[1]))
            return fail(error,
                        "%s: %c starts a comment; put a space before it, or put the whole value "
                        "in single quotes",
                        entry->key, *mark);
        return 0;
    }
    const char *close = strchr(value + 1, *value);
    if (close == NULL)
        return fail(error, "%s: the quote is not closed", entry->key);
    if (!strchr(";#", close[1 + strspn(close + 1, " \t")]) ||
        (*value == '"' && memchr(value, '\\', (size_t)(close - value)) != NULL))
        return fail(error,
                    "%s: the value starts with a quote, so part of it would be lost; put all of "
                    "it in single quotes, or an expression in brackets",
                    entry->key);
    /* iniparser 4.2 drops the backslashes between quotes, where 4.1 keeps them. */
    entry->value = arena_strndup(arena, value + 1, (size_t)(close - value - 1));
    return 0;
}

/* Gives iniparser the one line as a file, so that a repeated key cannot hide the first. */
static int parse_line(const char *line, struct ini_entry *entry, struct arena *arena,
                      struct error *error)
{
    const int file = memfd_create("elbowroom.ini", MFD_CLOEXEC);
    if (file < 0)
        return fail_errno(error, "cannot make a file in memory");
    const bool written = dprintf(file, "%s\n", line) > 0;
    dictionary *parsed =
        written ? iniparser_load(arena_printf(arena, "/proc/self/fd/%d", file)) : NULL;
    close(file);
    const bool understood = parsed != NULL && parsed->n == 1;
    if (understood && parsed->val[0] == NULL) {
        entry->section = arena_strdup(arena, parsed->key[0]);
    } else if (understood) {
        entry->key = arena_strdup(arena, parsed->key[0] + strlen(":"));
        entry->value = arena_strdup(arena, iniparser_getstring(parsed, parsed->key[0], ""));
    }
    iniparser_freedict(parsed);
    if (!understood)
        return fail(error, "\"%.60s\" is neither [section] nor name = value", line);
    return entry->key == NULL ? 0 : check_value(line, entry, arena, error);
}

/* Text that was copied from a web page has these, and nobody can see them. */
static char *without_no_break_spaces(char *line)
{
    char *to = line;
    for (const char *from = line; *from != '\0'; from++) {
        const bool no_break = starts_with(from, "\u00A0");
        *to++ = (char)(no_break ? ' ' : *from);
        from += no_break;
    }
    *to = '\0';
    return line;
}

/* Joins lines that end in a backslash, and skips comments. Returns as lines_next does. */
static int next_entry(struct lines *lines, struct text *joined, long *first, struct error *error)
{
    int got = 0;
    text_clear(joined);
    while ((got = lines_next(lines, error)) > 0) {
        char *line = trim(without_no_break_spaces(lines->line));
        if (strchr(line, '\r') != NULL)
            return fail_at(lines, error, "lines end in CR alone; save the file with LF or CRLF");
        if (joined->length == 0)
            *first = lines->number;
        if (line[0] == '[' && joined->length == 0) {
            line[strcspn(line, ";#")] = '\0';
            line = trim(line);
        }
        if (line[0] == ';' || line[0] == '#' || (line[0] == '\0' && joined->length == 0))
            continue;
        const size_t length = strlen(line);
        const bool continued = length > 0 && line[length - 1] == '\\';
        if (joined->length + length > ENTRY_LIMIT)
            return fail_at(lines, error, "the setting is longer than the limit of %zu bytes",
                           ENTRY_LIMIT);
        if (continued)
            line[length - 1] = ' ';
        text_add(joined, line);
        if (!continued)
            return 1;
    }
    return got < 0 ? -1 : joined->length > 0;
}

static int read_entries(struct lines *lines, ini_visit visit, void *context, struct arena *arena,
                        struct error *error)
{
    struct text joined = {.arena = arena};
    struct ini_entry entry = {.section = ""};
    int got = 0;
    while ((got = next_entry(lines, &joined, &entry.line, error)) > 0) {
        if (parse_line(text_string(&joined), &entry, arena, error) < 0 ||
            visit(context, &entry, error) < 0)
            return fail_in(error, "%s:%ld", lines->name, entry.line);
        entry = (struct ini_entry){.section = entry.section};
    }
    return got < 0 ? -1 : arena_check(arena, error);
}

int ini_read(const char *path, ini_visit visit, void *context, struct arena *arena,
             struct error *error)
{
    struct lines lines;
    iniparser_set_error_callback(stay_quiet);
    int result = lines_open(&lines, path, error);
    if (result == 0)
        result = read_entries(&lines, visit, context, arena, error);
    lines_close(&lines);
    return result;
}
