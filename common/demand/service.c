#include "demand/service.h"

#include "base/units.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"

bool is_out_of_service(const struct machine *machine, int64_t now, const struct settings *settings)
{
    return machine_is_away(machine, now, settings) || booked_holds(machine->booked, now) ||
           (machine->draining && !drain_is_ours(machine, settings));
}

struct reason why_out_of_service(const struct machine *machine, int64_t now,
                                 const struct settings *settings, struct arena *arena)
{
    if (machine->service == SERVICE_OFFLINE)
        return REASON(arena, "offline", "%s is offline", machine->name);
    if (machine_is_stale(machine, now, settings))
        return REASON(arena, "stale", "%s has sent no ad for %s", machine->name,
                      format_duration(arena, now - machine->heard));
    if (machine->service == SERVICE_SHUTTING_DOWN)
        return REASON(arena, "shutting-down", "%s is shutting down", machine->name);
    if (booked_holds(machine->booked, now) &&
        (!machine->draining || drain_is_ours(machine, settings)))
        return REASON(arena, CODE_BOOKED, "%s is %s", machine->name, booked_state(machine, arena));
    return REASON(arena, "other-drain", "%s is drained by somebody (%s)", machine->name,
                  is_blank(machine->drain_reason) ? "no reason is given" : machine->drain_reason);
}
