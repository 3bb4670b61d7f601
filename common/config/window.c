#include "config/window.h"

#include "base/units.h"

#include <ctype.h>
#include <string.h>

#define FORMS "write 2027-01-12 08:00, Thu 09:00 or 09:00"
#define YEAR_BASE 1900
#define EPOCH_WEEKDAY 4 /* 1970 began on a Thursday */

static bool is_form(const char *text, const char *form, struct tm *clock)
{
    *clock = (struct tm){0};
    const char *rest = strptime(text, form, clock);
    if (rest != NULL && *rest == ':')
        rest = strptime(rest, ":%S", clock);
    if (rest == NULL || *rest != '\0')
        return false;
    const char *colon = strchr(text, ':');
    const char *hour = colon;
    while (hour > text && isdigit((unsigned char)hour[-1]))
        hour--;
    /* 9:5 may be a slip for 9:50, and in 2027-01-118:00 nothing parts the day from the hour. */
    return strspn(colon + 1, "0123456789") == 2 && (hour == text || hour[-1] != '-');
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

/*
 * A reading is what the clocks show, in seconds as if they never changed. Returns the first after
 * `after` at which the moment comes, unless it is a date.
 */
static int64_t next_reading(const struct moment *moment, int64_t after)
{
    struct tm clock = moment->clock;
    if (moment->kind == MOMENT_DATE)
        return timegm(&clock);
    const int64_t period = moment->kind == MOMENT_WEEKLY ? 7 * DAY : DAY;
    const int64_t first = (clock.tm_wday - EPOCH_WEEKDAY) * DAY + clock.tm_hour * HOUR +
                          clock.tm_min * MINUTE + clock.tm_sec;
    return after + period - ((after - first) % period + period) % period;
}

/* A reading that comes twice is taken the first time, and one that is skipped an hour later. */
static int64_t time_of(int64_t reading)
{
    const time_t then = (time_t)reading;
    struct tm clock = {0};
    gmtime_r(&then, &clock);
    const int64_t summer = time_shown(clock, 1);
    return summer >= 0 ? summer : mktime(&clock);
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
    int64_t begins = now - 9 * DAY;
    do {
        begins = from->kind == MOMENT_NONE ? 0 : next_reading(from, begins);
        const int64_t ends = until->kind == MOMENT_NONE ? NEVER : next_reading(until, begins);
        if (ends <= begins)
            return fail(error, "until is not after from");
        window->from = from->kind == MOMENT_NONE ? 0 : time_of(begins);
        window->until = until->kind == MOMENT_NONE ? 0 : time_of(ends);
    } while (is_repeated(from) && (window->until <= now || window->until <= window->from));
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
