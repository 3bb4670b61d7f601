#include "plan/in_time.h"

#define CODE_TOO_SLOW "too-slow"

int64_t clearing_time_left(const struct given *given, const struct clearing *clearing)
{
    return given->settings->max_duration -
           (clearing_is_open(clearing) ? given->now - clearing->marks.since : 0);
}

/* Returns when the room is due, by whichever forecast is the more hopeful. */
static int64_t soonest_due(const struct given *given, const struct machine *machine,
                           struct shape need, int64_t soon_enough)
{
    struct forecaster *const both[] = {given->forecaster, given->hopeful};
    int64_t due = NEVER;
    for (size_t i = 0; i < COUNT_OF(both) && due > soon_enough; i++) {
        const struct forecast *forecast = forecast_room(both[i], machine, need, 1);
        if (forecast->count > 0)
            due = MIN(due, forecast->offers[0].due);
    }
    return due;
}

bool room_is_in_time(const struct given *given, const struct machine *machine, struct shape need,
                     int64_t seconds)
{
    return !planner_chooses_machines(given->settings) ||
           soonest_due(given, machine, need, seconds) <= seconds;
}

static const char *usual_wait(const struct given *given, const struct machine *machine,
                              struct shape need)
{
    return format_duration(given->arena, soonest_due(given, machine, need, 0));
}

int64_t rough_lateness(const struct given *given, const struct machine *machine, struct shape need)
{
    const int64_t due = rough_offer(given->hopeful, machine, need).due;
    return due <= given->settings->max_duration ? 1 : due;
}

/* What it has cost is spent, so half the odds that it began with are enough. */
struct reason too_slow_to_go_on(const struct given *given, const struct clearing *clearing)
{
    const int64_t seconds = clearing_time_left(given, clearing);
    const struct shape need = clearing->marks.shape;
    /* Without one of the rooms that are needed together, the others would stand for nothing. */
    if (clearing->marks.together > 1 || !planner_chooses_machines(given->settings) ||
        forecast_room(given->forecaster, clearing->machine, need, 1)->offers[0].early <= seconds ||
        forecast_room(given->still_hopeful, clearing->machine, need, 1)->offers[0].early <= seconds)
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
