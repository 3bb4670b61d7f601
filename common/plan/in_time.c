#include "plan/in_time.h"

#include "request/starving.h"

#define CODE_TOO_SLOW "too-slow"

int64_t clearing_time_left(const struct given *given, const struct clearing *clearing)
{
    const struct reservation *marks = &clearing->marks;
    const int64_t usual = given->settings->max_duration;
    const int64_t end = marks->since + MAX(usual, is_for_starving(clearing) ? marks->starved : 0);
    return (marks->unseen != 0 ? MIN(end, MAX(marks->unseen, marks->since) + usual) : end) -
           given->now;
}

struct reason out_of_time(const struct given *given, const struct clearing *clearing)
{
    if (clearing_time_left(given, clearing) > 0)
        return (struct reason){0};
    if (is_for_starving(clearing))
        return REASON(given->arena, "max-duration",
                      "it has gone on for %s, past max_duration, for a job that starved",
                      format_duration(given->arena, given->now - clearing->marks.since));
    return REASON(given->arena, "max-duration", "it has gone on for max_duration, %s",
                  format_duration(given->arena, given->settings->max_duration));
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
    return REASON(given->arena, CODE_TOO_SLOW, "the room would take about %s more, and only %s %s",
                  format_duration(given->arena, room_due(given, clearing->machine, need)),
                  format_duration(given->arena, seconds),
                  is_for_starving(clearing) ? "of its time is left" : "of max_duration is left");
}

struct reason too_slow_to_begin(const struct given *given, const struct machine *machine,
                                const struct request *request)
{
    const int64_t due = room_due(given, machine, *demand_need(request->demand, machine));
    return REASON(given->arena, CODE_TOO_SLOW,
                  "room would take about %s even on %s, and a clearing ends after "
                  "max_duration, %s%s",
                  format_duration(given->arena, due), machine->name,
                  format_duration(given->arena, given->settings->max_duration),
                  starves_at(request, given->settings) == NEVER
                      ? ""
                      : ", unless its job has waited for longer than the room takes");
}
