/* Asks the collector for the slots, the schedds and the defrag daemon, side by side. */
#include "survey.h"

#include "ads/amounts.h"

#include "accounting.h"
#include "ads/tools.h"
#include "reservation/clearing.h"

#include <stdlib.h>
#include <string.h>

struct command pool_command(const struct survey *survey, const char *program)
{
    return pool_tool(survey->call->arena, program, survey->collector);
}

const char *projection_with(struct survey *survey, const char *list, bool wide)
{
    struct mentions mentions = {0};
    mentions_add_expr(&survey->names, &mentions, survey->rules.runtime_limit);
    if (wide)
        mentions_add_expr(&survey->names, &mentions, survey->rules.wide);
    for (size_t i = 0; wide && i < survey->rules.admissions.count; i++)
        mentions_add_expr(&survey->names, &mentions, survey->rules.admissions.items[i].admits);
    return mentions_projection(&survey->names, list, &mentions);
}

struct inquiry {
    struct survey *survey;
    struct index schedds;
    bool schedds_are_set; /* by the setting */
    struct daemon {
        const char *name, *address;
        int64_t started;
        enum daemon_state state;
    } * daemons;
    size_t daemon_count;
    size_t left_out; /* slot ads */
    struct error first_problem;
};

struct query {
    struct inquiry *inquiry;
    struct classad_reading reading;
    bool dynamic_next;
};

/* One odd ad, which a job may have made so, must not stop the cycle for the rest of the pool. */
static int take_slot(const struct classad *ad, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    struct slots *slots = &inquiry->survey->slots;
    struct error problem;
    if (slots_take_ad(slots, ad, &problem) < 0 && inquiry->left_out++ == 0)
        inquiry->first_problem = problem;
    return slots_tidy_up(slots, error);
}

static int take_schedd(const struct classad *ad, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    struct survey *survey = inquiry->survey;
    const char *name = classad_string(&survey->rules.evaluator, ad, "Name", "");
    if (name[0] != '\0' && !inquiry->schedds_are_set)
        index_add(&inquiry->schedds, name);
    take_schedd_limit(&survey->rules, ad, &survey->pool.books, survey->call->arena);
    flocking_take_schedd(&survey->flocking, ad);
    struct schedd_policy *policy = policy_of(survey, name);
    if (policy != NULL)
        policy->address = arena_strdup(
            survey->call->arena, classad_string(&survey->rules.evaluator, ad, "MyAddress", ""));
    return arena_check(survey->call->arena, error);
}

static int take_daemon(const struct classad *ad, void *context, struct error *error)
{
    struct inquiry *inquiry = context;
    struct arena *arena = inquiry->survey->call->arena;
    struct ad_rules *rules = &inquiry->survey->rules;
    struct daemon *daemon = ARENA_PUSH(arena, inquiry->daemons, inquiry->daemon_count);
    if (daemon == NULL)
        return fail_memory(error);
    daemon->address = arena_strdup(arena, classad_string(&rules->evaluator, ad, "MyAddress", ""));
    daemon->name = arena_strdup(arena, classad_string(&rules->evaluator, ad, "Name", ""));
    daemon->started = ad_quantity(rules, ad, "DaemonStartTime", 0);
    return 0;
}

static int take_answer(struct child *child, struct error *error)
{
    struct query *query = child->context;
    if (child->status != 0)
        return fail(error, "cannot ask the collector: %s", child->problem);
    if (classad_read_descriptor(&query->reading, child->output, "the output of condor_status",
                                error) < 0)
        return -1;
    if (!query->dynamic_next)
        return 0;
    /* Only now is it known which custom resources to ask the dynamic slots for. */
    struct survey *survey = query->inquiry->survey;
    struct arena *arena = survey->call->arena;
    const char *attributes =
        arena_printf(arena, "%s%s", DYNAMIC_SLOT_ATTRIBUTES, amount_attributes(arena));
    query->dynamic_next = false;
    child->command = pool_command(survey, "condor_status");
    command_add(&child->command, "-long", "-constraint", "DynamicSlot =?= true", "-attributes",
                projection_with(survey, attributes, true));
    return 1;
}

static int run_queries(struct inquiry *inquiry, struct error *error)
{
    struct survey *survey = inquiry->survey;
    const struct settings *settings = &survey->call->settings;
    enum { MACHINES, DEFRAG, SCHEDDS, QUERY_COUNT };
    struct query queries[QUERY_COUNT] = {
        {inquiry, {.each = take_slot, .context = inquiry}, true},
        {inquiry, {.each = take_daemon, .context = inquiry}, false},
        {inquiry, {.each = take_schedd, .context = inquiry}, false},
    };
    struct child children[QUERY_COUNT];
    for (size_t i = 0; i < QUERY_COUNT; i++) {
        queries[i].reading.lenient = true;
        children[i] = (struct child){.command = pool_command(survey, "condor_status"),
                                     .timeout = settings->timeout,
                                     .context = &queries[i]};
    }
    command_add(&children[MACHINES].command, "-long", "-constraint", "DynamicSlot =!= true");
    command_add(&children[DEFRAG].command, "-defrag", "-long", "-attributes",
                "Name,MyAddress,DaemonStartTime");
    command_add(&children[SCHEDDS].command, "-schedd", "-long", "-attributes",
                ("Name,MyAddress,CollectorHost," SCHEDD_LIMIT_ATTRIBUTES));
    return children_run(children, QUERY_COUNT, QUERY_COUNT, take_answer, error);
}

static int ask_submitters(struct inquiry *inquiry, struct error *error)
{
    struct survey *survey = inquiry->survey;
    flocking_find_strangers(&survey->flocking, &survey->slots);
    if (survey->flocking.strangers.count == 0)
        return 0;
    struct query query = {
        inquiry,
        {.each = flocking_take_submitter, .context = &survey->flocking, .lenient = true},
        false};
    struct child child = {.command = pool_command(survey, "condor_status"),
                          .timeout = survey->call->settings.timeout,
                          .context = &query};
    command_add(&child.command, "-submitters", "-long", "-attributes", OFFER_ATTRIBUTES);
    return children_run(&child, 1, 1, take_answer, error);
}

static int ask_daemons(struct inquiry *inquiry, struct error *error)
{
    const struct invocation *call = inquiry->survey->call;
    struct cycle *cycle = &inquiry->survey->pool.cycle;
    struct child *children = arena_alloc(call->arena, inquiry->daemon_count, sizeof *children);
    if (children == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < inquiry->daemon_count; i++) {
        children[i] =
            (struct child){.command = defrag_probe(call->arena, inquiry->daemons[i].address),
                           .timeout = call->settings.timeout};
    }
    if (children_run(children, inquiry->daemon_count, (size_t)call->settings.parallel, NULL,
                     error) < 0)
        return -1;
    cycle->defrag = DAEMON_OFF;
    for (size_t i = 0; i < inquiry->daemon_count; i++) {
        struct daemon *daemon = &inquiry->daemons[i];
        daemon->state = defrag_probe_state(&children[i]);
        if (daemon->state == DAEMON_OFF || cycle->defrag == DAEMON_ON ||
            !defrag_is_ours(daemon->name, &call->settings))
            continue;
        cycle->defrag = daemon->state;
        cycle->defrag_since = daemon->state == DAEMON_ON ? daemon->started : 0;
    }
    return 0;
}

/* A daemon's ad outlives it, so several may have one name. */
static void find_drain_daemons(const struct inquiry *inquiry)
{
    const struct slots *slots = &inquiry->survey->slots;
    for (size_t i = 0; i < slots->count; i++) {
        struct machine *machine = &slots->items[i]->machine;
        const char *name = defrag_draining(machine);
        if (name == NULL)
            continue;
        machine->drain_daemon = DAEMON_OFF;
        for (const struct daemon *at = inquiry->daemons;
             at < inquiry->daemons + inquiry->daemon_count; at++) {
            if (same_text(at->name, name) && at->state != DAEMON_OFF &&
                machine->drain_daemon != DAEMON_ON)
                machine->drain_daemon = at->state;
        }
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct schedd *)a)->name, ((const struct schedd *)b)->name);
}

static int list_schedds(const struct index *names, struct pool *pool, struct error *error)
{
    /* A pool with no schedd gets a row without a name, lest it read as an empty queue. */
    pool->schedd_count = names->count > 0 ? names->count : 1;
    pool->schedds = arena_alloc(names->arena, pool->schedd_count, sizeof *pool->schedds);
    if (pool->schedds == NULL)
        return fail_memory(error);
    pool->schedds[0] = (struct schedd){.name = "", .reason = "the collector lists no schedd"};
    for (size_t i = 0; i < names->count; i++)
        pool->schedds[i] = (struct schedd){.name = names->entries[i].key};
    qsort(pool->schedds, pool->schedd_count, sizeof *pool->schedds, by_name);
    return 0;
}

int ask_collector(struct survey *survey, struct error *error)
{
    struct arena *arena = survey->call->arena;
    struct inquiry inquiry = {.survey = survey, .schedds = {.arena = arena}};
    const char *rest = survey->call->settings.schedds;
    for (const char *name; (name = list_next(arena, &rest, ", \t")) != NULL;)
        index_add(&inquiry.schedds, name);
    inquiry.schedds_are_set = inquiry.schedds.count > 0;
    if (find_collector(&survey->call->settings, arena, &survey->collector, error) < 0 ||
        run_queries(&inquiry, error) < 0)
        return -1;
    if (inquiry.left_out > 0)
        program_warn(survey->call, "left out %zu of the collector's slot ads; the first: %s",
                     inquiry.left_out, inquiry.first_problem.message);
    if (!slots_have_machine(&survey->slots))
        return fail(error, "the collector lists no machine; after a restart it takes up to "
                           "UPDATE_INTERVAL to fill");
    if (ask_submitters(&inquiry, error) < 0 || ask_daemons(&inquiry, error) < 0)
        return -1;
    find_drain_daemons(&inquiry);
    return list_schedds(&inquiry.schedds, &survey->pool, error);
}
