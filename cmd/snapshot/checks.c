#include "checks.h"

#include <stdlib.h>

/* What a check costs when its answer is known, and what keeping a new one does, in steps. */
#define LOOKUP_STEPS 20
#define KEEPING_STEPS 200

/* A distinct clause among the machines' Requirements. */
struct machine_clause {
    const struct classad_expr *expr;
    uint64_t *holders;
};

struct gathering {
    struct checks *checks;
    struct index definitions;
    struct parts {
        struct numbers clauses;
        size_t opened_for; /* the last machine, plus 1 */
    } * parts;             /* numbered as `definitions` */
    size_t part_count;
    struct index texts;
    struct machine_clause *clauses; /* numbered as `texts` */
    size_t clause_count;
};

static void add_number(struct arena *arena, struct numbers *numbers, size_t number)
{
    if (number != NOT_FOUND && ARENA_PUSH(arena, numbers->items, numbers->count) != NULL)
        numbers->items[numbers->count - 1] = number;
}

static size_t parts_of(struct gathering *gathering, struct classad_definition *definition)
{
    struct arena *scratch = &gathering->checks->probe->scratch;
    const size_t number = index_add_bytes(&gathering->definitions, &definition, sizeof(void *));
    if (number != gathering->part_count ||
        ARENA_PUSH(scratch, gathering->parts, gathering->part_count) == NULL)
        return number;
    const struct classad_clauses conjuncts = classad_conjuncts(scratch, classad_parsed(definition));
    for (size_t i = 0; i < conjuncts.count; i++) {
        const struct classad_expr *expr = conjuncts.items[i];
        const size_t clause = index_add(&gathering->texts, classad_unparse(scratch, expr));
        if (clause == gathering->clause_count &&
            ARENA_PUSH(scratch, gathering->clauses, gathering->clause_count) != NULL)
            gathering->clauses[clause].expr = expr;
        add_number(scratch, &gathering->parts[number].clauses, clause);
    }
    return number;
}

/*
 * Takes a definition apart, and so too each clause that only names another, as START is named.
 * Returns false if it has been taken apart for this machine before, as in a loop of references.
 */
static bool open_up(struct gathering *gathering, size_t machine,
                    struct classad_definition *definition, int depth)
{
    struct probe *probe = gathering->checks->probe;
    const size_t number = parts_of(gathering, definition);
    if (probe_must_stop(probe) || depth > 16 || gathering->parts[number].opened_for == machine + 1)
        return false;
    gathering->parts[number].opened_for = machine + 1;
    const struct numbers clauses = gathering->parts[number].clauses;
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *expr = gathering->clauses[clauses.items[i]].expr;
        const bool is_own = expr->kind == CLASSAD_REFERENCE && expr->scope != CLASSAD_TARGET;
        struct classad_definition *named =
            is_own ? classad_find(probe->ads[machine], &expr->name) : NULL;
        if (named != NULL && mentions_in(probe->names, named).count > 0 &&
            open_up(gathering, machine, named, depth + 1))
            continue;
        struct machine_clause *clause = &gathering->clauses[clauses.items[i]];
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

static void add_clause(struct checks *checks, size_t check, struct clause clause)
{
    struct arena *arena = checks->probe->arena;
    if (check == checks->count)
        (void)ARENA_PUSH(arena, checks->items, checks->count);
    struct check *item = check < checks->count ? &checks->items[check] : NULL;
    if (item != NULL && ARENA_PUSH(arena, item->clauses, item->clause_count) != NULL)
        item->clauses[item->clause_count - 1] = clause;
}

/* Each machine may have a START of its own, but they refer to a job in few ways. */
static void add_machine_clause(struct checks *checks, struct index *families,
                               const struct machine_clause *clause)
{
    struct probe *probe = checks->probe;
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
        checks, family,
        (struct clause){.expr = clause->expr, .side = SIDE_MACHINE, .holders = clause->holders});
}

void checks_start(struct checks *checks, struct probe *probe)
{
    struct arena *arena = probe->arena;
    *checks = (struct checks){.probe = probe,
                              .clause_texts = {.arena = arena},
                              .definitions = {.arena = arena},
                              .reads = {.arena = arena},
                              .key = {.arena = arena},
                              .keys = {.arena = arena}};
    asker_start(&checks->asker, probe);
    struct gathering gathering = {.checks = checks,
                                  .definitions = {.arena = &probe->scratch},
                                  .texts = {.arena = &probe->scratch}};
    const struct classad_name requirements = classad_name("Requirements");
    for (size_t machine = 0; machine < probe->count; machine++)
        open_up(&gathering, machine, classad_find(probe->ads[machine], &requirements), 0);
    struct index families = {.arena = &probe->scratch};
    for (size_t i = 0; i < gathering.clause_count && !probe_must_stop(probe); i++) {
        if (gathering.clauses[i].holders != NULL)
            add_machine_clause(checks, &families, &gathering.clauses[i]);
    }
    checks->machine_count = checks->count;
}

void checks_choose_job(struct checks *checks, const struct classad *job)
{
    struct probe *probe = checks->probe;
    probe->job = job;
    checks->job_names = arena_alloc(&probe->scratch, job->count, sizeof *checks->job_names);
    for (uint32_t i = 0; checks->job_names != NULL && i < job->count; i++)
        checks->job_names[i] = name_number(probe->names, job->attributes[i].name);
}

struct numbers checks_of_job(struct checks *checks, struct classad_definition *definition)
{
    struct probe *probe = checks->probe;
    const size_t number = index_add_bytes(&checks->definitions, &definition, sizeof(void *));
    if (number == checks->definition_count &&
        ARENA_PUSH(probe->arena, checks->by_definition, checks->definition_count) != NULL) {
        const struct classad_clauses conjuncts =
            classad_conjuncts(&probe->scratch, classad_parsed(definition));
        for (size_t i = 0; i < conjuncts.count && !probe->arena->failed; i++) {
            const struct classad_expr *expr = conjuncts.items[i];
            const size_t check =
                checks->machine_count +
                index_add(&checks->clause_texts, classad_unparse(&probe->scratch, expr));
            if (check == checks->count)
                add_clause(checks, check,
                           (struct clause){.expr = expr, .side = SIDE_JOB, .holders = probe->all});
            add_number(probe->arena, &checks->by_definition[number], check);
        }
    }
    return probe->arena->failed ? (struct numbers){0} : checks->by_definition[number];
}

static void note_read(void *context, size_t name)
{
    struct checks *checks = context;
    const size_t pair[] = {checks->asking, name};
    index_add_bytes(&checks->reads, pair, sizeof pair);
}

/*
 * The key is the job's share of all that the check has ever read. That only grows, so a job with
 * the key of an earlier one agrees with it in all that was read of it, and in what it lacked.
 */
static void make_key(struct checks *checks, size_t check)
{
    const struct classad *job = checks->probe->job;
    text_clear(&checks->key);
    text_add_bytes(&checks->key, (const char *)&check, sizeof check);
    for (uint32_t i = 0; i < job->count; i++) {
        const size_t pair[] = {check, checks->job_names[i]};
        const uintptr_t entry[] = {checks->job_names[i], (uintptr_t)job->attributes[i].definition};
        if (index_find_bytes(&checks->reads, pair, sizeof pair) != NOT_FOUND)
            text_add_bytes(&checks->key, (const char *)entry, sizeof entry);
    }
    checks->probe->overhead += LOOKUP_STEPS + job->count;
}

static size_t work_out(struct checks *checks, size_t check)
{
    struct probe *probe = checks->probe;
    struct answers answers = {probe_new_set(probe), probe_new_set(probe), NULL};
    checks->asking = check;
    probe->job_read = note_read;
    probe->context = checks;
    for (size_t i = 0; i < checks->items[check].clause_count && !probe_must_stop(probe); i++)
        clause_ask(&checks->asker, &checks->items[check].clauses[i], &answers);
    probe->job_read = NULL;
    if (probe_must_stop(probe))
        return NOT_FOUND;
    probe->overhead += KEEPING_STEPS + probe->words;
    make_key(checks, check);
    const size_t refused = probe_keep_set(probe, answers.refused);
    const size_t unknown = probe_keep_set(probe, answers.unknown);
    const size_t number =
        index_add_bytes(&checks->keys, text_string(&checks->key), checks->key.length);
    if (number == checks->verdict_count)
        (void)ARENA_PUSH(probe->arena, checks->verdicts, checks->verdict_count);
    if (probe->arena->failed)
        return NOT_FOUND;
    checks->verdicts[number] = (struct verdicts){bits_at(&probe->sets, refused),
                                                 bits_at(&probe->sets, unknown), answers.why};
    return number;
}

bool check_ask(struct checks *checks, size_t check, struct verdicts *verdicts)
{
    if (probe_must_stop(checks->probe))
        return false;
    make_key(checks, check);
    size_t number = index_find_bytes(&checks->keys, text_string(&checks->key), checks->key.length);
    if (number == NOT_FOUND)
        number = work_out(checks, check);
    if (number != NOT_FOUND)
        *verdicts = checks->verdicts[number];
    return number != NOT_FOUND;
}

const char *check_blame(struct checks *checks, size_t check, size_t machine)
{
    struct probe *probe = checks->probe;
    const struct check *item = &checks->items[check];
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
