/* The marks by which a machine keeps the room that a wide job leaves. */
#include "clearing/marks.h"

#include "base/text.h"
#include "base/units.h"

const struct field keep_fields[] = {
    {"keep_cpus", FIELD_OPTIONAL, offsetof(struct keep, shape.cpus), NULL},
    {"keep_memory_mb", FIELD_OPTIONAL, offsetof(struct keep, shape.memory_mb), NULL},
    {"keep_gpus", FIELD_OPTIONAL, offsetof(struct keep, shape.gpus), NULL},
    {"keep_jobs", FIELD_OPTIONAL, offsetof(struct keep, jobs), NULL},
    {"keep_closes", FIELD_OPTIONAL, offsetof(struct keep, closes), NULL},
    {"keep_until", FIELD_OPTIONAL, offsetof(struct keep, until), NULL},
    {"keep_host", FIELD_TEXT, offsetof(struct keep, host), NULL},
    {0},
};

static const char *const attributes[COUNT_OF(keep_fields) - 1] = {
    "ElbowroomKeepCpus",   "ElbowroomKeepMemoryMb", "ElbowroomKeepGpus", "ElbowroomKeepJobs",
    "ElbowroomKeepCloses", "ElbowroomKeepUntil",    "ElbowroomKeepHost"};

struct keep keep_read(const struct classad *ad, struct classad_evaluator *evaluator,
                      struct index *strings)
{
    struct keep keep = {0};
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        void *member = (char *)&keep + keep_fields[i].offset;
        if (keep_fields[i].type == FIELD_TEXT) {
            *(const char **)member =
                index_intern(strings, classad_string(evaluator, ad, attributes[i], ""));
            continue;
        }
        const int64_t number = classad_integer(evaluator, ad, attributes[i], 0);
        *(int64_t *)member = number >= 0 && number <= QUANTITY_MAX ? number : 0;
    }
    return keep;
}

const char *keep_text(struct arena *arena, const struct keep *keep)
{
    struct text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        char cell[CELL_SIZE];
        const char *value = field_format(&keep_fields[i], keep, cell);
        if (is_blank(value))
            value = "undefined";
        else if (keep_fields[i].type == FIELD_TEXT)
            value = classad_quote(arena, value);
        text_printf(&text, "%s = %s\n", attributes[i], value);
    }
    return text_string(&text);
}

bool keep_equal(const struct keep *a, const struct keep *b)
{
    return shape_equal(a->shape, b->shape) && a->jobs == b->jobs && a->closes == b->closes &&
           a->until == b->until && same_text(a->host, b->host);
}
