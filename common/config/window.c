#include "config/window.h"

#include "base/units.h"

#include <ctype.h>
#include <string.h>

#define FORMS "write 2027-01-12 08:00, Thu 09:00 or 09:00"
#define YEAR_BASE 1900

static bool is_form(const char *text, const char *form, struct tm *clock)
{
    *clock = (struct tm){0};
    const char *rest = strptime(text, form, clock);
    if (rest != NULL && *rest == ':')
        rest = strptime(rest, ":%S", clock);
    /* 9:5 may be a slip for 9:50. */
    const char *colon = strchr(text, ':');
    return rest != NULL && *rest == '\0' && strspn(colon + 1, "0123456789") == 2;
}

/* `summer` is as tm_isdst. Returns -1 unless the clocks then show exactly that. */
static int64_t time_shown(struct tm clock, int summer)
{
    struct tm found = clock;
    found.tm_isdst = summer;
    const int64_t time = mktime(&found);
    return found.tm_mday == clock.tm_mday && found.tm_hour == clock.tm_hour &&
                   found.tm_min == clock.tm_min
               ? time
               : -1;
}

static int check_date(const char *text, struct tm clock, struct error *error)
{
    const int64_t winter = time_shown(clock, 0);
    const int64_t summer = time_shown(clock, 1);
    if (clock.tm_year < 2000 - YEAR_BASE || strspn(text, "0123456789") != 4)
        return fail(error, "\"%.60s\" could be read in two ways; " FORMS, text);
    if (time_shown(clock, -1) < 0)
        return fail(error, "\"%.60s\" never comes: there is no such day, or the clocks skip it",
                    text);
    if (winter >= 0 && summer >= 0 && winter != summer)
        return fail(error, "\"%.60s\" comes twice, as the clocks go back; choose another time",
                    text);
    return 0;
}

int moment_parse(const char *text, struct moment *moment, struct error *error)
{
    struct tm *clock = &moment->clock;
    if (is_form(text, "%Y-%m-%d %H:%M", clock) || is_form(text, "%Y-%m-%dT%H:%M", clock)) {
        moment->kind = MOMENT_DATE;
        return check_date(text, *clock, error);
    }
    moment->kind = MOMENT_WEEKLY;
    if (is_form(text, "%a %H:%M", clock) || is_form(text, "%a, %H:%M", clock))
        return 0;
    moment->kind = MOMENT_DAILY;
    if (is_form(text, "%H:%M", clock))
        return 0;
    if (isdigit((unsigned char)text[0]) && text[strspn(text, "0123456789")] == '/')
        return fail(error, "\"%.60s\" could be read in two ways; " FORMS, text);
    return fail(error,
                "\"%.60s\" is no time of day, from 00:00 to 23:59, or has more with it; " FORMS,
                text);
}

/* Returns the first time after `after` at which the moment comes, unless it is a date. */
static int64_t next_time(const struct moment *moment, int64_t after)
{
    const time_t then = (time_t)after;
    struct tm today = {0};
    localtime_r(&then, &today);
    for (int days = 0;; days++) {
        struct tm clock = moment->clock;
        clock.tm_isdst = -1;
        if (moment->kind == MOMENT_DATE)
            return mktime(&clock);
        clock.tm_year = today.tm_year;
        clock.tm_mon = today.tm_mon;
        clock.tm_mday = today.tm_mday + days;
        const int64_t time = mktime(&clock);
        if (time < 0 || (time > after &&
                         (moment->kind == MOMENT_DAILY || clock.tm_wday == moment->clock.tm_wday)))
            return time;
    }
}

static int check_kinds(const struct moment *from, const struct moment *until, struct error *error)
{
    const struct tm *a = &from->clock;
    const struct tm *b = &until->clock;
    if (is_repeated(from) && until->kind < from->kind)
        return fail(error, "from is %s, so until must be too",
                    from->kind == MOMENT_DAILY ? "a time of day" : "a weekday or a time of day");
    if (from->kind == MOMENT_NONE && is_repeated(until))
        return fail(error, "without from, until needs a date, such as 2027-01-12 12:00");
    if (until->kind >= from->kind && is_repeated(until) && a->tm_hour == b->tm_hour &&
        a->tm_min == b->tm_min && a->tm_sec == b->tm_sec &&
        (until->kind == MOMENT_DAILY || a->tm_wday == b->tm_wday))
        return fail(error, "from and until are the same time");
    return 0;
}

int window_at(const struct moment *from, const struct moment *until, int64_t now,
              struct window *window, struct error *error)
{
    if (check_kinds(from, until, error) < 0)
        return -1;
    window->from = now - 8 * DAY;
    do {
        window->from = from->kind == MOMENT_NONE ? 0 : next_time(from, window->from);
        window->until = until->kind == MOMENT_NONE ? 0 : next_time(until, window->from);
        if (window->from < 0 || (window->until != 0 && window->until <= window->from))
            return fail(error, "until is not after from");
    } while (is_repeated(from) && window->until <= now);
    return 0;
}

const char *format_local(struct arena *arena, int64_t time)
{
    const time_t then = (time_t)time;
    struct tm clock;
    char text[64];
    return localtime_r(&then, &clock) != NULL &&
                   strftime(text, sizeof text, "%a %Y-%m-%d %H:%M %Z", &clock) > 0
               ? arena_strdup(arena, text)
               : format_utc(arena, time);
}
