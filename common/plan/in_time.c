#include "plan/in_time.h"

#include "base/text.h"

#define CODE_TOO_SLOW "too-slow"

int64_t clearing_time_left(const struct given *given, const struct clearing *clearing)
{
    return given->settings->max_duration -
           (clearing_is_open(clearing) ? given->now - clearing->marks.since : 0);
}

/* In how many cases of the forecast a clearing has to be in time to begin: half, and fewer the
 * longer the job has waited, since a long shot is better than starving. */
static size_t cases_needed(const struct given *given, const struct demand *demand)
{
    const int64_t turn = given->settings->max_duration;
    const int64_t waited =
        demand != NULL ? MAX(given->now - MAX(demand->queued, demand->not_before), 0) : given->now;
    return (size_t)howmany(FORECAST_CASES / 2 * turn, turn + waited);
}

/* Returns the seconds until the first room in so many cases, or 0 if that is not ours to judge. */
static int64_t room_by(const struct given *given, const struct forecaster *forecaster,
                       const struct machine *machine, struct shape need, size_t cases)
{
    if (!planner_chooses_machines(given->settings))
        return 0;
    const struct forecast *forecast = forecast_room(forecaster, machine, need, 1);
    return forecast->count > 0 ? forecast->first_room[cases - 1] : 0;
}

static bool comes_within(const struct given *given, const struct forecaster *hopeful,
                         const struct machine *machine, struct shape need, size_t cases,
                         int64_t seconds)
{
    return room_by(given, &given->forecaster, machine, need, cases) <= seconds ||
           room_by(given, hopeful, machine, need, cases) <= seconds;
}

static const char *usual_wait(const struct given *given, const struct machine *machine,
                              struct shape need)
{
    const int64_t plain = room_by(given, &given->forecaster, machine, need, FORECAST_CASES / 2);
    const int64_t hoped = room_by(given, &given->hopeful, machine, need, FORECAST_CASES / 2);
    return format_duration(given->arena, MIN(plain, hoped));
}

bool room_is_in_time(const struct given *given, const struct machine *machine,
                     const struct demand *demand, int64_t seconds)
{
    return comes_within(given, &given->hopeful, machine, *demand_need(demand, machine),
                        cases_needed(given, demand), seconds);
}

bool next_room_is_in_time(const struct given *given, const struct clearing *clearing)
{
    const size_t job = (size_t)clearing_pending(clearing);
    const struct forecaster *const both[] = {&given->forecaster, &given->hopeful};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        const struct forecast *forecast =
            forecast_room(both[i], clearing->machine, clearing->marks.shape, job + 1);
        if (job < forecast->count &&
            forecast->offers[job].due <= clearing_time_left(given, clearing))
            return true;
    }
    return false;
}

int64_t rough_lateness(const struct given *given, const struct machine *machine, struct shape need)
{
    const int64_t due = rough_offer(&given->hopeful, machine, need).due;
    return due <= given->settings->max_duration ? 1 : due;
}

struct reason too_slow_to_go_on(const struct given *given, const struct clearing *clearing,
                                const struct demand *demand)
{
    const int64_t seconds = clearing_time_left(given, clearing);
    const struct shape need = clearing->marks.shape;
    const size_t cases = cases_needed(given, demand) / 2;
    /* Without one of its hosts, the others of a parallel job would stand for nothing. */
    if (clearing->marks.hosts > 1 || cases == 0 ||
        comes_within(given, &given->still_hopeful, clearing->machine, need, cases, seconds))
        return (struct reason){0};
    return REASON(given->arena, CODE_TOO_SLOW,
                  "the room would take about %s more, and only %s of max_duration is left",
                  usual_wait(given, clearing->machine, need),
                  format_duration(given->arena, seconds));
}

struct reason too_slow_to_begin(const struct given *given, const struct machine *machine,
                                struct shape need)
{
    return REASON(given->arena, CODE_TOO_SLOW,
                  "room would take about %s even on %s, and a clearing ends after "
                  "max_duration, %s",
                  usual_wait(given, machine, need), machine->name,
                  format_duration(given->arena, given->settings->max_duration));
}
