#include "knobs.h"

#include "base/error.h"

#include <stddef.h>
#include <strings.h>

const struct role_words roles[ROLE_HOST + 1] = {
    [ROLE_DEFRAG] = {"DEFRAG", "condor_defrag", "the host of condor_defrag"},
    [ROLE_NEGOTIATOR] = {"NEGOTIATOR", "condor_negotiator", "the central manager"},
    [ROLE_STARTD] = {"STARTD", "condor_startd", "the execute nodes"},
    [ROLE_SCHEDD] = {"SCHEDD", "condor_schedd", "the access points"},
    [ROLE_HOST] = {NULL, NULL, "that host"},
};

#define DEFRAG(name, kind, by_default)                                                             \
    {                                                                                              \
        name, ROLE_DEFRAG, KNOB_IS_##kind, by_default, NULL                                        \
    }
#define NEGOTIATOR(name, kind, by_default)                                                         \
    {                                                                                              \
        name, ROLE_NEGOTIATOR, KNOB_IS_##kind, by_default, NULL                                    \
    }
#define STARTD(name, kind, by_default, shown)                                                      \
    {                                                                                              \
        name, ROLE_STARTD, KNOB_IS_##kind, by_default, shown                                       \
    }

/* The defaults are those of HTCondor 23, spelled as its dump spells them. */
const struct knob_type knob_types[KNOB_COUNT] = {
    [KNOB_DEFRAG_NAME] = DEFRAG("DEFRAG_NAME", TEXT, ""),
    [KNOB_DEFRAG_INTERVAL] = DEFRAG("DEFRAG_INTERVAL", NUMBER, "600"),
    [KNOB_DEFRAG_RATE] = DEFRAG("DEFRAG_DRAINING_MACHINES_PER_HOUR", NUMBER, "0"),
    [KNOB_DEFRAG_SCHEDULE] = DEFRAG("DEFRAG_DRAINING_SCHEDULE", TEXT, "graceful"),
    [KNOB_DEFRAG_MAX_DRAINING] = DEFRAG("DEFRAG_MAX_CONCURRENT_DRAINING", NUMBER, "-1"),
    [KNOB_DEFRAG_MAX_WHOLE] = DEFRAG("DEFRAG_MAX_WHOLE_MACHINES", NUMBER, "-1"),
    [KNOB_DEFRAG_WHOLE] = DEFRAG("DEFRAG_WHOLE_MACHINE_EXPR", EXPRESSION, "Cpus == TotalSlotCpus"),
    [KNOB_DEFRAG_REQUIREMENTS] = DEFRAG("DEFRAG_REQUIREMENTS", EXPRESSION, ""),
    [KNOB_DEFRAG_START] = DEFRAG("DEFRAG_DRAINING_START_EXPR", EXPRESSION, "FALSE"),
    [KNOB_DEPTH_FIRST] = NEGOTIATOR("NEGOTIATOR_DEPTH_FIRST", NUMBER, "false"),
    [KNOB_PRE_JOB_RANK] = NEGOTIATOR("NEGOTIATOR_PRE_JOB_RANK", EXPRESSION,
                                     "(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= "
                                     "UNDEFINED)) - (100000 * Cpus) - Memory"),
    [KNOB_POST_JOB_RANK] =
        NEGOTIATOR("NEGOTIATOR_POST_JOB_RANK", EXPRESSION,
                   "(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) "
                   "- SlotID - 1.0e10*(Offline=?=True))"),
    [KNOB_START] = STARTD("START", EXPRESSION, "True", "Start"),
    [KNOB_RANK] = STARTD("RANK", EXPRESSION, "", "Rank"),
    [KNOB_RETIREMENT] = STARTD("MAXJOBRETIREMENTTIME", EXPRESSION, "", "MaxJobRetirementTime"),
    [KNOB_VACATE] =
        STARTD("MachineMaxVacateTime", EXPRESSION, "$(MaxVacateTime)", "MachineMaxVacateTime"),
    [KNOB_CLAIM_WORKLIFE] = STARTD("CLAIM_WORKLIFE", EXPRESSION, "1200", NULL),
    [KNOB_NUM_SLOTS] = STARTD("NUM_SLOTS", TEXT, "", NULL),
    [KNOB_HAS_ELBOWROOM] = STARTD("HasElbowroom", NUMBER, "", "HasElbowroom"),
    [KNOB_UPLOADS_PER_USER] = {"MAX_CONCURRENT_UPLOADS_PER_USER", ROLE_SCHEDD, KNOB_IS_NUMBER,
                               "$(MAX_CONCURRENT_UPLOADS:100)/5", NULL}, /* from 25.11 */
};

static const struct {
    const char *name, *value;
} macros[] = {
    {"MINUTE", "60"},
    {"HOUR", "3600"},
    {"DOLLAR", "$"},
    {"MaxVacateTime", "10 * $(MINUTE)"},
    {"MaxSuspendTime", "10 * $(MINUTE)"},
    {"StartIdleTime", "15 * $(MINUTE)"},
    {"ActivityTimer", "(time() - EnteredCurrentActivity)"},
    {"StateTimer", "(time() - EnteredCurrentState)"},
    {"UPDATE_INTERVAL", "300"},
    {"NEGOTIATOR_INTERVAL", "60"},
    {"PREEMPT", "False"},
    {"DAEMON_LIST", "$(" EARLIER_DAEMONS ")"},
    {EARLIER_DAEMONS, "MASTER"},
    {"STARTD_ATTRS", ""},
    {"ENABLE_RUNTIME_CONFIG", "false"},
    {"DEFRAG", "condor_defrag"},
    {"NEGOTIATOR", "condor_negotiator"},
    {"STARTD", "condor_startd"},
};

const char *default_value(const char *name)
{
    for (size_t i = 0; i < KNOB_COUNT; i++) {
        if (strcasecmp(name, knob_types[i].name) == 0)
            return knob_types[i].by_default;
    }
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        if (strcasecmp(name, macros[i].name) == 0)
            return macros[i].value;
    }
    return NULL;
}
