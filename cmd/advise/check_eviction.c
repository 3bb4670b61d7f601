/* Whether drains evict jobs. */
#include "checks.h"

#include "reservation/clearing.h"
#include "sample.h"

#include <sys/param.h>

#define DEFAULT_VACATE (10 * MINUTE)
/* The least retirement time with which execute.conf lets one of our drains begin. */
#define PROTECTED_ABOVE 50000000

/* Retirement time also delays PREEMPT, so it is only for a drain, and for jobs that may stay. */
#define RETIREMENT_IN_DRAIN                                                                        \
    "ifThenElse(MY.Draining =?= true && MY.PREEMPT =!= true, \\\n    100000000, $(%s:0))"

static bool has_owners(struct advice *advice, const struct daemon *startd)
{
    const struct classad_expr *rank =
        parsed(advice, conf_get(startd->conf, startd->scope, knob_name(startd, KNOB_RANK)).text);
    return rank != NULL && mentions(rank, "*");
}

/* Returns for how long an ordinary job is safe from a drain, ours or not; -1 if unknown. */
static int64_t protection(struct advice *advice, const struct daemon *startd,
                          const struct classad_expr *retirement, bool ours)
{
    struct classad slot = sample_claim(advice, startd);
    const struct classad job = sample_job(advice, 1);
    classad_set(&slot, "Draining", "true");
    classad_set(&slot, "PREEMPT", "false");
    classad_set(&slot, "ElbowroomProtects",
                ours && !advice->inputs->settings->evict ? "true" : "false");
    const int64_t seconds = quantity_of(value_of(advice, retirement, &slot, &job), -1);
    const struct classad_expr *vacate =
        parsed(advice, conf_get(startd->conf, startd->scope, knob_name(startd, KNOB_VACATE)).text);
    const int64_t early = vacate == NULL
                              ? DEFAULT_VACATE
                              : quantity_of(value_of(advice, vacate, &slot, &job), DEFAULT_VACATE);
    return seconds < 0 ? -1 : MAX(seconds - early, 0);
}

static void report_evictions(struct advice *advice, const struct daemon *startd, int64_t safe)
{
    /* A long drain locks a machine's owners out, and a line is pasted on every node. */
    bool owners = has_owners(advice, startd);
    EACH_DAEMON (advice->inputs, other)
        owners |= other->role == ROLE_STARTD && has_owners(advice, other);
    const struct past_jobs *past = &advice->inputs->past;
    size_t longer = 0;
    for (size_t i = 0; i < past->count; i++)
        longer += past->items[i].seconds > safe;
    if (safe > 0 && longer == 0)
        return;
    struct remark said = {safe > 0 || owners || advice->inputs->settings->evict ? LEVEL_WARNING
                                                                                : LEVEL_ERROR,
                          .check = safe > 0 ? "retirement-short" : "drain-kills"};
    said.text = WORDS(
        advice, "Your own condor_defrag drains, and MAXJOBRETIREMENTTIME %s.%s",
        safe > 0 ? WORDS(advice,
                         "protects a job for its first %s, but %zu of the last %zu jobs ran longer",
                         format_duration(advice->arena, safe), longer, past->count)
                 : "is not above MachineMaxVacateTime. So each drain, even a graceful one, evicts "
                   "every job on its machine at once. \"No preemption\" does not prevent it",
        owners ? " On machines with a RANK, more retirement time would keep the owners waiting. "
                 "Use method = reserve instead."
               : "");
    if (!owners)
        said.fix =
            knob_line(advice, startd, KNOB_RETIREMENT,
                      WORDS(advice, RETIREMENT_IN_DRAIN, knob_name(startd, KNOB_RETIREMENT)));
    remark(advice, startd, said);
}

void check_retirement(struct advice *advice, const struct daemon *startd)
{
    if (has_owners(advice, startd))
        note_need(advice, startd, NEED_HARMLESS_DRAIN, "RANK is no constant");
    const struct classad_expr *expr = knob_expr(advice, startd, KNOB_RETIREMENT, "0");
    if (expr == NULL)
        return;
    int64_t safe = protection(advice, startd, expr, true);
    if (safe >= 0 && safe <= PROTECTED_ABOVE)
        note_need(advice, startd, NEED_HARMLESS_DRAIN,
                  "another line replaces the MAXJOBRETIREMENTTIME of execute.conf");
    /* elbowroom's own drains need no retirement time: execute.conf gives it, unless evict = yes. */
    const struct daemon *defrag = defrag_set_to_drain(advice);
    if (defrag == NULL)
        return;
    safe = protection(
        advice, startd, expr,
        starts_with(conf_get(defrag->conf, defrag->scope, "DEFRAG_NAME").text, DRAIN_REASON));
    if (safe < 0)
        not_checked(advice, startd, "MAXJOBRETIREMENTTIME depends on the job or on the moment.");
    else
        report_evictions(advice, startd, safe);
}
