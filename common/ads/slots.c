#include "ads/slots.h"

#include "ads/ads.h"
#include "ads/amounts.h"
#include "ads/emptied.h"
#include "ads/execute_conf.h"
#include "ads/occupants.h"
#include "ads/references.h"
#include "ads/start_terms.h"
#include "ads/waits.h"
#include "base/text.h"
#include "base/units.h"
#include "model/startd.h"
#include "reservation/booked.h"
#include "reservation/marks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_VACATE (10 * MINUTE)

void slots_start(struct slots *slots, struct ad_rules *rules, struct classad_store *store,
                 struct arena *arena)
{
    *slots = (struct slots){.rules = rules,
                            .arena = arena,
                            .store = store,
                            .names = {.arena = arena},
                            .users = {.arena = arena},
                            .strings = {.arena = arena},
                            .gpu_models = {.arena = arena},
                            .small_sizes = {.arena = arena},
                            .wide_sizes = {.arena = arena},
                            .mark_attributes = mark_attributes(arena)};
}

void slots_end(struct slots *slots)
{
    arena_free(&slots->scratch);
    arena_free(&slots->unsettled);
}

int slots_tidy_up(struct slots *slots, struct error *error)
{
    if (arena_check(slots->arena, error) < 0 || arena_check(&slots->scratch, error) < 0 ||
        arena_check(&slots->unsettled, error) < 0)
        return -1;
    arena_reset(&slots->scratch);
    classad_evaluator_reset(&slots->rules->evaluator);
    return 0;
}

static struct slot *slot_named(struct slots *slots, const char *name)
{
    const size_t number = index_add(&slots->names, name);
    if (number < slots->count)
        return slots->items[number];
    struct slot *slot = arena_alloc(slots->arena, 1, sizeof *slot);
    if (slots->arena->failed ||
        arena_push(slots->arena, &slots->items, &slots->count, sizeof(void *)) == NULL)
        return NULL;
    slot->name = slots->names.entries[number].key;
    return slots->items[number] = slot;
}

/* "slot1_7@host" is part of "slot1@host". */
static const char *parent_name(struct slots *slots, const char *name)
{
    const char *at = name + strcspn(name, "@");
    const char *underscore = memrchr(name, '_', (size_t)(at - name));
    if (underscore == NULL)
        return name;
    struct text parent = {.arena = &slots->scratch};
    text_add_bytes(&parent, name, (size_t)(underscore - name));
    text_add(&parent, at);
    return text_string(&parent);
}

static const char *kept_string(struct slots *slots, const struct classad *ad, const char *name)
{
    return index_intern(&slots->strings, classad_string(&slots->rules->evaluator, ad, name, ""));
}

static void read_drain(struct slots *slots, const struct classad *ad, struct machine *machine)
{
    struct ad_rules *rules = slots->rules;
    machine->draining = classad_boolean(&rules->evaluator, ad, "Draining", false) ||
                        same_text(kept_string(slots, ad, "State"), "Drained");
    machine->drain_reason = kept_string(slots, ad, "DrainReason");
    machine->drain_id = kept_string(slots, ad, "DrainingRequestId");
    machine->drain_started = ad_quantity(rules, ad, "LastDrainStartTime", 0);
    machine->drain_stopped = ad_quantity(rules, ad, "LastDrainStopTime", 0);
    machine->vacate = ad_quantity(rules, ad, "MachineMaxVacateTime", DEFAULT_VACATE);
}

/* During condor_off -peaceful a slot hides its START, as in a drain. */
static enum service service_of(struct slots *slots, const struct classad *ad,
                               const struct machine *machine)
{
    if (classad_boolean(&slots->rules->evaluator, ad, "Offline", false))
        return SERVICE_OFFLINE;
    const bool hidden = strcasecmp(or_blank(classad_text(ad, "Requirements")), "false") == 0 &&
                        classad_text(ad, "START") == NULL;
    /* A static slot also does so between two claims. */
    const bool retires = same_text(kept_string(slots, ad, "Activity"), "Retiring");
    return hidden && !machine->draining && (machine->type != SLOT_STATIC || retires)
               ? SERVICE_SHUTTING_DOWN
               : SERVICE_NORMAL;
}

/* As a failed health check makes it. The slot's kept ad is without elbowroom's own marks. */
static bool takes_no_job(struct slots *slots, const struct slot *slot, const struct classad *ad)
{
    if (slot->machine.free.cpus == 0 || slot->ad == NULL)
        return false;
    return same_text(kept_string(slots, ad, "State"), "Owner") ||
           is_false_for_every_job(&slots->rules->evaluator, slot->ad,
                                  classad_lookup(slot->ad, "Requirements"));
}

static int read_sizes(struct slots *slots, const struct classad *ad, struct machine *machine,
                      struct error *error)
{
    for (size_t i = 0; i < resource_count; i++) {
        const struct resource *resource = &resources[i];
        const int64_t absent = i == RESOURCE_CPUS || i == RESOURCE_MEMORY ? -1 : 0;
        const bool is_static = machine->type == SLOT_STATIC;
        const int64_t total =
            amount_in_service(slots, ad, i, is_static ? resource->name : resource->total, absent);
        const int64_t free =
            is_static ? total : ad_quantity(slots->rules, ad, resource->name, absent);
        if (free < 0 || total < 0)
            return fail(error, "the ad of %.200s has no number for %s", machine->name,
                        free < 0 ? resource->name : resource->total);
        machine->free.of[i] = free;
        machine->total.of[i] = MAX(total, free);
    }
    return 0;
}

static bool is_taken(const char *state)
{
    return same_text(state, "Claimed") || same_text(state, "Preempting") ||
           same_text(state, "Matched");
}

static bool is_of_type(struct slots *slots, const struct classad *ad, const char *flag,
                       const char *type)
{
    struct classad_evaluator *evaluator = &slots->rules->evaluator;
    return classad_boolean(evaluator, ad, flag, false) ||
           same_text(classad_string(evaluator, ad, "SlotType", ""), type);
}

static bool is_excluded(struct slots *slots, const struct classad *ad, const char *name)
{
    const struct classad_value value =
        classad_eval(&slots->rules->evaluator, slots->rules->machines, ad, NULL);
    if (value.type == CLASSAD_UNKNOWN && slots->unjudged == NULL)
        slots->unjudged =
            arena_printf(slots->arena, "%s and any like it are left out: the setting machines: %s",
                         name, value.why);
    return !classad_is_true(value);
}

static int take_machine(struct slots *slots, struct slot *slot, const struct classad *ad,
                        int64_t heard, struct error *error)
{
    struct ad_rules *rules = slots->rules;
    struct machine *machine = &slot->machine;
    const char *name = slot->name;
    const char *at = strchr(name, '@');
    struct machine fresh = {
        .name = name,
        .startd = at == NULL ? name : at + 1,
        .type = is_of_type(slots, ad, "PartitionableSlot", "Partitionable") ? SLOT_PARTITIONABLE
                                                                            : SLOT_STATIC,
        .address = kept_string(slots, ad, "MyAddress"),
        .node = slots->for_bookings ? kept_string(slots, ad, "Machine") : NULL,
        .booked = booked_read(ad, &rules->evaluator, &slots->strings),
        .heard = heard,
        .excluded = is_excluded(slots, ad, name),
    };
    if (read_sizes(slots, ad, &fresh, error) < 0)
        return -1;
    *machine = fresh;
    read_drain(slots, ad, machine);
    machine->service = service_of(slots, ad, machine);
    slot->gpus = machine->total.gpus > 0 ? gpus_read(slots, ad) : NULL;
    machine->start_terms = start_terms_of(slots, ad, slot->gpus);
    read_execute_conf(&rules->evaluator, ad, &slots->scratch, machine);
    marks_read(slots->mark_attributes, ad, &rules->evaluator, &slots->strings,
               machine->reservations);
    machine->no_retirement =
        ad_quantity(rules, ad, "MaxJobRetirementTime", NEVER) <= machine->vacate;
    slot->occupant_count = ad_quantity(rules, ad, "NumDynamicSlots", 0);
    slot->lists = occupants_keep_lists(slots, ad);
    if (machine->type == SLOT_STATIC) {
        const bool taken = is_taken(kept_string(slots, ad, "State"));
        slot->dynamic = taken ? occupant_of_slot(slots, slot, ad, heard) : NULL;
        machine->free = taken ? (struct shape){0} : machine->total;
    }
    if (slots->store != NULL && !keep_ads(slots, slot, ad))
        return fail_memory(error);
    machine->closed = takes_no_job(slots, slot, ad);
    if (classad_boolean(&rules->evaluator, ad, "BackfillSlot", false))
        machine->type = SLOT_BACKFILL;
    /* Marks that were written for the whole startd show here too, and mean nothing. */
    if (!slot_can_be_cleared(machine) && !machine->draining)
        memset(machine->reservations, 0, sizeof machine->reservations);
    return 0;
}

int slots_take_ad(struct slots *slots, const struct classad *ad, struct error *error)
{
    struct ad_rules *rules = slots->rules;
    const char *name = classad_string(&rules->evaluator, ad, "Name", "");
    if (name[0] == '\0')
        return fail(error, "the ad has no Name");
    const int64_t made = ad_quantity(rules, ad, "MyCurrentTime", 0);
    const int64_t heard = ad_quantity(rules, ad, "LastHeardFrom", made);
    slots->newest = MAX(slots->newest, MAX(made, heard));
    /* The snapshot's time may not be known before the last ad. */
    rules->evaluator.now = heard;

    add_custom_resources(slots, ad);
    const bool dynamic = is_of_type(slots, ad, "DynamicSlot", "Dynamic");
    struct slot *slot = slot_named(slots, dynamic ? parent_name(slots, name) : name);
    if (slot == NULL)
        return fail_memory(error);
    if (dynamic) {
        struct occupant *occupant = occupant_of_slot(slots, slot, ad, heard);
        if (occupant == NULL)
            return fail_memory(error);
        occupant->next = slot->dynamic;
        slot->dynamic = occupant;
    } else if (heard >= slot->machine.heard && take_machine(slots, slot, ad, heard, error) < 0) {
        return -1;
    }
    return 0;
}

static int take_ad(const struct classad *ad, void *context, struct error *error)
{
    struct slots *slots = context;
    struct error problem;
    if (expect_slot_ad(slots->rules, ad, error) < 0)
        return -1;
    const int taken = slots_take_ad(slots, ad, &problem);
    if (slots_tidy_up(slots, error) < 0)
        return -1;
    if (taken < 0)
        return fail(error, "%.500s; save the whole output of `%s`", problem.message,
                    MACHINES_COMMAND);
    return 0;
}

struct classad_reading slots_reading(struct slots *slots)
{
    return (struct classad_reading){.each = take_ad, .context = slots, .command = MACHINES_COMMAND};
}

bool slots_have_machine(const struct slots *slots)
{
    for (size_t i = 0; i < slots->count; i++) {
        if (slots->items[i]->machine.name != NULL)
            return true;
    }
    return false;
}

int slots_read_path(struct slots *slots, const char *path, struct error *error)
{
    struct classad_reading reading = slots_reading(slots);
    if (classad_read_path(&reading, path, error) < 0)
        return -1;
    if (slots_have_machine(slots))
        return 0;
    return fail(error, "%s:1: %s; save the whole output of `%s`",
                strcmp(path, "-") == 0 ? "standard input" : path,
                reading.ads == 0 ? "there is no machine ad: the file is empty"
                                 : "there are only dynamic slots, and no machine",
                MACHINES_COMMAND);
}

/* A job that a reused claim refuses shows as running for some seconds, and is then idle again. */
static void note_starting(struct slots *slots, const struct classad *job)
{
    struct ad_rules *rules = slots->rules;
    const int64_t started = ad_quantity(rules, job, "EnteredCurrentStatus", 0);
    if (started < slots->newest - STARTING_SECONDS)
        return;
    /* A request for the whole machine has no value here. */
    const bool wide = ad_quantity(rules, job, "RequestCpus", -1) < 0 ||
                      ad_quantity(rules, job, "RequestMemory", -1) < 0 ||
                      classad_is_true(classad_eval(&rules->evaluator, rules->wide, job, NULL));
    if (wide && ARENA_PUSH(slots->arena, slots->starting, slots->starting_count) != NULL)
        slots->starting[slots->starting_count - 1] =
            (struct starting_job){kept_string(slots, job, "Owner"), started};
}

void slots_take_running_job(struct slots *slots, const struct classad *job)
{
    struct ad_rules *rules = slots->rules;
    const char *name = classad_string(&rules->evaluator, job, "RemoteHost", "");
    const char *id = classad_string(&rules->evaluator, job, "GlobalJobId", "");
    const size_t number = index_find(&slots->names, parent_name(slots, name));
    arena_reset(&slots->scratch);
    struct occupant *occupant =
        number < slots->count ? occupant_named(slots->items[number], name) : NULL;
    const bool same_job = occupant != NULL && occupant_may_be(occupant, id);
    if (!same_job || occupant->id == 0)
        note_starting(slots, job);
    /* A claim that has passed to this job since its ad was sent is judged by this job too. */
    occupant_take_request(slots, occupant, job);
    if (!same_job)
        return;
    const int64_t limit = ad_limit(rules, job);
    occupant->job.limit = limit > 0 ? limit : occupant->job.limit;
    occupant->job.limit_unknown &= limit == 0;
    const struct booked *booked = slots->items[number]->machine.booked;
    if (booked != NULL)
        occupant->job.bookings = admitted_by(&rules->admissions, booked->terms.booking,
                                             &rules->evaluator, job, slots->arena);
    occupant->job.queued = running_job_queued(rules, job, occupant->job.queued);
    if (occupant->job.wide && is_blank(occupant->job.id))
        occupant->job.id = arena_strdup(slots->arena, id);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const struct slot *const *)a)->name, (*(const struct slot *const *)b)->name);
}

static void find_shared_startds(struct pool *pool, struct arena *scratch)
{
    link_slots(pool, scratch);
    for (struct machine *at = pool->machines; at < pool->machines + pool->machine_count; at++) {
        if (at->type == SLOT_PARTITIONABLE && at->first_slot != NULL)
            at->type = SLOT_SHARED;
    }
}

int slots_finish(struct slots *slots, struct pool *pool, struct error *error)
{
    qsort(slots->items, slots->count, sizeof(void *), by_name);
    pool->machines = arena_alloc(slots->arena, slots->count, sizeof *pool->machines);
    slots->ads = arena_alloc(slots->arena, slots->count, sizeof(const struct classad *));
    slots->present_ads = arena_alloc(slots->arena, slots->count, sizeof(const struct classad *));
    if (pool->machines == NULL || slots->ads == NULL || slots->present_ads == NULL)
        return fail_memory(error);
    pool->machine_count = 0;
    pool->starting = slots->starting;
    pool->starting_count = slots->starting_count;
    slots->rules->evaluator.now = pool->cycle.time;
    for (size_t i = 0; i < slots->count; i++) {
        struct slot *slot = slots->items[i];
        if (slot->machine.name == NULL)
            continue;
        occupants_settle(slots, slot, pool->cycle.time);
        slots->ads[pool->machine_count] = slot->ad;
        slots->present_ads[pool->machine_count] = slot->present_ad;
        pool->machines[pool->machine_count++] = slot->machine;
        if (slots_tidy_up(slots, error) < 0)
            return -1;
    }
    arena_free(&slots->unsettled);
    find_shared_startds(pool, &slots->scratch);
    return slots_tidy_up(slots, error);
}

int ads_read_machines(const char *path, const struct settings *settings, struct pool *pool,
                      struct arena *arena, struct error *error)
{
    struct ad_rules rules;
    struct slots slots;
    if (ad_rules_start(&rules, settings, arena, error) < 0)
        return -1;
    slots_start(&slots, &rules, NULL, arena);
    int result = slots_read_path(&slots, path, error);
    if (pool->cycle.time == 0)
        pool->cycle.time = slots.newest;
    if (result == 0)
        result = slots_finish(&slots, pool, error);
    slots_end(&slots);
    classad_evaluator_free(&rules.evaluator);
    return result;
}
