/* elbowroom.ini. Each setting is one row of the table in settings.c; elbowroom.ini(5) explains it.
 */
#ifndef ELBOWROOM_CONFIG_SETTINGS_H
#define ELBOWROOM_CONFIG_SETTINGS_H

#include "config/setting.h"

/* Durations are seconds, shares run from 0 to 1, and no string is NULL. */
struct settings {
    const char *path; /* of the file read, or "" */

    /* [pool] */
    const char *collector;
    const char *schedds; /* separated by commas or spaces */
    const char *host;    /* "" for this host's name */
    int64_t timeout;
    int64_t stale_after;
    int64_t history_jobs;

    /* [demand] The ClassAd expressions, here and below, are known to parse. */
    const char *wide;
    const char *priority;
    const char *runtime_limit;
    int64_t min_wait;
    double queue_ratio;
    double max_share;

    /* [plan] */
    enum method method;
    const char *machines;
    struct amount max_concurrent;
    double per_hour; /* INFINITY for unlimited */
    int64_t max_duration;
    int64_t grace;
    int64_t lease;
    int64_t backoff;
    double wait_cost;
    double gpu_cost;
    bool learn_backfill;
    bool evict;
    bool steer_defrag;
    const char *bookings; /* see bookings_path */

    /* [apply] */
    bool dry_run;
    const char *ledger;
    const char *pause_file;
    const char *central_manager; /* the Name of the master that runs condor_defrag, or "" */
    int64_t parallel;            /* HTCondor commands at a time */
    int64_t deadline;            /* of a whole cycle */
    int64_t run_timeout;         /* for a maintenance's program, and for its host to come back */

    /* [report] */
    const char *directory;
    const char *mail_to;
    const char *metrics_file;
    int64_t retention; /* NEVER to keep everything */
};

static inline bool machine_is_stale(const struct machine *machine, int64_t now,
                                    const struct settings *settings)
{
    return machine->heard != 0 && now - machine->heard > settings->stale_after;
}

/* Whether it will start no job, whatever room it shows. */
static inline bool machine_is_away(const struct machine *machine, int64_t now,
                                   const struct settings *settings)
{
    return machine->service != SERVICE_NORMAL || machine_is_stale(machine, now, settings);
}

/* If not, condor_defrag does. */
static inline bool planner_chooses_machines(const struct settings *settings)
{
    return settings->steer_defrag || settings->method != METHOD_DEFRAG;
}

/* Fills in the defaults, then what the file says; `path` may be NULL. */
int settings_load(struct settings *settings, const char *path, struct arena *arena,
                  struct error *error);

/* Changes one setting, named without its section, as a line in the file would. */
int settings_set(struct settings *settings, const char *name, const char *value,
                 struct arena *arena, struct error *error);

/*
 * Sets `value` to a setting as a script wants it: seconds, yes or no, "unlimited", plain text.
 * `elbowroom setting NAME` prints this.
 */
int settings_get(const struct settings *settings, const char *name, const char **value,
                 struct arena *arena, struct error *error);

#endif
