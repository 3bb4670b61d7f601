/* The ways in which a running job can be put off its machine. */
#include "checks.h"

#include "sample.h"

#include <sys/param.h>

#define NO_PREEMPTION "recipes/no-preemption.conf"
#define AMPLE_RETIREMENT (14 * DAY)

static const char *retirement_fix(struct advice *advice, const struct daemon *startd,
                                  int64_t longest)
{
    const int64_t seconds = MAX(AMPLE_RETIREMENT, (longest / DAY + 2) * DAY);
    return WORDS(advice, "# This is %s. Make it longer than your longest job.\n%s",
                 format_duration(advice->arena, seconds),
                 knob_line(advice, startd, KNOB_RETIREMENT, WORDS(advice, "%" PRId64, seconds)));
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

static const char *no_protection(struct advice *advice, const struct daemon *startd,
                                 int64_t retirement, int64_t vacate)
{
    return WORDS(
        advice,
        "MAXJOBRETIREMENTTIME is %" PRId64
        "%s. A drain, even a graceful one, then evicts every job "
        "on its machine at once. %s: a drain heeds neither PREEMPT nor the negotiator's knobs.%s%s",
        retirement,
        retirement == 0
            ? ", which is also its value when nothing sets it"
            : WORDS(advice,
                    ", and eviction begins MachineMaxVacateTime (%" PRId64 " s) before that ends",
                    vacate),
        number_or(advice, startd, "PREEMPT", 0) == 0 ? "\"No preemption\" does not prevent it"
                                                     : "No other setting prevents it",
        jobs_without_retirement(advice, vacate),
        advice->inputs->settings->evict ? "" : " With evict = no, elbowroom will not drain there.");
}

void check_retirement(struct advice *advice, const struct daemon *startd)
{
    const struct inputs *inputs = advice->inputs;
    const struct classad_expr *expr = knob_expr(advice, startd, KNOB_RETIREMENT, "0");
    if (expr == NULL)
        return;
    const struct classad node = sample_node(advice, startd), job = sample_job(advice, 1);
    const int64_t retirement = quantity_of(value_of(advice, expr, &node, &job), -1);
    if (retirement < 0) {
        not_checked(advice, startd, "MAXJOBRETIREMENTTIME depends on the job or on the moment.");
        return;
    }
    const int64_t vacate = (int64_t)number_or(advice, startd, "MachineMaxVacateTime", 10 * MINUTE);
    const int64_t protection = retirement - MAX(vacate, 0);
    int64_t longest = 0;
    size_t outlasting = 0;
    for (size_t i = 0; i < inputs->past.count; i++) {
        longest = MAX(longest, inputs->past.items[i].seconds);
        outlasting += inputs->past.items[i].seconds > protection;
    }
    const bool accepted = inputs->settings->evict;
    note_need(advice, startd, NEED_RETIREMENT,
              protection > 0 || accepted ? NULL : "retirement time (see drain-kills)");
    struct remark said = {.level = LEVEL_WARNING,
                          .fix = retirement_fix(advice, startd, longest + MAX(vacate, 0)),
                          .snippet = NO_PREEMPTION};
    if (protection <= 0) {
        said.text = no_protection(advice, startd, retirement, vacate);
        if (!accepted &&
            (inputs->settings->method != METHOD_RESERVE || defrag_drains_by_itself(advice)))
            said.level = LEVEL_ERROR;
    } else if (outlasting > 0) {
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

void check_rank_preemption(struct advice *advice, const struct daemon *startd)
{
    const struct daemon *negotiator = inputs_first(advice->inputs, ROLE_NEGOTIATOR);
    const double considered = number_or(advice, negotiator, "NEGOTIATOR_CONSIDER_PREEMPTION", -1);
    const struct classad_expr *rank =
        considered == 0 ? NULL : knob_expr(advice, startd, KNOB_RANK, "0");
    const struct classad node = sample_node(advice, startd);
    if (rank == NULL || !reads_job(advice, rank, &node))
        return;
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
               .fix = knob_line(advice, startd, KNOB_RANK, "0"),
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
               .fix = knob_line(advice, negotiator, KNOB_PREEMPTION_REQUIREMENTS, "false"),
               .snippet = NO_PREEMPTION});
}
