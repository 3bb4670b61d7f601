#include "requests.h"

#include "ads/gpus.h"

#include <sys/param.h>

static int parse_reference(struct arena *arena, const char *name, const struct classad_expr **expr,
                           struct error *error)
{
    return classad_parse(arena, arena_printf(arena, "MY.%s", name), expr, error);
}

/* Leaves `expr` alone if no machine has the attribute. */
static int parse_if_used(struct probe *probe, const char *prefix, const char *rest,
                         const struct classad_expr **expr, struct error *error)
{
    const struct classad_name name = classad_name(arena_printf(probe->arena, "%s%s", prefix, rest));
    const size_t number = name_number(probe->names, &name);
    if (number == NOT_FOUND)
        return fail_memory(error);
    return probe->names->items[number].on_machine
               ? parse_reference(probe->arena, name.text, expr, error)
               : 0;
}

int request_reader_start(struct request_reader *reader, struct probe *probe,
                         const struct pool *pool, struct error *error)
{
    *reader = (struct request_reader){.probe = probe, .pool = pool};
    for (size_t i = 0; i < resource_count; i++) {
        struct resource_attributes *of = &reader->of[i];
        const struct resource *resource = &resources[i];
        const struct classad_name free = classad_name(resource->name);
        of->free_name = name_number(probe->names, &free);
        if (parse_reference(probe->arena, resource->request, &of->request, error) < 0 ||
            parse_reference(probe->arena, resource->name, &of->free, error) < 0 ||
            parse_if_used(probe, "Consumption", resource->name, &of->consumption, error) < 0 ||
            parse_if_used(probe, ROUNDING_PREFIX, resource->request, &of->rounding, error) < 0)
            return -1;
        const char *accepted = arena_printf(
            probe->arena, "countMatches(MY.RequireGPUs, TARGET." GPU_SAMPLE_PREFIX "%s)",
            resource->name);
        if (is_gpu_kind(i) && classad_parse(probe->arena, accepted, &of->accepted, error) < 0)
            return -1;
    }
    if (parse_if_used(probe, "MUST_MODIFY_REQUEST_EXPRS", "", &reader->must_round, error) < 0)
        return -1;
    return parse_reference(probe->arena, "Rank", &reader->rank, error);
}

/* Returns false if the machine gets no answer to some request. */
static bool evaluate_requests(struct request_reader *reader, const struct classad *machine,
                              struct requests *requests, struct shape *shape)
{
    struct probe *probe = reader->probe;
    bool answered = true;
    for (size_t i = 0; i < resource_count; i++) {
        probe->read_machine = probe->evaluator->read_clock = false;
        const struct classad_value value =
            probe_eval_on(probe, reader->of[i].request, SIDE_JOB, machine);
        requests->varies[i] |= probe->read_machine || probe->evaluator->read_clock;
        const int64_t amount = quantity_of(value, value.type == CLASSAD_UNDEFINED ? 0 : -1);
        if (value.type == CLASSAD_UNKNOWN)
            requests->unknown =
                arena_printf(&probe->scratch, "%s: %s", resources[i].request, value.why);
        else if (amount < 0)
            requests->not_a_number = resources[i].request;
        answered &= amount >= 0;
        shape->of[i] = MAX(amount, i == RESOURCE_CPUS ? 1 : 0);
    }
    return answered;
}

/* A job whose requests go by what is free, on one machine with less and less free. */
struct elastic {
    struct request_reader *reader;
    bool reads[RESOURCE_LIMIT]; /* the requests read how much of this is free */
    struct shape free;
    struct classad *machine; /* with that much free */
    bool mentioned;          /* for note_mention */
};

static void note_mention(const struct classad_expr *node, void *context)
{
    struct elastic *elastic = context;
    for (size_t i = 0; node->kind == CLASSAD_REFERENCE && i < resource_count; i++)
        elastic->mentioned |= elastic->reads[i] && is_named(&node->name, resources[i].name);
}

/* The clauses of its Requirements that may ask for more than its requests do, as Cpus >= 8 does. */
static struct classad_clauses clauses_on_free(struct elastic *elastic)
{
    struct probe *probe = elastic->reader->probe;
    const struct classad_expr *requirements = classad_lookup(probe->job, "Requirements");
    if (requirements == NULL)
        return (struct classad_clauses){0};
    struct classad_clauses clauses = classad_conjuncts(&probe->scratch, requirements);
    size_t kept = 0;
    for (size_t i = 0; i < clauses.count; i++) {
        elastic->mentioned = false;
        classad_walk(clauses.items[i], note_mention, elastic);
        if (elastic->mentioned)
            clauses.items[kept++] = clauses.items[i];
    }
    probe->overhead += clauses.count;
    clauses.count = kept;
    return clauses;
}

static void set_free(struct elastic *elastic, size_t resource, int64_t amount)
{
    elastic->free.of[resource] = amount;
    classad_set_integer(elastic->machine, resources[resource].name, amount);
}

static bool would_start(struct elastic *elastic, struct classad_clauses clauses,
                        struct shape *asked)
{
    struct probe *probe = elastic->reader->probe;
    bool starts =
        evaluate_requests(elastic->reader, elastic->machine, &(struct requests){0}, asked);
    for (size_t i = 0; i < resource_count; i++)
        starts &= !elastic->reads[i] || asked->of[i] <= elastic->free.of[i];
    for (size_t i = 0; starts && i < clauses.count; i++)
        starts =
            classad_is_true(probe_eval_on(probe, clauses.items[i], SIDE_JOB, elastic->machine));
    return starts;
}

/*
 * Call it straight after evaluate_requests on the empty machine. If the job takes whatever is free,
 * sets `asked` to the least that it starts with. Returns the machine's ad as it is then.
 */
static const struct classad *shrink_if_elastic(struct request_reader *reader, size_t machine,
                                               struct shape *asked)
{
    struct probe *probe = reader->probe;
    struct elastic elastic = {.reader = reader, .free = reader->pool->machines[machine].total};
    bool is_elastic = false;
    for (size_t i = 0; i < resource_count; i++) {
        elastic.reads[i] = probe->names->items[reader->of[i].free_name].read_in == probe->round;
        is_elastic |= elastic.reads[i];
    }
    elastic.machine = is_elastic ? arena_alloc(&probe->scratch, 1, sizeof *elastic.machine) : NULL;
    if (elastic.machine == NULL)
        return probe->ads[machine];
    *elastic.machine = (struct classad){.arena = &probe->scratch, .base = probe->ads[machine]};
    const struct classad_clauses clauses = clauses_on_free(&elastic);
    for (size_t i = 0; i < resource_count; i++) {
        int64_t enough = elastic.free.of[i];
        for (int64_t too_little = 0; elastic.reads[i] && too_little + 1 < enough;) {
            struct shape less = {0};
            set_free(&elastic, i, too_little + (enough - too_little) / 2);
            if (would_start(&elastic, clauses, &less)) {
                enough = elastic.free.of[i];
                *asked = less;
            } else {
                too_little = elastic.free.of[i];
            }
        }
        if (elastic.reads[i])
            set_free(&elastic, i, enough);
    }
    return elastic.machine;
}

static int64_t machine_says(struct probe *probe, const struct classad_expr *expr,
                            const struct classad *machine, int64_t otherwise)
{
    return expr == NULL ? otherwise
                        : quantity_of(probe_eval_on(probe, expr, SIDE_MACHINE, machine), otherwise);
}

/* The startd evaluates its expression with the job as MY. */
static int64_t rounded_by(struct probe *probe, const struct classad_expr *reference,
                          const struct classad *machine, int64_t otherwise)
{
    if (reference == NULL)
        return otherwise;
    probe_eval_on(probe, reference, SIDE_MACHINE, machine); /* notes it as read */
    struct classad_definition *rounding = classad_find(machine, &reference->name);
    return rounding == NULL
               ? otherwise
               : quantity_of(probe_eval_on(probe, classad_parsed(rounding), SIDE_JOB, machine),
                             otherwise);
}

/* A job that accepts only some of a machine's kinds of GPU needs its GPUs of those. */
static void choose_gpu_kinds(struct request_reader *reader, const struct classad *machine,
                             struct request *request)
{
    struct probe *probe = reader->probe;
    struct shape chosen = {0};
    int64_t wanted = request->slot.gpus;
    bool refuses_some = false;
    for (size_t i = RESOURCE_FIRST_CUSTOM; request->slot.gpus > 0 && i < resource_count; i++) {
        const struct resource_attributes *of = &reader->of[i];
        const int64_t there = of->accepted == NULL ? 0 : machine_says(probe, of->free, machine, 0);
        if (there == 0)
            continue;
        const bool accepts = classad_is_true(probe_eval_on(probe, of->accepted, SIDE_JOB, machine));
        refuses_some |= !accepts;
        chosen.of[i] = accepts ? MIN(wanted, there) : 0;
        wanted -= chosen.of[i];
    }
    if (refuses_some && wanted == 0) {
        request->taken = shape_plus(request->taken, chosen);
        request->slot = shape_plus(request->slot, chosen);
    }
}

/*
 * A startd goes by its consumption policy, or else rounds the request: as its ad says, or by
 * default. It ignores a request for a custom resource that it does not declare.
 */
static void find_slot(struct request_reader *reader, const struct classad *machine,
                      struct request *request)
{
    struct probe *probe = reader->probe;
    for (size_t i = 0; i < resource_count; i++) {
        const struct resource_attributes *of = &reader->of[i];
        const int64_t consumed = machine_says(probe, of->consumption, machine, -1);
        int64_t amount = request->asked.of[i];
        if (consumed >= 0)
            amount = MAX(consumed, i == RESOURCE_CPUS ? 1 : 0);
        else if (i >= RESOURCE_FIRST_CUSTOM && amount > 0 &&
                 machine_says(probe, of->free, machine, -1) < 0)
            amount = 0;
        const int64_t usual = MAX(roundup(amount, resources[i].step), resources[i].least);
        request->taken.of[i] = amount;
        request->slot.of[i] =
            consumed >= 0 ? amount : rounded_by(probe, of->rounding, machine, usual);
    }
    if (machine_says(probe, reader->must_round, machine, 0) != 0)
        request->taken = request->slot;
    choose_gpu_kinds(reader, machine, request);
    request->rank = ad_rank(probe_eval_on(probe, reader->rank, SIDE_MACHINE, machine));
}

struct requests requests_of_job(struct request_reader *reader)
{
    struct probe *probe = reader->probe;
    struct requests requests = {0};
    struct index shapes = {.arena = &probe->scratch};
    uint64_t *left = probe_new_set(probe);
    if (left != NULL)
        bits_copy(left, probe->all, probe->words);
    for (size_t machine = 0; left != NULL && requests.unknown == NULL && !probe_must_stop(probe);) {
        machine = bits_first(left, machine, probe->words);
        if (machine == NOT_FOUND)
            break;
        struct request request = {0};
        probe_next_round(probe);
        const bool answered =
            evaluate_requests(reader, probe->ads[machine], &requests, &request.asked);
        if (answered)
            find_slot(reader, shrink_if_elastic(reader, machine, &request.asked), &request);
        const size_t number =
            index_add_bytes(&shapes, &request, offsetof(struct request, machines));
        if (number == requests.count &&
            ARENA_PUSH(&probe->scratch, requests.items, requests.count) != NULL) {
            request.machines = probe_new_set(probe);
            requests.items[number] = request;
        }
        if (number < requests.count)
            probe_move_alike(probe, machine, left,
                             answered ? requests.items[number].machines : NULL);
        if (requests.count > SHAPE_LIMIT)
            requests.unknown = arena_printf(
                &probe->scratch,
                "its requests depend on the machine, and come to over the limit of %d shapes",
                SHAPE_LIMIT);
    }
    return requests;
}
