/* How the simulated HTCondor is set up. --set and --sweep change it as they do elbowroom.ini. */
#ifndef ELBOWROOM_SIMULATE_SITE_H
#define ELBOWROOM_SIMULATE_SITE_H

#include "config/settings.h"

/* Values of `defrag_whole` other than a number of cores. */
enum { WHOLE_WIDEST = -1, WHOLE_OLDEST = -2, WHOLE_MACHINE = -3 };

/* Durations are seconds. elbowroom-simulate(1) explains each. */
struct site {
    struct settings settings;

    int64_t negotiator_interval;
    int64_t cycle_interval;
    int64_t claim_worklife;
    int64_t retirement;
    int64_t vacate;
    int64_t keep;
    bool wide_first;

    int64_t defrag_interval;
    double defrag_per_hour;
    int64_t defrag_whole;
    int64_t defrag_max_whole;
};

int site_init(struct site *site, const struct settings *settings, struct error *error);

/* Changes a knob of the site, or else a setting of elbowroom.ini. */
int site_set(struct site *site, const char *name, const char *value, struct arena *arena,
             struct error *error);

#endif
