#include "ads/admissions.h"

void admissions_add(struct admissions *admissions, const struct booking *booking,
                    struct arena *arena)
{
    struct classad_definition admits = {.text = booking->admits, .arena = arena};
    if (ARENA_PUSH(arena, admissions->items, admissions->count) != NULL)
        admissions->items[admissions->count - 1] =
            (struct admission){booking->name, classad_parsed(&admits)};
}

const char *admitted_by(const struct admissions *admissions, const char *only,
                        struct classad_evaluator *evaluator, const struct classad *job,
                        struct arena *arena)
{
    struct text names = {.arena = arena};
    for (size_t i = 0; i < admissions->count; i++) {
        const struct admission *at = &admissions->items[i];
        if ((only == NULL || same_text(only, at->booking)) &&
            classad_is_true(classad_eval(evaluator, at->admits, job, NULL)))
            text_printf(&names, "%s%s", names.length > 0 ? "," : "", at->booking);
    }
    return text_string(&names);
}
