#include "live.h"

#include "ads/tools.h"
#include "conf_file.h"

#include <inttypes.h>
#include <string.h>

struct query {
    struct inputs *inputs;
    const char *whom;
    struct command command;
    struct classad_reading reading; /* if its `each` is NULL, the answer is a dump */
    struct conf *conf;
    size_t machine; /* whose startd is asked */
    enum role role; /* of the daemon that is asked */
    bool is_queue, answered;
};

struct batch {
    struct inputs *inputs;
    struct query *queries;
    size_t count;
    struct query spare; /* stands in when memory runs out */
};

/* The daemons of one kind that the collector lists. */
struct listing {
    struct inputs *inputs;
    struct daemon_ad {
        const char *name, *host, *address;
    } * items;
    size_t count;
};

/* The result is good until the next call. */
static struct query *ask(struct batch *batch, const char *whom, const char *program)
{
    struct inputs *inputs = batch->inputs;
    struct query *query = ARENA_PUSH(inputs->arena, batch->queries, batch->count);
    query = query != NULL ? query : &batch->spare;
    *query = (struct query){
        .inputs = inputs, .whom = whom, .command = {.arena = inputs->arena}, .role = ROLE_HOST};
    command_add(&query->command, program);
    if (!is_blank(inputs->collector))
        command_add(&query->command, "-pool", inputs->collector);
    return query;
}

static int take_answer(struct child *child, struct error *error)
{
    struct query *query = child->context;
    struct inputs *inputs = query->inputs;
    const char *program = child->command.words[0];
    struct error problem;
    if (child->status != 0) {
        error_set(&problem, "%s", child->problem);
    } else if (query->reading.each != NULL) {
        query->reading.lenient = true;
        query->answered =
            classad_read_descriptor(&query->reading, child->output, program, &problem) == 0;
    } else if ((query->conf = inputs_new_conf(inputs)) != NULL) {
        query->answered = conf_read_descriptor(query->conf, child->output, program, &problem) == 0;
    } else {
        return fail_memory(error);
    }
    if (!query->answered &&
        ARENA_PUSH(inputs->arena, inputs->failures, inputs->failure_count) != NULL)
        inputs->failures[inputs->failure_count - 1] =
            arena_printf(inputs->arena, "Cannot ask %s: %s", query->whom, problem.message);
    return arena_check(inputs->arena, error);
}

static int run_batch(struct batch *batch, struct error *error)
{
    const struct settings *settings = batch->inputs->settings;
    struct child *children = arena_alloc(batch->inputs->arena, batch->count, sizeof *children);
    if (children == NULL || batch->inputs->arena->failed)
        return fail_memory(error);
    for (size_t i = 0; i < batch->count; i++)
        children[i] = (struct child){.command = batch->queries[i].command,
                                     .timeout = settings->timeout,
                                     .context = &batch->queries[i]};
    return children_run(children, batch->count, (size_t)settings->parallel, take_answer, error);
}

static int take_daemon(const struct classad *ad, void *context, struct error *error)
{
    struct listing *listing = context;
    struct arena *arena = listing->inputs->arena;
    struct classad_evaluator *evaluator = &listing->inputs->rules.evaluator;
    struct daemon_ad *listed = ARENA_PUSH(arena, listing->items, listing->count);
    if (listed == NULL)
        return fail_memory(error);
    listed->name = arena_strdup(arena, classad_string(evaluator, ad, "Name", ""));
    listed->host = arena_strdup(arena, classad_string(evaluator, ad, "Machine", ""));
    listed->address = arena_strdup(arena, classad_string(evaluator, ad, "MyAddress", ""));
    return 0;
}

enum { NEGOTIATORS, DEFRAGS, SCHEDDS, LISTING_COUNT };

static int ask_collector(struct inputs *inputs, struct listing listings[], struct error *error)
{
    static const char *const kinds[LISTING_COUNT] = {"-negotiator", "-defrag", "-schedd"};
    struct batch batch = {.inputs = inputs};
    struct query *query = ask(&batch, "the collector", "condor_status");
    command_add(&query->command, "-long", "-constraint", "DynamicSlot =!= true");
    query->reading = slots_reading(&inputs->slots);
    for (size_t i = 0; i < LISTING_COUNT; i++) {
        listings[i] = (struct listing){.inputs = inputs};
        query = ask(&batch, "the collector", "condor_status");
        command_add(&query->command, kinds[i], "-long", "-attributes", "Name,Machine,MyAddress");
        query->reading = (struct classad_reading){.each = take_daemon, .context = &listings[i]};
    }
    return run_batch(&batch, error) < 0 ? -1 : inputs_settle_machines(inputs, error);
}

static struct query *ask_daemon(struct batch *batch, enum role role, const char *whom,
                                const char *address)
{
    struct query *query = ask(batch, whom, "condor_config_val");
    command_add(&query->command, "-address", address, "-dump");
    query->role = role;
    return query;
}

/* condor_defrag may be switched off, or under orders, so its host's own settings are read. */
static void ask_managers(struct batch *batch, const struct listing listings[])
{
    struct arena *arena = batch->inputs->arena;
    struct index hosts = {.arena = arena};
    for (size_t i = 0; i < listings[NEGOTIATORS].count; i++) {
        const struct daemon_ad *listed = &listings[NEGOTIATORS].items[i];
        index_add(&hosts, listed->host);
        ask_daemon(batch, ROLE_NEGOTIATOR, arena_printf(arena, "negotiator %s", listed->name),
                   listed->address);
    }
    const char *named = batch->inputs->settings->central_manager;
    for (size_t i = 0; i <= listings[DEFRAGS].count; i++) {
        const char *host = i < listings[DEFRAGS].count ? listings[DEFRAGS].items[i].host : named;
        const size_t known = hosts.count;
        if (is_blank(host) || index_add(&hosts, host) != known)
            continue;
        struct query *query =
            ask(batch, arena_printf(arena, "master %s", host), "condor_config_val");
        command_add(&query->command, "-name", host, "-master", "-dump");
        query->role = ROLE_DEFRAG;
    }
}

/* One of each kind of machine first, then any. */
static void ask_startds(struct batch *batch, size_t limit)
{
    struct inputs *inputs = batch->inputs;
    struct index kinds = {.arena = inputs->arena}, asked = kinds;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < inputs->pool.machine_count && asked.count < limit; i++) {
            const char *startd = inputs->pool.machines[i].startd;
            const size_t kinds_known = kinds.count, asked_before = asked.count;
            const char *address =
                classad_string(&inputs->rules.evaluator, inputs->slots.ads[i], "MyAddress", "");
            if (address[0] != '<' ||
                (pass == 0 && index_add(&kinds, inputs_machine_kind(inputs, i)) != kinds_known) ||
                index_add(&asked, startd) != asked_before)
                continue;
            const char *whom = arena_printf(inputs->arena, "startd %s", startd);
            address = arena_strdup(inputs->arena, address);
            ask_daemon(batch, ROLE_STARTD, whom, address)->machine = i;
        }
    }
}

static void ask_schedds(struct batch *batch, const struct listing *schedds)
{
    struct inputs *inputs = batch->inputs;
    const char *chosen = inputs->settings->schedds;
    for (size_t i = 0; i < schedds->count; i++) {
        const char *name = schedds->items[i].name;
        const char *whom = arena_printf(inputs->arena, "schedd %s", name);
        if (!is_blank(chosen) && !lists_word(inputs->arena, chosen, name))
            continue;
        if (schedds->items[i].address[0] == '<')
            ask_daemon(batch, ROLE_SCHEDD, whom, schedds->items[i].address);
        struct query *query = ask(batch, whom, "condor_q");
        command_add(&query->command, "-name", name, "-allusers", "-group-by", "-long",
                    "-attributes", "JobStatus,JobUniverse,RequestCpus");
        query->reading = inputs_queue_reading(inputs);
        query->is_queue = true;
        if (inputs->settings->history_jobs == 0)
            continue;
        query = ask(batch, whom, "condor_history");
        command_add(&query->command, "-name", name, "-limit",
                    arena_printf(inputs->arena, "%" PRId64, inputs->settings->history_jobs),
                    "-long", "-attributes");
        command_add(&query->command, HISTORY_ATTRIBUTES);
        query->reading = history_reading(&inputs->history);
    }
}

/* A daemon's dump gives its own values under the plain names, whatever its local name. */
static void add_daemons(struct inputs *inputs, const struct query *query)
{
    struct daemon daemon = {.role = query->role, .where = query->whom, .conf = query->conf};
    daemon.scope.local = conf_get(daemon.conf, (struct scope){0}, "LOCALNAME").text;
    if (query->role == ROLE_STARTD)
        inputs_add_startd(inputs, daemon, query->machine);
    else if (query->role != ROLE_DEFRAG)
        inputs_add_daemon(inputs, daemon);
    inputs_add_host(
        inputs, daemon.where, daemon.conf,
        query->role == ROLE_DEFRAG || query->role == ROLE_NEGOTIATOR ? ROLE_BIT(ROLE_DEFRAG) : 0);
}

/* For the daemons that could not be asked, and that run here. */
static int ask_this_host(struct inputs *inputs, struct error *error)
{
    unsigned wanted = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        wanted |= inputs_first(inputs, role) == NULL ? ROLE_BIT(role) : 0;
    if ((wanted & ROLE_BIT(ROLE_NEGOTIATOR)) == 0 && inputs->pool.machine_count > 0)
        return 0;
    struct batch batch = {.inputs = inputs};
    struct query *query = ask(&batch, "this host", "condor_config_val");
    query->command = (struct command){.arena = inputs->arena};
    command_add(&query->command, "condor_config_val", "-dump");
    if (run_batch(&batch, error) < 0)
        return -1;
    if (query->answered)
        inputs_add_host(inputs, query->whom, query->conf, wanted);
    return 0;
}

int inputs_ask(struct inputs *inputs, size_t nodes, struct error *error)
{
    struct listing listings[LISTING_COUNT];
    struct batch batch = {.inputs = inputs};
    /* If none will do, the queries of the first say so. */
    (void)choose_collector(inputs->settings->collector, inputs->settings->timeout, inputs->arena,
                           &inputs->collector, error);
    if (ask_collector(inputs, listings, error) < 0)
        return -1;
    ask_managers(&batch, listings);
    ask_startds(&batch, nodes);
    ask_schedds(&batch, &listings[SCHEDDS]);
    if (run_batch(&batch, error) < 0)
        return -1;
    bool some_silent = false;
    for (size_t i = 0; i < batch.count; i++) {
        const struct query *query = &batch.queries[i];
        inputs->queue_seen |= query->is_queue;
        some_silent |= query->is_queue && !query->answered;
        if (query->answered && query->conf != NULL)
            add_daemons(inputs, query);
    }
    inputs->queue_seen &= !some_silent;
    if (ask_this_host(inputs, error) < 0)
        return -1;
    if (inputs->daemon_count == 0 && inputs->pool.machine_count == 0 && inputs->failure_count > 0)
        return fail(error, "%s; to check saved files, give --dump and --machines",
                    inputs->failures[inputs->failure_count - 1]);
    return 0;
}
