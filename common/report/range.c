#include "report/range.h"

#include "base/units.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* Every time zone is less than this from UTC, by a multiple of the step. */
#define ZONE_LIMIT (15 * HOUR)
#define ZONE_STEP (15 * MINUTE)

static struct tm local_parts(int64_t time)
{
    const time_t when = time;
    struct tm parts = {0};
    localtime_r(&when, &parts);
    return parts;
}

static int64_t local_date(int64_t time)
{
    return (time + local_parts(time).tm_gmtoff + DAY) / DAY - 1;
}

int date_parse(const char *text, int64_t now, int64_t *date, struct error *error)
{
    const bool today = strcasecmp(text, "today") == 0;
    if (today || strcasecmp(text, "yesterday") == 0) {
        *date = local_date(now) - !today;
        return 0;
    }
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest == NULL || *rest != '\0' || parts.tm_year < 70)
        return fail(error, "\"%.60s\" is not a day; write YYYY-MM-DD, today or yesterday", text);
    const int day_of_month = parts.tm_mday;
    *date = timegm(&parts) / DAY;
    return parts.tm_mday == day_of_month ? 0 : fail(error, "there is no day %s", text);
}

int64_t date_begin(int64_t date)
{
    int64_t time = date * DAY - ZONE_LIMIT;
    while (local_date(time) < date)
        time += ZONE_STEP;
    return time;
}

static const char *parts_text(struct arena *arena, const char *format, const struct tm *parts)
{
    char text[128];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* every caller passes a literal */
    return arena_strndup(arena, text, strftime(text, sizeof text, format, parts));
#pragma GCC diagnostic pop
}

const char *date_text(struct arena *arena, const char *format, int64_t date)
{
    const time_t when = date * DAY;
    struct tm parts = {0};
    gmtime_r(&when, &parts);
    return parts_text(arena, format, &parts);
}

const char *local_text(struct arena *arena, const char *format, int64_t time)
{
    const struct tm parts = local_parts(time);
    return parts_text(arena, format, &parts);
}

int range_set(struct range *range, int64_t first, int64_t last, struct error *error)
{
    if (last < first)
        return fail(error, "--from is later than --to");
    if (last - first >= RANGE_LIMIT_DAYS)
        return fail(error, "%" PRId64 " days are more than the limit of %d", last - first + 1,
                    RANGE_LIMIT_DAYS);
    *range = (struct range){first, last, date_begin(first), date_begin(last + 1)};
    return 0;
}

int range_set_month(struct range *range, const char *text, struct error *error)
{
    struct tm parts = {.tm_mday = 1};
    const char *rest = strptime(text, "%Y-%m", &parts);
    if (rest == NULL || *rest != '\0' || parts.tm_year < 70)
        return fail(error, "\"%.60s\" is not a month; write YYYY-MM", text);
    const int64_t first = timegm(&parts) / DAY;
    parts.tm_mon++;
    return range_set(range, first, timegm(&parts) / DAY - 1, error);
}

const char *range_dates(struct arena *arena, const struct range *range)
{
    const char *first = date_text(arena, "%F", range->first);
    if (range->first == range->last)
        return first;
    return arena_printf(arena, "%s to %s", first, date_text(arena, "%F", range->last));
}

const char *range_title(struct arena *arena, const struct range *range)
{
    const char *dates = range_dates(arena, range);
    const char *zone = local_text(arena, "%Z", range->begin);
    const char *later_zone = local_text(arena, "%Z", range->end - 1);
    if (strcmp(zone, later_zone) != 0)
        zone = arena_printf(arena, "%s to %s", zone, later_zone);
    if (range->first != range->last)
        return arena_printf(arena, "%s (%s)", dates, zone);
    if (range->end - range->begin != DAY)
        zone =
            arena_printf(arena, "%s, %g hours", zone, (double)(range->end - range->begin) / HOUR);
    return arena_printf(arena, "%s %s (%s)", date_text(arena, "%A", range->first), dates, zone);
}

const char *range_clock(struct arena *arena, const struct range *range, int64_t time)
{
    const bool one_day = range->first == range->last;
    if (one_day && time == range->end)
        return "24:00";
    if (!one_day || !range_has(range, time))
        return local_text(arena, "%b %d %H:%M", time);
    return local_text(arena, range->end - range->begin == DAY ? "%H:%M" : "%H:%M %Z", time);
}
