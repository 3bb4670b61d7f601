#include "checks.h"

#include <stdlib.h>
#include <string.h>

#define NOT_SHOWN KNOB_COUNT

static const struct check {
    const char *name;
    void (*run)(struct advice *advice, const struct daemon *daemon);
    enum role role;
    enum knob shown; /* if a machine's ad shows enough, the knob that it turns on */
} checks[] = {
    {"misspelt-knob", check_spelling, ROLE_HOST, NOT_SHOWN},
    {"bad-value", check_values, ROLE_DEFRAG, NOT_SHOWN},
    {"bad-value", check_values, ROLE_NEGOTIATOR, NOT_SHOWN},
    {"bad-value", check_values, ROLE_STARTD, NOT_SHOWN},
    {"drain-rate", check_rate, ROLE_DEFRAG, NOT_SHOWN},
    {"drain-schedule", check_schedule, ROLE_DEFRAG, NOT_SHOWN},
    {"defrag-steering", check_steering, ROLE_DEFRAG, NOT_SHOWN},
    {"whole-machine", check_whole_machine, ROLE_DEFRAG, NOT_SHOWN},
    {"priority-preemption", check_priority_preemption, ROLE_NEGOTIATOR, NOT_SHOWN},
    {"breadth-first", check_packing, ROLE_NEGOTIATOR, NOT_SHOWN},
    {"drain-kills", check_retirement, ROLE_STARTD, KNOB_RETIREMENT},
    {"rank-preemption", check_rank_preemption, ROLE_STARTD, KNOB_RANK},
    {"freed-cores", check_start, ROLE_STARTD, KNOB_START},
    {"runtime-limit", check_runtime_limit, ROLE_STARTD, NOT_SHOWN},
    {"claim-worklife", check_claims, ROLE_STARTD, NOT_SHOWN},
    {"static-slots", check_slot_types, ROLE_STARTD, NOT_SHOWN},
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

static void report_unseen(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    for (size_t i = 0; i < inputs->failure_count; i++)
        say_unseen(advice, "no-answer", inputs->failures[i]);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (inputs_first(inputs, role) == NULL)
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

void checks_run(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        advice->check = check->name;
        for (size_t i = 0; i < inputs->daemon_count; i++) {
            const struct daemon *daemon = &inputs->daemons[i];
            if (daemon->role == check->role &&
                (check->shown == NOT_SHOWN ? !daemon->from_ads
                                           : !leaves_to_ads(inputs, daemon, check->shown)))
                check->run(advice, daemon);
        }
    }
    check_static_machines(advice);
    report_unseen(advice);
    if (advice->count > 0)
        qsort(advice->remarks, advice->count, sizeof *advice->remarks, by_level);
    check_methods(advice);
}
