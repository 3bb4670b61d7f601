#include "reservation/marks.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>

#define AT(member) offsetof(struct reservation, member)

const struct field marks_fields[] = {
    {"demand", FIELD_TEXT, AT(demand), NULL},
    {"cpus", FIELD_OPTIONAL, AT(shape.cpus), NULL},
    {"memory_mb", FIELD_NUMBER, AT(shape.memory_mb), NULL},
    {"gpus", FIELD_NUMBER, AT(shape.gpus), NULL},
    {"disk_kb", FIELD_NUMBER, AT(shape.disk_kb), NULL},
    {"since", FIELD_OPTIONAL, AT(since), NULL},
    {"until", FIELD_OPTIONAL, AT(until), NULL},
    {"backfill_until", FIELD_OPTIONAL, AT(backfill_until), NULL},
    {"backfill_owners", FIELD_TEXT, AT(backfill_owners), NULL},
    {"jobs", FIELD_OPTIONAL, AT(jobs), NULL},
    {"owner", FIELD_TEXT, AT(owner), NULL},
    {"schedd", FIELD_TEXT, AT(schedd), NULL},
    {"host", FIELD_TEXT, AT(host), NULL},
    {"method", FIELD_WORD, AT(method), method_words},
    {"expected", FIELD_OPTIONAL, AT(expected), NULL},
    {"ready", FIELD_OPTIONAL, AT(ready), NULL},
    {"ended", FIELD_OPTIONAL, AT(ended), NULL},
    {"ending", FIELD_WORD, AT(ending), ending_words},
    {"earlier_starts", FIELD_TEXT, AT(earlier_starts), NULL},
    {"backoffs", FIELD_TEXT, AT(backoffs), NULL},
    {"accounting_group", FIELD_TEXT, AT(accounting_group), NULL},
    {"overrun_owners", FIELD_TEXT, AT(overrun_owners), NULL},
    {"hosts", FIELD_OPTIONAL, AT(together), NULL},
    {"unseen", FIELD_OPTIONAL, AT(unseen), NULL},
    {"cause", FIELD_TEXT, AT(cause), NULL},
    {"taken_by", FIELD_TEXT, AT(taken_by), NULL},
    {"custom", FIELD_CUSTOM, AT(shape.of), NULL},
    {"rank", FIELD_REAL, AT(rank), NULL},
    {"spare_gpus", FIELD_OPTIONAL, AT(spare_gpus), NULL},
    {"starved", FIELD_OPTIONAL, AT(starved), NULL},
    {"lead_cpus", FIELD_OPTIONAL, AT(lead.cpus), NULL},
    {"lead_memory_mb", FIELD_OPTIONAL, AT(lead.memory_mb), NULL},
    {"lead_disk_kb", FIELD_OPTIONAL, AT(lead.disk_kb), NULL},
    {"lifted", FIELD_TEXT, AT(lifted), NULL},
    {0},
};

#define IN(place, member) ((place) * sizeof(struct reservation) + AT(member))
#define KEEP_FIELDS(prefix, place)                                                                 \
    {prefix "cpus", FIELD_OPTIONAL, IN(place, shape.cpus), NULL},                                  \
        {prefix "memory_mb", FIELD_OPTIONAL, IN(place, shape.memory_mb), NULL},                    \
        {prefix "gpus", FIELD_OPTIONAL, IN(place, shape.gpus), NULL},                              \
        {prefix "custom", FIELD_CUSTOM, IN(place, shape.of), NULL},                                \
        {prefix "jobs", FIELD_OPTIONAL, IN(place, jobs), NULL},                                    \
        {prefix "closes", FIELD_OPTIONAL, IN(place, closes), NULL},                                \
        {prefix "until", FIELD_OPTIONAL, IN(place, until), NULL},                                  \
        {prefix "host", FIELD_TEXT, IN(place, host), NULL},                                        \
    {                                                                                              \
        prefix "rank", FIELD_REAL, IN(place, rank), NULL                                           \
    }

const struct field keep_fields[] = {
    KEEP_FIELDS("keep_", PLACE_KEEP), KEEP_FIELDS("keep2_", PLACE_KEEP2), {0}};

#define MARK_COUNT (COUNT_OF(marks_fields) - 1 + COUNT_OF(keep_fields) - 1)

/* Its offset is in an array of PLACES reservations. */
static const struct field *mark_field(size_t number)
{
    const size_t first = COUNT_OF(marks_fields) - 1;
    return number < first ? &marks_fields[number] : &keep_fields[number - first];
}

/* Returns PLACES for the mark that is written with no reservation. */
static enum place place_of(const struct field *field)
{
    return field->offset == AT(lifted) ? PLACES
                                       : (enum place)(field->offset / sizeof(struct reservation));
}

/* The column memory_mb is the attribute ElbowroomMemoryMb. */
static const char *mark_attribute(struct arena *arena, const struct field *field)
{
    struct text name = {.arena = arena};
    text_add(&name, "Elbowroom");
    for (const char *at = field->column; *at != '\0'; at++) {
        if (*at != '_')
            text_printf(&name, "%c", at == field->column || at[-1] == '_' ? toupper(*at) : *at);
    }
    return text_string(&name);
}

const char *const *mark_attributes(struct arena *arena)
{
    const char **names = arena_alloc(arena, MARK_COUNT, sizeof *names);
    for (size_t i = 0; names != NULL && i < MARK_COUNT; i++)
        names[i] = mark_attribute(arena, mark_field(i));
    return names;
}

static bool is_text(const struct field *field)
{
    return field->type == FIELD_TEXT || field->type == FIELD_WORD || field->type == FIELD_CUSTOM;
}

void mark_take(const struct field *field, void *record, struct classad_value value,
               struct index *strings)
{
    char number[CELL_SIZE] = "";
    struct error ignored;
    if (is_text(field) != (value.type == CLASSAD_STRING) || value.type == CLASSAD_UNDEFINED)
        return;
    if (value.type == CLASSAD_INTEGER)
        snprintf(number, sizeof number, "%" PRId64, value.integer);
    else if (value.type == CLASSAD_REAL && field->type == FIELD_REAL)
        snprintf(number, sizeof number, "%.15g", value.real);
    if (field->type != FIELD_CUSTOM) {
        (void)field_parse(field, record, is_text(field) ? value.string : number, strings, &ignored);
        return;
    }
    /* Names that somebody has made up must not use up the places for custom resources. */
    struct shape shape;
    memcpy(shape.of, (char *)record + field->offset, sizeof shape.of);
    if (custom_parse(value.string, false, shape.of, &ignored) == 0)
        memcpy((char *)record + field->offset, shape.of, sizeof shape.of);
}

const char *mark_literal(const struct field *field, const void *record, struct arena *arena)
{
    char cell[CELL_SIZE];
    const char *value = field_format(field, record, cell);
    if (is_blank(value))
        return NULL;
    return is_text(field) ? classad_quote(arena, value) : arena_strdup(arena, value);
}

void marks_read(const char *const *attributes, const struct classad *ad,
                struct classad_evaluator *evaluator, struct index *strings,
                struct reservation reservations[PLACES])
{
    memset(reservations, 0, PLACES * sizeof *reservations);
    for (size_t i = 0; attributes != NULL && i < MARK_COUNT; i++)
        mark_take(mark_field(i), reservations, classad_get(evaluator, attributes[i], ad, NULL),
                  strings);
}

static bool mark_differs(const struct field *field, const struct reservation *a,
                         const struct reservation *b)
{
    char cells[2][CELL_SIZE];
    return !same_text(field_format(field, a, cells[0]), field_format(field, b, cells[1]));
}

void marks_write(struct text *text, enum place place, const struct reservation wanted[PLACES],
                 const struct reservation present[PLACES])
{
    for (size_t i = 0; i < MARK_COUNT; i++) {
        const struct field *field = mark_field(i);
        const char *value = mark_literal(field, wanted, text->arena);
        /* An attribute cannot be deleted, and every dynamic slot's ad repeats it. */
        if (place_of(field) != place ||
            (value == NULL && present != NULL && !mark_differs(field, wanted, present)))
            continue;
        text_printf(text, "%s = %s\n", mark_attribute(text->arena, field),
                    value != NULL ? value : "undefined");
    }
}

bool marks_equal(enum place place, const struct reservation a[PLACES],
                 const struct reservation b[PLACES])
{
    for (size_t i = 0; i < MARK_COUNT; i++) {
        if (place_of(mark_field(i)) == place && mark_differs(mark_field(i), a, b))
            return false;
    }
    return true;
}

void marks_keep(struct reservation *marks, struct index *strings)
{
    for (const struct field *field = marks_fields; field->column != NULL; field++) {
        char cell[CELL_SIZE];
        struct error ignored; /* running out of memory sticks to the arena */
        if (field->type == FIELD_TEXT)
            (void)field_parse(field, marks, field_format(field, marks, cell), strings, &ignored);
    }
}
