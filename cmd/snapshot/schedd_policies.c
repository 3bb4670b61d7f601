/* Asks each schedd what it bars. That comes first, since it says what to ask of the jobs. */
#include "offer_order.h"
#include "survey.h"

#include <string.h>

struct schedd_policy *policy_of(struct survey *survey, const char *schedd)
{
    struct arena *arena = survey->call->arena;
    const size_t number = index_add(&survey->policy_names, schedd);
    if (number == survey->policy_count &&
        ARENA_PUSH(arena, survey->policies, survey->policy_count) != NULL)
        survey->policies[number] = (struct schedd_policy){
            .start = {.attributes = {.arena = arena}, .users = {.arena = arena}}};
    return number < survey->policy_count ? &survey->policies[number] : NULL;
}

struct request {
    struct survey *survey;
    const char *schedd;
    bool for_users;
};

static int take_user(const struct classad *ad, void *context, struct error *error)
{
    const struct request *request = context;
    struct survey *survey = request->survey;
    vanilla_start_take_user(&policy_of(survey, request->schedd)->start, &survey->rules, ad);
    return arena_check(survey->call->arena, error);
}

/* Without the users, the verdicts that depend on them say so. */
static int take_users(const struct child *child, struct error *error)
{
    const struct request *request = child->context;
    struct classad_reading reading = {
        .each = take_user, .context = child->context, .lenient = true};
    if (child->status == 0)
        (void)classad_read_descriptor(&reading, child->output, "condor_qusers", error);
    return arena_check(request->survey->call->arena, error);
}

static int take_answer(struct child *child, struct error *error)
{
    struct request *request = child->context;
    struct survey *survey = request->survey;
    struct arena *arena = survey->call->arena;
    struct schedd_policy *policy = policy_of(survey, request->schedd);
    if (request->for_users)
        return take_users(child, error);
    const char *value = child_output_text(child);
    policy->offer_limit = offer_limit(&value, &survey->rules, arena);
    value += strspn(value, " \t\n");
    survey->queue.keeps_places |= policy->offer_limit > 0;
    if (child->status != 0)
        policy->problem =
            arena_printf(arena, "cannot read its START_VANILLA_UNIVERSE: %s", child->problem);
    else if (*value != '\0' && !starts_with(value, "Not defined"))
        vanilla_start_set(&policy->start, value, &survey->queue);
    if (!policy->start.reads_owner)
        return arena_check(arena, error);
    request->for_users = true;
    child->command = pool_command(survey, "condor_qusers");
    command_add(&child->command, "-name", request->schedd, "-long");
    return 1;
}

/* A name costs a look-up in DNS, and one in the collector. */
static struct command query_for(const struct survey *survey, const char *name, const char *address)
{
    struct command command = {.arena = survey->call->arena};
    if (address != NULL) {
        command_add(&command, "condor_config_val", "-address", address);
    } else {
        command = pool_command(survey, "condor_config_val");
        command_add(&command, "-name", name, "-schedd");
    }
    /* The last may have several lines. */
    command_add(&command, OFFER_KNOBS, VANILLA_START);
    return command;
}

int ask_for_policies(struct survey *survey, struct error *error)
{
    const struct settings *settings = &survey->call->settings;
    struct arena *arena = survey->call->arena;
    const struct pool *pool = &survey->pool;
    struct request *requests = arena_alloc(arena, pool->schedd_count, sizeof *requests);
    struct child *children = arena_alloc(arena, pool->schedd_count, sizeof *children);
    if (requests == NULL || children == NULL)
        return fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < pool->schedd_count; i++) {
        const char *name = pool->schedds[i].name;
        const struct schedd_policy *policy = policy_of(survey, name);
        if (policy == NULL)
            return fail_memory(error);
        const bool unreachable = policy->address != NULL && is_blank(policy->address);
        if (unreachable || !schedd_is_offering(&survey->flocking, name))
            continue;
        requests[i] = (struct request){.survey = survey, .schedd = name};
        children[count++] = (struct child){.command = query_for(survey, name, policy->address),
                                           .timeout = settings->timeout,
                                           .context = &requests[i]};
    }
    return children_run(children, count, (size_t)settings->parallel, take_answer, error);
}

void apply_policies(struct survey *survey)
{
    struct queue *queue = &survey->queue;
    for (struct group *at = queue->groups; at < queue->groups + queue->group_count; at++) {
        const size_t number = index_find(&survey->policy_names, at->schedd);
        if (number >= survey->policy_count)
            continue;
        vanilla_start_apply(&survey->policies[number].start, queue, at);
        at->offer_limit = survey->policies[number].offer_limit;
    }
    find_hidden(queue);
}
