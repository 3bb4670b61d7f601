/*
 * When waiting jobs will start if no more machines are cleared. When a wide job ends, the next one
 * can use its cores, so each room serves again after one run time.
 */
#ifndef ELBOWROOM_FORECAST_SUPPLY_H
#define ELBOWROOM_FORECAST_SUPPLY_H

#include "forecast/forecast.h"
#include "forecast/timeline.h"

/* Rooms for one job each, by the step of the timeline in which they come. */
struct rooms {
    float in_step[TIMELINE_STEPS];
    float guessed[TIMELINE_STEPS]; /* those of them whose time rests on no history */
};

/* A running wide job whose end can be foreseen. */
struct ending_wide_job;
struct ending_wide_jobs {
    struct ending_wide_job *items;
    size_t count;
};

/* Adds the machine's to the list. After the last machine, call ending_jobs_trim. */
void ending_jobs_add(struct ending_wide_jobs *jobs, const struct forecaster *forecaster,
                     const struct machine *machine);
void ending_jobs_trim(struct ending_wide_jobs *jobs);

/* Demands that could use the same room share it by their `idle` jobs, so all must first claim it.
 */
void ending_jobs_claim(struct ending_wide_jobs *jobs, const struct demand *demand, int64_t idle);
struct rooms ending_jobs_rooms(const struct ending_wide_jobs *jobs, const struct demand *demand,
                               int64_t idle);

/* Returns NEVER if it is not known. */
int64_t mean_run_time(const struct estimates *estimates, const struct demand *demand);

/* Returns the seconds until the `number`th job starts, or NEVER. */
int64_t time_of_job(const struct rooms *rooms, int64_t run_time, int64_t number);

/* Whether that time, `wait`, is a guess. `run_time_guessed` counts if a room has to serve again. */
bool time_is_guessed(const struct rooms *rooms, bool run_time_guessed, int64_t number,
                     int64_t wait);

#endif
