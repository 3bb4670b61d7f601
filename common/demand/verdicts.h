/* Says of each group of idle jobs why it waits. A pure function of the pool and the settings. */
#ifndef ELBOWROOM_DEMAND_VERDICTS_H
#define ELBOWROOM_DEMAND_VERDICTS_H

#include "config/settings.h"

/* Replaces the pool's demands by an array in `arena`: most urgent first, each with a verdict. */
int analyze_demand(struct pool *pool, const struct settings *settings, struct arena *arena,
                   struct error *error);

#endif
