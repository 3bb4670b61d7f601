/* How the simulated HTCondor is set up. --set and --sweep change it as they do elbowroom.ini. */
#ifndef ELBOWROOM_SIMULATE_KNOBS_H
#define ELBOWROOM_SIMULATE_KNOBS_H

#include "config/settings.h"

/* Values of `defrag_whole` other than a number of cores. */
enum { WHOLE_WIDEST = -1, WHOLE_OLDEST = -2, WHOLE_MACHINE = -3 };

enum order { ORDER_FAIR_SHARE, ORDER_WIDE_FIRST, ORDER_SMALL_FIRST };

/* An accounting group that accepts no surplus. */
struct quota {
    const char *owners; /* joined by + */
    int64_t cores;
};

/* Durations are seconds. elbowroom-simulate(1) explains each. */
struct knobs {
    struct settings settings;

    int64_t negotiator_interval;
    int64_t cycle_interval;
    int64_t ad_delay;
    int64_t claim_worklife;
    int64_t retirement;
    int64_t vacate;
    int64_t keep;
    const char *order_text;
    enum order order;
    bool like_with_like;
    const char *quotas_text;
    struct quota *quotas;
    size_t quota_count;

    int64_t work_time;
    int64_t notice;

    int64_t defrag_interval;
    double defrag_per_hour;
    const char *whole_text;
    int64_t defrag_whole;
    int64_t defrag_max_whole;
};

int knobs_init(struct knobs *knobs, const struct settings *settings, struct arena *arena,
               struct error *error);

/* Changes a knob of the site, or else a setting of elbowroom.ini. */
int knobs_set(struct knobs *knobs, const char *name, const char *value, struct arena *arena,
              struct error *error);

#endif
