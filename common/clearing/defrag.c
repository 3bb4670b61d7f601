/* method = defrag: condor_defrag begins and ends the drain, by the machine's marks. */
#include "clearing/clearing.h"

#include "base/text.h"

#include <string.h>

const char defrag_has_room[] =
    "((Cpus >= ElbowroomCpus && Memory >= (ElbowroomMemoryMb ?: 0) && "
    "(GPUs ?: 0) >= (ElbowroomGpus ?: 0) && Disk >= (ElbowroomDiskKb ?: 0) && "
    "ElbowroomSlotHasCustom =!= false) =?= true)";

/* Without the last test it would drain a machine again as soon as the wide job is in. */
const char defrag_awaits_drain[] =
    "ElbowroomEnded =?= undefined && ElbowroomReady =?= undefined && "
    "(LastDrainStartTime ?: 0) < ElbowroomSince";

const char *defrag_draining(const struct machine *machine)
{
    static const char prefix[] = "Defrag ";
    return machine->draining && starts_with(machine->drain_reason, prefix)
               ? machine->drain_reason + strlen(prefix)
               : NULL;
}
