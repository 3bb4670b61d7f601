#include "knobs.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

#define NAMED(name) "", #name, offsetof(struct knobs, name)

static const struct setting table[] = {
    {NAMED(negotiator_interval), SETTING_DURATION, "1m", 1},
    {NAMED(cycle_interval), SETTING_DURATION, "1m", 1},
    {NAMED(ad_delay), SETTING_DURATION, "0s", 0},
    {NAMED(claim_worklife), SETTING_DURATION_OR_NEVER, "20m", 0},
    {NAMED(retirement), SETTING_DURATION_OR_NEVER, "unlimited", 0},
    {NAMED(vacate), SETTING_DURATION_OR_NEVER, "10m", 0},
    {NAMED(keep), SETTING_DURATION_OR_NEVER, "210s", 0},
    {"", "wide_first", offsetof(struct knobs, order_text), SETTING_TEXT, "fair-share", 0},
    {"", "quotas", offsetof(struct knobs, quotas_text), SETTING_TEXT, "", 0},
    {NAMED(like_with_like), SETTING_SWITCH, "no", 0},
    {NAMED(work_time), SETTING_DURATION, "10m", 1},
    {NAMED(notice), SETTING_DURATION_OR_NEVER, "unlimited", 0},
    {NAMED(defrag_interval), SETTING_DURATION, "30s", 1},
    {NAMED(defrag_per_hour), SETTING_RATE, "unlimited", 0},
    {NAMED(defrag_max_whole), SETTING_COUNT_OR_NEVER, "unlimited", 0},
    {"", "defrag_whole", offsetof(struct knobs, whole_text), SETTING_TEXT, "widest", 0},
};

static int parse_whole(const char *text, int64_t *whole, struct error *error)
{
    if (strcasecmp(text, "widest") == 0)
        *whole = WHOLE_WIDEST;
    else if (strcasecmp(text, "oldest") == 0)
        *whole = WHOLE_OLDEST;
    else if (strcasecmp(text, "machine") == 0)
        *whole = WHOLE_MACHINE;
    else if (parse_integer(text, 1, JOBS_PER_MACHINE_LIMIT, whole, error) < 0)
        return fail(error, "\"%.60s\" is not widest, oldest, machine or a number of cores", text);
    return 0;
}

static int parse_order(const char *text, enum order *order, struct arena *arena,
                       struct error *error)
{
    static const struct setting as_switch = {"", "wide_first", 0, SETTING_SWITCH, "yes", 0};
    bool wide_first = false;
    if (strcasecmp(text, "fair-share") == 0)
        *order = ORDER_FAIR_SHARE;
    else if (setting_assign(&wide_first, &as_switch, text, arena, error) == 0)
        *order = wide_first ? ORDER_WIDE_FIRST : ORDER_SMALL_FIRST;
    else
        return fail(error, "\"%.60s\" is not fair-share, yes or no", text);
    return 0;
}

static int parse_quotas(struct knobs *knobs, struct arena *arena, struct error *error)
{
    knobs->quotas = NULL;
    knobs->quota_count = 0;
    const char *rest = knobs->quotas_text;
    for (const char *word; (word = list_next(arena, &rest, " \t")) != NULL;) {
        const char *colon = strrchr(word, ':');
        struct quota *quota = ARENA_PUSH(arena, knobs->quotas, knobs->quota_count);
        if (quota == NULL)
            return fail_memory(error);
        if (colon == NULL || colon == word + strspn(word, "+") ||
            parse_integer(colon + 1, 1, QUANTITY_MAX, &quota->cores, error) < 0)
            return fail(error, "\"%.60s\" is not OWNER:CORES, such as ann+bob:800", word);
        quota->owners = arena_strndup(arena, word, (size_t)(colon - word));
    }
    return 0;
}

int knobs_init(struct knobs *knobs, const struct settings *settings, struct arena *arena,
               struct error *error)
{
    *knobs = (struct knobs){.settings = *settings, .defrag_whole = WHOLE_WIDEST};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (setting_assign(knobs, &table[i], table[i].fallback, arena, error) < 0)
            return -1;
    }
    return 0;
}

int knobs_set(struct knobs *knobs, const char *name, const char *value, struct arena *arena,
              struct error *error)
{
    struct error unknown;
    const struct setting *knob = setting_find(table, COUNT_OF(table), name, &unknown);
    if (knob != NULL)
        return setting_assign(knobs, knob, value, arena, error) < 0 ||
                       parse_whole(knobs->whole_text, &knobs->defrag_whole, error) < 0 ||
                       parse_order(knobs->order_text, &knobs->order, arena, error) < 0 ||
                       parse_quotas(knobs, arena, error) < 0
                   ? fail_in(error, "%s", name)
                   : 0;
    if (strcasecmp(name, "method") == 0)
        return fail(error, "method: each method is a policy; choose it with --policy");
    if (settings_set(&knobs->settings, name, value, arena, error) == 0)
        return 0;
    for (knob = table; knob < table + COUNT_OF(table); knob++) {
        if (edit_distance(name, knob->name) <= strlen(knob->name) / 4)
            return fail(error, "%s: unknown setting (did you mean %s?)", name, knob->name);
    }
    return -1;
}
