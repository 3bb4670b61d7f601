#include "site.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#define QUEUE_COMMAND "condor_q -allusers -long"

int site_start(struct site *site, const struct settings *settings, struct arena *arena,
               struct error *error)
{
    *site = (struct site){.arena = arena,
                          .settings = settings,
                          .store = {.arena = arena},
                          .startds_read = {.arena = arena},
                          .history = {&site->rules, &site->past, {.arena = arena}}};
    slots_start(&site->slots, &site->rules, &site->store, arena);
    return ad_rules_start(&site->rules, settings, arena, error);
}

void site_end(struct site *site)
{
    slots_end(&site->slots);
    classad_evaluator_free(&site->rules.evaluator);
}

int site_settle_machines(struct site *site, struct error *error)
{
    site->pool.cycle.time = site->slots.newest != 0 ? site->slots.newest : time(NULL);
    site->rules.evaluator.now = site->pool.cycle.time;
    return slots_have_machine(&site->slots) ? slots_finish(&site->slots, &site->pool, error) : 0;
}

static int take_job(const struct classad *job, void *context, struct error *error)
{
    struct site *site = context;
    classad_evaluator_reset(&site->rules.evaluator);
    if (expect_job_ad(&site->rules, job, QUEUE_COMMAND, error) < 0)
        return -1;
    const int64_t cpus = ad_quantity(&site->rules, job, "RequestCpus", 1);
    if (cpus <= site->widest || !job_takes_slot(&site->rules, job) ||
        ad_quantity(&site->rules, job, "JobStatus", JOB_IDLE) > JOB_RUNNING)
        return 0;
    bool fits = site->pool.machine_count == 0;
    for (size_t i = 0; !fits && i < site->pool.machine_count; i++)
        fits = site->pool.machines[i].total.cpus >= cpus;
    site->widest = fits ? cpus : site->widest;
    return 0;
}

struct classad_reading site_queue_reading(struct site *site)
{
    return (struct classad_reading){
        .each = take_job, .context = site, .command = QUEUE_COMMAND, .lenient = true};
}

struct conf *site_new_conf(struct site *site)
{
    struct conf *conf = arena_alloc(site->arena, 1, sizeof *conf);
    if (conf != NULL)
        conf->names.arena = site->arena;
    return conf;
}

void site_add_view(struct site *site, struct view view)
{
    view.scope.subsystem = roles[view.role].subsystem;
    view.count = MAX(view.count, 1);
    struct view *added = ARENA_PUSH(site->arena, site->views, site->view_count);
    if (added != NULL)
        *added = view;
}

/* `name` is a word of DAEMON_LIST. A site may give a second startd any name: N2 = $(STARTD). */
static bool runs_role(const struct conf *conf, const char *name, enum role role)
{
    const struct macro *macro = conf_find(conf, (struct scope){0}, name);
    const char *alias = arena_printf(conf->names.arena, "$(%s)", roles[role].subsystem);
    return strcasecmp(name, roles[role].subsystem) == 0 ||
           (macro != NULL && (strcasecmp(macro->value, alias) == 0 ||
                              same_text(basename(macro->value), roles[role].program)));
}

bool sets_knob_of(const struct conf *conf, enum role role, bool changed)
{
    const struct scope scope = {.subsystem = roles[role].subsystem};
    for (const struct knob_type *type = knob_types; type < knob_types + KNOB_COUNT; type++) {
        const struct macro *macro = conf_find(conf, scope, type->name);
        if (type->role == role && macro != NULL &&
            (!changed || strcasecmp(macro->value, type->standard) != 0))
            return true;
    }
    for (int type = 1; role == ROLE_STARTD && !changed && type <= SLOT_TYPE_LIMIT; type++) {
        if (conf_find(conf, scope, arena_printf(conf->names.arena, "NUM_SLOTS_TYPE_%d", type)) !=
            NULL)
            return true;
    }
    return false;
}

bool leaves_to_ads(const struct site *site, const struct view *view, enum knob knob)
{
    return view->fragment && site->pool.machine_count > 0 &&
           conf_find(view->conf, view->scope, knob_types[knob].name) == NULL;
}

void site_add_host(struct site *site, const char *where, const struct conf *conf, unsigned wanted)
{
    const char *list = conf_get(conf, (struct scope){0}, "DAEMON_LIST").text;
    bool says_what_runs =
        lists_word(site->arena, list, "COLLECTOR") || lists_word(site->arena, list, "SCHEDD");
    unsigned listed = 0;
    for (const char *name; (name = next_word(site->arena, &list)) != NULL;) {
        for (enum role role = 0; role < ROLE_COUNT; role++) {
            if (!runs_role(conf, name, role))
                continue;
            const char *local = strcasecmp(name, roles[role].subsystem) == 0 ? NULL : name;
            listed |= ROLE_BIT(role);
            says_what_runs |= role != ROLE_DEFRAG;
            if ((wanted & ROLE_BIT(role)) != 0)
                site_add_view(site, (struct view){role, where, conf, .scope.local = local});
        }
    }
    /* A file that leaves DAEMON_LIST to another is for the daemons whose knobs it sets. */
    for (enum role role = 0; !says_what_runs && role < ROLE_COUNT; role++) {
        if ((wanted & ~listed & ROLE_BIT(role)) != 0 && sets_knob_of(conf, role, conf->is_dump))
            site_add_view(site, (struct view){role, where, conf, .fragment = !conf->is_dump});
    }
    /* Kept for its spelling, which can be checked whatever the host runs. */
    site_add_view(site, (struct view){.role = ROLE_HOST, .where = where, .conf = conf});
}

/* Returns NULL if the ad does not show it. A drain hides START. */
static const char *shown(const struct site *site, size_t machine, enum knob knob)
{
    const char *attribute = knob_types[knob].attribute;
    if (attribute == NULL || (knob == KNOB_START && site->pool.machines[machine].draining))
        return NULL;
    const char *text = classad_text(site->slots.ads[machine], attribute);
    return text == NULL && knob == KNOB_HAS_ELBOWROOM ? "" : text;
}

const char *site_machine_kind(struct site *site, size_t machine)
{
    struct text kind = {.arena = &site->slots.scratch};
    arena_reset(kind.arena);
    text_add(&kind, slot_type_words[site->pool.machines[machine].type]);
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++)
        text_printf(&kind, "\n%s", or_blank(shown(site, machine, knob)));
    return text_string(&kind);
}

static void add_ad_view(struct site *site, size_t machine)
{
    struct conf *conf = site_new_conf(site);
    if (conf == NULL)
        return;
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        struct error too_long; /* then it stays unset, and so is not checked */
        if (shown(site, machine, knob) != NULL)
            conf_set(conf, knob_types[knob].name, shown(site, machine, knob), NULL, &too_long);
    }
    conf->gap = "its ad does not show it";
    const char *where = arena_printf(site->arena, "machine %s", site->pool.machines[machine].name);
    site_add_view(site, (struct view){ROLE_STARTD, where, conf, .ad = site->slots.ads[machine],
                                      .from_ads = true});
}

void site_complete(struct site *site)
{
    const struct view *manager = site_first(site, ROLE_NEGOTIATOR);
    if (manager != NULL && site_first(site, ROLE_DEFRAG) == NULL)
        site_add_view(site,
                      (struct view){ROLE_DEFRAG, manager->where, manager->conf, .unlisted = true});
    struct index kinds = {.arena = site->arena};
    const size_t first = site->view_count;
    for (size_t i = 0; i < site->pool.machine_count && !site->arena->failed; i++) {
        if (index_find(&site->startds_read, site->pool.machines[i].startd) != NOT_FOUND)
            continue;
        const size_t kind = index_add(&kinds, site_machine_kind(site, i));
        if (kind < site->view_count - first)
            site->views[first + kind].count++;
        else
            add_ad_view(site, i);
    }
}

const struct view *site_first(const struct site *site, enum role role)
{
    for (size_t i = 0; i < site->view_count; i++) {
        if (site->views[i].role == role && !site->views[i].from_ads)
            return &site->views[i];
    }
    return NULL;
}
