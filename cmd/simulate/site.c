#include "site.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

enum type { INTERVAL, DURATION, SWITCH, RATE, COUNT, WHOLE };

struct knob {
    const char *name;
    size_t offset;
    enum type type;
    const char *fallback;
};

#define NAMED(name) #name, offsetof(struct site, name)

static const struct knob knobs[] = {
    {NAMED(negotiator_interval), INTERVAL, "1m"},
    {NAMED(cycle_interval), INTERVAL, "1m"},
    {NAMED(claim_worklife), DURATION, "20m"},
    {NAMED(retirement), DURATION, "unlimited"},
    {NAMED(vacate), DURATION, "10m"},
    {NAMED(keep), DURATION, "210s"},
    {NAMED(wide_first), SWITCH, "yes"},
    {NAMED(defrag_interval), INTERVAL, "30s"},
    {NAMED(defrag_per_hour), RATE, "unlimited"},
    {NAMED(defrag_whole), WHOLE, "widest"},
    {NAMED(defrag_max_whole), COUNT, "unlimited"},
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

static int parse_rate(const char *text, double *rate, struct error *error)
{
    bool percent = false;
    if (parse_number(text, rate, &percent, error) < 0)
        return -1;
    return percent ? fail(error, "\"%s\" must be a plain number, not a share", text) : 0;
}

static int assign(struct site *site, const struct knob *knob, const char *text, struct error *error)
{
    void *value = (char *)site + knob->offset;
    const bool unlimited = strcasecmp(text, "unlimited") == 0;
    if (unlimited && knob->type == RATE) {
        *(double *)value = INFINITY;
        return 0;
    }
    if (unlimited && (knob->type == DURATION || knob->type == COUNT)) {
        *(int64_t *)value = QUANTITY_MAX;
        return 0;
    }
    switch (knob->type) {
    case INTERVAL:
        if (parse_duration(text, value, error) < 0)
            return -1;
        return *(int64_t *)value < 1 ? fail(error, "\"%s\" is less than the least, 1s", text) : 0;
    case DURATION:
        return parse_duration(text, value, error);
    case SWITCH:
        return parse_switch(text, value, error);
    case RATE:
        return parse_rate(text, value, error);
    case COUNT:
        return parse_integer(text, 0, 1000000, value, error);
    case WHOLE:
        break;
    }
    return parse_whole(text, value, error);
}

int site_init(struct site *site, const struct settings *settings, struct error *error)
{
    *site = (struct site){.settings = *settings};
    for (size_t i = 0; i < COUNT_OF(knobs); i++) {
        if (assign(site, &knobs[i], knobs[i].fallback, error) < 0)
            return -1;
    }
    return 0;
}

int site_set(struct site *site, const char *name, const char *value, struct arena *arena,
             struct error *error)
{
    for (const struct knob *knob = knobs; knob < knobs + COUNT_OF(knobs); knob++) {
        if (strcasecmp(name, knob->name) == 0)
            return assign(site, knob, value, error) < 0 ? fail_in(error, "%s", name) : 0;
    }
    if (strcasecmp(name, "method") == 0)
        return fail(error, "method: each method is a policy; choose it with --policy");
    if (settings_set(&site->settings, name, value, arena, error) == 0)
        return 0;
    for (const struct knob *knob = knobs; knob < knobs + COUNT_OF(knobs); knob++) {
        if (edit_distance(name, knob->name) <= strlen(knob->name) / 4)
            return fail(error, "%s: unknown setting (did you mean %s?)", name, knob->name);
    }
    return -1;
}
