#include "reservation/booked.h"

#include "base/units.h"
#include "model/startd.h"
#include "reservation/marks.h"

#include <inttypes.h>
#include <sys/param.h>

/* All marks are in one nested ad, so that one attribute takes them away. */
#define ATTRIBUTE "ElbowroomBooking"

#define AT(member) offsetof(struct booked_terms, member)
const struct field booked_fields[] = {
    {"booking", FIELD_TEXT, AT(booking), NULL},
    {"for", FIELD_TEXT, AT(admits), NULL},
    {"served", FIELD_TEXT, AT(served), NULL},
    {"window_from", FIELD_OPTIONAL, AT(window.from), NULL},
    {"window_until", FIELD_OPTIONAL, AT(window.until), NULL},
    {"closed_from", FIELD_OPTIONAL, AT(closed.from), NULL},
    {"closed_until", FIELD_OPTIONAL, AT(closed.until), NULL},
    {0},
};

static void read_members(const struct field *fields, void *record, struct classad_value nested,
                         struct classad_evaluator *evaluator, struct index *strings)
{
    for (const struct field *field = fields; field->column != NULL; field++) {
        /* Or the machine's own Cpus and GPUs would pass for marks. */
        if (classad_has_member(nested, field->column))
            mark_take(field, record, classad_member(evaluator, nested, field->column), strings);
    }
}

/* The closure is {from, until, booking, host}. After a restart it is all that is left. */
static void read_closure(struct booked *booked, struct classad_value closure, struct index *strings)
{
    static const struct field parts[] = {
        {"", FIELD_OPTIONAL, offsetof(struct booked, terms.closed.from), NULL},
        {"", FIELD_OPTIONAL, offsetof(struct booked, terms.closed.until), NULL},
        {"", FIELD_TEXT, offsetof(struct booked, terms.booking), NULL},
        {"", FIELD_TEXT, offsetof(struct booked, marks.host), NULL}};
    const size_t count = is_blank(booked->terms.booking) ? COUNT_OF(parts) : 2;
    booked->terms.closed = (struct window){0};
    if (closure.type != CLASSAD_LIST || closure.list->count != COUNT_OF(parts))
        return;
    for (size_t i = 0; i < count; i++)
        mark_take(&parts[i], booked, closure.list->items[i], strings);
}

const struct booked *booked_read(const struct classad *ad, struct classad_evaluator *evaluator,
                                 struct index *strings)
{
    struct booked booked = {0};
    const struct classad_value nested = classad_get(evaluator, ATTRIBUTE, ad, NULL);
    if (nested.type == CLASSAD_AD) {
        read_members(booked_fields, &booked.terms, nested, evaluator, strings);
        read_members(marks_fields, &booked.marks, nested, evaluator, strings);
    }
    read_closure(&booked, classad_get(evaluator, CLOSED_KNOB, ad, NULL), strings);
    struct booked *kept =
        is_blank(booked.terms.booking) ? NULL : arena_alloc(strings->arena, 1, sizeof *kept);
    if (kept != NULL)
        *kept = booked;
    return kept;
}

static void write_members(struct text *text, const struct field *fields, const void *record)
{
    for (const struct field *field = fields; field->column != NULL; field++) {
        const char *value = mark_literal(field, record, text->arena);
        if (value != NULL && !same_text(value, "0"))
            text_printf(text, " %s = %s;", field->column, value);
    }
}

void booked_write(struct text *text, const struct booked *booked)
{
    struct booked_terms terms = booked->terms;
    terms.closed = (struct window){0};
    if (booked->marks.until == 0) {
        text_add(text, ATTRIBUTE " = undefined\n");
        return;
    }
    text_add(text, ATTRIBUTE " = [");
    write_members(text, booked_fields, &terms);
    write_members(text, marks_fields, &booked->marks);
    text_add(text, " ]\n");
}

const char *closure_line(const struct booked *booked, struct arena *arena)
{
    /* To unset it would delete a file, without which another startd of the host may not start. */
    if (booked->terms.closed.until == 0)
        return CLOSED_KNOB " = {0, 0}";
    return arena_printf(arena, CLOSED_KNOB " = {%" PRId64 ", %" PRId64 ", %s, %s}",
                        booked->terms.closed.from, booked->terms.closed.until,
                        classad_quote_for_config(arena, booked->terms.booking),
                        classad_quote_for_config(arena, or_blank(booked->marks.host)));
}

bool booked_admits(const struct booked *booked, const char *bookings)
{
    return !is_blank(booked->terms.admits) && list_has(bookings, ",", booked->terms.booking);
}

int64_t booked_awaited(const struct machine *machine)
{
    int64_t awaited = machine->booked->marks.jobs;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++)
        awaited -= !is_blank(job->id) && list_has(machine->booked->terms.served, ",", job->id);
    return MAX(awaited, 0);
}

const char *booked_state(const struct machine *machine, struct arena *arena)
{
    return arena_printf(arena, "%s for %s",
                        !is_blank(machine->booked->terms.admits) ? "booked"
                        : machine->job_count > 0                 ? "being emptied"
                                                                 : "out",
                        machine->booked->terms.booking);
}

int64_t booked_idle_cpus(const struct machine *machine, int64_t now)
{
    const struct booked *booked = machine->booked;
    if (!booked_holds(booked, now))
        return 0;
    return MIN(slot_idle(machine).cpus, is_whole(booked)
                                            ? QUANTITY_MAX
                                            : booked_awaited(machine) * booked->marks.shape.cpus);
}
