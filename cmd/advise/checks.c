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
    {"knob-on-wrong-host", check_hosts_knobs, ROLE_HOST, NOT_SHOWN, false},
    {"bad-value", check_values, ROLE_DEFRAG, NOT_SHOWN, false},
    {"bad-value", check_values, ROLE_NEGOTIATOR, NOT_SHOWN, false},
    {"bad-value", check_values, ROLE_STARTD, NOT_SHOWN, true},
    {"drain-rate", check_rate, ROLE_DEFRAG, NOT_SHOWN, false},
    {"drain-schedule", check_schedule, ROLE_DEFRAG, NOT_SHOWN, false},
    {"defrag-steering", check_steering, ROLE_DEFRAG, NOT_SHOWN, false},
    {"whole-machine", check_whole_machine, ROLE_DEFRAG, NOT_SHOWN, false},
    {"breadth-first", check_packing, ROLE_NEGOTIATOR, NOT_SHOWN, false},
    {"drain-kills", check_retirement, ROLE_STARTD, KNOB_RETIREMENT, true},
    {"freed-cores", check_start, ROLE_STARTD, KNOB_START, true},
    {"worklife-overwritten", check_worklife, ROLE_STARTD, NOT_SHOWN, true},
    {"static-slots", check_slots, ROLE_STARTD, KNOB_NUM_SLOTS, true},
    {"users-write-marks", check_writers, ROLE_STARTD, NOT_SHOWN, false},
    {"few-jobs-offered", check_offers, ROLE_SCHEDD, NOT_SHOWN, false},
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

static void report_unseen(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    for (size_t i = 0; i < inputs->failure_count; i++)
        say_unseen(advice, "no-answer", inputs->failures[i]);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        /* A pool need not run condor_defrag, and most versions lack the schedd's one knob. */
        const enum role looked_for = role == ROLE_DEFRAG ? ROLE_NEGOTIATOR : role;
        if (role != ROLE_SCHEDD && inputs_first(inputs, role) == NULL &&
            inputs_first(inputs, looked_for) == NULL)
            say_unseen(advice, "host-not-seen",
                       WORDS(advice,
                             "The configuration of %s was not seen: %s. Save `condor_config_val "
                             "-dump` there, and give it with --dump.",
                             roles[role].host, knobs_unseen(advice, role)));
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
    /* Its jobs are meant to be evicted, and no room is made or kept there. */
    if (check->per_slot_type && check->run != check_values &&
        slot_kind(advice, daemon) == SLOT_BACKFILL)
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

void checks_run(struct advice *advice)
{
    for (size_t i = 0; i < advice->inputs->daemon_count; i++)
        check_daemon(advice, advice->inputs->daemons[i]);
    report_unseen(advice);
    if (advice->count > 0)
        qsort(advice->remarks, advice->count, sizeof *advice->remarks, by_level);
    check_methods(advice);
}
