#include "forecast/cost.h"

#include <math.h>
#include <sys/param.h>

/* Never quite nothing, or a machine that takes days with no core idle would look free. */
#define LEAST_WAIT_COST 0.25
/* A clearing that runs out of time has paid for nothing, and another has to begin. */
#define LATE_FACTOR 4
/* Of near equals the smaller wins, even at no cost: large machines are left for jobs that need
 * them. */
#define SIZE_WEIGHT 0.01
/* An average course hides the idle cores of unlucky cases, which grow with the wait. */
#define ROUGH_WAIT_COST 1

double machine_cost(const struct settings *settings, const struct machine *machine,
                    struct offer offer)
{
    double cost = offer.idle_core_hours + settings->gpu_cost * offer.idle_gpu_hours +
                  MAX(settings->wait_cost, LEAST_WAIT_COST) * hours(offer.wait);
    if (offer.due > settings->max_duration)
        cost *= LATE_FACTOR;
    return (cost + SIZE_WEIGHT) * (1 + SIZE_WEIGHT * log2((double)machine->total.cpus + 1));
}

double rough_cost(const struct settings *settings, struct offer offer)
{
    return offer.idle_core_hours + settings->gpu_cost * offer.idle_gpu_hours +
           (settings->wait_cost + ROUGH_WAIT_COST) * hours(offer.wait);
}
