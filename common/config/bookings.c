#include "config/bookings.h"

#include "base/units.h"
#include "classad/expr.h"
#include "config/home.h"
#include "config/ini.h"
#include "config/window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NAME_LIMIT 64
#define LOWER_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define NAME_CHARACTERS LOWER_AND_DIGITS "._-"
#define JOBS_LIMIT 10000

struct section {
    const char *machines, *admits, *from, *until, *memory, *run;
    int64_t jobs, cpus, gpus;
    struct amount at_once;
};

enum key { MACHINES, FOR, JOBS, CPUS, MEMORY, GPUS, FROM, UNTIL, AT_ONCE, RUN, KEY_COUNT };

#define AT(member) offsetof(struct section, member)
static const struct setting keys[KEY_COUNT] = {
    {"", "machines", AT(machines), SETTING_EXPRESSION, "", 0},
    {"", "for", AT(admits), SETTING_EXPRESSION, "", 0},
    {"", "jobs", AT(jobs), SETTING_COUNT, "", 1},
    {"", "cpus", AT(cpus), SETTING_COUNT, "", 1},
    {"", "memory", AT(memory), SETTING_TEXT, "", 0},
    {"", "gpus", AT(gpus), SETTING_COUNT, "", 0},
    {"", "from", AT(from), SETTING_TEXT, "", 0},
    {"", "until", AT(until), SETTING_TEXT, "", 0},
    {"", "at_once", AT(at_once), SETTING_AMOUNT, "", 0},
    {"", "run", AT(run), SETTING_PATH, "", 0},
};

struct draft {
    const char *name;
    long line, set_at[KEY_COUNT];
    struct section section;
    int64_t memory_mb;
};

struct reading {
    struct draft *drafts;
    size_t count;
    struct arena *arena;
};

static int begin_section(struct reading *reading, const struct ini_entry *entry,
                         struct error *error)
{
    const char *name = entry->section;
    if (name[strspn(name, NAME_CHARACTERS)] != '\0' || strchr(".-", name[0]) != NULL ||
        strlen(name) > NAME_LIMIT)
        return fail(error,
                    "[%.70s]: a name has up to %d letters, digits, '.', '_' and '-', and begins "
                    "with a letter or digit",
                    name, NAME_LIMIT);
    if (reading->count == BOOKING_LIMIT)
        return fail(error, "more bookings than the limit of %d", BOOKING_LIMIT);
    for (size_t i = 0; i < reading->count; i++) {
        if (same_text(reading->drafts[i].name, name))
            return fail(error, "[%s] is on line %ld already", name, reading->drafts[i].line);
    }
    if (ARENA_PUSH(reading->arena, reading->drafts, reading->count) == NULL)
        return fail_memory(error);
    reading->drafts[reading->count - 1] = (struct draft){.name = name, .line = entry->line};
    return 0;
}

/* As in a submit file, a bare number is megabytes. */
static int parse_memory(const char *text, int64_t *megabytes, struct arena *arena,
                        struct error *error)
{
    const size_t digits = strspn(text, "0123456789.,");
    const char *unit = lower_case(arena, text + digits + strspn(text + digits, " "));
    const char *prefixes = "mgt";
    const char *prefix = strchr(prefixes, unit[0] != '\0' ? unit[0] : 'm');
    double amount = 0;
    if (prefix == NULL ||
        (unit[0] != '\0' && unit[1] != '\0' && !list_has("b ib", " ", unit + 1)) ||
        parse_number(arena_strndup(arena, text, digits), &amount, &(bool){false}, error) < 0)
        return fail(error, "\"%.60s\" is no amount of memory, such as 8G or 512M", text);
    const int64_t step = resources[RESOURCE_MEMORY].step;
    if (unit[0] == '\0' && amount < (double)step)
        return fail(error, "\"%s\" would be megabytes; add a unit, as in 8G", text);
    amount = ceil(amount * pow(1024, (double)(prefix - prefixes)));
    if (amount == 0 || amount > INT32_MAX)
        return fail(error, "\"%.60s\" is no amount that a job could have", text);
    *megabytes = roundup((int64_t)amount, step);
    return 0;
}

/* n17.example.org, node-17, n[1-4], n17 and alice all parse, and are never true. */
static int check_condition(const char *text, const char *example, struct arena *arena,
                           struct error *error)
{
    const struct classad_expr *expr = NULL;
    if (classad_parse(arena, text, &expr, error) < 0)
        return -1;
    if (expr->kind == CLASSAD_SELECT || expr->kind == CLASSAD_SUBTRACT ||
        expr->kind == CLASSAD_SUBSCRIPT || expr->kind == CLASSAD_LIST_OF ||
        (expr->kind == CLASSAD_REFERENCE && text[strspn(text, LOWER_AND_DIGITS)] == '\0') ||
        (expr->kind == CLASSAD_LITERAL && expr->value.type != CLASSAD_BOOLEAN))
        return fail(error,
                    "%.60s is no condition; write one such as %s, or put an attribute in brackets",
                    text, example);
    return 0;
}

static int check_value(struct draft *draft, enum key key, struct arena *arena, struct error *error)
{
    const struct section *section = &draft->section;
    if (key == MACHINES)
        return check_condition(section->machines, "Machine == \"n17.example.org\"", arena, error);
    if (key == FOR)
        return check_condition(section->admits, "Owner == \"alice\"", arena, error);
    if (key == FROM || key == UNTIL)
        return moment_parse(key == FROM ? section->from : section->until, &(struct moment){0},
                            error);
    if (key == MEMORY)
        return parse_memory(section->memory, &draft->memory_mb, arena, error);
    if (key == JOBS && section->jobs > JOBS_LIMIT)
        return fail(error, "more than the limit of %d", JOBS_LIMIT);
    if (key == AT_ONCE && section->at_once.value == 0)
        return fail(error, "no host would ever be taken; to stop the booking, delete its section");
    if (key == RUN && (section->run[0] != '/' || strpbrk(section->run, " \t") != NULL))
        return fail(error, "write the whole path of a program, with no arguments; it gets the "
                           "host's name as its only one");
    return 0;
}

static int take_key(struct draft *draft, const struct ini_entry *entry, struct arena *arena,
                    struct error *error)
{
    const struct setting *key = setting_find(keys, KEY_COUNT, entry->key, error);
    if (key == NULL)
        return strstr(error->message, "did you mean") != NULL
                   ? -1
                   : fail(error, "unknown key; elbowroom-bookings(1) lists them");
    if (draft->set_at[key - keys] != 0)
        return fail(error, "already set on line %ld", draft->set_at[key - keys]);
    draft->set_at[key - keys] = entry->line;
    if (is_blank(entry->value))
        return fail(error, "no value; give one, or leave the line out");
    if (setting_take(&draft->section, key, entry, arena, error) < 0)
        return -1;
    return check_value(draft, (enum key)(key - keys), arena, error);
}

static int take_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct reading *reading = context;
    if (entry->key == NULL)
        return begin_section(reading, entry, error);
    if (reading->count == 0)
        return fail(error, "%s: a booking begins with its name, such as [kernel]", entry->key);
    if (take_key(&reading->drafts[reading->count - 1], entry, reading->arena, error) < 0)
        return fail_in(error, "[%s] %s", entry->section, entry->key);
    return 0;
}

/* Returns the line of the first of those keys that is set, or 0. */
static long line_among(const struct draft *draft, enum key first, enum key last)
{
    while (first < last && draft->set_at[first] == 0)
        first++;
    return draft->set_at[first];
}

int booking_set_window(struct booking *booking, int64_t now, struct error *error)
{
    struct moment from = {0};
    struct moment until = {0};
    if ((booking->from != NULL && moment_parse(booking->from, &from, error) < 0) ||
        (booking->until != NULL && moment_parse(booking->until, &until, error) < 0) ||
        window_at(&from, &until, now, &booking->window, error) < 0)
        return -1;
    booking->occasion = is_repeated(&from) ? booking->window.from : 0;
    return 0;
}

/* On failure, `line` is that of the mistake. */
static int finish(const struct draft *draft, int64_t now, struct booking *booking, long *line,
                  struct error *error)
{
    const struct section *section = &draft->section;
    const long sized = line_among(draft, JOBS, GPUS);
    const char *machines = section->machines != NULL ? section->machines : "true";
    const struct amount at_once = section->at_once;
    *booking =
        (struct booking){.name = draft->name,
                         .admits = section->admits,
                         .shape = {.cpus = sized != 0 ? MAX(section->cpus, 1) : 0,
                                   .memory_mb = draft->memory_mb,
                                   .gpus = section->gpus},
                         .jobs = sized != 0 ? MAX(section->jobs, 1) : 0,
                         .at_once = at_once.is_share && at_once.value == 1 ? 0 : at_once.value,
                         .run = section->run,
                         .machines = machines,
                         .from = section->from,
                         .until = section->until};
    *line = sized != 0 ? sized : draft->line;
    if (section->admits == NULL && sized != 0)
        return fail(error, "room of a size needs `for`, which says whose jobs may use it");
    if (section->admits == NULL && section->machines == NULL)
        return fail(error, "it needs `machines`, for maintenance, or `for`, to book room");
    *line = line_among(draft, AT_ONCE, RUN);
    if (section->admits != NULL && *line != 0)
        return fail(error, "at_once and run are for maintenance, which has no `for`");
    *line = MAX(draft->set_at[FROM], draft->set_at[UNTIL]);
    return booking_set_window(booking, now, error);
}

int bookings_read(const char *path, int64_t now, struct booking **bookings, size_t *count,
                  struct arena *arena, struct error *error)
{
    struct reading reading = {.arena = arena};
    if (ini_read(path, take_entry, &reading, arena, error) < 0)
        return -1;
    struct booking *read = arena_alloc(arena, reading.count, sizeof *read);
    if (read == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < reading.count; i++) {
        long line = 0;
        if (finish(&reading.drafts[i], now, &read[i], &line, error) < 0)
            return fail_in(error, "%s:%ld: [%s]", path, line, reading.drafts[i].name);
    }
    *bookings = read;
    *count = reading.count;
    return 0;
}

const char *bookings_path(const struct settings *settings, struct arena *arena)
{
    const char *beside = is_blank(settings->path) ? SYSTEM_CONFIG : settings->path;
    const char *slash = strrchr(beside, '/');
    if (is_blank(settings->bookings))
        return NULL;
    const char *path =
        arena_printf(arena, "%.*s%s",
                     settings->bookings[0] == '/' || slash == NULL ? 0 : (int)(slash + 1 - beside),
                     beside, settings->bookings);
    return may_exist(path) ? path : NULL;
}
