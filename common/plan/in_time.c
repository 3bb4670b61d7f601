#include "plan/in_time.h"

#define CODE_TOO_SLOW "too-slow"

int64_t clearing_time_left(const struct given *given, const struct clearing *clearing)
{
    return given->settings->max_duration -
           (clearing_is_open(clearing) ? given->now - clearing->marks.since : 0);
}

/* The offer is all zero if it is not elbowroom's to judge, or if there is none. */
static struct offer hopeful_offer(const struct given *given, const struct machine *machine,
                                  struct shape need, size_t job, int64_t seconds)
{
    if (!planner_chooses_machines(given->settings))
        return (struct offer){0};
    const struct forecast *forecast = forecast_room(&given->forecaster, machine, need, job + 1);
    if (job < forecast->count && forecast->offers[job].due > seconds)
        forecast = forecast_room(&given->hopeful, machine, need, job + 1);
    return job < forecast->count ? forecast->offers[job] : (struct offer){0};
}

bool room_is_in_time(const struct given *given, const struct machine *machine, struct shape need,
                     size_t job, int64_t seconds)
{
    return hopeful_offer(given, machine, need, job, seconds).due <= seconds;
}

struct reason too_slow_to_go_on(const struct given *given, const struct clearing *clearing)
{
    const int64_t seconds = clearing_time_left(given, clearing);
    const struct offer offer =
        hopeful_offer(given, clearing->machine, clearing->marks.shape, 0, seconds);
    if (offer.early <= seconds)
        return (struct reason){0};
    return REASON(given->arena, CODE_TOO_SLOW,
                  "the room would take about %s more, and only %s of max_duration is left",
                  format_duration(given->arena, offer.due), format_duration(given->arena, seconds));
}

struct reason too_slow_to_begin(const struct given *given, const struct machine *machine,
                                struct shape need)
{
    return REASON(given->arena, CODE_TOO_SLOW,
                  "room would take about %s even on %s, and a clearing ends after "
                  "max_duration, %s",
                  format_duration(given->arena, hopeful_offer(given, machine, need, 0, 0).due),
                  machine->name, format_duration(given->arena, given->settings->max_duration));
}
