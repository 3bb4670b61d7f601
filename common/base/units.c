#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

_Static_assert(sizeof(time_t) == 8, "times are 64 bits");

static const struct {
    int64_t seconds;
    const char *spellings[6];
} units[] = {
    {7 * DAY, {"w", "week", "weeks"}},
    {DAY, {"d", "day", "days"}},
    {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {1, {"s", "sec", "secs", "second", "seconds"}},
};

/* Reads digits with at most one point, and the space after them. strtod alone takes hex and nan. */
static bool take_decimal(const char **at, double *value)
{
    char *end = NULL;
    const size_t length = strspn(*at, "0123456789.");
    *value = strtod(*at, &end);
    if (length == 0 || end != *at + length || *value > (double)QUANTITY_MAX)
        return false;
    *at = end + strspn(end, " \t");
    return true;
}

/* Returns the seconds in the unit that `at` starts with, or 0. */
static int64_t take_unit(const char **at)
{
    size_t length = 0;
    while (isalpha((unsigned char)(*at)[length]))
        length++;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *const *word = units[i].spellings; *word != NULL; word++) {
            if (strlen(*word) == length && strncasecmp(*word, *at, length) == 0) {
                *at += length + strspn(*at + length, " \t");
                return units[i].seconds;
            }
        }
    }
    return 0;
}

int parse_duration(const char *text, int64_t *seconds, struct error *error)
{
    double total = 0;
    const char *at = text;
    do {
        const bool first = at == text;
        double amount = 0;
        int64_t unit = 0;
        if (take_decimal(&at, &amount))
            unit = first && *at == '\0' ? 1 : take_unit(&at);
        if (unit == 0)
            return fail(error, "\"%.60s\" is not a duration; write it like 30s, 10m, 2h or 1d",
                        text);
        total += amount * (double)unit;
    } while (*at != '\0');
    if (total > (double)QUANTITY_MAX)
        return fail(error, "\"%.60s\" is too long a time", text);
    *seconds = llround(total);
    return 0;
}

int parse_switch(const char *text, bool *on, struct error *error)
{
    static const char *const words[] = {"no",   "yes", "off", "on", "false",
                                        "true", "n",   "y",   "0",  "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *on = i % 2 == 1;
            return 0;
        }
    }
    return fail(error, "\"%.60s\" is neither yes nor no", text);
}

int parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, struct error *error)
{
    const char *problem = NULL;
    *value = strtonum(text, low, high, &problem);
    if (problem != NULL)
        return fail(error, "\"%.60s\" is not a whole number from %" PRId64 " to %" PRId64, text,
                    low, high);
    return 0;
}

int parse_number(const char *text, double *value, bool *percent, struct error *error)
{
    const char *at = text;
    const bool read = take_decimal(&at, value);
    *percent = strcmp(at, "%") == 0 || strcasecmp(at, "percent") == 0;
    if (read && *at == ',')
        return fail(error, "\"%.60s\" has a comma; write decimals with a point, as in 0.5", text);
    if (!read || (*at != '\0' && !*percent))
        return fail(error, "\"%.60s\" is not a number of 0 or more", text);
    return 0;
}

const char *format_duration(struct arena *arena, int64_t seconds)
{
    size_t i = 1; /* days: nobody thinks of a wait in weeks */
    while (i + 1 < COUNT_OF(units) && seconds < units[i].seconds)
        i++;
    struct text text = {.arena = arena};
    text_printf(&text, "%" PRId64 "%s", seconds / units[i].seconds, units[i].spellings[0]);
    const int64_t rest = seconds % units[i].seconds;
    if (i + 1 < COUNT_OF(units) && rest >= units[i + 1].seconds)
        text_printf(&text, " %" PRId64 "%s", rest / units[i + 1].seconds,
                    units[i + 1].spellings[0]);
    return text_string(&text);
}

const char *format_megabytes(struct arena *arena, int64_t megabytes)
{
    if (megabytes < 1024 || megabytes % 256 != 0)
        return arena_printf(arena, "%" PRId64 " MB", megabytes);
    return arena_printf(arena, "%.15g GB", (double)megabytes / 1024);
}

const char *format_utc(struct arena *arena, int64_t time)
{
    const time_t when = time;
    struct tm parts;
    char text[64];
    if (gmtime_r(&when, &parts) == NULL ||
        strftime(text, sizeof text, "%Y-%m-%d %H:%M UTC", &parts) == 0)
        return arena_printf(arena, "time %" PRId64, time);
    return arena_strdup(arena, text);
}
