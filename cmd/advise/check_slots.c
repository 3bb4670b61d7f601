/* The kinds of slot that a startd has. No drain or reservation can reshape a static one. */
#include "checks.h"

#include "model/startd.h"

#include <stdlib.h>

#define FIRST_PARTITIONABLE_BY_DEFAULT 23

/* A count that cannot be worked out is usually $(DETECTED_CPUS) or the like. */
static double slots_of_type(struct advice *advice, const struct daemon *startd, int type)
{
    const char *name = WORDS(advice, "NUM_SLOTS_TYPE_%d", type);
    const struct macro *count = conf_find(startd->conf, startd->scope, name);
    return count == NULL || is_blank(count->value) ? 0 : number_or(advice, startd, name, 2);
}

static int types_declared(struct advice *advice, const struct daemon *startd)
{
    int count = 0;
    for (int type = 1; type <= SLOT_TYPE_LIMIT; type++)
        count += slots_of_type(advice, startd, type) != 0;
    return count;
}

bool has_slot_type(struct advice *advice, const struct daemon *startd, int type)
{
    if (types_declared(advice, startd) > 0)
        return slots_of_type(advice, startd, type) != 0;
    return type == 0 || startd->fragment; /* another file may declare it */
}

enum slot_type slot_kind(struct advice *advice, const struct daemon *startd)
{
    const int type = startd->slot_type;
    if (startd->machine != NULL)
        return startd->machine->type;
    if (types_declared(advice, startd) == 0) {
        const long version =
            strtol(conf_get(startd->conf, startd->scope, "CONDOR_VERSION").text, NULL, 10);
        if (version > 0 && version < FIRST_PARTITIONABLE_BY_DEFAULT)
            return SLOT_STATIC;
        return number_or(advice, startd, "NUM_SLOTS", 1) > 1 ? SLOT_SHARED : SLOT_PARTITIONABLE;
    }
    if (number_or(advice, startd, WORDS(advice, "SLOT_TYPE_%d_BACKFILL", type), 0) != 0)
        return SLOT_BACKFILL;
    if (number_or(advice, startd, WORDS(advice, "SLOT_TYPE_%d_PARTITIONABLE", type), 0) == 0)
        return SLOT_STATIC;
    return types_declared(advice, startd) > 1 || slots_of_type(advice, startd, type) > 1
               ? SLOT_SHARED
               : SLOT_PARTITIONABLE;
}

/* The type keeps its number, and so its own START. Returns NULL if there are other types. */
static const char *one_partitionable_slot(struct advice *advice, const struct daemon *startd)
{
    static const char *const lines[][3] = {{"NUM_SLOTS_TYPE_", "", "1"},
                                           {"SLOT_TYPE_", "", "100%"},
                                           {"SLOT_TYPE_", "_PARTITIONABLE", "true"}};
    const struct machine *machine = startd->machine;
    const bool declared = machine != NULL || types_declared(advice, startd) > 0;
    const int type = declared && startd->slot_type > 0 ? startd->slot_type : 1;
    bool alone = types_declared(advice, startd) <= 1;
    if (machine != NULL) {
        EACH_SLOT (machine, at)
            alone &= at->slot_type_id == machine->slot_type_id;
    }
    struct text fix = {.arena = advice->arena};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        text_add(&fix,
                 macro_line(advice, startd, WORDS(advice, "%s%d%s", lines[i][0], type, lines[i][1]),
                            lines[i][2]));
    return alone ? WORDS(advice, "%s# Then restart the startd.\n", text_string(&fix)) : NULL;
}

void check_slots(struct advice *advice, const struct daemon *startd)
{
    const struct macro *count =
        conf_find(startd->conf, startd->scope, knob_name(startd, KNOB_NUM_SLOTS));
    /* With a count that surely stands, the kind is what matters. */
    const char *decides = count == NULL ? "NUM_SLOTS"
                          : count->why_unknown != NULL || startd->slot_type == 0
                              ? count->name
                              : WORDS(advice, "SLOT_TYPE_%d_PARTITIONABLE", startd->slot_type);
    if (startd->machine == NULL && macro_text(advice, startd, decides) == NULL)
        return;
    const enum slot_type kind = slot_kind(advice, startd);
    note_need(advice, startd, NEED_SLOTS, kind == SLOT_STATIC ? "a partitionable slot" : NULL);
    if (kind == SLOT_SHARED)
        note_need(advice, startd, NEED_HARMLESS_DRAIN, "the startd has several slots");
    if (kind == SLOT_STATIC)
        remark(advice, startd,
               (struct remark){LEVEL_WARNING,
                               .text =
                                   "There are static slots. No job can be wider than its slot, "
                                   "a narrower one strands the rest of it, and no drain changes "
                                   "that. Give their cores to a partitionable slot.",
                               .fix = one_partitionable_slot(advice, startd)});
}
