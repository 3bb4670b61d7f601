/* What clearing a machine costs, in idle core-hours. */
#ifndef ELBOWROOM_FORECAST_COST_H
#define ELBOWROOM_FORECAST_COST_H

#include "config/settings.h"
#include "forecast/forecast.h"

/*
 * beside.c: adds the idle GPUs to an offer and, as a drain closes the whole startd, the idle cores
 * of its other slots. What stands idle in the first `earlier` seconds is an earlier job's cost.
 */
struct offer whole_offer(struct forecaster *forecaster, enum method method,
                         const struct machine *machine, struct offer offer, int64_t earlier);
/* The same for one job of a forecast. */
struct offer whole_forecast(struct forecaster *forecaster, enum method method,
                            const struct machine *machine, const struct forecast *forecast,
                            size_t job);

/* `simulate` may hand the planner a rival to machine_cost. */
typedef double (*cost_function)(const struct settings *settings, const struct machine *machine,
                                struct offer offer);
double machine_cost(const struct settings *settings, const struct machine *machine,
                    struct offer offer);

/* Of a rough offer, for the short list. */
double rough_cost(const struct settings *settings, struct offer offer);

static inline double hours(int64_t seconds)
{
    return (double)seconds / (double)HOUR;
}

#endif
