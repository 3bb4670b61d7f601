/* When a machine that takes no new jobs will have room, and how many cores stand idle meanwhile. */
#ifndef ELBOWROOM_POLICY_FORECAST_H
#define ELBOWROOM_POLICY_FORECAST_H

#include "policy/estimates.h"

#define FORECAST_JOBS 16 /* the most jobs that one clearing is for */

/* The room for one job, each earlier one having started as soon as it fitted. */
struct offer {
    int64_t wait;           /* seconds from now, on average */
    int64_t due;            /* as likely sooner as later */
    double idle_core_hours; /* beyond what the earlier ones cost */
};

struct forecast {
    struct shape need;
    size_t count; /* 0 if smaller jobs' leaving makes no room */
    struct offer offers[FORECAST_JOBS];
};

struct forecaster {
    const struct estimates *estimates;
    int64_t now;
    int64_t backfill; /* the shortest declared limit of the small jobs that could backfill, or 0 */
    struct arena *arena;
};

/*
 * Deals each job's possible ends to a fixed set of cases, one each, so that like machines get the
 * same forecast. Returns NULL when memory runs out.
 */
const uint64_t *deal_ends(const struct forecaster *forecaster, const struct machine *machine);

/* Plays through the machine's cases. */
void forecast_room(const struct forecaster *forecaster, const struct machine *machine,
                   const uint64_t *ends, struct shape need, struct forecast *forecast);

/* The average course of a machine's emptying: quick to ask, and good enough for a short list. */
struct sketch;

/* Returns NULL when memory runs out. */
const struct sketch *sketch_machine(const struct forecaster *forecaster,
                                    const struct machine *machine);

/* Its `wait` is NEVER if there would be no room. */
struct offer sketch_offer(const struct sketch *sketch, struct shape need);

#endif
