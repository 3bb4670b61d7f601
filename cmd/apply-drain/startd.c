#include "startd.h"

#include "ads/execute_conf.h"
#include "classad/eval.h"
#include "classad/reader.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"
#include "reservation/marks.h"
#include "reservation/slot_marks.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

bool is_address(const char *text)
{
    return starts_with(text, "<");
}

static struct command direct_query(const struct applying *applying, const char *startd,
                                   const char *constraint)
{
    struct command command = tool_command(applying, "condor_status");
    command_add(&command, "-direct", startd, "-constraint", constraint);
    return command;
}

struct command slots_command(const struct applying *applying, const char *startd,
                             const char *constraint)
{
    struct command command = direct_query(applying, startd, constraint);
    command_add(&command, "-long"); /* the whole ad, as START may refer to any of it */
    return command;
}

struct command query_command(const struct applying *applying, const char *startd)
{
    return slots_command(applying, startd, "PartitionableSlot");
}

/* A startd that has restarted has a new address, and another may have its old one. */
bool retry_by_name(const char **startd, const struct action *action, const struct child *child)
{
    if (*startd == action->startd || child->timed_out)
        return false;
    *startd = action->startd;
    return true;
}

struct slot_reader {
    const char *slot;
    struct machine *machine;
    struct classad_evaluator evaluator;
    struct index strings;
    bool found;
    size_t slots; /* partitionable ones */
};

static const char *attribute_text(struct slot_reader *reader, const struct classad *ad,
                                  const char *name)
{
    return index_intern(&reader->strings, classad_string(&reader->evaluator, ad, name, ""));
}

static int take_slot(const struct classad *ad, void *context, struct error *error)
{
    struct slot_reader *reader = context;
    struct arena *arena = reader->strings.arena;
    reader->slots++;
    if (strcasecmp(attribute_text(reader, ad, "Name"), reader->slot) != 0)
        return 0;
    reader->found = true;
    *reader->machine = (struct machine){
        .name = reader->slot,
        .address = attribute_text(reader, ad, "MyAddress"),
        .type = SLOT_PARTITIONABLE,
        .booked = booked_read(ad, &reader->evaluator, &reader->strings),
        .draining = classad_boolean(&reader->evaluator, ad, "Draining", false),
        .drain_reason = attribute_text(reader, ad, "DrainReason"),
        .drain_id = attribute_text(reader, ad, "DrainingRequestId"),
        .drain_started = classad_integer(&reader->evaluator, ad, "LastDrainStartTime", 0),
        .drain_stopped = classad_integer(&reader->evaluator, ad, "LastDrainStopTime", 0),
    };
    marks_read(mark_attributes(arena), ad, &reader->evaluator, &reader->strings,
               reader->machine->reservations);
    read_execute_conf(&reader->evaluator, ad, arena, reader->machine);
    return arena_check(arena, error);
}

int read_machine(struct machine *machine, const struct action *action, int output,
                 struct arena *arena, struct error *error)
{
    struct slot_reader reader = {
        .slot = action->machine, .machine = machine, .strings = {.arena = arena}};
    struct classad_reading reading = {.each = take_slot, .context = &reader, .lenient = true};
    const int result = classad_read_descriptor(&reading, output, "condor_status", error);
    classad_evaluator_free(&reader.evaluator);
    if (reader.slots > 1)
        machine->type = SLOT_SHARED;
    if (result == 0 && !reader.found)
        return fail(error, "the startd %s has no partitionable slot of that name", action->startd);
    if (result == 0 && !is_address(machine->address))
        return fail(error, "the startd %s gives no MyAddress", action->startd);
    return result;
}

struct command mark_command(const struct applying *applying, const char *startd)
{
    struct command command = tool_command(applying, "condor_update_machine_ad");
    command_add(&command, "-name", startd);
    return command;
}

const char *with_lease(const struct applying *applying, const struct action *action,
                       const char *marks, int64_t until)
{
    const struct settings *settings = applying->settings;
    struct text all = {.arena = applying->arena};
    text_add(&all, marks);
    start_term_marks(&all, action->start_terms);
    marks = text_string(&all);
    struct text text = {.arena = applying->arena};
    text_add(&text, action->shares_startd ? slot_marks_text(applying->arena, marks, action->machine)
                                          : marks);
    /* These are the whole startd's. Its lease covers that of every reservation there. */
    if (until > applying->cycle->time)
        text_printf(&text, "ElbowroomLease = %" PRId64 "\n",
                    MAX(until, applying->cycle->time + settings->lease));
    job_test_marks(&text, settings);
    text_printf(&text, "ElbowroomEvicts = %s\n", settings->evict ? "true" : "false");
    return text_string(&text);
}

const char *mark_input(const struct applying *applying, const struct action *action,
                       const struct machine *before)
{
    struct text marks = {.arena = applying->arena};
    int64_t until = 0;
    if (action->verb == VERB_LIFT) {
        marks_write(&marks, PLACES, action->reservations, NULL);
        return action->shares_startd
                   ? slot_marks_text(applying->arena, text_string(&marks), action->machine)
                   : text_string(&marks);
    }
    for (enum place place = 0; place < PLACES; place++) {
        if (!action_writes(action, place))
            continue;
        marks_write(&marks, place, action->reservations,
                    before != NULL ? before->reservations : NULL);
        start_text(&marks, place, &action->reservations[place], action->start_terms);
        until = MAX(until, action->reservations[place].until);
    }
    return with_lease(applying, action, text_string(&marks), until);
}

struct command address_command(const struct applying *applying, const struct action *action)
{
    struct command command = direct_query(applying, action->startd, "true");
    command_add(&command, "-limit", "1", "-af", "MyAddress");
    return command;
}

struct command drain_command(const struct applying *applying, const struct action *action,
                             const char *slot)
{
    struct arena *arena = applying->arena;
    struct command command = tool_command(applying, "condor_drain");
    const struct shape shape = action->reservations[PLACE_CLEARING].shape;
    /* Without -start, a site's DEFAULT_DRAINING_START_EXPR admits jobs, which are then evicted. */
    command_add(&command, "-graceful", "-resume-on-completion", "-start", "false", "-reason",
                arena_printf(arena, DRAIN_REASON ": room for %s",
                             shape.cpus > 0 ? shape_text(arena, shape) : "a wide job"));
    /* The startd asks every slot, and drains in the same breath. */
    if (!applying->settings->evict)
        command_add(&command, "-check",
                    "PartitionableSlot =?= true || ElbowroomProtected =?= true");
    command_add(&command, slot);
    return command;
}

struct command cancel_command(const struct applying *applying, const char *slot,
                              const char *drain_id)
{
    struct command command = tool_command(applying, "condor_drain");
    command_add(&command, "-cancel");
    if (!is_blank(drain_id))
        command_add(&command, "-request-id", drain_id);
    command_add(&command, slot);
    return command;
}
