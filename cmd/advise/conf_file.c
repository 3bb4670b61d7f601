#include "conf_file.h"

#include "condition.h"
#include "templates.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_LIMIT 1000

struct branch {
    bool on;      /* the current lines count, or may */
    bool settled; /* no later branch can count */
    const char *why_unknown;
    long line;
};

/* What the files of one host share. */
struct source {
    struct conf *conf;
    int depth, files;
};

struct reader {
    struct source *source;
    struct arena *arena;
    struct lines *lines;
    long line;                                    /* where the current statement began */
    struct branch branches[CONF_DEPTH_LIMIT + 1]; /* the first is the file itself */
    struct branch *branch;
};

static int read_path(struct source *source, const char *path, const char *why_unknown,
                     struct error *error);

static const char *here(const struct reader *reader, const char *what)
{
    return arena_printf(reader->arena, "%s:%ld: %s", reader->lines->name, reader->line, what);
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t");
}

static int read_comment(struct reader *reader, const char *line, struct error *error)
{
    struct conf *conf = reader->source->conf;
    if (starts_with(line, "# Configuration from machine: ") ||
        (starts_with(line, "# Configuration from ") && strstr(line, " <") != NULL)) {
        if (conf->is_dump)
            return fail_at(reader->lines, error, "a second dump begins; give each its own --dump");
        conf->is_dump = true;
    }
    if (conf->is_dump && starts_with(line, "# Parameters with names that match"))
        conf->why_incomplete =
            arena_printf(reader->arena, "%s is a dump of some knobs only", reader->lines->name);
    return 0;
}

/* Joins continued lines and drops comments. Returns as lines_next does. */
static int next_statement(struct reader *reader, struct text *statement, struct error *error)
{
    struct lines *lines = reader->lines;
    bool continued = false;
    text_clear(statement);
    for (int got; (got = lines_next(lines, error)) != 0;) {
        if (got < 0)
            return -1;
        const char *line = trim(lines->line);
        if (strchr(line, '\r') != NULL)
            return fail_at(lines, error, "a line ends in CR alone; save the file with LF or CRLF");
        if (!continued && (line[0] == '#' || line[0] == '\0')) {
            if (read_comment(reader, line, error) < 0)
                return -1;
            continue;
        }
        if (!continued)
            reader->line = lines->number;
        /* Of a comment within a value HTCondor keeps the last character, backslash or not. */
        if (line[0] == '#')
            line += strlen(line) - 1;
        const size_t length = strlen(line);
        continued = length > 0 && line[length - 1] == '\\';
        text_add_bytes(statement, line, length - continued);
        if (statement->length > CONF_VALUE_LIMIT)
            return fail_at(lines, error, "the line is longer than the limit of 1 MB");
        if (!continued)
            return 1;
    }
    return continued;
}

static int assign(struct reader *reader, const char *name, const char *value, struct error *error)
{
    struct conf *conf = reader->source->conf;
    const char *why_unknown = reader->branch->why_unknown;
    if (!reader->branch->on)
        return 0;
    const struct expansion expanded = conf_expand(conf, (struct scope){0}, name);
    if (expanded.why_unknown != NULL) {
        conf_note_unread(conf, here(reader, expanded.why_unknown));
        return 0;
    }
    return conf_set(conf, expanded.text, trimmed(reader->arena, value, strlen(value)), why_unknown,
                    error);
}

/* NAME @=TAG, up to the line @TAG. */
static int read_block(struct reader *reader, const char *name, const char *tag, struct error *error)
{
    const char *end = arena_printf(reader->arena, "@%s", tag);
    const long first = reader->line;
    struct text value = {.arena = reader->arena};
    struct text statement = {.arena = reader->arena};
    int got;
    while ((got = next_statement(reader, &statement, error)) > 0 &&
           !same_text(text_string(&statement), end))
        text_printf(&value, "%s\n", text_string(&statement));
    reader->line = first;
    if (got == 0)
        return fail(error, "%s @=%s has no closing line %s", name, tag, end);
    return got < 0 ? -1 : assign(reader, name, text_string(&value), error);
}

static int enter_branch(struct reader *reader, const char *condition, struct error *error)
{
    struct branch *branch = reader->branch;
    branch->on = false;
    if (branch->settled)
        return 0;
    struct answer answer = {.holds = true};
    if (condition != NULL && condition_answer(reader->source->conf, condition, &answer, error) < 0)
        return -1;
    if (answer.why_unknown != NULL && branch->why_unknown == NULL)
        branch->why_unknown = here(reader, answer.why_unknown);
    branch->settled = answer.holds && answer.why_unknown == NULL;
    branch->on = answer.holds || answer.why_unknown != NULL;
    return 0;
}

static int read_branch(struct reader *reader, const char *word, const char *rest,
                       struct error *error)
{
    const struct branch *outer = reader->branch;
    if (strcasecmp(word, "if") == 0) {
        if (outer == reader->branches + CONF_DEPTH_LIMIT)
            return fail(error, "\"if\" is nested deeper than the limit of %d", CONF_DEPTH_LIMIT);
        *++reader->branch = (struct branch){
            .settled = !outer->on, .why_unknown = outer->why_unknown, .line = reader->line};
    } else if (outer == reader->branches) {
        return fail(error, "\"%s\" has no \"if\"", word);
    } else if (strcasecmp(word, "endif") == 0) {
        reader->branch--;
        return 0;
    }
    return enter_branch(reader, strcasecmp(word, "else") == 0 ? NULL : rest, error);
}

/* Reads a file or folder that the configuration names, if it is on this host. */
static int follow(struct source *source, const char *path, const char *beside, bool optional,
                  const char *why_unknown, struct error *error)
{
    struct arena *arena = source->conf->names.arena;
    const char *slash = strrchr(beside, '/');
    if (path[0] != '/')
        path = arena_printf(arena, "%.*s%s", slash != NULL ? (int)(slash - beside + 1) : 2,
                            slash != NULL ? beside : "./", path);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && access(path, R_OK) == 0)
        return read_path(source, path, why_unknown, error);
    if (exists || !optional)
        conf_note_unread(source->conf, arena_printf(arena, "%s names %s, which cannot be read here",
                                                    beside, path));
    return 0;
}

/* include [ifexist] [command [into FILE]] : WHAT */
static int read_include(struct reader *reader, const char *options, const char *what,
                        struct error *error)
{
    struct conf *conf = reader->source->conf;
    const struct expansion path = conf_expand(conf, (struct scope){0}, what);
    if (lists_word(reader->arena, options, "command") || fnmatch("*|", path.text, 0) == 0)
        conf_note_unread(conf,
                         here(reader, "it includes a command's output, and no command is run"));
    else if (path.why_unknown != NULL)
        conf_note_unread(conf, here(reader, path.why_unknown));
    else
        return follow(reader->source, path.text, reader->lines->name,
                      lists_word(reader->arena, options, "ifexist"), reader->branch->why_unknown,
                      error);
    return 0;
}

/* WORD [OPTIONS] : WHAT */
static int read_directive(struct reader *reader, const char *word, const char *rest,
                          struct error *error)
{
    const char *colon = strchr(rest, ':');
    const char *options = trimmed(reader->arena, rest, (size_t)(colon - rest));
    const char *what = skip_space(colon + 1);
    if (!reader->branch->on || strcasecmp(word, "warning") == 0)
        return 0;
    if (strcasecmp(word, "include") == 0)
        return read_include(reader, options, what, error);
    if (strcasecmp(word, "use") == 0)
        return use_templates(reader->source->conf, options, what, here(reader, "use"),
                             reader->branch->why_unknown, error);
    return reader->branch->why_unknown != NULL ? 0 : fail(error, "HTCondor stops here: %s", what);
}

static size_t name_length(const char *line)
{
    size_t length = 0;
    for (int depth = 0; line[length] != '\0'; length++) {
        const char letter = line[length];
        if (letter == '$' && line[length + 1] == '(')
            depth++;
        else if (letter == ')' && depth > 0)
            depth--;
        else if (depth == 0 && !isalnum((unsigned char)letter) && strchr("_./", letter) == NULL)
            break;
    }
    return length;
}

static int read_statement(struct reader *reader, const char *line, struct error *error)
{
    const size_t length = name_length(line);
    const char *word = arena_strndup(reader->arena, line, length);
    const char *rest = skip_space(line + length);
    if (line[0] == '\0' || (line[0] == '[' && strchr(line, '=') == NULL))
        return 0;
    if (length > 0 && rest[0] == '=')
        return assign(reader, word, rest + 1, error);
    if (length > 0 && starts_with(rest, "@="))
        return read_block(reader, word, skip_space(rest + 2), error);
    if (lists_word(reader->arena, "if elif else endif", word))
        return read_branch(reader, word, rest, error);
    if (lists_word(reader->arena, "use include error warning", word) && strchr(rest, ':') != NULL)
        return read_directive(reader, word, rest, error);
    if (length > 0 && rest[0] == ':') /* the old form of = */
        return assign(reader, word, rest + 1, error);
    if (!reader->branch->on)
        return 0;
    return fail(error,
                "expected NAME = VALUE but found \"%.60s\"; the file must be HTCondor "
                "configuration, or the output of condor_config_val -dump",
                line);
}

static int read_lines(struct source *source, struct lines *lines, const char *why_unknown,
                      struct error *error)
{
    struct reader reader = {.source = source, .arena = source->conf->names.arena, .lines = lines};
    reader.branch = reader.branches;
    *reader.branch = (struct branch){.on = true, .why_unknown = why_unknown};
    struct text statement = {.arena = reader.arena};
    int got;
    while ((got = next_statement(&reader, &statement, error)) > 0) {
        if (read_statement(&reader, text_string(&statement), error) < 0)
            return fail_in(error, "%s:%ld", lines->name, reader.line);
    }
    if (got == 0 && reader.branch != reader.branches)
        return fail(error, "%s:%ld: \"if\" has no \"endif\"", lines->name, reader.branch->line);
    return got < 0 ? -1 : arena_check(reader.arena, error);
}

/* What HTCondor reads of a config.d, by default. */
static int is_config_file(const struct dirent *entry)
{
    return entry->d_type != DT_DIR &&
           fnmatch("@(.*|#*|*~|*.@(pl|py|sh|rpmsave|rpmnew|dpkg-old|dpkg-dist|cfsaved))",
                   entry->d_name, FNM_EXTMATCH) != 0;
}

static int read_folder(struct source *source, const char *path, const char *why_unknown,
                       struct error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_config_file, alphasort);
    if (count < 0)
        return fail_errno(error, "cannot read %s", path);
    const char *folder = arena_printf(source->conf->names.arena, "%s/", path);
    int result = 0;
    for (int i = 0; i < count; i++) {
        if (result == 0)
            result = follow(source, entries[i]->d_name, folder, false, why_unknown, error);
        free(entries[i]);
    }
    free(entries);
    return result;
}

static int read_path(struct source *source, const char *path, const char *why_unknown,
                     struct error *error)
{
    if (source->depth == CONF_DEPTH_LIMIT / 4 || ++source->files > FILE_LIMIT)
        return fail(error, "more than %d files, or %d within each other: does one include itself?",
                    FILE_LIMIT, CONF_DEPTH_LIMIT / 4);
    struct stat status;
    int result;
    source->depth++;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        result = read_folder(source, path, why_unknown, error);
    } else {
        struct lines lines;
        result = lines_open(&lines, path, error);
        if (result == 0)
            result = read_lines(source, &lines, why_unknown, error);
        lines_close(&lines);
    }
    source->depth--;
    return result;
}

/* After its first file, HTCondor reads those that this knob lists. */
static int read_local(struct source *source, const char *knob, const char *first,
                      struct error *error)
{
    struct conf *conf = source->conf;
    if (conf->is_dump || conf_find(conf, (struct scope){0}, knob) == NULL)
        return 0;
    const struct expansion list = conf_get(conf, (struct scope){0}, knob);
    if (list.why_unknown != NULL) {
        conf_note_unread(conf, arena_printf(conf->names.arena, "%s: %s", knob, list.why_unknown));
        return 0;
    }
    const bool optional =
        same_text(knob, "LOCAL_CONFIG_FILE") &&
        strcasecmp(conf_get(conf, (struct scope){0}, "REQUIRE_LOCAL_CONFIG_FILE").text, "false") ==
            0;
    const char *rest = list.text;
    for (const char *path; (path = list_next(conf->names.arena, &rest, WORD_SEPARATORS)) != NULL;) {
        if (follow(source, path, first, optional, NULL, error) < 0)
            return -1;
    }
    return 0;
}

int conf_read_path(struct conf *conf, const char *path, struct error *error)
{
    struct source source = {.conf = conf};
    if (read_path(&source, path, NULL, error) < 0)
        return -1;
    /* A dump is still one when its comments were filtered out. */
    conf->is_dump |= conf_find(conf, (struct scope){0}, "CONDOR_VERSION") != NULL;
    if (read_local(&source, "LOCAL_CONFIG_DIR", path, error) < 0 ||
        read_local(&source, "LOCAL_CONFIG_FILE", path, error) < 0)
        return -1;
    const char *name = same_text(path, "-") ? "standard input" : path;
    if (conf_find(conf, (struct scope){0}, "MyType") != NULL)
        return fail(
            error,
            "%s: these are ads, not configuration; give them with --machines, --jobs or --history",
            name);
    if (conf->count == 0 && conf->why_incomplete == NULL)
        return fail(error, "%s: it sets no knob, so there is nothing to check", name);
    return 0;
}

int conf_read_descriptor(struct conf *conf, int descriptor, const char *name, struct error *error)
{
    struct source source = {.conf = conf};
    struct lines lines;
    lines_attach(&lines, descriptor, name);
    int result = read_lines(&source, &lines, NULL, error);
    lines_close(&lines);
    if (result == 0 && conf->count == 0)
        result = fail(error, "%s: printed no knob", name);
    return result;
}
