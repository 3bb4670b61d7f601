#include "stream/layout.h"

static void place_group(struct layout *layout, const struct field_group *group,
                        struct index *columns)
{
    for (const struct field *field = group->fields; field != NULL && field->column; field++) {
        struct placed_field *placed = ARENA_PUSH(columns->arena, layout->fields, layout->count);
        if (placed == NULL)
            return;
        *placed =
            (struct placed_field){.field = *field, .column = index_add(columns, field->column)};
        placed->field.offset += group->offset;
    }
}

struct layout *lay_out(const struct sheet_type *type, struct index *columns)
{
    struct layout *layouts = arena_alloc(columns->arena, type->type_count, sizeof *layouts);
    for (size_t i = 0; layouts != NULL && i < type->type_count; i++) {
        for (size_t group = 0; group < RECORD_GROUP_LIMIT; group++)
            place_group(&layouts[i], &type->types[i]->groups[group], columns);
    }
    return columns->arena->failed ? NULL : layouts;
}
