#include "clearing/marks.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>

const struct field marks_fields[] = {
    {"demand", FIELD_TEXT, offsetof(struct marks, demand), NULL},
    {"cpus", FIELD_OPTIONAL, offsetof(struct marks, shape.cpus), NULL},
    {"memory_mb", FIELD_NUMBER, offsetof(struct marks, shape.memory_mb), NULL},
    {"gpus", FIELD_NUMBER, offsetof(struct marks, shape.gpus), NULL},
    {"disk_kb", FIELD_NUMBER, offsetof(struct marks, shape.disk_kb), NULL},
    {"since", FIELD_OPTIONAL, offsetof(struct marks, since), NULL},
    {"until", FIELD_OPTIONAL, offsetof(struct marks, until), NULL},
    {"backfill_until", FIELD_OPTIONAL, offsetof(struct marks, backfill_until), NULL},
    {"backfill_owners", FIELD_TEXT, offsetof(struct marks, backfill_owners), NULL},
    {"jobs", FIELD_OPTIONAL, offsetof(struct marks, jobs), NULL},
    {"owner", FIELD_TEXT, offsetof(struct marks, owner), NULL},
    {"schedd", FIELD_TEXT, offsetof(struct marks, schedd), NULL},
    {"host", FIELD_TEXT, offsetof(struct marks, host), NULL},
    {"method", FIELD_WORD, offsetof(struct marks, method), method_words},
    {"expected", FIELD_OPTIONAL, offsetof(struct marks, expected), NULL},
    {"ready", FIELD_OPTIONAL, offsetof(struct marks, ready), NULL},
    {"ended", FIELD_OPTIONAL, offsetof(struct marks, ended), NULL},
    {"ending", FIELD_WORD, offsetof(struct marks, ending), ending_words},
    {"earlier_starts", FIELD_TEXT, offsetof(struct marks, earlier_starts), NULL},
    {"backoffs", FIELD_TEXT, offsetof(struct marks, backoffs), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct marks, accounting_group), NULL},
    {"overrun_owners", FIELD_TEXT, offsetof(struct marks, overrun_owners), NULL},
    {"hosts", FIELD_OPTIONAL, offsetof(struct marks, hosts), NULL},
    {"unseen", FIELD_OPTIONAL, offsetof(struct marks, unseen), NULL},
    {"cause", FIELD_TEXT, offsetof(struct marks, cause), NULL},
    {"taken_by", FIELD_TEXT, offsetof(struct marks, taken_by), NULL},
    {"custom", FIELD_CUSTOM, offsetof(struct marks, shape.of), NULL},
    {0},
};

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
    const char **names = arena_alloc(arena, COUNT_OF(marks_fields), sizeof *names);
    for (size_t i = 0; names != NULL && marks_fields[i].column != NULL; i++)
        names[i] = mark_attribute(arena, &marks_fields[i]);
    return names;
}

static bool is_text(const struct field *field)
{
    return field->type == FIELD_TEXT || field->type == FIELD_WORD || field->type == FIELD_CUSTOM;
}

struct marks marks_read(const char *const *attributes, const struct classad *ad,
                        struct classad_evaluator *evaluator, struct index *strings)
{
    struct marks marks = {0};
    for (size_t i = 0; attributes != NULL && attributes[i] != NULL; i++) {
        const struct field *field = &marks_fields[i];
        const struct classad_value value = classad_get(evaluator, attributes[i], ad, NULL);
        if (value.type != (is_text(field) ? CLASSAD_STRING : CLASSAD_INTEGER))
            continue;
        char number[CELL_SIZE] = "";
        if (!is_text(field))
            snprintf(number, sizeof number, "%" PRId64, value.integer);
        struct marks with = marks;
        struct error ignored;
        const char *text = is_text(field) ? value.string : number;
        /* Names that somebody has made up must not use up the places for custom resources. */
        const int parsed = field->type == FIELD_CUSTOM
                               ? custom_parse(text, false, with.shape.of, &ignored)
                               : field_parse(field, &with, text, strings, &ignored);
        if (parsed == 0)
            marks = with;
    }
    return marks;
}

static bool is_unset(const struct marks *marks, const struct field *field)
{
    for (size_t i = 0; field->type != FIELD_CUSTOM && i < RESOURCE_FIRST_CUSTOM; i++) {
        if (field->offset == offsetof(struct marks, shape) + i * sizeof marks->shape.of[i])
            return marks->unset[i];
    }
    return false;
}

/* execute.conf and condor_defrag cannot loop over names, so they get their tests spelled out. */
static void add_custom_tests(struct text *text, struct shape shape)
{
    struct arena *arena = text->arena;
    struct text has = {.arena = arena}, asks = {.arena = arena}, spares = {.arena = arena};
    for (size_t i = custom_after(NOT_FOUND); i != NOT_FOUND; i = custom_after(i)) {
        if (shape.of[i] <= 0)
            continue;
        const char *joint = has.length > 0 ? " && " : "";
        const char *own = arena_printf(arena, "(MY.%s ?: 0)", resources[i].name);
        const char *asked = arena_printf(arena, "ceiling(TARGET.%s ?: 0)", resources[i].request);
        text_printf(&has, "%s%s >= %" PRId64, joint, own, shape.of[i]);
        text_printf(&asks, "%s%s >= %" PRId64, joint, asked, shape.of[i]);
        text_printf(&spares, "%s(%s == 0 || %s - %s >= MY.ElbowroomAwaited * %" PRId64 ")", joint,
                    asked, own, asked, shape.of[i]);
    }
    const bool any = has.length > 0;
    text_printf(text, "ElbowroomSlotHasCustom = %s\n", any ? text_string(&has) : "undefined");
    text_printf(text, "ElbowroomJobAsksCustom = %s\n", any ? text_string(&asks) : "undefined");
    text_printf(text, "ElbowroomJobSparesCustom = %s\n", any ? text_string(&spares) : "undefined");
}

const char *marks_text(struct arena *arena, const struct marks *marks)
{
    struct text text = {.arena = arena};
    for (const struct field *field = marks_fields; field->column != NULL; field++) {
        char cell[CELL_SIZE];
        const char *value = field_format(field, marks, cell);
        if (is_blank(value) || is_unset(marks, field))
            value = "undefined";
        else if (is_text(field))
            value = classad_quote(arena, value);
        text_printf(&text, "%s = %s\n", mark_attribute(arena, field), value);
    }
    add_custom_tests(&text, marks->shape);
    return text_string(&text);
}

bool marks_equal(const struct marks *a, const struct marks *b)
{
    for (const struct field *field = marks_fields; field->column != NULL; field++) {
        char cells[2][CELL_SIZE];
        if (!same_text(field_format(field, a, cells[0]), field_format(field, b, cells[1])))
            return false;
    }
    return true;
}

void marks_keep(struct marks *marks, struct index *strings)
{
    for (const struct field *field = marks_fields; field->column != NULL; field++) {
        char cell[CELL_SIZE];
        struct error ignored; /* running out of memory sticks to the arena */
        if (field->type == FIELD_TEXT)
            (void)field_parse(field, marks, field_format(field, marks, cell), strings, &ignored);
    }
}
