/*
 * Whether room will come before max_duration ends its clearing, which would then have idled cores
 * for nothing. Only history or a job's own age can speak against it: a declared limit is often far
 * too long.
 */
#ifndef ELBOWROOM_PLAN_IN_TIME_H
#define ELBOWROOM_PLAN_IN_TIME_H

#include "plan/machine_plan.h"

/* Returns how long the clearing may yet last, or could if it began now. */
int64_t clearing_time_left(const struct given *given, const struct clearing *clearing);

/* Whether room is as likely as not to come within `seconds`. */
bool room_is_in_time(const struct given *given, const struct machine *machine, struct shape need,
                     int64_t seconds);

/* Returns why a clearing should be given up, or no reason. */
struct reason too_slow_to_go_on(const struct given *given, const struct clearing *clearing);

/* Orders rough offers that are not in time: 1 for one that may be, and else the slower the more. */
int64_t rough_lateness(const struct given *given, const struct machine *machine, struct shape need);

struct reason too_slow_to_begin(const struct given *given, const struct machine *machine,
                                struct shape need);

#endif
