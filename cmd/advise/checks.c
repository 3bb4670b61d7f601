#include "checks.h"

#include <stdlib.h>
#include <string.h>

#define NOT_SHOWN KNOB_COUNT

static const struct check {
    const char *name;
    void (*run)(struct advice *advice, const struct daemon *daemon);
    enum role role;
    enum knob shown; /* if a machine's ad shows enough, the knob that it turns on */
    bool per_slot_type;
} checks[] = {
    {"misspelt-knob", check_spelling, ROLE_HOST, NOT_SHOWN, false},
    {"bad-value", check_values, ROLE_DEFRAG, NOT_SHOWN, false},
    {"bad-value", check_values, ROLE_NEGOTIATOR, NOT_SHOWN, false},
    {"bad-value", check_values, ROLE_STARTD, NOT_SHOWN, true},
    {"drain-rate", check_rate, ROLE_DEFRAG, NOT_SHOWN, false},
    {"drain-schedule", check_schedule, ROLE_DEFRAG, NOT_SHOWN, false},
    {"defrag-steering", check_steering, ROLE_DEFRAG, NOT_SHOWN, false},
    {"whole-machine", check_whole_machine, ROLE_DEFRAG, NOT_SHOWN, false},
    {"priority-preemption", check_priority_preemption, ROLE_NEGOTIATOR, NOT_SHOWN, false},
    {"breadth-first", check_packing, ROLE_NEGOTIATOR, NOT_SHOWN, false},
    {"drain-kills", check_retirement, ROLE_STARTD, KNOB_RETIREMENT, true},
    {"rank-preemption", check_rank_preemption, ROLE_STARTD, KNOB_RANK, true},
    {"freed-cores", check_start, ROLE_STARTD, KNOB_START, true},
    {"claim-worklife", check_claims, ROLE_STARTD, NOT_SHOWN, true},
    {"users-write-marks", check_writers, ROLE_STARTD, NOT_SHOWN, false},
    {"few-jobs-offered", check_offers, ROLE_SCHEDD, NOT_SHOWN, false},
    {"static-slots", check_slot_types, ROLE_STARTD, NOT_SHOWN, false},
};

static void say_unseen(struct advice *advice, const char *check, const char *text)
{
    remark(advice, NULL, (struct remark){.level = LEVEL_NOT_CHECKED, .check = check, .text = text});
}

/* Returns the knobs of a role, less those that the machines' ads have shown. */
static const char *knobs_unseen(struct advice *advice, enum role role)
{
    struct text list = {.arena = advice->arena};
    for (const struct knob_type *type = knob_types; type < knob_types + KNOB_COUNT; type++) {
        if (type->role == role &&
            (type->attribute == NULL || advice->inputs->pool.machine_count == 0))
            text_printf(&list, "%s%s", list.length > 0 ? ", " : "", type->name);
    }
    return text_string(&list);
}

static const char *knobs_passed_over(struct advice *advice, enum role role)
{
    const struct inputs *inputs = advice->inputs;
    for (const struct daemon *daemon = inputs->daemons;
         daemon < inputs->daemons + inputs->daemon_count; daemon++) {
        if (daemon->role == ROLE_HOST && sets_knob_of(daemon->conf, role, true))
            return WORDS(
                advice,
                " Some are set in %s, but do not count there: its DAEMON_LIST does not start %s.",
                daemon->where, roles[role].subsystem);
    }
    return "";
}

/* A condor_defrag that is neither started nor set to drain. Its knobs have no effect. */
static bool is_unused(struct advice *advice, const struct daemon *daemon)
{
    return daemon->unlisted && number_or(advice, daemon, knob_types[KNOB_DEFRAG_RATE].name, 1) <= 0;
}

static void report_unseen(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    for (size_t i = 0; i < inputs->failure_count; i++)
        say_unseen(advice, "no-answer", inputs->failures[i]);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct daemon *first = inputs_first(inputs, role);
        if (first != NULL && is_unused(advice, first) && sets_knob_of(first->conf, role, true))
            say_unseen(advice, "host-not-seen",
                       WORDS(advice, "The knobs of condor_defrag were not checked.%s",
                             knobs_passed_over(advice, role)));
        if (first == NULL && role != ROLE_SCHEDD) /* whose one knob most versions lack */
            say_unseen(advice, "host-not-seen",
                       WORDS(advice,
                             "The configuration of %s was not seen: %s. Save `condor_config_val "
                             "-dump` there, and give it with --dump.%s",
                             roles[role].host, knobs_unseen(advice, role),
                             knobs_passed_over(advice, role)));
    }
    struct index startds = {.arena = advice->arena};
    size_t read = 0;
    for (size_t i = 0; i < inputs->pool.machine_count; i++)
        index_add(&startds, inputs->pool.machines[i].startd);
    for (size_t i = 0; i < inputs->daemon_count; i++)
        read += inputs->daemons[i].role == ROLE_STARTD && !inputs->daemons[i].from_ads;
    if (read > 0 && read < startds.count)
        say_unseen(advice, "host-not-seen",
                   WORDS(advice,
                         "The configuration of %zu of the %zu startds was seen. On the others, "
                         "only what their ads show was checked, and not: %s.",
                         read, startds.count, knobs_unseen(advice, ROLE_STARTD)));
    if (inputs->pool.machine_count == 0)
        say_unseen(advice, "machines-not-seen",
                   "No machine ad was seen, so nothing was tried on this pool's own machines. "
                   "Save `" MACHINES_COMMAND "`, and give it with --machines.");
}

static int by_level(const void *first, const void *second)
{
    const struct remark *a = first, *b = second;
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    const int order = strcmp(a->check, b->check);
    return order != 0 ? order : strcmp(a->text, b->text);
}

static bool applies(struct advice *advice, const struct check *check, const struct daemon *daemon)
{
    if (is_unused(advice, daemon) && check->run != check_steering)
        return false;
    /* Its jobs are meant to be evicted, and no room is made or kept there. */
    if (check->per_slot_type && check->run != check_values && is_backfill(advice, daemon))
        return false;
    return check->shown == NOT_SHOWN ? !daemon->from_ads
                                     : !leaves_to_ads(advice->inputs, daemon, check->shown);
}

static void check_daemon(struct advice *advice, struct daemon daemon)
{
    const int own_type = daemon.slot_type;
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        const bool by_type = check->per_slot_type && daemon.ad == NULL;
        advice->check = check->name;
        for (int type = 0; daemon.role == check->role && type <= by_type * SLOT_TYPE_LIMIT;
             type++) {
            daemon.slot_type = by_type ? type : own_type;
            if ((!by_type || has_slot_type(advice, &daemon, type)) &&
                applies(advice, check, &daemon))
                check->run(advice, &daemon);
        }
    }
}

static struct advice try_line(const struct advice *advice, const struct conf *conf,
                              const struct macro *line)
{
    struct advice tried = advice_start(advice->inputs);
    for (size_t i = 0; i < advice->inputs->daemon_count; i++) {
        struct daemon daemon = advice->inputs->daemons[i];
        daemon.scope.assumed = line;
        if (daemon.conf == conf && daemon.role != ROLE_HOST)
            check_daemon(&tried, daemon);
    }
    return tried;
}

const char *finding_raised_by(const struct advice *advice, const struct conf *conf,
                              const struct macro *line)
{
    const struct advice before = try_line(advice, conf, NULL), after = try_line(advice, conf, line);
    for (size_t i = 0; i < after.count; i++) {
        bool is_new = after.remarks[i].level <= LEVEL_WARNING;
        for (size_t j = 0; is_new && j < before.count; j++)
            is_new = before.remarks[j].level > after.remarks[i].level ||
                     !same_text(before.remarks[j].check, after.remarks[i].check);
        if (is_new)
            return after.remarks[i].check;
    }
    return NULL;
}

void checks_run(struct advice *advice)
{
    for (size_t i = 0; i < advice->inputs->daemon_count; i++)
        check_daemon(advice, advice->inputs->daemons[i]);
    check_static_machines(advice);
    check_authorisation(advice);
    report_unseen(advice);
    if (advice->count > 0)
        qsort(advice->remarks, advice->count, sizeof *advice->remarks, by_level);
    check_methods(advice);
}
