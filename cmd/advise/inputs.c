#include "inputs.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define QUEUE_COMMAND "condor_q -allusers -long"

int inputs_start(struct inputs *inputs, const struct settings *settings, struct arena *arena,
                 struct error *error)
{
    *inputs = (struct inputs){.arena = arena,
                              .settings = settings,
                              .store = {.arena = arena},
                              .slots_read = {.arena = arena},
                              .history = {&inputs->rules, &inputs->past, {.arena = arena}}};
    slots_start(&inputs->slots, &inputs->rules, &inputs->store, arena);
    return ad_rules_start(&inputs->rules, settings, arena, error);
}

void inputs_end(struct inputs *inputs)
{
    slots_end(&inputs->slots);
    classad_evaluator_free(&inputs->rules.evaluator);
}

int inputs_settle_machines(struct inputs *inputs, struct error *error)
{
    inputs->pool.cycle.time = inputs->slots.newest != 0 ? inputs->slots.newest : time(NULL);
    inputs->rules.evaluator.now = inputs->pool.cycle.time;
    return slots_have_machine(&inputs->slots) ? slots_finish(&inputs->slots, &inputs->pool, error)
                                              : 0;
}

static int take_job(const struct classad *job, void *context, struct error *error)
{
    struct inputs *inputs = context;
    classad_evaluator_reset(&inputs->rules.evaluator);
    if (expect_job_ad(&inputs->rules, job, QUEUE_COMMAND, error) < 0)
        return -1;
    const int64_t cpus = ad_quantity(&inputs->rules, job, "RequestCpus", 1);
    const int64_t status = ad_quantity(&inputs->rules, job, "JobStatus", JOB_IDLE);
    if (cpus <= inputs->widest_idle || !job_takes_slot(&inputs->rules, job) || status > JOB_RUNNING)
        return 0;
    bool fits = inputs->pool.machine_count == 0;
    for (size_t i = 0; !fits && i < inputs->pool.machine_count; i++)
        fits = inputs->pool.machines[i].total.cpus >= cpus;
    inputs->widest = fits ? MAX(cpus, inputs->widest) : inputs->widest;
    inputs->widest_idle = fits && status == JOB_IDLE ? cpus : inputs->widest_idle;
    return 0;
}

struct classad_reading inputs_queue_reading(struct inputs *inputs)
{
    return (struct classad_reading){
        .each = take_job, .context = inputs, .command = QUEUE_COMMAND, .lenient = true};
}

struct conf *inputs_new_conf(struct inputs *inputs)
{
    struct conf *conf = arena_alloc(inputs->arena, 1, sizeof *conf);
    if (conf != NULL)
        conf->names.arena = inputs->arena;
    return conf;
}

void inputs_add_daemon(struct inputs *inputs, struct daemon daemon)
{
    daemon.scope.subsystem = roles[daemon.role].subsystem;
    daemon.count = MAX(daemon.count, 1);
    struct daemon *added = ARENA_PUSH(inputs->arena, inputs->daemons, inputs->daemon_count);
    if (added != NULL)
        *added = daemon;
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

bool is_default(const struct daemon *daemon, enum knob knob)
{
    const struct macro *macro = conf_find(daemon->conf, daemon->scope, knob_types[knob].name);
    return macro == NULL || strcasecmp(macro->value, knob_types[knob].by_default) == 0;
}

static bool sets_knob_of(const struct conf *conf, enum role role)
{
    const struct scope scope = {.subsystem = roles[role].subsystem};
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (knob_types[knob].role == role && conf_find(conf, scope, knob_types[knob].name) != NULL)
            return true;
    }
    for (size_t i = 0; role == ROLE_STARTD && i < conf->count; i++) {
        if (fnmatch("?(*.)@(NUM_SLOTS_TYPE_|SLOT_TYPE_*_)*", conf->names.entries[i].key,
                    FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

const char *knob_name(const struct daemon *daemon, enum knob knob)
{
    const char *plain = knob_types[knob].name;
    if (daemon->slot_type > 0 && knob == KNOB_NUM_SLOTS)
        return arena_printf(daemon->conf->names.arena, "NUM_SLOTS_TYPE_%d", daemon->slot_type);
    if (daemon->slot_type == 0 || knob_types[knob].kind != KNOB_IS_EXPRESSION)
        return plain;
    const char *name =
        arena_printf(daemon->conf->names.arena, "SLOT_TYPE_%d_%s", daemon->slot_type, plain);
    const struct macro *macro = conf_find(daemon->conf, daemon->scope, name);
    return macro != NULL && !is_blank(macro->value) ? name : plain;
}

bool leaves_to_ads(const struct inputs *inputs, const struct daemon *daemon, enum knob knob)
{
    return daemon->fragment && inputs->pool.machine_count > 0 &&
           conf_find(daemon->conf, daemon->scope, knob_name(daemon, knob)) == NULL;
}

/* A file that only adds condor_defrag to the list leaves the rest to another file. */
static bool lists_all_daemons(const struct conf *conf, const char *list)
{
    const struct macro *macro = conf_find(conf, (struct scope){0}, "DAEMON_LIST");
    if (macro != NULL && strstr(macro->value, EARLIER_DAEMONS) == NULL)
        return true;
    for (const char *name; (name = list_next(conf->names.arena, &list, WORD_SEPARATORS)) != NULL;) {
        if (!lists_word(conf->names.arena, "MASTER DEFRAG", name))
            return true;
    }
    return false;
}

void inputs_add_host(struct inputs *inputs, const char *where, const struct conf *conf,
                     unsigned wanted)
{
    const char *list = conf_get(conf, (struct scope){0}, "DAEMON_LIST").text;
    const bool says_what_runs = lists_all_daemons(conf, list);
    unsigned listed = 0;
    for (const char *name; (name = list_next(inputs->arena, &list, WORD_SEPARATORS)) != NULL;) {
        for (enum role role = 0; role < ROLE_COUNT; role++) {
            if (!runs_role(conf, name, role))
                continue;
            const char *local = strcasecmp(name, roles[role].subsystem) == 0 ? NULL : name;
            listed |= ROLE_BIT(role);

            if ((wanted & ROLE_BIT(role)) != 0)
                inputs_add_daemon(inputs, (struct daemon){role, where, conf, .scope.local = local});
        }
    }
    /* A file that leaves DAEMON_LIST to another is for the daemons whose knobs it sets. */
    for (enum role role = 0; !says_what_runs && role < ROLE_COUNT; role++) {
        if ((wanted & ~listed & ROLE_BIT(role)) != 0 && sets_knob_of(conf, role))
            inputs_add_daemon(inputs, (struct daemon){role, where, conf, .fragment = true});
    }
    inputs_add_daemon(
        inputs, (struct daemon){ROLE_HOST, where, conf, .lacks = says_what_runs ? ~listed : 0});
}

/* Returns NULL if the ad does not show it. A drain hides START. */
static const char *shown(const struct inputs *inputs, size_t machine, enum knob knob)
{
    const char *attribute = knob_types[knob].attribute;
    if (attribute == NULL || (knob == KNOB_START && inputs->pool.machines[machine].draining))
        return NULL;
    return classad_text(inputs->slots.ads[machine], attribute);
}

const char *inputs_machine_kind(struct inputs *inputs, size_t machine)
{
    struct text kind = {.arena = &inputs->slots.scratch};
    arena_reset(kind.arena);
    text_printf(&kind, "%s %d %d %s", slot_type_words[inputs->pool.machines[machine].type],
                inputs->pool.machines[machine].conf_version == CONF_VERSION,
                inputs->pool.machines[machine].has_elbowroom,
                or_blank(classad_text(inputs->slots.ads[machine], "SlotTypeID")));
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++)
        text_printf(&kind, "\n%s", or_blank(shown(inputs, machine, knob)));
    return text_string(&kind);
}

static const char *startd_and_kind(struct inputs *inputs, size_t machine)
{
    const char *kind = inputs_machine_kind(inputs, machine);
    return arena_printf(&inputs->slots.scratch, "%s\n%s", inputs->pool.machines[machine].startd,
                        kind);
}

void inputs_add_startd(struct inputs *inputs, struct daemon startd, size_t machine)
{
    startd.ad = inputs->slots.ads[machine];
    startd.machine = &inputs->pool.machines[machine];
    startd.slot_type = (int)MIN(ad_quantity(&inputs->rules, startd.ad, "SlotTypeID", 0), INT_MAX);
    if (!startd.from_ads)
        index_add(&inputs->slots_read, startd_and_kind(inputs, machine));
    inputs_add_daemon(inputs, startd);
}

static void add_from_ad(struct inputs *inputs, size_t machine)
{
    struct conf *conf = inputs_new_conf(inputs);
    if (conf == NULL)
        return;
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        struct error too_long; /* then it stays unset, and so is not checked */
        if (shown(inputs, machine, knob) != NULL)
            conf_set(conf, knob_types[knob].name, shown(inputs, machine, knob), NULL, &too_long);
    }
    conf->why_incomplete = "its ad does not show it";
    const char *where =
        arena_printf(inputs->arena, "machine %s", inputs->pool.machines[machine].name);
    inputs_add_startd(inputs, (struct daemon){ROLE_STARTD, where, conf, .from_ads = true}, machine);
}

void inputs_complete(struct inputs *inputs)
{
    struct index kinds = {.arena = inputs->arena};
    const size_t first = inputs->daemon_count;
    for (size_t i = 0; i < inputs->pool.machine_count && !inputs->arena->failed; i++) {
        if (index_find(&inputs->slots_read, startd_and_kind(inputs, i)) != NOT_FOUND)
            continue;
        const size_t kind = index_add(&kinds, inputs_machine_kind(inputs, i));
        if (kind < inputs->daemon_count - first)
            inputs->daemons[first + kind].count++;
        else
            add_from_ad(inputs, i);
    }
}

const struct daemon *inputs_first(const struct inputs *inputs, enum role role)
{
    EACH_DAEMON (inputs, daemon) {
        if (daemon->role == role && !daemon->from_ads)
            return daemon;
    }
    return NULL;
}
