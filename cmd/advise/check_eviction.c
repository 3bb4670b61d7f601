/* The ways in which a running job can be put off its machine. */
#include "checks.h"

#include "reservation/clearing.h"
#include "sample.h"

#include <sys/param.h>

#define NO_PREEMPTION "recipes/no-preemption.conf"
#define DEFAULT_VACATE (10 * MINUTE)
/* The retirement time that execute.conf gives during our drains, and the least that it accepts. */
#define PROTECTING 100000000
#define PROTECTED_ABOVE 50000000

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

/* Only in a drain: at other times, retirement time keeps the machine's owners waiting. */
static const char *retirement_fix(struct advice *advice, const struct daemon *startd)
{
    return WORDS(advice, "# During a drain, jobs may finish, unless PREEMPT wants them gone.\n%s",
                 knob_line(advice, startd, KNOB_RETIREMENT,
                           WORDS(advice,
                                 "ifThenElse(MY.Draining =?= true && MY.PREEMPT =!= true, \\\n"
                                 "    %d, $(%s:0))",
                                 PROTECTING, knob_name(startd, KNOB_RETIREMENT))));
}

/* `defrag` drains by the site's own settings. If it is NULL, the drains are those of evict = yes.
 */
static void report_evictions(struct advice *advice, const struct daemon *startd,
                             const struct daemon *defrag, int64_t safe)
{
    const struct past_jobs *past = &advice->inputs->past;
    size_t longer = 0;
    for (size_t i = 0; i < past->count; i++)
        longer += past->items[i].seconds > safe;
    const char *drains = defrag != NULL ? "condor_defrag drains by the site's own settings"
                                        : "elbowroom drains with evict = yes";
    struct remark said = {LEVEL_WARNING,
                          .fix = defrag != NULL ? retirement_fix(advice, startd) : NULL};
    if (safe == 0) {
        said.level = advice->inputs->settings->evict ? LEVEL_WARNING : LEVEL_ERROR;
        said.text = WORDS(advice,
                          "%s, and MAXJOBRETIREMENTTIME is not above MachineMaxVacateTime. So each "
                          "drain, even a graceful one, evicts every job on its machine at once. "
                          "\"No preemption\" does not prevent it.",
                          drains);
    } else if (longer > 0) {
        said.check = "retirement-short";
        said.text = WORDS(advice,
                          "%s. MAXJOBRETIREMENTTIME protects a job from that for its first %s, but "
                          "%zu of the last %zu jobs ran longer.",
                          drains, format_duration(advice->arena, safe), longer, past->count);
    }
    if (said.text != NULL)
        remark(advice, startd, said);
}

void check_retirement(struct advice *advice, const struct daemon *startd)
{
    const struct settings *settings = advice->inputs->settings;
    const struct classad_expr *expr = knob_expr(advice, startd, KNOB_RETIREMENT, "0");
    if (expr == NULL)
        return;
    int64_t safe = protection(advice, startd, expr, true);
    if (safe >= 0 && safe <= PROTECTED_ABOVE)
        note_need(advice, startd, NEED_HARMLESS_DRAIN,
                  "another line replaces the MAXJOBRETIREMENTTIME of execute.conf");
    const struct daemon *defrag = defrag_set_to_drain(advice);
    if (defrag != NULL)
        safe = protection(
            advice, startd, expr,
            starts_with(conf_get(defrag->conf, defrag->scope, "DEFRAG_NAME").text, DRAIN_REASON));
    else if (!settings->evict || settings->method == METHOD_RESERVE)
        return;
    if (safe < 0)
        not_checked(advice, startd, "MAXJOBRETIREMENTTIME depends on the job or on the moment.");
    else
        report_evictions(advice, startd, defrag, safe);
}

/* It leaves RANK to choose among jobs for a free slot. */
static const char *no_preemption_fix(struct advice *advice, const struct daemon *negotiator)
{
    return WORDS(advice, "# Unless you mean jobs to be preempted, by RANK or by user priority:\n%s",
                 knob_line(advice, negotiator, KNOB_CONSIDER_PREEMPTION, "false"));
}

void check_rank_preemption(struct advice *advice, const struct daemon *startd)
{
    const struct daemon *negotiator = inputs_first(advice->inputs, ROLE_NEGOTIATOR);
    const double considered = number_or(advice, negotiator, "NEGOTIATOR_CONSIDER_PREEMPTION", -1);
    const struct classad_expr *rank = knob_expr(advice, startd, KNOB_RANK, "0");
    const struct classad slot = sample_claim(advice, startd);
    if (rank != NULL && mentions(rank, "*"))
        note_need(advice, startd, NEED_HARMLESS_DRAIN,
                  "RANK is no constant, and a drain would lock the machine's owners out");
    if (rank == NULL || considered == 0 || !reads_job(advice, rank, &slot))
        return;
    if (negotiator == NULL && number_or(advice, startd, "NEGOTIATOR_CONSIDER_PREEMPTION", 1) == 0) {
        not_checked(advice, startd,
                    "RANK preempts jobs, unless NEGOTIATOR_CONSIDER_PREEMPTION is false on the "
                    "central manager too.");
        return;
    }
    const struct daemon any_negotiator = {.conf = startd->conf};
    remark(advice, startd,
           (struct remark){
               .level = LEVEL_WARNING,
               .text = WORDS(advice,
                             "RANK is %s. A job that it ranks higher takes the slot of a running "
                             "one when that one's retirement time is over, whatever PREEMPT and "
                             "PREEMPTION_REQUIREMENTS say%s.",
                             quoted(advice, rank),
                             considered < 0 ? ", unless NEGOTIATOR_CONSIDER_PREEMPTION, which was "
                                              "not seen, is false"
                                            : ""),
               .fix = no_preemption_fix(advice, negotiator != NULL ? negotiator : &any_negotiator),
               .paste_on = roles[ROLE_NEGOTIATOR].host,
               .snippet = NO_PREEMPTION});
}

void check_priority_preemption(struct advice *advice, const struct daemon *negotiator)
{
    double considered = 0;
    if (!knob_number(advice, negotiator, KNOB_CONSIDER_PREEMPTION, &considered) || considered == 0)
        return;
    const struct classad_expr *expr =
        knob_expr(advice, negotiator, KNOB_PREEMPTION_REQUIREMENTS, "false");
    if (expr == NULL)
        return;
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, expr);
    for (size_t i = 0; i < clauses.count; i++) {
        if (!mentions(clauses.items[i], "*") && !holds(advice, clauses.items[i], NULL, NULL))
            return;
    }
    remark(advice, negotiator,
           (struct remark){
               .level = LEVEL_WARNING,
               .text = WORDS(advice,
                             "PREEMPTION_REQUIREMENTS is %s, and NEGOTIATOR_CONSIDER_PREEMPTION is "
                             "true. A user with a better priority can take the slot of a running "
                             "job when its retirement time is over, whatever PREEMPT says.",
                             quoted(advice, expr)),
               .fix = no_preemption_fix(advice, negotiator),
               .snippet = NO_PREEMPTION});
}
