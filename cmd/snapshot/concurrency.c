#include "concurrency.h"

#include "accounting.h"
#include "base/text.h"
#include "demand/accounts.h"

#include <math.h>
#include <string.h>

struct knobs {
    struct index names; /* in lower case */
    struct knob {
        const char *name, *value;
        long line;
    } * items;
    size_t count;
};

static int read_knobs(struct lines *lines, struct knobs *knobs, struct error *error)
{
    struct arena *arena = knobs->names.arena;
    bool unfinished = false; /* a dump ends with a list of files, as a typed file does not */
    bool has_limit = false;
    int status = 0;
    while ((status = lines_next(lines, error)) > 0) {
        char *line = trim(lines->line);
        unfinished = starts_with(line, "# Configuration from") ||
                     (unfinished && !starts_with(line, "# Contributing"));
        if (line[0] == '\0' || line[0] == '#')
            continue;
        char *equals = strchr(line, '=');
        if (equals == NULL)
            continue; /* a value of several lines, or a pasted prompt */
        *equals = '\0';
        const char *name = arena_strdup(arena, trim(line));
        const char *lower = lower_case(arena, name);
        const size_t length = strlen(lower);
        has_limit =
            has_limit || strstr(lower, "concurrency_limit_default") != NULL ||
            (length > strlen("_limit") && strcmp(lower + length - strlen("_limit"), "_limit") == 0);
        const size_t number = index_add(&knobs->names, lower);
        if (number == knobs->count)
            (void)ARENA_PUSH(arena, knobs->items, knobs->count);
        if (number < knobs->count)
            knobs->items[number] =
                (struct knob){name, arena_strdup(arena, trim(equals + 1)), lines->number};
    }
    if (status == 0 && unfinished)
        return fail_at(lines, error, "it is cut off before its list of configuration files");
    if (status == 0 && !has_limit)
        return fail(error, "%s: it sets no limit; save the output of `" LIMITS_COMMAND "`",
                    lines->name);
    return status;
}

static const struct knob *find_knob(const struct knobs *knobs, const char *name)
{
    size_t number =
        index_find(&knobs->names, arena_printf(knobs->names.arena, "negotiator.%s", name));
    number = number != NOT_FOUND ? number : index_find(&knobs->names, name);
    return number < knobs->count && knobs->items[number].value[0] != '\0' ? &knobs->items[number]
                                                                          : NULL;
}

static const struct knob *maximum_knob(const struct knobs *knobs, const char *limit)
{
    struct arena *arena = knobs->names.arena;
    const char *dot = strrchr(limit, '.');
    const struct knob *knob = find_knob(knobs, arena_printf(arena, "%s_limit", limit));
    if (knob == NULL && dot != NULL)
        knob = find_knob(knobs, arena_printf(arena, "concurrency_limit_default_%.*s",
                                             (int)(dot - limit), limit));
    return knob != NULL ? knob : find_knob(knobs, "concurrency_limit_default");
}

static struct index wanted_limits(const struct pool *pool, struct arena *arena)
{
    struct index names = {.arena = arena};
    for (size_t i = 0; i < pool->demand_count; i++) {
        const char *rest = pool->demands[i].concurrency_limits;
        double amount = 1;
        for (const char *name; (name = next_concurrency_limit(arena, &rest, &amount)) != NULL;)
            index_add(&names, name);
    }
    return names;
}

/* The negotiator counts them from the slots' ads too. */
static void count_use(const struct pool *pool, const struct index *names, struct limit *limits)
{
    struct arena scratch = {0};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            const char *rest = job->concurrency_limits;
            double amount = 1;
            for (const char *name;
                 (name = next_concurrency_limit(&scratch, &rest, &amount)) != NULL;) {
                const size_t number = index_find(names, name);
                if (number != NOT_FOUND)
                    limits[number].used += amount;
            }
        }
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

int read_concurrency_limits(struct lines *lines, struct ad_rules *rules, struct pool *pool,
                            struct arena *arena, struct error *error)
{
    struct knobs knobs = {.names = {.arena = arena}};
    if (read_knobs(lines, &knobs, error) < 0)
        return -1;
    const struct index names = wanted_limits(pool, arena);
    struct limit *limits = arena_alloc(arena, names.count, sizeof *limits);
    if (limits == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < names.count; i++) {
        const struct knob *knob = maximum_knob(&knobs, names.entries[i].key);
        if (knob == NULL)
            continue;
        struct classad_definition value = {.text = knob->value, .arena = arena};
        limits[i] = (struct limit){.type = LIMIT_CONCURRENCY, .name = names.entries[i].key};
        if (!classad_as_real(classad_eval(&rules->evaluator, classad_parsed(&value), NULL, NULL),
                             &limits[i].maximum) ||
            !isfinite(limits[i].maximum))
            return fail(error, "%s:%ld: %s is \"%.60s\", and no number", lines->name, knob->line,
                        knob->name, knob->value);
    }
    count_use(pool, &names, limits);
    for (size_t i = 0; i < names.count; i++) {
        if (limits[i].name != NULL)
            add_limit(&pool->books, limits[i], arena);
    }
    return arena_check(arena, error);
}
