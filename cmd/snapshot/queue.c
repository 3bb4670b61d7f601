#include "queue.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define JOBS_COMMAND "condor_q -allusers -long"

/* Machines read this for the schedd's name. The rest of it would make each job a group. */
#define GLOBAL_ID "GlobalJobId"

void tally_add(struct tally *tally, struct tally more)
{
    const bool older = more.queued != tally->queued     ? more.queued < tally->queued
                       : more.cluster != tally->cluster ? more.cluster < tally->cluster
                                                        : more.proc < tally->proc;
    const int64_t count = MIN(tally->count + more.count, QUANTITY_MAX);
    const int64_t ahead = tally->count == 0 ? more.ahead : MIN(tally->ahead, more.ahead);
    const int64_t released = MAX(tally->released, more.released);
    if (tally->count == 0 || older)
        *tally = more;
    tally->count = count;
    tally->ahead = ahead;
    tally->released = released;
}

/* A job can lead to any attribute of a machine, so all of them count, and not only START. */
static void reach_from_machine(struct queue *queue, const struct classad *ad,
                               struct reached *reached)
{
    for (const struct classad *layer = ad; layer != NULL; layer = layer->base) {
        for (uint32_t i = 0; i < layer->count; i++) {
            const struct classad_attribute each = layer->attributes[i];
            /* The members of a nested ad, such as a GPU's, refer to each other. */
            if (each.definition == NULL || each.definition->text[0] == '[')
                continue;
            const struct mentions mentions = mentions_in(queue->names, each.definition);
            if (mentions.count > 0 && classad_find(ad, each.name) == each.definition)
                reach_on(queue->names, ad, &mentions, reached, &queue->scratch);
        }
    }
}

static void add_what_machines_read(struct queue *queue)
{
    struct names *names = queue->names;
    struct reached reached = reach(names, NULL, &(struct mentions){0}, &queue->scratch);
    for (size_t i = 0; i < queue->slots->count; i++)
        reach_from_machine(queue, queue->slots->items[i]->ad, &reached);
    for (size_t i = 0; i < reached.other_count; i++) {
        const struct classad_name name = names->items[reached.other[i]].name;
        if (!is_named(&name, GLOBAL_ID) && !is_named(&name, "CurrentTime"))
            mentions_add_name(names, &queue->relevant, name.text);
    }
}

void queue_start(struct queue *queue, struct slots *slots, struct names *names, int64_t young_after)
{
    struct arena *arena = slots->arena;
    *queue = (struct queue){.rules = slots->rules,
                            .names = names,
                            .slots = slots,
                            .arena = arena,
                            .young_after = young_after,
                            .store = {.arena = arena},
                            .keys = {.arena = arena},
                            .origins = {.keys.arena = arena, .strings.arena = arena},
                            .schedds = {.arena = arena}};
    queue->on_offer =
        classad_parsed(&(struct classad_definition){.text = JOB_ON_OFFER, .arena = arena});
    mentions_add_name(names, &queue->relevant, "Owner");
    mentions_add_name(names, &queue->relevant, "AccountingGroup");
    mentions_add_name(names, &queue->relevant, "ConcurrencyLimits");
    mentions_add_name(names, &queue->relevant, "Requirements");
    mentions_add_name(names, &queue->relevant, "RequireGPUs");
    for (size_t i = 0; i < resource_count; i++)
        mentions_add_name(names, &queue->relevant, resources[i].request);
    mentions_add_expr(names, &queue->relevant, slots->rules->wide);
    mentions_add_expr(names, &queue->relevant, slots->rules->priority);
    mentions_add_expr(names, &queue->relevant, slots->rules->runtime_limit);
    for (size_t i = 0; i < slots->rules->admissions.count; i++)
        mentions_add_expr(names, &queue->relevant, slots->rules->admissions.items[i].admits);
    add_what_machines_read(queue);
}

void queue_end(struct queue *queue)
{
    arena_free(&queue->scratch);
}

/* Returns how many more jobs a factory would put in the queue if those that are there started. */
static int64_t unmaterialized(struct ad_rules *rules, const struct classad *ad)
{
    if (ad_quantity(rules, ad, "JobFactoryPaused", 0) > 0 ||
        ad_quantity(rules, ad, "JobMaterializePaused", 0) > 0 ||
        ad_quantity(rules, ad, "JobFactorySubmitOnHoldCode", 0) > 0 ||
        (ad_quantity(rules, ad, "JobsHeld", 0) > 0 && ad_quantity(rules, ad, "JobsIdle", 0) == 0))
        return 0;
    return MIN(ad_quantity(rules, ad, "TotalSubmitProcs", 0) -
                   ad_quantity(rules, ad, "JobMaterializeNextProcId", 0),
               ad_quantity(rules, ad, "JobMaterializeLimit", QUANTITY_MAX) -
                   ad_quantity(rules, ad, "JobsPresent", 0));
}

/* A user can give a job any attribute, but cannot take its ProcId away. */
static bool is_single_job(const struct classad *ad)
{
    return classad_text(ad, "ProcId") != NULL && classad_text(ad, GLOBAL_ID) != NULL;
}

static bool is_factory(const struct classad *ad)
{
    return classad_text(ad, "ProcId") == NULL && classad_text(ad, "JobCount") == NULL &&
           classad_text(ad, "JobMaterializeNextProcId") != NULL;
}

static struct tally tally_of(struct ad_rules *rules, const struct classad *ad)
{
    struct tally tally = {
        .count = 1,
        .queued = idle_job_queued(rules, ad),
        .cluster = ad_quantity(rules, ad, "ClusterId", 0),
        .proc = ad_quantity(rules, ad, "ProcId", 0),
    };
    tally.released = job_was_held(rules, ad) ? tally.queued : 0;
    if (is_single_job(ad))
        return tally;
    tally.count = ad_quantity(rules, ad, "JobCount", 1);
    const char *ids = classad_string(&rules->evaluator, ad, "JobIds", NULL);
    if (ids != NULL) {
        char *dot = NULL;
        tally.cluster = strtoll(ids, &dot, 10);
        tally.proc = *dot == '.' ? strtoll(dot + 1, NULL, 10) : 0;
    }
    return tally;
}

static size_t schedd_number(struct queue *queue, const struct classad *ad)
{
    if (queue->schedd != NULL)
        return index_add(&queue->schedds, queue->schedd);
    const char *id = classad_string(&queue->rules->evaluator, ad, GLOBAL_ID, "");
    return index_add_bytes(&queue->schedds, id, strcspn(id, "#"));
}

static bool is_relevant(const struct classad_name *name, void *names)
{
    return was_reached(names, name) || is_named(name, GLOBAL_ID);
}

/* For a job that may read any attribute of its own: all but those that set each job apart. */
static void reach_everything(struct queue *queue, const struct classad *ad, struct reached *reached)
{
    for (uint32_t i = 0; i < ad->count; i++) {
        const struct classad_name *name = ad->attributes[i].name;
        struct mention mention = {name_number(queue->names, name), CLASSAD_MY};
        if (mention.name != NOT_FOUND && !is_named(name, GLOBAL_ID) && !is_named(name, "ProcId"))
            reach_on(queue->names, ad, &(struct mentions){&mention, 1, false}, reached,
                     &queue->scratch);
    }
}

static const struct classad *keep_job(struct queue *queue, const struct classad *ad,
                                      const char *schedd, struct tally tally)
{
    struct classad named = {.arena = &queue->scratch, .base = ad};
    if (schedd[0] != '\0' && classad_text(ad, GLOBAL_ID) == NULL)
        classad_set_string(&named, GLOBAL_ID,
                           arena_printf(&queue->scratch, "%s#%" PRId64 ".%" PRId64 "#%" PRId64,
                                        schedd, tally.cluster, tally.proc,
                                        ad_quantity(queue->rules, ad, "QDate", 0)));
    return classad_keep(&queue->store, &named, is_relevant, queue->names);
}

static const char *keep_string(struct queue *queue, const struct classad *ad, const char *name)
{
    return arena_strdup(queue->arena, classad_string(&queue->rules->evaluator, ad, name, ""));
}

static void keep_place(struct queue *queue, const struct classad *ad, size_t group,
                       struct tally tally)
{
    struct offer_key key = offer_key_of(&queue->rules->evaluator, ad);
    key.cluster = tally.cluster;
    key.proc = tally.proc;
    if (ARENA_PUSH(queue->arena, queue->places, queue->place_count) != NULL)
        queue->places[queue->place_count - 1] =
            (struct place_in_line){.group = group, .key = key, .count = tally.count};
}

static int add_jobs(struct queue *queue, const struct classad *as_queued, size_t schedd,
                    struct tally tally, struct error *error)
{
    struct classad layer = {.arena = &queue->scratch, .base = as_queued};
    const struct job_terms terms = job_terms_apply(queue->rules, &layer);
    const struct classad *ad = layer.count > 0 ? &layer : as_queued;
    note_caveats(queue->warnings, queue->rules, ad, terms, tally.cluster, queue->arena);
    struct reached reached = reach(queue->names, ad, &queue->relevant, &queue->scratch);
    const bool young = tally.queued > queue->young_after;
    const bool incomplete =
        reached.computed && !is_single_job(ad) && classad_text(ad, "JobCount") != NULL;
    if (reached.computed && !incomplete)
        reach_everything(queue, as_queued, &reached);

    struct text key = {.arena = &queue->scratch};
    const uint32_t head[] = {(uint32_t)schedd, young, incomplete, (uint32_t)queue->trials};
    text_add_bytes(&key, (const char *)head, sizeof head);
    text_add_bytes(&key, (const char *)&terms, sizeof terms);
    for (const struct own *own = reached.own; own < reached.own + reached.own_count; own++) {
        const uint32_t name = (uint32_t)own->name;
        text_add_bytes(&key, (const char *)&name, sizeof name);
        text_add_bytes(&key, own->definition->text, strlen(own->definition->text) + 1);
    }
    const size_t number = index_add_bytes(&queue->keys, text_string(&key), key.length);
    if (number == queue->group_count &&
        ARENA_PUSH(queue->arena, queue->groups, queue->group_count) != NULL) {
        const char *name = queue->schedds.entries[schedd].key;
        queue->groups[number] = (struct group){
            .ad = keep_job(queue, ad, name, tally),
            .schedd = name,
            .owner = keep_string(queue, ad, "Owner"),
            .accounting_group = keep_string(queue, ad, "AccountingGroup"),
            .concurrency_limits = keep_string(queue, ad, "ConcurrencyLimits"),
            .trial = queue->trials,
            .number = number,
            .terms = terms,
            .young = young,
            .incomplete = incomplete,
        };
    }
    if (number >= queue->group_count || queue->groups[number].ad == NULL)
        return fail_memory(error);
    tally_add(&queue->groups[number].tally, tally);
    origins_note(&queue->origins, number, queue->rules, ad, queue->groups[number].schedd,
                 &queue->scratch);
    /* Parallel jobs are the dedicated scheduler's to offer, and a factory's are not there yet. */
    if (queue->keeps_places && terms.hosts == 0 && !is_factory(ad))
        keep_place(queue, ad, number, tally);
    return arena_check(&queue->scratch, error);
}

/* An ad that was copied and edited, to try a job out, keeps its GlobalJobId but is another job. */
static bool is_repeat(struct queue *queue, const struct classad *ad)
{
    if (queue->job_ids == NULL || !is_single_job(ad))
        return false;
    static const char *const names[] = {GLOBAL_ID, "ClusterId", "ProcId",
                                        "Owner",   "QDate",     "RequestCpus"};
    struct text key = {.arena = &queue->scratch};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text_printf(&key, "%s\n", or_blank(classad_text(ad, names[i])));
    const size_t known = queue->job_ids->count;
    return index_add(queue->job_ids, text_string(&key)) < known;
}

static bool is_on_offer(const struct queue *queue, const struct classad *ad)
{
    const struct classad_value value =
        classad_eval(&queue->rules->evaluator, queue->on_offer, ad, NULL);
    return value.type != CLASSAD_BOOLEAN || classad_is_true(value);
}

static int take_ad(const struct classad *ad, void *context, struct error *error)
{
    struct queue *queue = context;
    struct ad_rules *rules = queue->rules;
    arena_reset(&queue->scratch);
    classad_evaluator_reset(&rules->evaluator);
    /* A schedd sends only jobs, but a blank line in some job's string can split its ad. */
    const bool from_file = queue->schedd == NULL;
    if (from_file && expect_job_ad(rules, ad, JOBS_COMMAND, error) < 0)
        return -1;
    const int64_t status = is_factory(ad) ? JOB_IDLE : ad_quantity(rules, ad, "JobStatus", -1);
    if (status < 0 && from_file)
        return fail(error, "the ad has no number for JobStatus; save the whole output of `%s`",
                    JOBS_COMMAND);
    const size_t schedd = schedd_number(queue, ad);
    if (schedd == NOT_FOUND)
        return fail_memory(error);
    if (queue->trying) {
        struct tally none = tally_of(rules, ad);
        none.count = 0;
        queue->trials++;
        return add_jobs(queue, ad, schedd, none, error);
    }
    if (status == JOB_RUNNING)
        slots_take_running_job(queue->slots, ad);
    if (status != JOB_IDLE || !job_takes_slot(rules, ad) || !is_on_offer(queue, ad) ||
        is_repeat(queue, ad))
        return 0;
    struct tally tally = tally_of(rules, ad);
    if (is_factory(ad)) {
        tally.count = unmaterialized(rules, ad);
        tally.proc = ad_quantity(rules, ad, "JobMaterializeNextProcId", 0);
    }
    return tally.count > 0 ? add_jobs(queue, ad, schedd, tally, error) : 0;
}

struct classad_reading queue_reading(struct queue *queue)
{
    return (struct classad_reading){.each = take_ad,
                                    .context = queue,
                                    .command = JOBS_COMMAND,
                                    .lenient = queue->schedd != NULL || queue->trying};
}

static int take_running_ad(const struct classad *ad, void *context, struct error *error)
{
    struct queue *queue = context;
    classad_evaluator_reset(&queue->rules->evaluator);
    slots_take_running_job(queue->slots, ad);
    return arena_check(queue->arena, error);
}

struct classad_reading running_jobs_reading(struct queue *queue)
{
    struct classad_reading reading = queue_reading(queue);
    reading.each = take_running_ad;
    return reading;
}
