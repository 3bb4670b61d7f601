#include "config/settings.h"

#include "base/text.h"
#include "base/units.h"
#include "classad/expr.h"
#include "config/ini.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum type {
    TEXT,
    PATH,
    EXPRESSION,
    SWITCH,
    COUNT,
    DURATION,
    DURATION_OR_NEVER,
    LEASE, /* a duration that execute.conf honours */
    SHARE,
    AMOUNT,
    FACTOR,
    RATE,
    METHOD
};

struct setting {
    const char *section;
    const char *name;
    size_t offset;
    enum type type;
    const char *fallback;
    int64_t least; /* for counts and durations */
};

#define NAMED(name) #name, offsetof(struct settings, name)

static const struct setting table[] = {
    {"pool", NAMED(collector), TEXT, "", 0},
    {"pool", NAMED(schedds), TEXT, "", 0},
    {"pool", NAMED(host), TEXT, "", 0},
    {"pool", NAMED(timeout), DURATION, "30s", 1},
    {"pool", NAMED(stale_after), DURATION, "15m", 1},
    {"pool", NAMED(history_jobs), COUNT, "5000", 0},
    {"demand", NAMED(wide), EXPRESSION,
     "RequestCpus > 1 || RequestMemory > 8192 || RequestGPUs > 0", 0},
    {"demand", NAMED(min_wait), DURATION, "0s", 0},
    {"demand", NAMED(priority), EXPRESSION, "0", 0},
    {"demand", NAMED(runtime_limit), EXPRESSION, "MaxRuntime", 0},
    {"demand", NAMED(queue_ratio), SHARE, "100%", 0},
    {"demand", NAMED(max_share), SHARE, "50%", 0},
    {"plan", NAMED(method), METHOD, "defrag", 0},
    {"plan", NAMED(machines), EXPRESSION, "true", 0},
    {"plan", NAMED(max_concurrent), AMOUNT, "10%", 0},
    {"plan", NAMED(per_hour), RATE, "unlimited", 0},
    {"plan", NAMED(max_duration), DURATION, "24h", 1},
    {"plan", NAMED(grace), DURATION, "10m", 0},
    {"plan", NAMED(lease), LEASE, "15m", 1},
    {"plan", NAMED(backoff), DURATION, "2h", 0},
    {"plan", NAMED(wait_cost), FACTOR, "2", 0},
    {"plan", NAMED(learn_backfill), SWITCH, "yes", 0},
    {"plan", NAMED(evict), SWITCH, "no", 0},
    {"plan", NAMED(steer_defrag), SWITCH, "yes", 0},
    {"apply", NAMED(dry_run), SWITCH, "no", 0},
    {"apply", NAMED(ledger), PATH, "/var/log/elbowroom", 0},
    {"apply", NAMED(pause_file), PATH, "/etc/elbowroom/pause", 0},
    {"apply", NAMED(central_manager), TEXT, "", 0},
    {"apply", NAMED(parallel), COUNT, "16", 1},
    {"apply", NAMED(deadline), DURATION, "5m", 1},
    {"report", NAMED(directory), PATH, "/var/log/elbowroom/reports", 0},
    {"report", NAMED(mail_to), TEXT, "", 0},
    {"report", NAMED(metrics_file), PATH, "", 0},
    {"report", NAMED(retention), DURATION_OR_NEVER, "400d", 2 * DAY},
};

static bool is_unlimited(const char *text)
{
    return strcasecmp(text, "unlimited") == 0;
}

static int parse_bounded_duration(const struct setting *setting, const char *text, int64_t *seconds,
                                  struct arena *arena, struct error *error)
{
    if (setting->type == DURATION_OR_NEVER && is_unlimited(text)) {
        *seconds = NEVER;
        return 0;
    }
    if (parse_duration(text, seconds, error) < 0)
        return -1;
    if (setting->type == LEASE && *seconds > 12 * HOUR)
        return fail(error, "\"%s\" is more than the most, 12h", text);
    if (*seconds < setting->least)
        return fail(error, "\"%s\" is less than the least, %s", text,
                    format_duration(arena, setting->least));
    return 0;
}

static int parse_share(const char *text, double *share, struct error *error)
{
    bool percent = false;
    if (parse_number(text, share, &percent, error) < 0)
        return -1;
    if (!percent && *share > 1)
        return fail(error, "\"%s\" is not a share; write %s%% or a fraction", text, text);
    *share /= percent ? 100 : 1;
    return *share > 1 ? fail(error, "\"%s\" is more than 100%%", text) : 0;
}

static int parse_amount(const char *text, struct amount *amount, struct error *error)
{
    if (parse_number(is_unlimited(text) ? "100%" : text, &amount->value, &amount->is_share, error) <
        0)
        return -1;
    if (amount->is_share)
        return parse_share(is_unlimited(text) ? "100%" : text, &amount->value, error);
    if (amount->value != floor(amount->value))
        return fail(error, "\"%s\" is neither a count, such as 4, nor a share, such as 10%%", text);
    return 0;
}

static int parse_factor(const struct setting *setting, const char *text, double *value,
                        struct error *error)
{
    bool percent = false;
    if (setting->type == RATE && is_unlimited(text)) {
        *value = INFINITY;
        return 0;
    }
    if (parse_number(text, value, &percent, error) < 0)
        return -1;
    return percent ? fail(error, "\"%s\" must be a plain number, not a share", text) : 0;
}

static int parse_method(const char *text, enum method *method, struct error *error)
{
    for (enum method each = METHOD_DEFRAG; method_words[each] != NULL; each++) {
        if (strcasecmp(text, method_words[each]) == 0) {
            *method = each;
            return 0;
        }
    }
    return fail(error, "\"%.60s\" is not a method; choose defrag, drain or reserve", text);
}

static bool is_text(const struct setting *setting)
{
    return setting->type == TEXT || setting->type == PATH;
}

/* These words parse, as attributes that no ad has, and so would pick nothing. */
static int check_expression(const char *text, struct arena *arena, struct error *error)
{
    static const char *const words_for_true[] = {"yes", "on", "all", "any"};
    const struct classad_expr *parsed = NULL;
    for (size_t i = 0; i < COUNT_OF(words_for_true); i++) {
        if (strcasecmp(text, words_for_true[i]) == 0)
            return fail(error, "\"%s\" would name an attribute; write true", text);
    }
    return classad_parse(arena, text, &parsed, error);
}

static int assign(struct settings *settings, const struct setting *setting, const char *text,
                  struct arena *arena, struct error *error)
{
    void *value = (char *)settings + setting->offset;
    if (setting->type == PATH && text[0] == '~')
        return fail(error, "~ is not expanded; write the whole path");
    if (!is_text(setting) && text[0] == '\0')
        return fail(error, "no value; leave the line out for the default, %s", setting->fallback);
    switch (setting->type) {
    case TEXT:
    case PATH:
    case EXPRESSION:
        *(const char **)value = arena_strdup(arena, text);
        return setting->type == EXPRESSION ? check_expression(text, arena, error) : 0;
    case SWITCH:
        return parse_switch(text, value, error);
    case COUNT:
        return parse_integer(text, setting->least, 1000000, value, error);
    case DURATION:
    case DURATION_OR_NEVER:
    case LEASE:
        return parse_bounded_duration(setting, text, value, arena, error);
    case SHARE:
        return parse_share(text, value, error);
    case AMOUNT:
        return parse_amount(text, value, error);
    case FACTOR:
    case RATE:
        return parse_factor(setting, text, value, error);
    case METHOD:
        break;
    }
    return parse_method(text, value, error);
}

/* Returns the setting, or NULL with an error that suggests the nearest. */
static const struct setting *find(const char *name, struct error *error)
{
    const struct setting *nearest = table;
    for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
        if (strcasecmp(name, setting->name) == 0)
            return setting;
        if (edit_distance(name, setting->name) < edit_distance(name, nearest->name))
            nearest = setting;
    }
    if (edit_distance(name, nearest->name) <= 1 + strlen(nearest->name) / 4)
        error_set(error, "unknown setting (did you mean %s?)", nearest->name);
    else
        error_set(error, "unknown setting; elbowroom.ini(5) lists them");
    return NULL;
}

struct loading {
    struct settings *settings;
    struct arena *arena;
    long set_at[COUNT_OF(table)];
};

static int check_section(const char *section, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(section, table[i].section) == 0)
            return 0;
    }
    return fail(error, "[%s]: unknown section; there are pool, demand, plan, apply and report",
                section);
}

static int take_setting(struct loading *loading, const struct ini_entry *entry, struct error *error)
{
    const struct setting *setting = find(entry->key, error);
    if (setting == NULL)
        return -1;
    if (strcmp(entry->section, setting->section) != 0)
        return fail(error, "this setting belongs under [%s]", setting->section);
    if (loading->set_at[setting - table] != 0)
        return fail(error, "already set on line %ld", loading->set_at[setting - table]);
    loading->set_at[setting - table] = entry->line;
    if (entry->like_list && is_text(setting))
        return fail(error, "; starts a comment, so the rest would be lost; separate names by "
                           "commas, or put a space before the comment");
    if (assign(loading->settings, setting, entry->value, loading->arena, error) == 0)
        return 0;
    if (entry->commented && setting->type == EXPRESSION)
        strlcat(error->message, " (if the ; or # belongs to it, put it all in single quotes)",
                sizeof error->message);
    return -1;
}

static int take_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    if (entry->key == NULL)
        return check_section(entry->section, error);
    if (take_setting(context, entry, error) == 0)
        return 0;
    return is_blank(entry->section) ? fail_in(error, "%s", entry->key)
                                    : fail_in(error, "[%s] %s", entry->section, entry->key);
}

int settings_load(struct settings *settings, const char *path, struct arena *arena,
                  struct error *error)
{
    struct loading loading = {.settings = settings, .arena = arena};
    *settings = (struct settings){.path = or_blank(path)};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (assign(settings, &table[i], table[i].fallback, arena, error) < 0)
            return -1;
    }
    if (path != NULL && ini_read(path, take_entry, &loading, arena, error) < 0)
        return -1;
    if (settings->method == METHOD_DEFRAG && !settings->steer_defrag && !settings->evict)
        return fail(error,
                    "%s:%ld: [plan] steer_defrag = no needs evict = yes, because on the site's "
                    "own knobs condor_defrag may drain any machine and kill its jobs",
                    settings->path, loading.set_at[find("steer_defrag", error) - table]);
    return arena_check(arena, error);
}

int settings_set(struct settings *settings, const char *name, const char *value,
                 struct arena *arena, struct error *error)
{
    const struct setting *setting = find(name, error);
    if (setting == NULL || assign(settings, setting, value, arena, error) < 0)
        return fail_in(error, "%s", name);
    return arena_check(arena, error);
}

static const char *show(const struct setting *setting, const void *value, struct arena *arena)
{
    const struct amount *amount = value;
    switch (setting->type) {
    case TEXT:
    case PATH:
    case EXPRESSION:
        return *(const char *const *)value;
    case SWITCH:
        return *(const bool *)value ? "yes" : "no";
    case COUNT:
    case DURATION:
    case DURATION_OR_NEVER:
    case LEASE:
        return *(const int64_t *)value == NEVER
                   ? "unlimited"
                   : arena_printf(arena, "%" PRId64, *(const int64_t *)value);
    case SHARE:
        return arena_printf(arena, "%g%%", *(const double *)value * 100);
    case AMOUNT:
        return amount->is_share ? arena_printf(arena, "%g%%", amount->value * 100)
                                : arena_printf(arena, "%.0f", amount->value);
    case FACTOR:
    case RATE:
        return isinf(*(const double *)value) ? "unlimited"
                                             : arena_printf(arena, "%g", *(const double *)value);
    case METHOD:
        break;
    }
    return method_words[*(const enum method *)value];
}

int settings_get(const struct settings *settings, const char *name, const char **value,
                 struct arena *arena, struct error *error)
{
    const struct setting *setting = find(name, error);
    if (setting == NULL)
        return fail_in(error, "%s", name);
    *value = show(setting, (const char *)settings + setting->offset, arena);
    return arena_check(arena, error);
}
