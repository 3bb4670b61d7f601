#include "live.h"

#include "base/child.h"
#include "conf_file.h"

#include <inttypes.h>
#include <string.h>

struct question {
    struct site *site;
    const char *whom;
    struct command command;
    struct classad_reading reading; /* if its `each` is NULL, the answer is a dump */
    struct conf *conf;
    size_t machine; /* whose startd is asked */
    enum role role; /* of the daemon that is asked */
    bool is_queue, answered;
};

struct round {
    struct site *site;
    struct question *questions;
    size_t count;
    struct question spare; /* stands in when memory runs out */
};

/* The daemons of one kind that the collector lists. */
struct listing {
    struct site *site;
    struct daemon {
        const char *name, *host, *address;
    } * items;
    size_t count;
};

/* The result is good until the next call. */
static struct question *ask(struct round *round, const char *whom, const char *program)
{
    struct site *site = round->site;
    struct question *question = ARENA_PUSH(site->arena, round->questions, round->count);
    question = question != NULL ? question : &round->spare;
    *question = (struct question){
        .site = site, .whom = whom, .command = {.arena = site->arena}, .role = ROLE_HOST};
    command_add(&question->command, program);
    if (!is_blank(site->settings->collector))
        command_add(&question->command, "-pool", site->settings->collector);
    return question;
}

static int take_answer(struct child *child, struct error *error)
{
    struct question *question = child->context;
    struct site *site = question->site;
    const char *program = child->command.words[0];
    struct error problem;
    if (child->status != 0) {
        error_set(&problem, "%s", child->problem);
    } else if (question->reading.each != NULL) {
        question->reading.lenient = true;
        question->answered =
            classad_read_descriptor(&question->reading, child->output, program, &problem) == 0;
    } else if ((question->conf = site_new_conf(site)) != NULL) {
        question->answered =
            conf_read_descriptor(question->conf, child->output, program, &problem) == 0;
    } else {
        return fail_memory(error);
    }
    if (!question->answered && ARENA_PUSH(site->arena, site->failures, site->failure_count) != NULL)
        site->failures[site->failure_count - 1] =
            arena_printf(site->arena, "Cannot ask %s: %s", question->whom, problem.message);
    return arena_check(site->arena, error);
}

static int run_round(struct round *round, struct error *error)
{
    const struct settings *settings = round->site->settings;
    struct child *children = arena_alloc(round->site->arena, round->count, sizeof *children);
    if (children == NULL || round->site->arena->failed)
        return fail_memory(error);
    for (size_t i = 0; i < round->count; i++)
        children[i] = (struct child){.command = round->questions[i].command,
                                     .timeout = settings->timeout,
                                     .context = &round->questions[i]};
    return children_run(children, round->count, (size_t)settings->parallel, take_answer, error);
}

static int take_daemon(const struct classad *ad, void *context, struct error *error)
{
    struct listing *listing = context;
    struct arena *arena = listing->site->arena;
    struct classad_evaluator *evaluator = &listing->site->rules.evaluator;
    struct daemon *daemon = ARENA_PUSH(arena, listing->items, listing->count);
    if (daemon == NULL)
        return fail_memory(error);
    daemon->name = arena_strdup(arena, classad_string(evaluator, ad, "Name", ""));
    daemon->host = arena_strdup(arena, classad_string(evaluator, ad, "Machine", ""));
    daemon->address = arena_strdup(arena, classad_string(evaluator, ad, "MyAddress", ""));
    return 0;
}

enum { NEGOTIATORS, DEFRAGS, SCHEDDS, LISTING_COUNT };

static int ask_collector(struct site *site, struct listing listings[], struct error *error)
{
    static const char *const kinds[LISTING_COUNT] = {"-negotiator", "-defrag", "-schedd"};
    struct round round = {.site = site};
    struct question *question = ask(&round, "the collector", "condor_status");
    command_add(&question->command, "-long", "-constraint", "DynamicSlot =!= true");
    question->reading = slots_reading(&site->slots);
    for (size_t i = 0; i < LISTING_COUNT; i++) {
        listings[i] = (struct listing){.site = site};
        question = ask(&round, "the collector", "condor_status");
        command_add(&question->command, kinds[i], "-long", "-attributes", "Name,Machine,MyAddress");
        question->reading = (struct classad_reading){.each = take_daemon, .context = &listings[i]};
    }
    return run_round(&round, error) < 0 ? -1 : site_settle_machines(site, error);
}

static struct question *ask_daemon(struct round *round, enum role role, const char *whom,
                                   const char *address)
{
    struct question *question = ask(round, whom, "condor_config_val");
    command_add(&question->command, "-address", address, "-dump");
    question->role = role;
    return question;
}

/* condor_defrag may be switched off, or under orders, so its host's own settings are read. */
static void ask_managers(struct round *round, const struct listing listings[])
{
    struct arena *arena = round->site->arena;
    struct index hosts = {.arena = arena};
    for (size_t i = 0; i < listings[NEGOTIATORS].count; i++) {
        const struct daemon *daemon = &listings[NEGOTIATORS].items[i];
        index_add(&hosts, daemon->host);
        ask_daemon(round, ROLE_NEGOTIATOR, arena_printf(arena, "negotiator %s", daemon->name),
                   daemon->address);
    }
    const char *named = round->site->settings->central_manager;
    for (size_t i = 0; i <= listings[DEFRAGS].count; i++) {
        const char *host = i < listings[DEFRAGS].count ? listings[DEFRAGS].items[i].host : named;
        const size_t known = hosts.count;
        if (is_blank(host) || index_add(&hosts, host) != known)
            continue;
        struct question *question =
            ask(round, arena_printf(arena, "master %s", host), "condor_config_val");
        command_add(&question->command, "-name", host, "-master", "-dump");
        question->role = ROLE_DEFRAG;
    }
}

/* One of each kind of machine first, then any. */
static void ask_startds(struct round *round, size_t limit)
{
    struct site *site = round->site;
    struct index kinds = {.arena = site->arena}, asked = kinds;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < site->pool.machine_count && asked.count < limit; i++) {
            const char *startd = site->pool.machines[i].startd;
            const size_t kinds_known = kinds.count, asked_before = asked.count;
            const char *address =
                classad_string(&site->rules.evaluator, site->slots.ads[i], "MyAddress", "");
            if (address[0] != '<' ||
                (pass == 0 && index_add(&kinds, site_machine_kind(site, i)) != kinds_known) ||
                index_add(&asked, startd) != asked_before)
                continue;
            ask_daemon(round, ROLE_STARTD, arena_printf(site->arena, "startd %s", startd),
                       arena_strdup(site->arena, address))
                ->machine = i;
        }
    }
}

static void ask_schedds(struct round *round, const struct listing *schedds)
{
    struct site *site = round->site;
    const char *chosen = site->settings->schedds;
    for (size_t i = 0; i < schedds->count; i++) {
        const char *name = schedds->items[i].name;
        const char *whom = arena_printf(site->arena, "schedd %s", name);
        if (!is_blank(chosen) && !lists_word(site->arena, chosen, name))
            continue;
        struct question *question = ask(round, whom, "condor_q");
        command_add(&question->command, "-name", name, "-allusers", "-group-by", "-long",
                    "-attributes", "JobStatus,JobUniverse,RequestCpus");
        question->reading = site_queue_reading(site);
        question->is_queue = true;
        if (site->settings->history_jobs == 0)
            continue;
        question = ask(round, whom, "condor_history");
        command_add(&question->command, "-name", name, "-limit",
                    arena_printf(site->arena, "%" PRId64, site->settings->history_jobs), "-long",
                    "-attributes", HISTORY_ATTRIBUTES);
        question->reading = history_reading(&site->history);
    }
}

/* A daemon's dump gives its own values under the plain names, whatever its local name. */
static void add_views(struct site *site, const struct question *question)
{
    struct view view = {.role = question->role, .where = question->whom, .conf = question->conf};
    if (question->role == ROLE_STARTD) {
        view.ad = site->slots.ads[question->machine];
        index_add(&site->startds_read, site->pool.machines[question->machine].startd);
    }
    if (question->role != ROLE_DEFRAG) {
        view.scope.local = conf_get(view.conf, (struct scope){0}, "LOCALNAME").text;
        site_add_view(site, view);
    }
    site_add_host(site, view.where, view.conf,
                  question->role == ROLE_STARTD ? 0 : ROLE_BIT(ROLE_DEFRAG));
}

/* For the daemons that could not be asked, and that run here. */
static int ask_this_host(struct site *site, struct error *error)
{
    unsigned wanted = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        wanted |= site_first(site, role) == NULL ? ROLE_BIT(role) : 0;
    if ((wanted & ROLE_BIT(ROLE_NEGOTIATOR)) == 0 && site->pool.machine_count > 0)
        return 0;
    struct round round = {.site = site};
    struct question *question = ask(&round, "this host", "condor_config_val");
    question->command = (struct command){.arena = site->arena};
    command_add(&question->command, "condor_config_val", "-dump");
    if (run_round(&round, error) < 0)
        return -1;
    if (question->answered)
        site_add_host(site, question->whom, question->conf, wanted);
    return 0;
}

int site_ask(struct site *site, size_t nodes, struct error *error)
{
    struct listing listings[LISTING_COUNT];
    struct round round = {.site = site};
    if (ask_collector(site, listings, error) < 0)
        return -1;
    ask_managers(&round, listings);
    ask_startds(&round, nodes);
    ask_schedds(&round, &listings[SCHEDDS]);
    if (run_round(&round, error) < 0)
        return -1;
    bool some_silent = false;
    for (size_t i = 0; i < round.count; i++) {
        const struct question *question = &round.questions[i];
        site->queue_seen |= question->is_queue;
        some_silent |= question->is_queue && !question->answered;
        if (question->answered && question->conf != NULL)
            add_views(site, question);
    }
    site->queue_seen &= !some_silent;
    if (ask_this_host(site, error) < 0)
        return -1;
    if (site->view_count == 0 && site->pool.machine_count == 0 && site->failure_count > 0)
        return fail(error, "%s; to check saved files, give --dump and --machines",
                    site->failures[site->failure_count - 1]);
    return 0;
}
