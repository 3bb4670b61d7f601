/* Machines on which no room can be had, for a reason that is neither their jobs nor a clearing. */
#ifndef ELBOWROOM_DEMAND_SERVICE_H
#define ELBOWROOM_DEMAND_SERVICE_H

#include "config/settings.h"

bool is_out_of_service(const struct machine *machine, int64_t now, const struct settings *settings);

/* For such a machine. The words begin with its name. */
struct reason why_out_of_service(const struct machine *machine, int64_t now,
                                 const struct settings *settings, struct arena *arena);

#endif
