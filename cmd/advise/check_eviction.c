/* The ways in which a running job can be put off its machine. */
#include "checks.h"

#include "rewrite.h"
#include "sample.h"

#include <sys/param.h>

#define NO_PREEMPTION "recipes/no-preemption.conf"
#define AMPLE_RETIREMENT (14 * DAY)
#define DEFAULT_VACATE (10 * MINUTE)

/* Returns NULL if it is not known. A file of a few lines may leave it to another. */
static const struct classad_expr *known_preempt(struct advice *advice, const struct daemon *startd)
{
    const char *name = knob_name(startd, KNOB_PREEMPT);
    const struct expansion value = conf_get(startd->conf, startd->scope, name);
    if (value.why_unknown != NULL || value.why_uncertain != NULL ||
        (startd->fragment && conf_find(startd->conf, startd->scope, name) == NULL))
        return NULL;
    return parsed(advice, is_blank(value.text) ? "false" : value.text);
}

bool may_preempt(struct advice *advice, const struct daemon *startd)
{
    const struct classad_expr *preempt = known_preempt(advice, startd);
    return preempt == NULL || mentions(preempt, "*") || holds(advice, preempt, NULL, NULL);
}

/* Returns the age at which PREEMPT ends a job that does nothing wrong, or else `most`. */
static int64_t run_time_limit(struct advice *advice, const struct daemon *startd,
                              int64_t retirement, int64_t most)
{
    const struct classad_expr *preempt = known_preempt(advice, startd);
    const struct classad job = sample_job(advice, 1);
    int64_t low = preempt != NULL && may_preempt(advice, startd) ? 0 : most, high = most;
    while (low < high) {
        const int64_t age = low + (high - low) / 2;
        struct classad slot = sample_claim(advice, startd, age + 1);
        classad_set_integer(&slot, "MaxJobRetirementTime", retirement);
        if (holds(advice, preempt, &slot, &job))
            high = age;
        else
            low = age + 1;
    }
    return low;
}

/* PREEMPT waits for retirement time too, so the jobs that it picks keep the time that they have. */
static const char *retirement_fix(struct advice *advice, const struct daemon *startd,
                                  const char *value)
{
    const char *name = knob_name(startd, KNOB_RETIREMENT);
    /* One line serves the startds that were asked and those that were not, which come last. */
    const struct inputs *inputs = advice->inputs;
    const bool unseen = startd->ad != NULL && inputs->daemons[inputs->daemon_count - 1].from_ads;
    if (!unseen && !may_preempt(advice, startd))
        return knob_line(advice, startd, KNOB_RETIREMENT, value);
    /* The macro would make a circle if PREEMPT is written in terms of this knob. */
    const char *preempt = unseen || conf_uses(startd->conf, name)
                              ? "MY.PREEMPT"
                              : WORDS(advice, "($(%s:false))", knob_name(startd, KNOB_PREEMPT));
    return WORDS(
        advice, "# It does not put off PREEMPT, or a limit set with `use POLICY`.\n%s",
        knob_line(advice, startd, KNOB_RETIREMENT,
                  WORDS(advice, "ifThenElse(%s =?= true, $(%s:0), %s)", preempt, name, value)));
}

static const char *jobs_without_retirement(struct advice *advice, int64_t vacate)
{
    const struct pool *pool = &advice->inputs->pool;
    size_t jobs = 0;
    double seconds = 0;
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        for (size_t j = 0; j < machine->job_count; j++) {
            const struct job *job = &machine->jobs[j];
            if (job->retirement > vacate)
                continue;
            jobs++;
            if (job->started > 0)
                seconds +=
                    (double)job->shape.cpus * (double)MAX(pool->cycle.time - job->started, 0);
        }
    }
    if (jobs == 0)
        return "";
    return WORDS(advice, " In the pool, %zu running %s no retirement time left%s.", jobs,
                 jobs == 1 ? "job has" : "jobs have",
                 seconds < HOUR ? ""
                                : WORDS(advice, ", and %.0f core-hours to lose", seconds / HOUR));
}

static const char *no_protection(struct advice *advice, int64_t retirement, int64_t vacate)
{
    return WORDS(
        advice,
        "MAXJOBRETIREMENTTIME is %" PRId64
        "%s. A drain, even a graceful one, then evicts every job "
        "on its machine at once. \"No preemption\" does not prevent it: a drain heeds neither "
        "PREEMPT nor the negotiator's knobs.%s%s",
        retirement,
        retirement == 0
            ? ", which is also its value when nothing sets it"
            : WORDS(advice,
                    ", and eviction begins MachineMaxVacateTime (%" PRId64 " s) before that ends",
                    vacate),

        jobs_without_retirement(advice, vacate),
        advice->inputs->settings->evict ? "" : " With evict = no, elbowroom will not drain there.");
}

void check_retirement(struct advice *advice, const struct daemon *startd)
{
    const struct inputs *inputs = advice->inputs;
    const struct classad_expr *expr = knob_expr(advice, startd, KNOB_RETIREMENT, "0");
    if (expr == NULL)
        return;
    const struct classad slot = sample_claim(advice, startd, 0), job = sample_job(advice, 1);
    const int64_t retirement = quantity_of(value_of(advice, expr, &slot, &job), -1);
    if (retirement < 0) {
        not_checked(advice, startd, "MAXJOBRETIREMENTTIME depends on the job or on the moment.");
        return;
    }
    const struct expansion vacate_text =
        conf_get(startd->conf, startd->scope, knob_name(startd, KNOB_VACATE));
    const struct classad_expr *vacate_expr =
        vacate_text.why_unknown == NULL ? parsed(advice, vacate_text.text) : NULL;
    const int64_t vacate =
        vacate_expr == NULL
            ? DEFAULT_VACATE
            : quantity_of(value_of(advice, vacate_expr, &slot, &job), DEFAULT_VACATE);
    const int64_t protection = retirement - vacate;
    int64_t longest = 0;
    size_t outlasting = 0;
    for (size_t i = 0; i < inputs->past.count; i++) {
        longest = MAX(longest, inputs->past.items[i].seconds);
        outlasting += inputs->past.items[i].seconds > protection;
    }
    const bool accepted = inputs->settings->evict;
    note_need(advice, startd, NEED_RETIREMENT,
              protection > 0 || accepted ? NULL : "retirement time (see drain-kills)");
    const int64_t ample = MAX(AMPLE_RETIREMENT, ((longest + vacate) / DAY + 2) * DAY);
    const int64_t seconds = run_time_limit(advice, startd, retirement, ample);
    struct remark said = {.level = LEVEL_WARNING, .snippet = NO_PREEMPTION};
    if (seconds > vacate)
        said.fix = WORDS(
            advice, "# This is %s%s.\n%s", format_duration(advice->arena, seconds),
            seconds < ample ? ", after which PREEMPT ends a job"
                            : ". Make it longer than your longest job",
            retirement_fix(advice, startd, with_usual_value(advice, expr, &slot, &job, seconds)));
    if (protection <= 0) {
        said.text = no_protection(advice, retirement, vacate);
        if (!accepted &&
            (inputs->settings->method != METHOD_RESERVE || defrag_drains_by_itself(advice)))
            said.level = LEVEL_ERROR;
    } else if (outlasting > 0 && seconds > retirement) {
        said.check = "retirement-short";
        said.text = WORDS(advice,
                          "MAXJOBRETIREMENTTIME protects a job from a drain for its first %s, but "
                          "%zu of the last %zu jobs ran longer, one for %s.",
                          format_duration(advice->arena, protection), outlasting,
                          inputs->past.count, format_duration(advice->arena, longest));
    }
    if (said.text != NULL)
        remark(advice, startd, said);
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
    const struct classad_expr *rank =
        considered == 0 ? NULL : knob_expr(advice, startd, KNOB_RANK, "0");
    const struct classad slot = sample_claim(advice, startd, 0);
    if (rank == NULL || !reads_job(advice, rank, &slot))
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
