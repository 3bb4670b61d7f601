#include "requirements_cache.h"

#include <stdlib.h>

/* What a check costs when its answer is known, and what keeping a new one does, in steps. */
#define LOOKUP_STEPS 20
#define KEEPING_STEPS 200

/* A distinct clause among the machines' Requirements. */
struct machine_clause {
    const struct classad_expr *expr;
    uint64_t *holders;
};

struct splitting {
    struct requirements_cache *cache;
    struct index definitions;
    struct parts {
        struct numbers clauses;
        size_t split_for; /* the last machine, plus 1 */
    } * parts;            /* numbered as `definitions` */
    size_t part_count;
    struct index texts;
    struct machine_clause *clauses; /* numbered as `texts` */
    size_t clause_count;
};

void add_number(struct arena *arena, struct numbers *numbers, size_t number)
{
    if (number != NOT_FOUND && ARENA_PUSH(arena, numbers->items, numbers->count) != NULL)
        numbers->items[numbers->count - 1] = number;
}

static size_t parts_of(struct splitting *splitting, struct classad_definition *definition)
{
    struct arena *scratch = &splitting->cache->probe->scratch;
    const size_t number = index_add_bytes(&splitting->definitions, &definition, sizeof(void *));
    if (number != splitting->part_count ||
        ARENA_PUSH(scratch, splitting->parts, splitting->part_count) == NULL)
        return number;
    const struct classad_clauses conjuncts = classad_conjuncts(scratch, classad_parsed(definition));
    for (size_t i = 0; i < conjuncts.count; i++) {
        const struct classad_expr *expr = conjuncts.items[i];
        const size_t clause = index_add(&splitting->texts, classad_unparse(scratch, expr));
        if (clause == splitting->clause_count &&
            ARENA_PUSH(scratch, splitting->clauses, splitting->clause_count) != NULL)
            splitting->clauses[clause].expr = expr;
        add_number(scratch, &splitting->parts[number].clauses, clause);
    }
    return number;
}

/*
 * Takes a definition apart, and so too each clause that only names another, as START is named.
 * Returns false if it has been taken apart for this machine before, as in a loop of references.
 */
static bool split_requirements(struct splitting *splitting, size_t machine,
                               struct classad_definition *definition, int depth)
{
    struct probe *probe = splitting->cache->probe;
    const size_t number = parts_of(splitting, definition);
    if (probe_must_stop(probe) || depth > 16 || splitting->parts[number].split_for == machine + 1)
        return false;
    splitting->parts[number].split_for = machine + 1;
    const struct numbers clauses = splitting->parts[number].clauses;
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *expr = splitting->clauses[clauses.items[i]].expr;
        const bool is_own = expr->kind == CLASSAD_REFERENCE && expr->scope != CLASSAD_TARGET;
        struct classad_definition *named =
            is_own ? classad_find(probe->ads[machine], &expr->name) : NULL;
        if (named != NULL && mentions_in(probe->names, named).count > 0 &&
            split_requirements(splitting, machine, named, depth + 1))
            continue;
        struct machine_clause *clause = &splitting->clauses[clauses.items[i]];
        if (clause->holders == NULL)
            clause->holders = arena_alloc(probe->arena, probe->words, sizeof *clause->holders);
        if (clause->holders != NULL)
            bits_add(clause->holders, machine);
    }
    return true;
}

static int by_number(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void add_clause(struct requirements_cache *cache, size_t check, struct clause clause)
{
    struct arena *arena = cache->probe->arena;
    if (check == cache->count)
        (void)ARENA_PUSH(arena, cache->items, cache->count);
    struct check *item = check < cache->count ? &cache->items[check] : NULL;
    if (item != NULL && ARENA_PUSH(arena, item->clauses, item->clause_count) != NULL)
        item->clauses[item->clause_count - 1] = clause;
}

/* Each machine may have a START of its own, but they refer to a job in few ways. */
static void add_machine_clause(struct requirements_cache *cache, struct index *families,
                               const struct machine_clause *clause)
{
    struct probe *probe = cache->probe;
    struct mentions mentions = {0};
    mentions_add_expr(probe->names, &mentions, clause->expr);
    const struct classad *first = probe->ads[bits_first(clause->holders, 0, probe->words)];
    struct reached reached = reach(probe->names, first, &mentions, &probe->scratch);
    if (reached.other_count > 1)
        qsort(reached.other, reached.other_count, sizeof *reached.other, by_number);
    const size_t family =
        reached.other_count == 0
            ? index_add(families, "")
            : index_add_bytes(families, reached.other, reached.other_count * sizeof(size_t));
    add_clause(
        cache, family,
        (struct clause){.expr = clause->expr, .side = SIDE_MACHINE, .holders = clause->holders});
    if (family < cache->count)
        cache->items[family].ignores_job =
            reached.other_count == 0 ||
            (reached.other_count == 1 &&
             is_named(&probe->names->items[reached.other[0]].name, "CurrentTime"));
}

void requirements_cache_start(struct requirements_cache *cache, struct probe *probe)
{
    struct arena *arena = probe->arena;
    *cache = (struct requirements_cache){.probe = probe,
                                         .clause_texts = {.arena = arena},
                                         .definitions = {.arena = arena},
                                         .reads = {.arena = arena},
                                         .key = {.arena = arena},
                                         .keys = {.arena = arena}};
    clause_evaluator_start(&cache->evaluator, probe);
    struct splitting splitting = {.cache = cache,
                                  .definitions = {.arena = &probe->scratch},
                                  .texts = {.arena = &probe->scratch}};
    const struct classad_name requirements = classad_name("Requirements");
    for (size_t machine = 0; machine < probe->count; machine++)
        split_requirements(&splitting, machine, classad_find(probe->ads[machine], &requirements),
                           0);
    struct index families = {.arena = &probe->scratch};
    for (size_t i = 0; i < splitting.clause_count && !probe_must_stop(probe); i++) {
        if (splitting.clauses[i].holders != NULL)
            add_machine_clause(cache, &families, &splitting.clauses[i]);
    }
    cache->machine_count = cache->count;
}

void requirements_cache_set_job(struct requirements_cache *cache, const struct classad *job)
{
    struct probe *probe = cache->probe;
    probe->job = job;
    cache->job_names = arena_alloc(&probe->scratch, job->count, sizeof *cache->job_names);
    for (uint32_t i = 0; cache->job_names != NULL && i < job->count; i++)
        cache->job_names[i] = name_number(probe->names, job->attributes[i].name);
}

struct numbers checks_of_job(struct requirements_cache *cache,
                             struct classad_definition *definition)
{
    struct probe *probe = cache->probe;
    const size_t number = index_add_bytes(&cache->definitions, &definition, sizeof(void *));
    if (number == cache->definition_count &&
        ARENA_PUSH(probe->arena, cache->by_definition, cache->definition_count) != NULL) {
        const struct classad_clauses conjuncts =
            classad_conjuncts(&probe->scratch, classad_parsed(definition));
        for (size_t i = 0; i < conjuncts.count && !probe->arena->failed; i++) {
            const struct classad_expr *expr = conjuncts.items[i];
            const size_t check =
                cache->machine_count +
                index_add(&cache->clause_texts, classad_unparse(&probe->scratch, expr));
            if (check == cache->count)
                add_clause(cache, check,
                           (struct clause){.expr = expr, .side = SIDE_JOB, .holders = probe->all});
            add_number(probe->arena, &cache->by_definition[number], check);
        }
    }
    return probe->arena->failed ? (struct numbers){0} : cache->by_definition[number];
}

static void note_read(void *context, size_t name)
{
    struct requirements_cache *cache = context;
    const size_t pair[] = {cache->asking, name};
    index_add_bytes(&cache->reads, pair, sizeof pair);
}

/*
 * The key is the job's share of all that the check has ever read. That only grows, so a job with
 * the key of an earlier one agrees with it in all that was read of it, and in what it lacked.
 */
static void make_key(struct requirements_cache *cache, size_t check)
{
    const struct classad *job = cache->probe->job;
    text_clear(&cache->key);
    text_add_bytes(&cache->key, (const char *)&check, sizeof check);
    text_add_bytes(&cache->key, (const char *)&cache->probe->ahead, sizeof cache->probe->ahead);
    for (uint32_t i = 0; i < job->count; i++) {
        const size_t pair[] = {check, cache->job_names[i]};
        const uintptr_t entry[] = {cache->job_names[i], (uintptr_t)job->attributes[i].definition};
        if (index_find_bytes(&cache->reads, pair, sizeof pair) != NOT_FOUND)
            text_add_bytes(&cache->key, (const char *)entry, sizeof entry);
    }
    if (check >= cache->machine_count)
        cache->probe->overhead += LOOKUP_STEPS + job->count;
}

/* Returns the moment's own copy of a check, or NULL. */
static const struct check *check_at(struct requirements_cache *cache, size_t check,
                                    struct moment *moment)
{
    struct arena *arena = cache->probe->arena;
    if (moment->numbers.arena == NULL) {
        moment->numbers.arena = arena;
        clause_evaluator_start(&moment->evaluator, cache->probe);
    }
    const size_t number = index_add_bytes(&moment->numbers, &check, sizeof check);
    if (number < moment->check_count)
        return &moment->checks[number];
    const struct check *now = &cache->items[check];
    struct clause *clauses = arena_alloc(arena, now->clause_count, sizeof *clauses);
    if (arena->failed || ARENA_PUSH(arena, moment->checks, moment->check_count) == NULL)
        return NULL;
    for (size_t i = 0; i < now->clause_count; i++) {
        const struct clause *each = &now->clauses[i];
        clauses[i] =
            (struct clause){.expr = each->expr, .side = each->side, .holders = each->holders};
    }
    moment->checks[number] = (struct check){clauses, now->clause_count, now->ignores_job};
    return &moment->checks[number];
}

static size_t evaluate_and_keep(struct requirements_cache *cache, size_t check,
                                struct moment *moment)
{
    struct probe *probe = cache->probe;
    struct answers answers = {.refused = probe_new_set(probe), .unknown = probe_new_set(probe)};
    const struct check *item =
        moment != NULL ? check_at(cache, check, moment) : &cache->items[check];
    if (item == NULL)
        return NOT_FOUND;
    cache->asking = check;
    probe->job_read = note_read;
    probe->context = cache;
    for (size_t i = 0; i < item->clause_count && !probe_must_stop(probe); i++)
        clause_evaluate(moment != NULL ? &moment->evaluator : &cache->evaluator, &item->clauses[i],
                        &answers);
    probe->job_read = NULL;
    if (probe_must_stop(probe))
        return NOT_FOUND;
    if (check >= cache->machine_count)
        probe->overhead += KEEPING_STEPS + probe->words;
    make_key(cache, check);
    const size_t refused = probe_keep_set(probe, answers.refused);
    const size_t unknown = probe_keep_set(probe, answers.unknown);
    const size_t number =
        index_add_bytes(&cache->keys, text_string(&cache->key), cache->key.length);
    if (number == cache->result_count)
        (void)ARENA_PUSH(probe->arena, cache->results, cache->result_count);
    if (probe->arena->failed)
        return NOT_FOUND;
    cache->results[number] =
        (struct check_result){bits_at(&probe->sets, refused), bits_at(&probe->sets, unknown),
                              answers.why, answers.timed && !cache->items[check].ignores_job};
    return number;
}

bool check_evaluate(struct requirements_cache *cache, size_t check, struct moment *moment,
                    struct check_result *result)
{
    if (probe_must_stop(cache->probe))
        return false;
    cache->probe->ahead = moment != NULL ? moment->ahead : 0;
    make_key(cache, check);
    size_t number = index_find_bytes(&cache->keys, text_string(&cache->key), cache->key.length);
    if (number == NOT_FOUND)
        number = evaluate_and_keep(cache, check, moment);
    cache->probe->ahead = 0;
    if (number != NOT_FOUND)
        *result = cache->results[number];
    return number != NOT_FOUND;
}

const char *check_refusing_clause(struct requirements_cache *cache, size_t check, size_t machine)
{
    struct probe *probe = cache->probe;
    const struct check *item = &cache->items[check];
    size_t at = 0;
    for (; at + 1 < item->clause_count; at++) {
        const struct clause *clause = &item->clauses[at];
        if (!bits_has(clause->holders, machine))
            continue;
        probe_next_round(probe);
        const struct classad_value value = probe_eval(probe, clause->expr, clause->side, machine);
        if (!classad_is_true(value) && value.type != CLASSAD_UNKNOWN)
            break;
    }
    return classad_unparse(&probe->scratch, item->clauses[at].expr);
}
