/* Whether room will come before its clearing must end, which would then have idled cores in vain.
 */
#ifndef ELBOWROOM_PLAN_IN_TIME_H
#define ELBOWROOM_PLAN_IN_TIME_H

#include "plan/machine_plan.h"

/* Returns how long the open clearing may yet last. */
int64_t clearing_time_left(const struct given *given, const struct clearing *clearing);

/* Returns why it must end now, or no reason. */
struct reason out_of_time(const struct given *given, const struct clearing *clearing);

/* Whether room is as likely as not to come within `seconds`. */
bool room_is_in_time(const struct given *given, const struct machine *machine, struct shape need,
                     int64_t seconds);

/* Returns why a clearing should be given up, or no reason. */
struct reason too_slow_to_go_on(const struct given *given, const struct clearing *clearing);

struct reason too_slow_to_begin(const struct given *given, const struct machine *machine,
                                const struct request *request);

#endif
