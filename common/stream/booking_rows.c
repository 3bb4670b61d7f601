#include "stream/booking_rows.h"

#include "reservation/booked.h"
#include "stream/class_text.h"
#include "stream/fields.h"

#define AT(member) offsetof(struct booking_row, booking.member)
static const struct field booking_fields[] = {
    {"booking", FIELD_TEXT, AT(name), NULL},
    {"for", FIELD_TEXT, AT(admits), NULL},
    {"jobs", FIELD_OPTIONAL, AT(jobs), NULL},
    {"window_from", FIELD_OPTIONAL, AT(window.from), NULL},
    {"window_until", FIELD_OPTIONAL, AT(window.until), NULL},
    {"occasion", FIELD_OPTIONAL, AT(occasion), NULL},
    {"at_once", FIELD_REAL, AT(at_once), NULL},
    {"run", FIELD_TEXT, AT(run), NULL},
    {"reason", FIELD_TEXT, AT(problem), NULL},
    {"classes", FIELD_TEXT, offsetof(struct booking_row, classes), NULL},
    {0},
};

static const struct field taken_fields[] = {
    {"booking", FIELD_TEXT, offsetof(struct taken_node, booking), NULL},
    {"occasion", FIELD_OPTIONAL, offsetof(struct taken_node, occasion), NULL},
    {"node", FIELD_TEXT, offsetof(struct taken_node, node), NULL},
    {0},
};

const struct record_type booking_row_type = {
    "booking", sizeof(struct booking_row), {{booking_fields, 0}, {shape_fields, AT(shape)}}};
const struct record_type booked_row_type = {
    "booked",
    sizeof(struct booked_row),
    {{on_machine_fields, 0},
     {booked_fields, offsetof(struct booked_row, booked.terms)},
     {marks_fields, offsetof(struct booked_row, booked.marks)}},
};
const struct record_type taken_row_type = {
    "taken", sizeof(struct taken_node), {{taken_fields, 0}, {taken_facts, 0}}};

int take_booking_row(const struct booking_row *row, struct pool *pool, struct arena *arena,
                     struct error *error)
{
    struct booking booking = row->booking;
    for (size_t i = 0; i < pool->booking_count; i++) {
        if (is_blank(booking.name) || same_text(pool->bookings[i].name, booking.name))
            return fail(error, "the booking has no name, or is there twice");
    }
    if (booking.jobs > 0 && booking.shape.cpus == 0)
        return fail(error, "column cpus: a booking of some jobs needs their cores");
    booking.classes = class_set_parse(row->classes, arena, error);
    return booking.classes == NULL
               ? -1
               : KEEP(arena, pool->bookings, pool->booking_count, &booking, error);
}

int take_booked_row(const struct booked_row *row, struct machine *machine, struct arena *arena,
                    struct error *error)
{
    if (is_blank(row->booked.terms.booking))
        return fail(error, "column booking: it is empty or missing");
    struct booked *booked = arena_alloc(arena, 1, sizeof *booked);
    if (booked == NULL)
        return fail_memory(error);
    *booked = row->booked;
    machine->booked = booked;
    return 0;
}
