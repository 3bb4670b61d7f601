/* CLAIM_WORKLIFE: short claims leave cores idle between them, and long ones keep wide jobs out. */
#include "checks.h"

#include "rewrite.h"
#include "sample.h"

#define CYCLES_IDLE_PER_CLAIM 0.75
#define DEFAULT_WORKLIFE 1200
#define LOSS_WORTH_SAVING 0.01
#define WAIT_WORTH_SAVING HOUR
#define CLOSES "ElbowroomClosesClaim"
#define CLAIMS_TRIED 2000
#define MANY_JOBS 50 /* past this many to a claim, it outlasts its limit by a job's remainder */

static const struct past_job assumed[] = {
    {.seconds = 2 * MINUTE},  {.seconds = 5 * MINUTE}, {.seconds = 10 * MINUTE},
    {.seconds = 20 * MINUTE}, {.seconds = HOUR},
};

struct cost {
    double loss; /* the share of core-time that is idle between claims */
    double wait; /* from a random moment until a core's claim ends */
};

/* A claim takes new jobs until it is `worklife` old. The jobs are tried in turn. */
static struct cost cost_of(const struct past_job *jobs, size_t count, double worklife, double idle)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (double)jobs[i].seconds;
        squares += (double)jobs[i].seconds * (double)jobs[i].seconds;
    }
    if (worklife > MANY_JOBS * sum / (double)count) {
        const double length = worklife + squares / sum / 2;
        return (struct cost){idle / (length + idle), length / 2};
    }
    size_t claims = 0;
    sum = squares = 0;
    for (size_t next = 0; claims < CLAIMS_TRIED || next < count; claims++) {
        double length = 0;
        do
            length += (double)jobs[next++ % count].seconds;
        while (length < worklife);
        sum += length;
        squares += length * length;
    }
    return (struct cost){idle / (sum / (double)claims + idle), squares / sum / 2};
}

static const char *cost_text(struct advice *advice, int64_t worklife, struct cost cost)
{
    return WORDS(advice, "%" PRId64 " costs %.1f%% of throughput and a wait of %s", worklife,
                 100 * cost.loss, format_duration(advice->arena, (int64_t)cost.wait));
}

static bool is_overwritten(struct advice *advice, const struct daemon *startd,
                           const struct classad_expr *expr)
{
    struct classad slot = sample_claim(advice, startd);
    const struct classad job = sample_job(advice, 1);
    int64_t worklife = 0;
    classad_set(&slot, CLOSES, "true");
    return has_execute_conf(advice, startd) &&
           !(classad_as_integer(value_of(advice, expr, &slot, &job), &worklife) && worklife == 0);
}

static const char *closing(struct advice *advice, const char *worklife)
{
    return WORDS(advice, "ifThenElse(MY." CLOSES " =?= true, 0, %s)", worklife);
}

static void report_overwritten(struct advice *advice, const struct daemon *startd,
                               const struct classad_expr *expr)
{
    remark(
        advice, startd,
        (struct remark){LEVEL_WARNING, "worklife-overwritten",
                        "execute.conf is installed, but another line replaces its "
                        "CLAIM_WORKLIFE. So on a reserved machine, each claim passes from one "
                        "small job to the next until its worklife ends, and the room comes late.",
                        .fix = knob_line(advice, startd, KNOB_CLAIM_WORKLIFE,
                                         closing(advice, classad_unparse(advice->arena, expr))),
                        .snippet = "execute.conf"});
}

void check_claims(struct advice *advice, const struct daemon *startd)
{
    int64_t worklife = 0;
    const struct classad_expr *expr = knob_expr(advice, startd, KNOB_CLAIM_WORKLIFE, "-1");
    if (expr == NULL)
        return;
    const struct classad slot = sample_claim(advice, startd), job = sample_job(advice, 1);
    const bool overwritten = is_overwritten(advice, startd, expr);
    if (!classad_as_integer(value_of(advice, expr, &slot, &job), &worklife)) {
        if (overwritten)
            report_overwritten(advice, startd, expr);
        not_checked(advice, startd, "CLAIM_WORKLIFE depends on the job or on the moment.");
        return;
    }
    worklife = worklife > QUANTITY_MAX ? -1 : worklife;
    if (overwritten && worklife < 0)
        note_need(advice, startd, NEED_CLOSING_CLAIMS,
                  "the CLAIM_WORKLIFE of execute.conf (see claim-worklife)");
    const struct past_jobs *past = &advice->inputs->past;
    const struct past_job *jobs = past->count > 0 ? past->items : assumed;
    const size_t count = past->count > 0 ? past->count : COUNT_OF(assumed);
    const double idle = CYCLES_IDLE_PER_CLAIM * (double)negotiation_interval(advice);
    const struct cost now = cost_of(jobs, count, (double)worklife, idle);
    const struct cost by_default = cost_of(jobs, count, DEFAULT_WORKLIFE, idle);
    const bool too_long = worklife < 0 || now.wait > by_default.wait + WAIT_WORTH_SAVING;
    const bool too_short = !too_long && now.loss > by_default.loss + LOSS_WORTH_SAVING;

    struct text text = {.arena = advice->arena};
    if (too_long || too_short)
        text_printf(&text, "CLAIM_WORKLIFE is too %s. ", too_long ? "long" : "short");
    text_printf(&text,
                "Between claims a core idles for about %g s (%g of a negotiation cycle), which "
                "costs throughput. During a claim no wide job can have the core, which costs that "
                "job a wait. For %s, on average: CLAIM_WORKLIFE = %s",
                idle, CYCLES_IDLE_PER_CLAIM,
                past->count > 0
                    ? WORDS(advice, "the last %zu job%s", count, plural((long long)count))
                    : "jobs assumed to run 2, 5, 10, 20 and 60 minutes (no history was seen)",
                worklife < 0 ? "-1 costs no throughput, but a wait as long as the small jobs last"
                             : cost_text(advice, worklife, now));
    if (worklife != 0)
        text_printf(&text, "; %s", cost_text(advice, 0, cost_of(jobs, count, 0, idle)));
    if (worklife != DEFAULT_WORKLIFE)
        text_printf(&text, "; %s", cost_text(advice, DEFAULT_WORKLIFE, by_default));
    text_add(&text, overwritten ? ". This line replaces that of execute.conf, so a reservation "
                                  "waits as long."
                                : ". A drain or a reservation ends a claim with its job, whatever "
                                  "the value.");
    struct remark said = {.level = LEVEL_INFO, .text = text_string(&text)};
    if (too_long || too_short) {
        said.level = LEVEL_WARNING;
        const char *usual = with_usual_value(advice, expr, &slot, &job, DEFAULT_WORKLIFE);
        said.fix =
            knob_line(advice, startd, KNOB_CLAIM_WORKLIFE,
                      has_execute_conf(advice, startd) && (overwritten || !mentions(expr, CLOSES))
                          ? closing(advice, usual)
                          : usual);
    } else if (overwritten) {
        report_overwritten(advice, startd, expr);
    }
    remark(advice, startd, said);
}
