/* method = defrag: which condor_defrag is elbowroom's. */
#include "reservation/clearing.h"

#include <string.h>

const char *defrag_draining(const struct machine *machine)
{
    static const char prefix[] = "Defrag ";
    return machine->draining && starts_with(machine->drain_reason, prefix)
               ? machine->drain_reason + strlen(prefix)
               : NULL;
}

bool defrag_is_ours(const char *name, const struct settings *settings)
{
    return starts_with(name, DRAIN_REASON) || !planner_chooses_machines(settings);
}
