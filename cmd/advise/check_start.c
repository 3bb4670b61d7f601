/* Whom START lets in: just after a drain, on a new dynamic slot, and under a reservation. */
#include "checks.h"

#include "rewrite.h"
#include "sample.h"

#define KEEP_RECIPE "recipes/keep-freed-cores.conf"
#define USUAL_WIDE 8
#define LONG_AGO (30 * DAY)

/* A partitionable slot `age` seconds after a drain, or a dynamic slot of that age. */
static struct classad slot_at(struct advice *advice, const struct classad *node, int64_t age,
                              bool dynamic)
{
    const int64_t now = advice->inputs->pool.cycle.time;
    struct classad slot = {.arena = advice->arena, .base = node};
    classad_set_integer(&slot, "EnteredCurrentState", now - age);
    classad_set_integer(&slot, "EnteredCurrentActivity", now - age);
    classad_set_integer(&slot, "LastDrainStopTime", now - (dynamic ? LONG_AGO : age));
    if (dynamic) {
        classad_hide(&slot, "PartitionableSlot");
        classad_set(&slot, "DynamicSlot", "true");
        classad_set(&slot, "SlotType", "\"Dynamic\"");
    }
    return slot;
}

/* Returns the fewest cores with which a job is admitted to the slot, or NEVER. */
static int64_t least_admitted(struct advice *advice, const struct classad_expr *clause,
                              struct classad slot)
{
    for (int64_t cpus = 1; cpus <= WIDEST_TRIED; cpus += cpus < 64 ? 1 : 32) {
        const struct classad job = sample_job(advice, cpus);
        if (holds(advice, clause, &slot, &job))
            return cpus;
    }
    return NEVER;
}

/* The clause of keep-freed-cores.conf. */
static const char *keeping_clause(struct advice *advice, int64_t cpus)
{
    return WORDS(advice,
                 "(MY.PartitionableSlot =!= true || \\\n"
                 "    (MY.HasElbowroom && time() < MY.ElbowroomLease) =?= true || \\\n"
                 "    time() >= (MY.LastDrainStopTime ?: 0) + %" PRId64
                 " || TARGET.RequestCpus >= %" PRId64 ")",
                 3 * negotiation_interval(advice) + 30, cpus);
}

static void report_shut_out(struct advice *advice, const struct daemon *startd,
                            struct classad_clauses clauses, size_t faulty, int64_t cpus)
{
    struct text rest = {.arena = advice->arena};
    /* With its timer run out, the clause may still hold a condition of the site's. */
    struct classad long_ago = {.arena = advice->arena};
    classad_set_integer(&long_ago, "EnteredCurrentState", 0);
    classad_set_integer(&long_ago, "EnteredCurrentActivity", 0);
    const struct classad_expr *timeless =
        with_constants(advice, clauses.items[faulty], "EnteredCurrent*", &long_ago);
    const bool has_more = timeless != clauses.items[faulty] && !holds(advice, timeless, NULL, NULL);
    for (size_t i = 0; i < clauses.count; i++) {
        if (i != faulty || has_more)
            add_clause(&rest, i == faulty ? timeless : clauses.items[i]);
    }
    text_printf(&rest, "%s%s", rest.length > 0 ? " && \\\n    " : "",
                keeping_clause(advice, cpus == NEVER ? USUAL_WIDE : cpus));
    remark(advice, startd,
           (struct remark){
               LEVEL_ERROR, "start-shuts-out",
               WORDS(advice,
                     "START has %s, which is meant to keep freed cores for a while. "
                     "But START is asked again on each new dynamic slot, whose state is then 0 s "
                     "old, so no job%s ever starts.",
                     quoted(advice, clauses.items[faulty]),
                     cpus == NEVER ? "" : WORDS(advice, " of fewer than %" PRId64 " cores", cpus)),
               .fix = knob_line(advice, startd, KNOB_START, text_string(&rest)),
               .snippet = KEEP_RECIPE});
}

static void report_retaken(struct advice *advice, const struct daemon *startd)
{
    const int64_t widest = advice->inputs->widest;
    const int64_t cpus = widest > 1 && widest < USUAL_WIDE ? widest : USUAL_WIDE;
    remark(
        advice, startd,
        (struct remark){
            .level = LEVEL_WARNING,
            .text = WORDS(
                advice,
                "A drain reserves nothing, and START admits a 1-core job the moment "
                "one ends. Unless the wide job's owner has the best priority, small "
                "jobs take the freed cores at the next negotiation cycle, within "
                "%" PRId64
                " s, and the drain was for nothing. Run cycles with this release's execute.conf, "
                "or keep the cores for three cycles with these lines.",
                negotiation_interval(advice)),
            .fix = knob_line(advice, startd, KNOB_START,
                             WORDS(advice, "($(%s:true)) && \\\n    %s",
                                   knob_name(startd, KNOB_START), keeping_clause(advice, cpus))),
            .snippet = KEEP_RECIPE});
}

/* `unexplained`: the slot's ad shows it, but not which line did it. */
static void report_overwritten(struct advice *advice, const struct daemon *startd, bool unexplained)
{
    const char *name = knob_name(startd, KNOB_START), *if_unset = "true";
    const char *cause = same_text(name, "START")
                            ? "a line read after execute.conf replaces START"
                            : WORDS(advice, "%s replaces START on these slots", name);
    if (unexplained && startd->slot_type > 0) {
        name = WORDS(advice, "SLOT_TYPE_%d_START", startd->slot_type);
        if_unset = "$(START:true)";
        cause = WORDS(advice, "%s, or a line read after execute.conf, replaces START", name);
    }
    remark(
        advice, startd,
        (struct remark){
            LEVEL_ERROR, "clause-overwritten",
            WORDS(advice,
                  "execute.conf is installed, but %s. So the slots ignore reservations, and give "
                  "the cores that a drain freed back to small jobs.",
                  cause),
            .fix = macro_line(advice, startd, name,
                              WORDS(advice, "($(%s:%s)) && $(ELBOWROOM_ADMITS)", name, if_unset)),
            .snippet = "execute.conf"});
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
static bool obeys_elbowroom(struct advice *advice, const struct classad_expr *start,
                            const struct classad *node)
{
    const struct classad job = sample_job(advice, 1);
    struct classad refusing = {.arena = advice->arena, .base = node};
    classad_set(&refusing, "ElbowroomRefuses", "true");
    classad_set_integer(&refusing, "ElbowroomLease", advice->inputs->pool.cycle.time + 1);
    return mentions(start, "ElbowroomRefuses") && !admits(advice, start, &refusing, &job);
}

static void judge_start(struct advice *advice, const struct daemon *startd)
{
    const struct classad_expr *start = knob_expr(advice, startd, KNOB_START, "true");
    if (start == NULL)
        return;
    const struct classad node = sample_node(advice, startd);
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, start);
    const bool installed = has_execute_conf(advice, startd);
    const bool configured = obeys_elbowroom(advice, start, &node);
    const struct classad_expr *own = classad_lookup(startd->ad, "Start");
    const bool has_clause =
        startd->machine == NULL || startd->machine->draining || own == NULL ? configured
        : mentions(own, "ElbowroomRefuses") ? obeys_elbowroom(advice, own, &node)
                                            : startd->machine->has_elbowroom;
    bool kept = installed && has_clause, shut_out = false;
    for (size_t i = 0; i < clauses.count && !shut_out; i++) {
        const struct classad_expr *clause = clauses.items[i];
        const int64_t settled =
            least_admitted(advice, clause, slot_at(advice, &node, LONG_AGO, false));
        if (settled == NEVER) /* it asks for something that a made-up job lacks */
            continue;
        const int64_t drained = least_admitted(advice, clause, slot_at(advice, &node, 0, false));
        const int64_t dynamic = least_admitted(advice, clause, slot_at(advice, &node, 0, true));
        shut_out = settled == 1 && dynamic > 1 &&
                   (dynamic != NEVER || mentions(clause, "EnteredCurrent*"));
        if (shut_out)
            report_shut_out(advice, startd, clauses, i, dynamic);
        else
            kept |= drained > 1 && drained != NEVER;
    }
    if (installed && !has_clause)
        report_overwritten(advice, startd, startd->from_ads || configured);
    else if (!kept && !shut_out)
        report_retaken(advice, startd);
    note_need(advice, startd, NEED_CLAUSE,
              !installed   ? "this release's execute.conf on the execute nodes"
              : has_clause ? NULL
                           : "execute.conf's clause in START (see clause-overwritten)");
}

void check_start(struct advice *advice, const struct daemon *startd)
{
    if (!is_static(advice, startd))
        judge_start(advice, startd);
}

const char *start_if_partitionable(const struct advice *advice, const struct daemon *startd)
{
    struct advice tried = advice_start(advice->inputs);
    struct daemon changed = *startd;
    changed.slot_type = 1;
    tried.check = advice->check;
    judge_start(&tried, &changed);
    return tried.count > 0 ? or_blank(tried.remarks[tried.count - 1].fix) : "";
}
