#include "classad/reader.h"

#include "classad/bounds.h"
#include "classad/syntax.h"

#include <string.h>
#include <strings.h>

/* When the values known to parse have grown to this, they are forgotten. */
#define CHECKED_BYTES ((size_t)8 * 1024 * 1024)

/* When the entries have grown to this, they are forgotten too, so that they stay in the cache. */
#define KNOWN_BYTES ((size_t)512 * 1024)

/*
 * An attribute with its latest value. Ads are mostly alike in their names, order and values, so
 * most lines need only be compared with an entry, and a value that stays is parsed once.
 */
struct entry {
    struct classad_name name;
    struct classad_definition definition;
    size_t length;      /* of the value */
    struct entry *next; /* what followed it the last time */
};

struct reader {
    struct classad_reading *reading;
    struct lines *lines;
    struct arena arena; /* of the ad and the entries */
    struct classad ad;
    uint32_t taken; /* its attributes so far; any more are the last ad's, and may come again */
    struct index names;
    struct entry **entries; /* numbered as `names` */
    size_t entry_count;
    struct entry *first, **expected; /* the link to the entry of the next line, as it was last */
    struct arena checked_arena;
    struct index checked; /* values known to parse */
    size_t checked_bytes;
    bool spilled; /* a string went past the end of its line */
};

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static const char *skip_space(const char *text)
{
    while (is_space(*text))
        text++;
    return text;
}

static void start_afresh(struct reader *reader)
{
    arena_reset(&reader->arena);
    reader->ad = (struct classad){.arena = &reader->arena};
    reader->names = (struct index){.arena = &reader->arena};
    reader->entries = NULL;
    reader->entry_count = 0;
    reader->first = NULL;
    reader->expected = &reader->first;
}

static int end_ad(struct reader *reader, struct error *error)
{
    struct classad_reading *reading = reader->reading;
    const uint32_t count = reader->taken;
    if (count > 0)
        classad_cut(&reader->ad, count);
    if (arena_check(&reader->arena, error) < 0 ||
        (count > 0 && reading->each(&reader->ad, reading->context, error) < 0))
        return fail_in(error, "%s:%ld", reader->lines->name, reading->line);
    if (count == 0)
        return 0;
    reading->ads++;
    reader->taken = 0;
    reader->expected = &reader->first;
    if (reader->arena.held > KNOWN_BYTES)
        start_afresh(reader);
    return 0;
}

/* Most values are a plain number, string or boolean, which can be told without parsing. */
static bool is_plain_literal(const char *text, size_t length)
{
    if (text[0] == '"')
        return length > 1 && text[length - 1] == '"' && memchr(text + 1, '"', length - 2) == NULL;
    if (!classad_is_digit(text[0]))
        return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    const char *at = text + 1;
    while (text[0] != '0' && classad_is_digit(*at))
        at++;
    if (at[0] == '.' && classad_is_digit(at[1]))
        for (at++; classad_is_digit(*at);)
            at++;
    return *at == '\0';
}

static int check_value(struct reader *reader, struct entry *entry, struct error *error)
{
    const size_t length = entry->length;
    const char *text = entry->definition.text;
    if (is_plain_literal(text, length) ||
        index_find_bytes(&reader->checked, text, length) != NOT_FOUND)
        return 0;
    /* A value past a limit is sound: it evaluates as unknown. */
    struct error cause;
    if (classad_parse_dialect(&reader->arena, text, CLASSAD_PLAIN, &entry->definition.expr,
                              &cause) == CLASSAD_MALFORMED)
        return fail_at(reader->lines, error, "the value of %.100s: %s", entry->name.text,
                       cause.message);
    reader->checked_bytes += length + sizeof(struct index_entry);
    if (reader->checked_bytes > CHECKED_BYTES) {
        arena_reset(&reader->checked_arena);
        reader->checked = (struct index){.arena = &reader->checked_arena};
        reader->checked_bytes = 0;
    }
    index_add_bytes(&reader->checked, text, length);
    return 0;
}

static bool leaves_string_open(const char *text)
{
    bool open = false;
    for (const char *at = strchr(text, '"'); at != NULL; at = strchr(at + 1, '"'))
        open = !open || at[-1] == '\\';
    return open;
}

static struct entry *entry_named(struct reader *reader, const char *name, size_t length)
{
    const size_t number = index_add_bytes(&reader->names, name, length);
    if (number < reader->entry_count)
        return reader->entries[number];
    struct entry *entry = arena_alloc(&reader->arena, 1, sizeof *entry);
    if (reader->arena.failed ||
        arena_push(&reader->arena, &reader->entries, &reader->entry_count, sizeof(void *)) == NULL)
        return NULL;
    entry->name = classad_name_of(reader->names.entries[number].key, length);
    entry->length = SIZE_MAX;
    return reader->entries[number] = entry;
}

static int set_value(struct reader *reader, struct entry *entry, const char *value,
                     struct error *error)
{
    const struct lines *lines = reader->lines;
    size_t length = (size_t)(lines->line + lines->length - value);
    while (length > 0 && is_space(value[length - 1]))
        length--;
    if (length == entry->length && !lines->overlong &&
        memcmp(value, entry->definition.text, length) == 0)
        return 0;
    if (reader->reading->lenient && !reader->spilled)
        reader->spilled = lines->overlong || leaves_string_open(value);
    if (length > CLASSAD_TEXT_LIMIT) {
        value = CLASSAD_TOO_LONG;
        length = strlen(value);
    }
    entry->definition = (struct classad_definition){arena_strndup(&reader->arena, value, length),
                                                    NULL, &reader->arena};
    entry->length = length;
    if (reader->arena.failed)
        return fail_memory(error);
    return reader->reading->lenient ? 0 : check_value(reader, entry, error);
}

/* `entry` is NULL if memory ran out. */
static int add_attribute(struct reader *reader, struct entry *entry, const char *value,
                         struct error *error)
{
    struct classad *ad = &reader->ad;
    const uint32_t count = reader->taken;
    if (entry == NULL)
        return fail_memory(error);
    if (count < ad->count && ad->attributes[count].name == &entry->name) {
        reader->taken++;
    } else {
        classad_cut(ad, count);
        classad_put(ad, &entry->name, &entry->definition);
        reader->taken = ad->count;
    }
    if (count == 0)
        reader->reading->line = reader->lines->number;
    if (reader->taken == count && !reader->reading->lenient &&
        strcasecmp(entry->name.text, "MyType") == 0)
        return fail_at(reader->lines, error,
                       "a second MyType in one ad: a blank line must end each ad");
    *reader->expected = entry;
    reader->expected = &entry->next;
    return set_value(reader, entry, skip_space(value), error);
}

static bool has_taken(const struct reader *reader, struct classad_name name)
{
    return classad_position(&reader->ad, &name) < reader->taken;
}

static bool starts_next_ad(const struct reader *reader, const char *name, size_t length)
{
    const char *in_every_ad = reader->reading->in_every_ad;
    return in_every_ad != NULL && has_taken(reader, classad_name_of(name, length)) &&
           has_taken(reader, classad_name(in_every_ad));
}

/* Whether the line starts as the entry's would: with its name and " =". */
static bool is_line_of(const struct entry *entry, const struct lines *lines)
{
    return entry != NULL && entry->name.length + 2 <= lines->length &&
           memcmp(lines->line + entry->name.length, " =", 2) == 0 &&
           memcmp(lines->line, entry->name.text, entry->name.length) == 0;
}

/* What HTCondor's tools print between ads. */
static bool is_separator(const char *line)
{
    return *line == '\0' || starts_with(line, "-- Schedd:") || starts_with(line, "-- Submitter:") ||
           starts_with(line, "***") || starts_with(line, "All queues are empty");
}

/*
 * What comes along when ads are copied from a terminal: the command that printed them, as in
 * "[root@cm ~]# condor_status -long", and the bare prompt after them.
 */
static bool is_shell_prompt(const struct reader *reader, const char *line)
{
    const char *sign = line + strcspn(line, "$#%=\"");
    if (*sign == '\0' || *sign == '=' || *sign == '"' || (sign[1] != '\0' && !is_space(sign[1])))
        return false;
    const char *command = skip_space(sign + 1);
    if (*command == '\0')
        return reader->reading->ads > 0 || reader->taken > 0;
    return strstr(command, "condor_") != NULL || starts_with(command, "cat ");
}

/* Returns what a file is when this is its first line, or NULL. */
static const char *other_format(const char *line)
{
    if (starts_with(line, "<"))
        return "this is XML, as from -xml";
    if (starts_with(line, "[") || starts_with(line, "{"))
        return "this is JSON or bracketed ads, as from -json or -long:new";
    if (starts_with(line, "Name ") || starts_with(line, "Machine ") ||
        starts_with(line, "OWNER ") || starts_with(line, "ID ") || starts_with(line, "Total for "))
        return "this is the table that HTCondor prints by default";
    return NULL;
}

static int refuse_line(struct reader *reader, const char *line, struct error *error)
{
    const struct lines *lines = reader->lines;
    const char *command = reader->reading->command;
    const char *shown = printable(&reader->arena, arena_printf(&reader->arena, "%.60s", line));
    if (starts_with(line, "-- Failed to fetch") || starts_with(line, "Error:"))
        return fail_at(lines, error, "the command that wrote this failed: %s", shown);
    if (reader->reading->ads > 0 || reader->taken > 0)
        return fail_at(lines, error, "expected 'Name = value' but found '%s'%s", shown,
                       lines->unterminated ? "; the file seems to be cut off" : "");
    const char *format = other_format(line);
    if (format == NULL)
        format = arena_printf(&reader->arena, "expected 'Name = value' but found '%s'", shown);
    if (command == NULL)
        return fail_at(lines, error, "%s; save the output of -long instead", format);
    return fail_at(lines, error, "%s; save the output of `%s` instead", format, command);
}

/* A file whose lines end in CR would be one line. In a job's string, CR is just a character. */
static bool has_lone_cr(const struct reader *reader)
{
    const struct lines *lines = reader->lines;
    if (lines->number > 1 || reader->reading->lenient)
        return false;
    const char *cr = strchr(lines->line, '\r');
    return cr != NULL && *skip_space(cr) != '\0';
}

static int read_other_line(struct reader *reader, const char *line, struct error *error)
{
    if (is_separator(line))
        return end_ad(reader, error);
    /* HTCondor prints a job's strings with their newlines, and its odd names as they are. */
    const bool odd_name = strstr(line, " = ") != NULL && *line != '[';
    if (*line == '#' || reader->spilled || (reader->reading->lenient && odd_name))
        return 0;
    return is_shell_prompt(reader, line) ? end_ad(reader, error) : refuse_line(reader, line, error);
}

static int read_line(struct reader *reader, struct error *error)
{
    const struct lines *lines = reader->lines;
    struct entry *entry = is_line_of(*reader->expected, lines) ? *reader->expected : NULL;
    const char *name = lines->line;
    size_t length = entry != NULL ? entry->name.length : 0;
    const char *sign = name + length + 1;
    if (entry == NULL) {
        if (has_lone_cr(reader))
            return fail_at(lines, error,
                           "the lines end in CR alone; save the file with LF or CRLF");
        name = skip_space(name);
        while (classad_is_name_char(name[length]) || name[length] == '.')
            length++;
        sign = skip_space(name + length);
        if (length == 0 || *sign != '=')
            return read_other_line(reader, name, error);
    }
    if (starts_next_ad(reader, name, length)) {
        if (end_ad(reader, error) < 0)
            return -1;
        entry = NULL;
    }
    return add_attribute(reader, entry != NULL ? entry : entry_named(reader, name, length),
                         sign + 1, error);
}

int classad_read(struct classad_reading *reading, struct lines *lines, struct error *error)
{
    struct reader reader = {.reading = reading, .lines = lines};
    start_afresh(&reader);
    reader.checked.arena = &reader.checked_arena;
    lines->cut_overlong = true;
    int status = 0;
    do
        status = lines_next(lines, error);
    while (status > 0 && (status = read_line(&reader, error)) == 0);
    if (status == 0)
        status = end_ad(&reader, error);
    arena_free(&reader.arena);
    arena_free(&reader.checked_arena);
    return status;
}

int classad_read_path(struct classad_reading *reading, const char *path, struct error *error)
{
    struct lines lines;
    const int status =
        lines_open(&lines, path, error) < 0 ? -1 : classad_read(reading, &lines, error);
    lines_close(&lines);
    return status;
}

int classad_read_descriptor(struct classad_reading *reading, int descriptor, const char *name,
                            struct error *error)
{
    struct lines lines;
    lines_attach(&lines, descriptor, name);
    const int status = classad_read(reading, &lines, error);
    lines_close(&lines);
    return status;
}
