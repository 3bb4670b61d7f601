#include "schedds.h"

#include "ads/tools.h"
#include "base/text.h"
#include "classad/reader.h"

#include <string.h>

struct query {
    struct schedds *schedds;
    job_taker *take;
    void *context;
    const char *only;
    const char *schedd; /* that is asked; NULL to go by GlobalJobId */
    struct index seen;  /* the jobs of several files, which may overlap */
};

/* A host's short name will do. */
bool schedd_is_wanted(const struct schedds *schedds, const char *name)
{
    const size_t length = strlen(or_blank(schedds->wanted));
    return length == 0 || (strncasecmp(or_blank(name), schedds->wanted, length) == 0 &&
                           (name[length] == '\0' || name[length] == '.'));
}

void schedd_is_silent(struct schedds *schedds, const char *name, const char *problem)
{
    const size_t known = schedds->silent.count;
    if (index_add(&schedds->silent, name) == known)
        program_warn(schedds->call, "schedd %s did not answer: %s", name, or_blank(problem));
}

int check_wanted_schedd(const struct schedds *schedds, struct error *error)
{
    struct text names = {.arena = schedds->call->arena};
    for (size_t i = 0; i < schedds->names.count; i++) {
        if (schedd_is_wanted(schedds, schedds->names.entries[i].key))
            return 0;
        text_printf(&names, "%s %s", i > 0 ? "," : "", schedds->names.entries[i].key);
    }
    return names.length == 0 ? 0
                             : fail(error, "--schedd %.200s: no such schedd; choose from%.700s",
                                    schedds->wanted, text_string(&names));
}

static bool is_asked(const struct query *query, const char *schedd)
{
    return query->only != NULL ? schedd == query->only : schedd_is_wanted(query->schedds, schedd);
}

static bool is_repeat(struct query *query, const struct classad *ad)
{
    const char *id = classad_text(ad, "GlobalJobId");
    const char *proc = classad_text(ad, "ProcId");
    if (query->schedds->files->count < 2 || id == NULL || proc == NULL)
        return false;
    const size_t known = query->seen.count;
    return index_add(&query->seen, arena_printf(query->seen.arena, "%s %s.%s", id,
                                                or_blank(classad_text(ad, "ClusterId")), proc)) <
           known;
}

static int take_ad(const struct classad *ad, void *context, struct error *error)
{
    struct query *query = context;
    struct schedds *schedds = query->schedds;
    const char *schedd = query->schedd;
    classad_evaluator_reset(&schedds->rules->evaluator);
    if (schedd == NULL) {
        if (expect_job_ad(schedds->rules, ad, JOBS_COMMAND, error) < 0)
            return -1;
        const char *id = classad_string(&schedds->rules->evaluator, ad, "GlobalJobId", "");
        const size_t number = index_add_bytes(&schedds->names, id, strcspn(id, "#"));
        if (number == NOT_FOUND)
            return fail_memory(error);
        schedd = schedds->names.entries[number].key;
    }
    if (is_asked(query, schedd) && !is_repeat(query, ad) &&
        query->take(ad, schedd, query->context, error) < 0)
        return -1;
    return arena_check(schedds->call->arena, error);
}

static int read_files(struct query *query, struct error *error)
{
    const struct given *files = query->schedds->files;
    struct arena arena = {0};
    int result = 0;
    query->seen = (struct index){.arena = &arena};
    for (size_t i = 0; i < files->count && result == 0; i++) {
        struct classad_reading reading = {
            .each = take_ad, .context = query, .command = JOBS_COMMAND};
        result = classad_read_path(&reading, files->values[i], error);
    }
    if (result == 0)
        result = arena_check(&arena, error);
    query->seen = (struct index){0};
    arena_free(&arena);
    return result;
}

static int list_schedds(struct schedds *schedds, struct error *error)
{
    const struct invocation *call = schedds->call;
    const char *names = call->settings.schedds;
    const char *separators = is_blank(names) ? "\n" : ", \t";
    if (find_collector(&call->settings, call->arena, &schedds->collector, error) < 0)
        return -1;
    struct command command = pool_tool(call->arena, "condor_status", schedds->collector);
    command_add(&command, "-schedd", "-af", "Name");
    if (is_blank(names) && command_run(&command, call->settings.timeout, &names, error) < 0)
        return fail_in(error, "cannot ask the collector");
    for (const char *name; (name = list_next(call->arena, &names, separators)) != NULL;)
        index_add(&schedds->names, name);
    return schedds->names.count > 0 ? 0 : fail(error, "the collector lists no schedd");
}

static int take_answer(struct child *child, struct error *error)
{
    struct query *query = child->context;
    struct classad_reading reading = {.each = take_ad, .context = query, .lenient = true};
    if (child->status == 0)
        return classad_read_descriptor(&reading, child->output, child->command.words[0], error);
    schedd_is_silent(query->schedds, query->schedd, child->problem);
    return 0;
}

static int ask_pool(const struct query *query, struct command command, struct error *error)
{
    struct schedds *schedds = query->schedds;
    const struct invocation *call = schedds->call;
    if (schedds->names.count == 0 && list_schedds(schedds, error) < 0)
        return -1;
    struct query *queries = arena_alloc(call->arena, schedds->names.count, sizeof *queries);
    struct child *children = arena_alloc(call->arena, schedds->names.count, sizeof *children);
    size_t count = 0;
    if (queries == NULL || children == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < schedds->names.count; i++) {
        const char *name = schedds->names.entries[i].key;
        if (!is_asked(query, name) || index_find(&schedds->silent, name) != NOT_FOUND)
            continue;
        queries[count] = *query;
        queries[count].schedd = name;
        children[count] =
            (struct child){.command = pool_tool(call->arena, command.words[0], schedds->collector),
                           .timeout = call->settings.timeout,
                           .context = &queries[count]};
        command_add(&children[count].command, "-name", name, "-long");
        for (size_t word = 1; word < command.count; word++)
            command_add(&children[count].command, command.words[word]);
        count++;
    }
    return children_run(children, count, (size_t)call->settings.parallel, take_answer, error);
}

int read_jobs(struct schedds *schedds, struct command command, const char *only, job_taker *take,
              void *context, struct error *error)
{
    struct query query = {.schedds = schedds, .take = take, .context = context, .only = only};
    if (arena_check(schedds->call->arena, error) < 0 ||
        (schedds->files->count > 0 ? read_files(&query, error) : ask_pool(&query, command, error)) <
            0)
        return -1;
    return check_wanted_schedd(schedds, error);
}
