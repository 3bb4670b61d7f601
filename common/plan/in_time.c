#include "plan/in_time.h"

#define CODE_TOO_SLOW "too-slow"

int64_t clearing_time_left(const struct given *given, const struct clearing *clearing)
{
    return given->settings->max_duration -
           (clearing_is_open(clearing) ? given->now - clearing->marks.since : 0);
}

static int64_t room_due(const struct given *given, const struct machine *machine, struct shape need)
{
    return forecast_due(forecast_room(given->forecaster, machine, need, 1));
}

bool room_is_in_time(const struct given *given, const struct machine *machine, struct shape need,
                     int64_t seconds)
{
    return !planner_chooses_machines(given->settings) || room_due(given, machine, need) <= seconds;
}

/* What it has cost is spent, so half the odds that it began with are enough. */
struct reason too_slow_to_go_on(const struct given *given, const struct clearing *clearing)
{
    const int64_t seconds = clearing_time_left(given, clearing);
    const struct shape need = clearing->marks.shape;
    /* Without one of the rooms that are needed together, the others would stand for nothing. */
    if (clearing->marks.together > 1 || !planner_chooses_machines(given->settings) ||
        forecast_room(given->forecaster, clearing->machine, need, 1)->offers[0].early <= seconds)
        return (struct reason){0};
    return REASON(given->arena, CODE_TOO_SLOW,
                  "the room would take about %s more, and only %s of max_duration is left",
                  format_duration(given->arena, room_due(given, clearing->machine, need)),
                  format_duration(given->arena, seconds));
}

struct reason too_slow_to_begin(const struct given *given, const struct machine *machine,
                                struct shape need)
{
    return REASON(given->arena, CODE_TOO_SLOW,
                  "room would take about %s even on %s, and a clearing ends after "
                  "max_duration, %s",
                  format_duration(given->arena, room_due(given, machine, need)), machine->name,
                  format_duration(given->arena, given->settings->max_duration));
}
