/* method = defrag: which condor_defrag is elbowroom's. */
#include "reservation/clearing.h"

#include <string.h>

const char *defrag_draining(const struct machine *machine)
{
    static const char prefix[] = "Defrag ";
    if (!machine->draining || !starts_with(machine->drain_reason, prefix))
        return NULL;
    /* A daemon's name is one word, and an administrator may write "Defrag the disks". */
    const char *name = machine->drain_reason + strlen(prefix);
    return strchr(name, ' ') == NULL ? name : NULL;
}

bool defrag_is_ours(const char *name, const struct settings *settings)
{
    return starts_with(name, DRAIN_REASON) || !planner_chooses_machines(settings);
}
