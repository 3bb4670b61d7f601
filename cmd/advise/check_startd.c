/* Whom a startd lets in: under a reservation, just after a drain, and on a new dynamic slot. */
#include "checks.h"

#include "sample.h"

#define KEEP_RECIPE "recipes/keep-freed-cores.conf"
#define LONG_AGO (30 * DAY)

/* Returns the fewest cores with which a job gets into a slot that began `age` seconds ago. */
static int64_t least_admitted(struct advice *advice, const struct classad_expr *clause,
                              struct classad slot, int64_t age)
{
    struct classad then = {.arena = advice->arena, .base = &slot};
    const int64_t began = advice->inputs->pool.cycle.time - age;
    classad_set_integer(&then, "EnteredCurrentState", began);
    classad_set_integer(&then, "EnteredCurrentActivity", began);
    classad_set_integer(&then, "LastDrainStopTime", began);
    for (int64_t cpus = 1; cpus <= SAMPLE_CORES; cpus++) {
        const struct classad job = sample_job(advice, cpus);
        if (holds(advice, clause, &then, &job))
            return cpus;
    }
    return NEVER;
}

/* Neither finding has lines to paste: they would change what the site's START means. */
static void check_freed_cores(struct advice *advice, const struct daemon *startd,
                              const struct classad_expr *start, bool kept)
{
    const struct classad node = sample_node(advice, startd), claim = sample_claim(advice, startd);
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, start);
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *clause = clauses.items[i];
        const int64_t after_drain = least_admitted(advice, clause, node, 0);
        kept |= after_drain > 1 && after_drain != NEVER;
        if (mentions(clause, "EnteredCurrent*") &&
            least_admitted(advice, clause, node, LONG_AGO) == 1 &&
            least_admitted(advice, clause, claim, 0) > 1)
            remark(advice, startd,
                   (struct remark){LEVEL_ERROR, "start-shuts-out",
                                   WORDS(advice,
                                         "START has %s. But START is asked again on each new "
                                         "dynamic slot, whose state is then 0 s old, so no small "
                                         "job ever starts. Take the timer out. execute.conf or "
                                         "the recipe keeps freed cores without it.",
                                         quoted(advice, clause)),
                                   .snippet = KEEP_RECIPE});
    }
    if (!kept && defrag_set_to_drain(advice) != NULL)
        remark(advice, startd,
               (struct remark){LEVEL_WARNING,
                               .text =
                                   "A drain reserves nothing, and START admits a 1-core job the "
                                   "moment one ends. So small jobs can take the freed cores. "
                                   "Run cycles with execute.conf, or install the recipe.",
                               .snippet = KEEP_RECIPE});
}

/* Operand by operand: the lease's bound cannot be evaluated here, and would hide the others. */
static bool admits(struct advice *advice, const struct classad_expr *expr,
                   const struct classad *slot, const struct classad *job)
{
    expr = classad_unbracketed(expr);
    if (expr->kind != CLASSAD_OR && expr->kind != CLASSAD_AND)
        return holds(advice, expr, slot, job);
    size_t count = 0;
    for (size_t i = 0; i < expr->count; i++)
        count += admits(advice, expr->operands[i], slot, job);
    return expr->kind == CLASSAD_OR ? count > 0 : count == expr->count;
}

/* Returns whether START refuses the jobs that execute.conf tells it to. */
static bool obeys_elbowroom(struct advice *advice, const struct daemon *startd,
                            const struct classad_expr *start)
{
    if (!mentions(start, "ElbowroomRefuses")) /* it may do so through another attribute */
        return startd->machine != NULL && startd->machine->has_elbowroom &&
               !startd->machine->draining;
    const struct classad job = sample_job(advice, 1);
    struct classad refusing = sample_node(advice, startd);
    classad_set(&refusing, "ElbowroomRefuses", "true");
    classad_set_integer(&refusing, "ElbowroomLease", advice->inputs->pool.cycle.time + 1);
    return !admits(advice, start, &refusing, &job);
}

static void report_overwritten(struct advice *advice, const struct daemon *startd)
{
    /* An ad does not show which line did it. The slot type's own knob mends either. */
    const bool either = startd->from_ads && startd->slot_type > 0;
    const char *name = either ? WORDS(advice, "SLOT_TYPE_%d_START", startd->slot_type)
                              : knob_name(startd, KNOB_START);
    remark(advice, startd,
           (struct remark){
               LEVEL_ERROR, "clause-overwritten",
               WORDS(advice,
                     "execute.conf is installed, but a line that sets %s%s replaces its START. So "
                     "the slots ignore reservations.",
                     name, either ? " or START" : ""),
               .fix = macro_line(advice, startd, name,
                                 WORDS(advice, "($(%s:%s)) && $(ELBOWROOM_ADMITS)", name,
                                       either ? "$(START:true)" : "true")),
               .snippet = "execute.conf"});
}

void check_start(struct advice *advice, const struct daemon *startd)
{
    const struct classad_expr *start = knob_expr(advice, startd, KNOB_START, "true");
    if (start == NULL || slot_kind(advice, startd) == SLOT_STATIC)
        return;
    const bool installed = has_execute_conf(advice, startd);
    const bool obeys = obeys_elbowroom(advice, startd, start);
    if (installed && !obeys)
        report_overwritten(advice, startd);
    check_freed_cores(advice, startd, start, installed);
    note_need(advice, startd, NEED_CLAUSE,
              !installed ? "this release's execute.conf on the execute nodes"
              : obeys    ? NULL
                         : "execute.conf's clause in START (see clause-overwritten)");
}

void check_worklife(struct advice *advice, const struct daemon *startd)
{
    const struct classad_expr *expr = knob_expr(advice, startd, KNOB_CLAIM_WORKLIFE, "-1");
    if (expr == NULL || !has_execute_conf(advice, startd))
        return;
    struct classad slot = sample_claim(advice, startd);
    const struct classad job = sample_job(advice, 1);
    classad_set(&slot, "ElbowroomClosesClaim", "true");
    int64_t worklife = 1;
    if (classad_as_integer(value_of(advice, expr, &slot, &job), &worklife) && worklife == 0)
        return;
    if (worklife < 0)
        note_need(advice, startd, NEED_CLOSING_CLAIMS,
                  "the CLAIM_WORKLIFE of execute.conf (see worklife-overwritten)");
    const char *mended =
        WORDS(advice, "ifThenElse(MY.ElbowroomClosesClaim =?= true, 0, $(%s:undefined))",
              knob_name(startd, KNOB_CLAIM_WORKLIFE));
    remark(advice, startd,
           (struct remark){LEVEL_WARNING,
                           .text = "execute.conf is installed, but another line replaces its "
                                   "CLAIM_WORKLIFE. So on a reserved machine, claims pass from one "
                                   "small job to the next, and the room comes late.",
                           .fix = knob_line(advice, startd, KNOB_CLAIM_WORKLIFE, mended),
                           .snippet = "execute.conf"});
}
