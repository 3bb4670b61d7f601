/* method = defrag: which condor_defrag is elbowroom's. */
#include "reservation/clearing.h"

#include <string.h>

const char *defrag_named_in(const char *drain_reason)
{
    static const char prefix[] = "Defrag ";
    if (!starts_with(drain_reason, prefix))
        return NULL;
    /* A daemon's name is one word, and an administrator may write "Defrag the disks". */
    const char *name = drain_reason + strlen(prefix);
    return strchr(name, ' ') == NULL ? name : NULL;
}

const char *defrag_draining(const struct machine *machine)
{
    return machine->draining ? defrag_named_in(machine->drain_reason) : NULL;
}

bool defrag_is_ours(const char *name, const struct settings *settings)
{
    return starts_with(name, DRAIN_REASON) || !planner_chooses_machines(settings);
}
