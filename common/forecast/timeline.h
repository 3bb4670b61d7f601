/* Time from now in coarse steps: two minutes each at first, then four to each doubling. */
#ifndef ELBOWROOM_FORECAST_TIMELINE_H
#define ELBOWROOM_FORECAST_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

#define TIMELINE_STEPS 48 /* the last begins after ten days */
#define TIMELINE_UNIT 120

static inline size_t timeline_step(int64_t seconds)
{
    const uint64_t units = (uint64_t)seconds / TIMELINE_UNIT;
    if (units < 4)
        return (size_t)units;
    const size_t doublings = (size_t)(61 - __builtin_clzll(units));
    const size_t step = 4 * doublings + (size_t)(units >> doublings);
    return step < TIMELINE_STEPS ? step : TIMELINE_STEPS - 1;
}

static inline int64_t timeline_start(size_t step)
{
    return TIMELINE_UNIT * (int64_t)(step < 4 ? step : (4 + step % 4) << (step / 4 - 1));
}

static inline int64_t timeline_middle(size_t step)
{
    return (timeline_start(step) + timeline_start(step + 1)) / 2;
}

#endif
