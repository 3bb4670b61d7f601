/* Slots of a fixed size, which no drain or reservation can reshape. */
#include "checks.h"

#include "model/startd.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

#define RECIPE "recipes/no-preemption.conf"
#define FIRST_PARTITIONABLE_BY_DEFAULT 23
#define LACK "a partitionable slot"
#define SHARED "the startd has several slots"
#define ALL_CORES "?(*cpu?(s)*([ ])=*([ ]))@(100%|auto|1/1)*"
#define RESTART "# Then restart the startd.\n"

static const char *one_partitionable_slot(struct advice *advice, const struct daemon *startd)
{
    return WORDS(advice, "%s%s%s%s", macro_line(advice, startd, "NUM_SLOTS_TYPE_1", "1"),
                 macro_line(advice, startd, "SLOT_TYPE_1", "100%"),
                 macro_line(advice, startd, "SLOT_TYPE_1_PARTITIONABLE", "true"),
                 start_if_partitionable(advice, startd));
}

struct layout {
    int64_t fixed;         /* static slots; below 0 for one per core */
    int64_t partitionable; /* slots */
    bool partial;          /* a static one is given only some of the cores */
    struct text removal;   /* lines that take the static ones away */
};

static bool is_backfill_type(struct advice *advice, const struct daemon *startd, int type)
{
    const char *flag = WORDS(advice, "SLOT_TYPE_%d_BACKFILL", type);
    return conf_find(startd->conf, startd->scope, flag) != NULL &&
           number_or(advice, startd, flag, 0) != 0;
}

bool is_backfill(struct advice *advice, const struct daemon *startd)
{
    return startd->machine != NULL ? startd->machine->type == SLOT_BACKFILL
                                   : is_backfill_type(advice, startd, startd->slot_type);
}

static void read_slot_type(struct advice *advice, const struct daemon *startd, int type,
                           struct layout *layout)
{
    const char *name = WORDS(advice, "NUM_SLOTS_TYPE_%d", type);
    if (conf_find(startd->conf, startd->scope, name) == NULL ||
        is_backfill_type(advice, startd, type))
        return;
    /* A count that cannot be worked out is usually $(DETECTED_CPUS) or the like. */
    const struct expansion text = conf_get(startd->conf, startd->scope, name);
    const int64_t count =
        (int64_t)number_or(advice, startd, name, text.why_unknown != NULL ? -1 : 0);
    const char *flag = WORDS(advice, "SLOT_TYPE_%d_PARTITIONABLE", type);
    if (count == 0 || macro_text(advice, startd, flag) == NULL)
        return;
    if (number_or(advice, startd, flag, 0) != 0) {
        layout->partitionable += count < 0 ? 2 : count;
        return;
    }
    if (conf_find(startd->conf, startd->scope, name)->why_unknown != NULL) {
        macro_text(advice, startd, name);
        return;
    }
    const char *share =
        conf_get(startd->conf, startd->scope, WORDS(advice, "SLOT_TYPE_%d", type)).text;
    layout->partial |=
        !is_blank(share) && fnmatch(ALL_CORES, share, FNM_EXTMATCH | FNM_CASEFOLD) != 0;
    layout->fixed = count < 0 || layout->fixed < 0 ? -1 : layout->fixed + count;
    text_add(&layout->removal, macro_line(advice, startd, name, "0"));
}

/* With no slot types the version decides their kind. Returns false if their count is not known. */
static bool read_default_layout(struct advice *advice, const struct daemon *startd,
                                struct layout *layout)
{
    const char *slots = knob_text(advice, startd, KNOB_NUM_SLOTS);
    if (slots == NULL)
        return false;
    const long version =
        strtol(conf_get(startd->conf, startd->scope, "CONDOR_VERSION").text, NULL, 10);
    const int64_t count = (int64_t)number_or(advice, startd, "NUM_SLOTS", -1);
    if (version > 0 && version < FIRST_PARTITIONABLE_BY_DEFAULT)
        layout->fixed = count;
    else
        layout->partitionable = MAX(count, 1);
    return true;
}

/* Returns false if it is not known, or the ads say it, with numbers. */
static bool read_layout(struct advice *advice, const struct daemon *startd, struct layout *layout)
{
    *layout = (struct layout){.removal = {.arena = advice->arena}};
    if (startd->ad != NULL)
        return false;
    for (int type = 1; type <= SLOT_TYPE_LIMIT; type++)
        read_slot_type(advice, startd, type, layout);
    return layout->fixed != 0 || layout->partitionable > 0 ||
           (!leaves_to_ads(advice->inputs, startd, KNOB_NUM_SLOTS) &&
            read_default_layout(advice, startd, layout));
}

static bool declares_slot_type(struct advice *advice, const struct daemon *startd, int type)
{
    const char *name = WORDS(advice, "NUM_SLOTS_TYPE_%d", type);
    const struct macro *count = conf_find(startd->conf, startd->scope, name);
    return count != NULL && !is_blank(count->value) && number_or(advice, startd, name, 1) != 0;
}

bool has_slot_type(struct advice *advice, const struct daemon *startd, int type)
{
    bool any = false;
    for (int other = 1; other <= SLOT_TYPE_LIMIT; other++)
        any |= declares_slot_type(advice, startd, other);
    if (any)
        return declares_slot_type(advice, startd, type);
    return type == 0 || startd->fragment; /* another file may declare it */
}

bool is_static(struct advice *advice, const struct daemon *startd)
{
    struct layout layout = {.removal = {.arena = advice->arena}};
    if (startd->machine != NULL)
        return startd->machine->type == SLOT_STATIC;
    if (!declares_slot_type(advice, startd, startd->slot_type))
        return read_layout(advice, startd, &layout) && layout.partitionable == 0;
    read_slot_type(advice, startd, startd->slot_type, &layout);
    return layout.fixed != 0;
}

void check_slot_types(struct advice *advice, const struct daemon *startd)
{
    struct layout layout;
    if (!read_layout(advice, startd, &layout))
        return;
    note_need(advice, startd, NEED_SLOTS, layout.partitionable > 0 ? NULL : LACK);
    int types = 0;
    for (int type = 1; type <= SLOT_TYPE_LIMIT; type++)
        types += declares_slot_type(advice, startd, type);
    if (layout.partitionable > 0 && (layout.partitionable > 1 || types > 1))
        note_need(advice, startd, NEED_HARMLESS_DRAIN, SHARED);
    if (layout.fixed == 0)
        return;
    const bool whole = layout.fixed == 1 && layout.partitionable == 0 && !layout.partial;
    remark(advice, startd,
           (struct remark){
               LEVEL_WARNING, whole ? "whole-machine-slots" : "static-slots",
               whole
                   ? "The machine is one static slot, so a 1-core job strands all its other cores."
                   : WORDS(advice,
                           "The machine has %s. No job can be wider than its slot, a narrower "
                           "one strands the rest of it, and no drain changes that.",
                           layout.fixed < 0 ? "static slots"
                                            : WORDS(advice, "%" PRId64 " static slot%s",
                                                    layout.fixed, plural(layout.fixed))),
               .fix = WORDS(advice, "%s%s" RESTART, text_string(&layout.removal),
                            layout.partitionable > 0 ? "" : one_partitionable_slot(advice, startd)),
               .snippet = RECIPE});
}

struct totals {
    struct daemon place;
    int64_t cpus, widest;
    int64_t unclaimed, unused; /* cores of free slots, and those that claimed ones leave idle */
};

static void count_slot(struct advice *advice, size_t number, struct totals *totals)
{
    struct inputs *inputs = advice->inputs;
    const struct machine *machine = &inputs->pool.machines[number];
    const struct classad *ad = inputs->slots.ads[number];
    const int64_t cpus = machine->total.cpus;
    const int64_t used = ad_quantity(&inputs->rules, ad, "CpusUsage",
                                     ad_quantity(&inputs->rules, ad, "LoadAvg", cpus));
    if (totals->place.count++ == 0)
        totals->place.where = WORDS(advice, "machine %s", machine->name);
    totals->cpus += cpus;
    totals->widest = MAX(totals->widest, cpus);
    totals->unclaimed += machine->free.cpus;
    if (machine->free.cpus == 0)
        totals->unused += MAX(cpus - MAX(used, 1), 0);
}

static const char *stranded(struct advice *advice, const struct totals *totals)
{
    if (totals->unclaimed + totals->unused == 0)
        return "All of those cores are busy now.";
    return WORDS(advice,
                 "Now %" PRId64 " of those cores are stranded: %" PRId64 " in unclaimed slots, and "
                 "%" PRId64 " that the jobs in claimed ones do not use.",
                 totals->unclaimed + totals->unused, totals->unclaimed, totals->unused);
}

static void report_slots(struct advice *advice, const struct totals *totals, const char *check,
                         const char *kind, const char *harm)
{
    const struct inputs *inputs = advice->inputs;
    const struct daemon *startd = NULL;
    for (size_t i = 0; startd == NULL && i < inputs->daemon_count; i++) {
        if (inputs->daemons[i].machine != NULL && inputs->daemons[i].machine->type == SLOT_STATIC)
            startd = &inputs->daemons[i];
    }
    if (totals->place.count == 0 || startd == NULL)
        return;
    remark(
        advice, &totals->place,
        (struct remark){
            LEVEL_WARNING, check,
            WORDS(advice,
                  "%" PRId64 " cores are in %zu %s slot%s of up to %" PRId64 " core%s. %s %s",
                  totals->cpus, totals->place.count, kind, plural((long long)totals->place.count),
                  totals->widest, plural(totals->widest), harm, stranded(advice, totals)),
            .fix = WORDS(advice, "# Set NUM_SLOTS_TYPE_N to 0 for every other type N.\n%s" RESTART,
                         one_partitionable_slot(advice, startd)),
            .snippet = RECIPE});
}

void check_static_machines(struct advice *advice)
{
    struct inputs *inputs = advice->inputs;
    struct totals parts = {.place.role = ROLE_STARTD}, wholes = parts;
    bool any_usable = false, any_partitionable = false;
    for (size_t i = 0; i < inputs->pool.machine_count; i++) {
        const struct machine *machine = &inputs->pool.machines[i];
        const int64_t cpus = machine->total.cpus;
        any_usable |= slot_can_be_cleared(machine) && !machine->excluded;
        any_partitionable |= slot_can_be_cleared(machine);
        if (machine->type == SLOT_SHARED)
            note_need(advice, &(struct daemon){.where = WORDS(advice, "machine %s", machine->name)},
                      NEED_HARMLESS_DRAIN, SHARED);
        if (machine->type != SLOT_STATIC)
            continue;
        const int64_t all = ad_quantity(&inputs->rules, inputs->slots.ads[i], "TotalCpus", NEVER);
        count_slot(advice, i, cpus > 1 && cpus >= all ? &wholes : &parts);
    }
    report_slots(advice, &parts, "static-slots", "static",
                 "No wider job can ever use them, and no drain changes that.");
    report_slots(advice, &wholes, "whole-machine-slots", "whole-machine",
                 "Each runs one job, however small, or waits empty for a wide one.");
    if (inputs->pool.machine_count > 0)
        note_need(advice, NULL, NEED_SLOTS,
                  any_usable          ? NULL
                  : any_partitionable ? LACK " that the machines setting lets in"
                                      : LACK);
}
