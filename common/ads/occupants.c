#include "ads/occupants.h"

#include "ads/amounts.h"
#include "ads/gpus.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The most dynamic slots for which room is set aside on the word of one ad. */
#define ROOM_LIMIT 1024

static uint64_t hash_text(const char *text)
{
    return text[0] == '\0' ? 0 : hash_bytes(text, strlen(text));
}

struct occupant *occupant_named(const struct slot *slot, const char *name)
{
    const uint64_t hash = hash_text(name);
    struct occupant *occupant = slot->dynamic;
    while (occupant != NULL && occupant->slot != hash)
        occupant = occupant->next;
    return occupant;
}

bool occupant_may_be(const struct occupant *occupant, const char *id)
{
    return occupant->id == 0 || id[0] == '\0' || occupant->id == hash_text(id);
}

void occupant_take_request(struct slots *slots, struct occupant *occupant, const struct classad *ad)
{
    struct ad_rules *rules = slots->rules;
    if (occupant == NULL)
        return;
    struct job *job = &occupant->job;
    const struct classad_value value = classad_eval(&rules->evaluator, rules->wide, ad, NULL);
    const bool wide = classad_is_true(value);
    /* A request that depends on the machine says nothing here, so it cannot make a job small. */
    for (size_t i = 0; i < RESOURCE_DISK && value.type != CLASSAD_BOOLEAN; i++) {
        if (value.type != CLASSAD_UNDEFINED ||
            ((i != RESOURCE_GPUS || classad_text(ad, resources[i].request) != NULL) &&
             ad_quantity(rules, ad, resources[i].request, -1) < 0))
            return;
    }
    const int64_t cpus = ad_quantity(rules, ad, "RequestCpus", job->shape.cpus);
    job->on_wide_claim = !wide && (job->wide || job->on_wide_claim);
    job->wide = wide;
    job->unused_cpus = MAX(job->shape.cpus - MAX(cpus, 1), 0);
}

/* "alice@example.org" is the job's Owner "alice", and likewise for its AccountingGroup. */
static const char *without_domain(struct slots *slots, const char *user)
{
    if (user[0] == '\0')
        return "";
    const size_t number = index_add_bytes(&slots->users, user, length_without_domain(user));
    return number == NOT_FOUND ? "" : slots->users.entries[number].key;
}

/* A GlobalJobId is SCHEDD#CLUSTER.PROC#QDATE. */
static int64_t queued_of(const char *id)
{
    const char *last = strrchr(id, '#');
    return last == NULL ? 0 : strtonum(last + 1, 0, QUANTITY_MAX, NULL);
}

/* Goes by the job's slot, whose `ad` may be NULL. */
static bool slot_job_is_wide(struct slots *slots, const struct job *job, const struct classad *ad)
{
    const int64_t size[] = {job->shape.cpus, job->shape.memory_mb, job->shape.gpus};
    if (index_find_bytes(&slots->small_sizes, size, sizeof size) != NOT_FOUND)
        return false;
    if (index_find_bytes(&slots->wide_sizes, size, sizeof size) != NOT_FOUND)
        return true;
    struct classad as_job = {.arena = &slots->scratch, .base = ad};
    struct shape shape = job->shape;
    for (size_t i = 0; i < resource_count; i++)
        classad_set_integer(&as_job, resources[i].request, shape.of[i]);
    classad_set_string(&as_job, "Owner", or_blank(job->owner));
    const bool wide =
        classad_is_true(classad_eval(&slots->rules->evaluator, slots->rules->wide, &as_job, NULL));
    if (slots->rules->wide_by_size)
        index_add_bytes(wide ? &slots->wide_sizes : &slots->small_sizes, size, sizeof size);
    return wide;
}

static struct occupant *new_occupant(struct slots *slots, struct slot *slot)
{
    if (slot->room == NULL && slot->occupant_count > 0 && slot->occupant_count <= ROOM_LIMIT) {
        slot->room = arena_alloc(slots->arena, (size_t)slot->occupant_count, sizeof *slot->room);
        slot->room_size = slot->room == NULL ? 0 : (size_t)slot->occupant_count;
    }
    return slot->room_used < slot->room_size
               ? &slot->room[slot->room_used++]
               : arena_alloc(&slots->unsettled, 1, sizeof *slot->room);
}

struct occupant *occupant_of_slot(struct slots *slots, struct slot *slot, const struct classad *ad,
                                  int64_t heard)
{
    struct ad_rules *rules = slots->rules;
    struct classad_evaluator *evaluator = &rules->evaluator;
    struct occupant *occupant = new_occupant(slots, slot);
    if (occupant == NULL)
        return NULL;
    struct job *job = &occupant->job;
    const char *id = classad_string(evaluator, ad, "GlobalJobId", "");
    const char *user = classad_string(evaluator, ad, "RemoteOwner", NULL);
    for (size_t i = 0; i < resource_count; i++)
        job->shape.of[i] = amount_in_service(slots, ad, i, resources[i].name, 0);
    job->owner = without_domain(
        slots, user != NULL ? user : classad_string(evaluator, ad, "RemoteUser", ""));
    job->accounting_group =
        without_domain(slots, classad_string(evaluator, ad, "AccountingGroup", ""));
    const char *limits = classad_string(evaluator, ad, "ConcurrencyLimits", "");
    job->concurrency_limits = limits[0] == '\0' ? "" : index_intern(&slots->strings, limits);
    job->origin = ad_origin(rules, ad, &slots->strings);
    job->queued = queued_of(id);
    job->started = ad_quantity(rules, ad, "JobStart", 0);
    /* The claim was not given this job before its earlier ones had run. */
    const int64_t claimed = ad_quantity(rules, ad, "EnteredCurrentState", 0) +
                            MAX(ad_quantity(rules, ad, "TotalClaimRunTime", 0) -
                                    ad_quantity(rules, ad, "TotalJobRunTime", 0),
                                0);
    job->claimed = claimed < job->started ? claimed : 0;
    job->rank = ad_rank(classad_get(evaluator, "CurrentRank", ad, NULL));
    job->limit = ad_limit(rules, ad);
    /* A slot has the text of MaxRuntime, without what that refers to. Of any other limit, only the
     * schedd can tell. */
    const struct classad_expr *declared = classad_unbracketed(rules->declared_limit);
    job->limit_unknown = job->limit == 0 && (declared->kind != CLASSAD_REFERENCE ||
                                             strcasecmp(declared->name.text, "MaxRuntime") != 0 ||
                                             classad_find(ad, &declared->name) != NULL);
    job->retirement = ad_quantity(rules, ad, "RetirementTimeRemaining", 0);
    job->wide = slot_job_is_wide(slots, job, ad);
    job->id = job->wide || slots->for_bookings ? arena_strdup(slots->arena, id) : NULL;
    occupant->slot = hash_text(classad_string(evaluator, ad, "Name", ""));
    occupant->id = hash_text(id);
    occupant->heard = heard;
    if (job->shape.gpus > 0)
        occupant->gpus =
            arena_strdup(&slots->unsettled, classad_string(evaluator, ad, "AssignedGPUs", ""));
    occupant->endless = classad_boolean(evaluator, ad, "OCU", false) ||
                        classad_text(ad, "SlotBrokenReason") != NULL;
    return occupant;
}

/* After the lists of each resource. */
enum { LIST_NAME = RESOURCE_LIMIT, LIST_OWNER, LIST_GROUP, LIST_RETIREMENT, LIST_COUNT };

static const char *list_name(size_t list)
{
    static const char *const names[] = {"ChildName", "ChildRemoteOwner", "ChildAccountingGroup",
                                        "ChildRetirementTimeRemaining"};
    return list < RESOURCE_LIMIT ? resources[list].child : names[list - RESOURCE_LIMIT];
}

const char **occupants_keep_lists(struct slots *slots, const struct classad *ad)
{
    const char **texts = arena_alloc(&slots->unsettled, LIST_COUNT, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < LIST_COUNT; i++)
        texts[i] = arena_strdup(&slots->unsettled, or_blank(classad_text(ad, list_name(i))));
    return texts;
}

static struct classad_list list_of(struct slots *slots, const char *text)
{
    if (text[0] == '\0')
        return (struct classad_list){0};
    struct classad_definition definition = {.text = text, .arena = &slots->scratch};
    const struct classad_value value =
        classad_eval(&slots->rules->evaluator, classad_parsed(&definition), NULL, NULL);
    return value.type == CLASSAD_LIST ? *value.list : (struct classad_list){0};
}

static int64_t quantity_at(struct classad_list list, size_t at)
{
    return at < list.count ? quantity_of(list.items[at], 0) : 0;
}

static const char *string_at(struct classad_list list, size_t at)
{
    return at < list.count && list.items[at].type == CLASSAD_STRING ? list.items[at].string : "";
}

/* The occupants of one machine, while they are being settled. */
struct roster {
    struct occupant *items;
    size_t count;
};

static struct roster listed_roster(struct slots *slots, const struct slot *slot)
{
    struct classad_list lists[LIST_COUNT];
    for (size_t i = 0; i < LIST_COUNT; i++)
        lists[i] = list_of(slots, slot->lists[i]);
    const size_t count = MIN(lists[RESOURCE_CPUS].count, (size_t)JOBS_PER_MACHINE_LIMIT);
    struct occupant *listed = arena_alloc(&slots->scratch, count, sizeof *listed);
    if (listed == NULL)
        return (struct roster){0};
    for (size_t at = 0; at < count; at++) {
        struct occupant *occupant = &listed[at];
        for (size_t i = 0; i < resource_count; i++)
            occupant->job.shape.of[i] = quantity_at(lists[i], at);
        occupant->job.owner = without_domain(slots, string_at(lists[LIST_OWNER], at));
        occupant->job.accounting_group = without_domain(slots, string_at(lists[LIST_GROUP], at));
        occupant->job.retirement = quantity_at(lists[LIST_RETIREMENT], at);
        occupant->slot = hash_text(string_at(lists[LIST_NAME], at));
        occupant->heard = slot->machine.heard;
    }
    return (struct roster){listed, count};
}

static int by_slot(const void *a, const void *b)
{
    const struct occupant *first = a;
    const struct occupant *second = b;
    return (first->slot > second->slot) - (first->slot < second->slot);
}

/* In the order of by_slot, and without repeats, such as come of a file saved twice over. */
static struct roster dynamic_roster(struct slots *slots, const struct slot *slot)
{
    size_t count = 0;
    for (const struct occupant *each = slot->dynamic; each != NULL; each = each->next)
        count++;
    struct roster roster = {arena_alloc(&slots->scratch, count, sizeof *roster.items), 0};
    if (roster.items == NULL || count == 0)
        return roster;
    for (const struct occupant *each = slot->dynamic; each != NULL; each = each->next)
        roster.items[roster.count++] = *each;
    qsort(roster.items, count, sizeof *roster.items, by_slot);
    roster.count = 1;
    for (size_t i = 1; i < count; i++) {
        struct occupant *last = &roster.items[roster.count - 1];
        if (roster.items[i].slot != last->slot)
            roster.items[roster.count++] = roster.items[i];
        else if (roster.items[i].heard > last->heard)
            *last = roster.items[i];
    }
    return roster;
}

/* Disk is left out, here and below: a machine's figure for it drifts. */
static bool same_size(struct shape a, struct shape b)
{
    a.disk_kb = b.disk_kb;
    return shape_equal(a, b);
}

static bool adds_up(const struct roster *roster, struct shape used)
{
    for (size_t i = 0; i < roster->count; i++)
        used = shape_minus(used, roster->items[i].job.shape);
    return same_size(used, (struct shape){0});
}

/*
 * Dynamic slots know more, but the Child lists are of the same moment as what is free. So where
 * the two disagree, the lists say who is there, and the slots add what they know.
 */
static struct roster choose_roster(struct slots *slots, const struct slot *slot, struct shape used)
{
    struct roster dynamic = dynamic_roster(slots, slot);
    if (adds_up(&dynamic, used))
        return dynamic;
    struct roster listed = listed_roster(slots, slot);
    for (size_t i = 0; i < listed.count; i++) {
        struct occupant *entry = &listed.items[i];
        struct occupant *own =
            dynamic.count == 0 ? NULL
                               : bsearch(entry, dynamic.items, dynamic.count, sizeof *own, by_slot);
        if (own != NULL && same_size(own->job.shape, entry->job.shape))
            *entry = *own;
        else
            entry->job.wide = slot_job_is_wide(slots, &entry->job, NULL);
    }
    return listed.count == 0 ? dynamic : listed;
}

static int freshest_first(const void *a, const void *b)
{
    const struct occupant *first = a;
    const struct occupant *second = b;
    if (first->heard != second->heard)
        return first->heard > second->heard ? -1 : 1;
    if (first->job.started != second->job.started)
        return first->job.started > second->job.started ? -1 : 1;
    return by_slot(a, b);
}

/* Shares what no ad accounts for among the jobs from `first` on, or takes it off the machine. */
static void spread(struct machine *machine, size_t first, bool unknown, struct shape left)
{
    const int64_t count = (int64_t)(machine->job_count - first);
    for (size_t i = 0; i < resource_count; i++) {
        const int64_t amount = left.of[i];
        /* Disk drifts. Given to a job that is known, it could make that job seem large. */
        if (count == 0 || amount < 0 || (i == RESOURCE_DISK && !unknown)) {
            machine->total.of[i] -= amount;
            continue;
        }
        for (int64_t at = 0; amount > 0 && at < count; at++)
            machine->jobs[first + (size_t)at].shape.of[i] += amount / count + (at < amount % count);
    }
}

void occupants_settle(struct slots *slots, struct slot *slot, int64_t now)
{
    struct machine *machine = &slot->machine;
    struct shape left = shape_minus(machine->total, machine->free);
    struct roster roster = choose_roster(slots, slot, left);
    if (roster.count > 1)
        qsort(roster.items, roster.count, sizeof *roster.items, freshest_first);
    size_t known = 0;
    int64_t endless = 0;
    bool broken = false;
    for (size_t i = 0; i < roster.count; i++) {
        struct occupant occupant = roster.items[i];
        struct job *job = &occupant.job;
        struct shape used = left;
        used.disk_kb = job->shape.disk_kb;
        if (!shape_covers(used, job->shape))
            continue; /* it has ended since its ad was sent, or started since the machine's */
        left = shape_minus(left, job->shape);
        if (occupant.endless) {
            machine->total = shape_minus(machine->total, job->shape);
            broken |= job->shape.cpus == 0;
            endless++;
            continue;
        }
        job->retirement = MAX(job->retirement - MAX(now - occupant.heard, 0), 0);
        roster.items[known++] = occupant;
    }

    /* What else a backfill slot lacks is in use on the other slots. */
    if (machine->type == SLOT_BACKFILL)
        left = (struct shape){0};
    const int64_t missing = slot->occupant_count - (int64_t)known - endless;
    /* A broken slot shows none of what it keeps. */
    if (broken && missing <= 0) {
        machine->total = shape_minus(machine->total, left);
        left = (struct shape){0};
    }
    /* Cores that are in use with no ad to show for it stand for jobs of which nothing is known. */
    const size_t unknown =
        (size_t)MIN(MIN(left.cpus, missing > 0 ? missing : left.cpus), JOBS_PER_MACHINE_LIMIT);
    const size_t bytes = (known + unknown) * sizeof *machine->jobs;
    machine->jobs = slot->room != NULL && bytes <= slot->room_size * sizeof *slot->room
                        ? memset(slot->room, 0, bytes) /* the roster is a copy */
                        : arena_alloc(slots->arena, 1, bytes);
    if (machine->jobs == NULL)
        return;
    machine->job_count = known + unknown;
    for (size_t i = 0; i < machine->job_count; i++)
        machine->jobs[i] = i < known ? roster.items[i].job : (struct job){0};
    spread(machine, unknown > 0 ? known : 0, unknown > 0, left);
    for (size_t i = known; i < machine->job_count; i++)
        machine->jobs[i].wide = slot_job_is_wide(slots, &machine->jobs[i], NULL);
    const char **assigned =
        slot->gpus == NULL ? NULL : arena_alloc(&slots->scratch, known + unknown, sizeof *assigned);
    for (size_t i = 0; assigned != NULL && i < known; i++)
        assigned[i] = roster.items[i].gpus;
    if (assigned != NULL)
        gpus_count_kinds(slot->gpus, machine, assigned, &slots->scratch);
}
