#include "bookings.h"

#include "bits.h"

#include "classad/expr.h"
#include "config/bookings.h"
#include "ledger/taken.h"

static void give_up(struct pool *pool, const char *problem, struct arena *arena)
{
    pool->bookings = arena_alloc(arena, 1, sizeof *pool->bookings);
    pool->booking_count = pool->bookings != NULL;
    if (pool->bookings != NULL)
        pool->bookings->problem = arena_strdup(arena, problem);
}

int read_bookings(struct survey *survey, const char *path, struct error *error)
{
    const struct settings *settings = &survey->call->settings;
    struct arena *arena = survey->call->arena;
    struct pool *pool = &survey->pool;
    struct error problem;
    const int64_t now = pool->cycle.time != 0 ? pool->cycle.time : survey->slots.newest;
    if ((path != NULL &&
         bookings_read(path, now, &pool->bookings, &pool->booking_count, arena, &problem) < 0) ||
        (!pool->cycle.saved && !is_blank(settings->ledger) &&
         taken_read(settings->ledger, pool, arena, &problem) < 0 && path != NULL))
        give_up(pool, problem.message, arena);
    for (size_t i = 0; i < pool->booking_count; i++) {
        if (!is_maintenance(&pool->bookings[i]))
            admissions_add(&survey->rules.admissions, &pool->bookings[i], arena);
    }
    return arena_check(arena, error);
}

struct any_job {
    struct classad ad; /* empty */
    bool asked;
};

static void note_asked(void *context, const struct classad *ad, const struct classad_name *name,
                       struct classad_definition *found)
{
    struct any_job *job = context;
    (void)name;
    (void)found;
    job->asked |= ad == &job->ad;
}

/* Whether the expression, or a term of its &&, is false without a look at the job. */
static bool is_always_false(struct classad_evaluator *evaluator, const struct classad_expr *expr,
                            const struct classad *ad)
{
    struct any_job *job = evaluator->context;
    if (expr->kind == CLASSAD_AND || expr->kind == CLASSAD_BRACKETS) {
        bool found = false;
        for (size_t i = 0; i < expr->count && !found; i++)
            found = is_always_false(evaluator, expr->operands[i], ad);
        return found;
    }
    job->asked = false;
    const struct classad_value value = classad_eval(evaluator, expr, ad, &job->ad);
    return value.type == CLASSAD_BOOLEAN && !value.boolean && !job->asked;
}

/* A machine whose START is false whatever the job says of itself has failed, or is not for use. */
static void find_refusing(const struct survey *survey, uint64_t *refusing)
{
    struct any_job job = {.ad.arena = survey->call->arena};
    struct classad_evaluator evaluator = {
        .now = survey->pool.cycle.time, .observe = note_asked, .context = &job};
    for (size_t i = 0; i < survey->pool.machine_count; i++) {
        const struct classad_expr *start = classad_lookup(survey->slots.ads[i], "START");
        if (start != NULL && is_always_false(&evaluator, start, survey->slots.ads[i]))
            bits_add(refusing, i);
        classad_evaluator_reset(&evaluator);
    }
    classad_evaluator_free(&evaluator);
}

static int pick(struct survey *survey, struct booking *booking, const uint64_t *refusing,
                struct error *error)
{
    struct classad_evaluator *evaluator = &survey->rules.evaluator;
    struct arena *arena = survey->call->arena;
    const struct pool *pool = &survey->pool;
    const struct classad_expr *machines = NULL;
    struct class_set *set = arena_alloc(arena, 1, sizeof *set);
    uint64_t *words = arena_alloc(arena, bits_words(pool->machine_count), sizeof *words);
    if (set == NULL || words == NULL)
        return fail_memory(error);
    if (classad_parse(arena, booking->machines, &machines, error) < 0)
        return -1;
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct classad_value value =
            classad_eval(evaluator, machines, survey->slots.ads[i], NULL);
        /* To be picked no longer is to be done, which must not be guessed. */
        if (value.type == CLASSAD_UNKNOWN)
            return fail(error, "[%s] machines: on %s: %s", booking->name, pool->machines[i].name,
                        value.why);
        if (classad_is_true(value) && !(booking->jobs > 0 && bits_has(refusing, i)))
            bits_add(words, i);
        classad_evaluator_reset(evaluator);
    }
    set->words = words;
    booking->classes = set;
    return 0;
}

/* Ids are wanted only to tell a booking's own jobs, and to name those in its way. */
static void drop_needless_ids(const struct pool *pool)
{
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        bool needed = machine->booked != NULL;
        for (const struct booking *at = pool->bookings;
             at < pool->bookings + pool->booking_count && !needed; at++)
            needed = at->jobs == 0 && at->window.from != 0 && at->classes != NULL &&
                     bits_has(at->classes->words, i);
        for (size_t job = 0; job < machine->job_count && !needed; job++)
            machine->jobs[job].id = machine->jobs[job].wide ? machine->jobs[job].id : NULL;
    }
}

const char *or_booked(const struct survey *survey)
{
    struct arena *arena = survey->call->arena;
    const struct admissions *admissions = &survey->rules.admissions;
    struct index holding = {.arena = arena};
    struct text text = {.arena = arena};
    for (size_t i = 0; i < survey->slots.count; i++) {
        const struct booked *booked = survey->slots.items[i]->machine.booked;
        if (booked != NULL)
            index_add(&holding, booked->terms.booking);
    }
    for (size_t i = 0; i < admissions->count; i++) {
        if (index_find(&holding, admissions->items[i].booking) != NOT_FOUND)
            text_printf(&text, "ifThenElse(%s, true, false) =?= true || ",
                        classad_unparse(arena, admissions->items[i].admits));
    }
    return text_string(&text);
}

int pick_machines(struct survey *survey, struct error *error)
{
    struct arena *arena = survey->call->arena;
    struct pool *pool = &survey->pool;
    if (!survey->slots.for_bookings)
        return 0;
    uint64_t *refusing = arena_alloc(arena, bits_words(pool->machine_count), sizeof *refusing);
    if (refusing == NULL)
        return fail_memory(error);
    if (survey->rules.admissions.count > 0)
        find_refusing(survey, refusing);
    struct error problem;
    for (size_t i = 0; i < pool->booking_count && pool->bookings[0].problem == NULL; i++) {
        if (pick(survey, &pool->bookings[i], refusing, &problem) < 0)
            give_up(pool, problem.message, arena);
    }
    drop_needless_ids(pool);
    return arena_check(arena, error);
}
