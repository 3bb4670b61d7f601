#include "startd.h"

#include "classad/eval.h"
#include "classad/reader.h"
#include "clearing/clearing.h"
#include "clearing/marks.h"

#include <inttypes.h>
#include <strings.h>

static struct command direct_query(const struct applying *applying, const struct action *action)
{
    struct command command = tool_command(applying, "condor_status");
    command_add(&command, "-direct", action->startd, "-constraint", "PartitionableSlot");
    return command;
}

struct command look_command(const struct applying *applying, const struct action *action)
{
    struct command command = direct_query(applying, action);
    struct text attributes = {.arena = applying->arena};
    text_add(&attributes, "Name,MyAddress,HasElbowroom,Draining,DrainReason,DrainingRequestId,"
                          "LastDrainStartTime");
    for (const char *const *name = mark_attributes(applying->arena); name != NULL && *name != NULL;
         name++)
        text_printf(&attributes, ",%s", *name);
    command_add(&command, "-long", "-attributes", text_string(&attributes));
    return command;
}

struct looking {
    const char *slot;
    struct sighting *sighting;
    struct classad_evaluator evaluator;
    struct index strings;
    bool found;
};

static const char *attribute_text(struct looking *looking, const struct classad *ad,
                                  const char *name)
{
    return index_intern(&looking->strings, classad_string(&looking->evaluator, ad, name, ""));
}

static int take_slot(const struct classad *ad, void *context, struct error *error)
{
    struct looking *looking = context;
    struct arena *arena = looking->strings.arena;
    if (strcasecmp(attribute_text(looking, ad, "Name"), looking->slot) != 0)
        return 0;
    looking->found = true;
    looking->sighting->address = attribute_text(looking, ad, "MyAddress");
    struct machine *machine = &looking->sighting->machine;
    *machine = (struct machine){
        .has_elbowroom = classad_boolean(&looking->evaluator, ad, "HasElbowroom", false),
        .draining = classad_boolean(&looking->evaluator, ad, "Draining", false),
        .drain_reason = attribute_text(looking, ad, "DrainReason"),
        .drain_id = attribute_text(looking, ad, "DrainingRequestId"),
        .drain_started = classad_integer(&looking->evaluator, ad, "LastDrainStartTime", 0),
        .marks = marks_read(mark_attributes(arena), ad, &looking->evaluator, &looking->strings),
    };
    return arena_check(arena, error);
}

int read_sighting(struct sighting *sighting, const struct action *action, int output,
                  struct arena *arena, struct error *error)
{
    struct looking looking = {
        .slot = action->machine, .sighting = sighting, .strings = {.arena = arena}};
    struct classad_reading reading = {.each = take_slot, .context = &looking, .lenient = true};
    const int result = classad_read_descriptor(&reading, output, "condor_status", error);
    classad_evaluator_free(&looking.evaluator);
    if (result == 0 && !looking.found)
        return fail(error, "the startd %s has no partitionable slot of that name", action->startd);
    return result;
}

struct command mark_command(const struct applying *applying, const struct action *action)
{
    struct command command = tool_command(applying, "condor_update_machine_ad");
    command_add(&command, "-name", action->startd);
    return command;
}

bool needs_address(const struct action *action)
{
    return action->machine[0] == '-';
}

struct command address_command(const struct applying *applying, const struct action *action)
{
    struct command command = direct_query(applying, action);
    command_add(&command, "-af", "MyAddress");
    return command;
}

struct command drain_command(const struct applying *applying, const struct action *action,
                             const char *address)
{
    struct arena *arena = applying->arena;
    struct command command = tool_command(applying, "condor_drain");
    const struct shape shape = action->marks.shape;
    command_add(&command, "-graceful", "-resume-on-completion", "-reason",
                arena_printf(arena, DRAIN_REASON ": room for %s",
                             shape.cpus > 0 ? shape_text(arena, shape) : "a wide job"));
    /* It is asked of every slot. The partitionable one, like any without a job, is idle. */
    if (!applying->settings->evict)
        command_add(&command, "-check",
                    arena_printf(arena,
                                 "Activity == \"Idle\" || RetirementTimeRemaining - "
                                 "max({(MachineMaxVacateTime ?: 600), "
                                 "(JobMaxVacateTime ?: (KillSigTimeout ?: 0))}) > %" PRId64,
                                 applying->settings->lease));
    command_add(&command, needs_address(action) ? address : action->machine);
    return command;
}

struct command cancel_command(const struct applying *applying, const struct action *action,
                              const char *address, const char *drain_id)
{
    struct command command = tool_command(applying, "condor_drain");
    command_add(&command, "-cancel");
    if (!is_blank(drain_id))
        command_add(&command, "-request-id", drain_id);
    command_add(&command, needs_address(action) ? address : action->machine);
    return command;
}
