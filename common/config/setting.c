#include "config/setting.h"

#include "base/text.h"
#include "base/units.h"
#include "classad/expr.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_unlimited(const char *text)
{
    return strcasecmp(text, "unlimited") == 0;
}

static int parse_bounded_duration(const struct setting *setting, const char *text, int64_t *seconds,
                                  struct arena *arena, struct error *error)
{
    if (parse_duration(text, seconds, error) < 0)
        return -1;
    if (setting->type == SETTING_LEASE && *seconds > 12 * HOUR)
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
    if (setting->type == SETTING_RATE && is_unlimited(text)) {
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

static bool setting_is_text(const struct setting *setting)
{
    return setting->type == SETTING_TEXT || setting->type == SETTING_PATH;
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

int setting_assign(void *settings, const struct setting *setting, const char *text,
                   struct arena *arena, struct error *error)
{
    void *value = (char *)settings + setting->offset;
    if (setting->type == SETTING_PATH && text[0] == '~')
        return fail(error, "~ is not expanded; write the whole path");
    if (!setting_is_text(setting) && text[0] == '\0')
        return fail(error, "no value; leave the line out for the default, %s", setting->fallback);
    if ((setting->type == SETTING_DURATION_OR_NEVER || setting->type == SETTING_COUNT_OR_NEVER) &&
        is_unlimited(text)) {
        *(int64_t *)value = NEVER;
        return 0;
    }
    switch (setting->type) {
    case SETTING_TEXT:
    case SETTING_PATH:
    case SETTING_EXPRESSION:
        *(const char **)value = arena_strdup(arena, text);
        return setting->type == SETTING_EXPRESSION ? check_expression(text, arena, error) : 0;
    case SETTING_SWITCH:
        return parse_switch(text, value, error);
    case SETTING_COUNT:
    case SETTING_COUNT_OR_NEVER:
        return parse_integer(text, setting->least, 1000000, value, error);
    case SETTING_DURATION:
    case SETTING_DURATION_OR_NEVER:
    case SETTING_LEASE:
        return parse_bounded_duration(setting, text, value, arena, error);
    case SETTING_SHARE:
        return parse_share(text, value, error);
    case SETTING_AMOUNT:
        return parse_amount(text, value, error);
    case SETTING_FACTOR:
    case SETTING_RATE:
        return parse_factor(setting, text, value, error);
    case SETTING_METHOD:
        break;
    }
    return parse_method(text, value, error);
}

int setting_take(void *settings, const struct setting *setting, const struct ini_entry *entry,
                 struct arena *arena, struct error *error)
{
    if (entry->like_list && setting_is_text(setting))
        return fail(error, "; starts a comment, so the rest would be lost; separate names by "
                           "commas, or put a space before the comment");
    if (setting_assign(settings, setting, entry->value, arena, error) == 0)
        return 0;
    if (entry->commented && setting->type == SETTING_EXPRESSION)
        strlcat(error->message, " (if the ; or # belongs to it, put it all in single quotes)",
                sizeof error->message);
    return -1;
}

const struct setting *setting_find(const struct setting *table, size_t count, const char *name,
                                   struct error *error)
{
    const struct setting *nearest = table;
    for (const struct setting *setting = table; setting < table + count; setting++) {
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

const char *setting_show(const void *settings, const struct setting *setting, struct arena *arena)
{
    const void *value = (const char *)settings + setting->offset;
    const struct amount *amount = value;
    switch (setting->type) {
    case SETTING_TEXT:
    case SETTING_PATH:
    case SETTING_EXPRESSION:
        return *(const char *const *)value;
    case SETTING_SWITCH:
        return *(const bool *)value ? "yes" : "no";
    case SETTING_COUNT:
    case SETTING_COUNT_OR_NEVER:
    case SETTING_DURATION:
    case SETTING_DURATION_OR_NEVER:
    case SETTING_LEASE:
        return *(const int64_t *)value == NEVER
                   ? "unlimited"
                   : arena_printf(arena, "%" PRId64, *(const int64_t *)value);
    case SETTING_SHARE:
        return arena_printf(arena, "%g%%", *(const double *)value * 100);
    case SETTING_AMOUNT:
        return amount->is_share ? arena_printf(arena, "%g%%", amount->value * 100)
                                : arena_printf(arena, "%.0f", amount->value);
    case SETTING_FACTOR:
    case SETTING_RATE:
        return isinf(*(const double *)value) ? "unlimited"
                                             : arena_printf(arena, "%g", *(const double *)value);
    case SETTING_METHOD:
        break;
    }
    return method_words[*(const enum method *)value];
}
