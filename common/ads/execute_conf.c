#include "ads/execute_conf.h"

#include "ads/references.h"
#include "ads/rules.h"
#include "reservation/clearing.h"

#include <sys/param.h>

static void note_reference(const struct classad_expr *node, void *context)
{
    *(bool *)context |= node->kind == CLASSAD_REFERENCE;
}

void read_execute_conf(struct classad_evaluator *evaluator, const struct classad *ad,
                       struct arena *scratch, struct machine *machine)
{
    const struct classad_expr *rank = classad_lookup(ad, "Rank");
    if (rank != NULL)
        classad_walk(rank, note_reference, &machine->has_owners);
    if (classad_boolean(evaluator, ad, "HasElbowroom", false))
        machine->conf_version =
            MAX(quantity_of(classad_get(evaluator, "ElbowroomVersion", ad, NULL), 1), 1);
    if (machine->conf_version != CONF_VERSION)
        return;
    machine->keep_seconds =
        quantity_of(classad_get(evaluator, "ElbowroomKeepSeconds", ad, NULL), DEFAULT_KEEP_SECONDS);
    if (classad_integer(evaluator, ad, "ElbowroomRoomLeftValue", 0) == 1)
        machine->room_left =
            quantity_of(classad_get(evaluator, "ElbowroomRoomLeftTime", ad, NULL), 0);
    struct classad_definition test = {.text = JOBS_PROTECTED, .arena = scratch};
    machine->jobs_protected =
        classad_is_true(classad_eval(evaluator, classad_parsed(&test), ad, NULL));
    /* A draining slot hides its START. */
    const struct classad_expr *start = machine->draining ? NULL : classad_lookup(ad, "START");
    machine->has_elbowroom = start == NULL || refers_to(ad, start, "ElbowroomRefuses");
    if (!machine->has_elbowroom)
        machine->slot_type_id = quantity_of(classad_get(evaluator, "SlotTypeID", ad, NULL), 0);
}
