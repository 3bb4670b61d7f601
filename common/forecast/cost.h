/* What clearing a machine costs, in idle core-hours. */
#ifndef ELBOWROOM_FORECAST_COST_H
#define ELBOWROOM_FORECAST_COST_H

#include "config/settings.h"
#include "forecast/forecast.h"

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
