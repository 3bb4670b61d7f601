/* The clusters of the scenario `varied`. A cluster's median is within a factor of two for 75% of
 * its jobs, as was found on a real access point. */
#include "workload.h"

#include "base/random.h"
#include "base/units.h"

#include <math.h>
#include <sys/param.h>

#define FEWEST_JOBS 10
#define MOST_JOBS 1000
#define LONGEST_RUN (2 * DAY) /* where a site would stop it */

/* Standard deviations of the logarithm: of a program's clusters, and of a cluster's jobs. */
#define AMONG_CLUSTERS 0.3
#define AMONG_JOBS 0.6

/* By Box and Muller's method. */
static double random_normal(struct random random)
{
    const double radius = sqrt(-2 * log1p(-random_fraction(&random)));
    return radius * cos(2 * acos(-1) * random_fraction(&random));
}

int64_t cluster_size(uint64_t seed)
{
    return run_time_between(FEWEST_JOBS, MOST_JOBS, random_fraction(&(struct random){~seed}));
}

int64_t cluster_run_time(int64_t typical, uint64_t seed, uint64_t job)
{
    const double factor = exp(AMONG_CLUSTERS * random_normal((struct random){seed}) +
                              AMONG_JOBS * random_normal((struct random){scramble(seed + job)}));
    return MIN(MAX(llround((double)typical * factor), 1), LONGEST_RUN);
}
