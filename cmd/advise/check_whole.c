/* Which machines a site's own condor_defrag drains, and when its drains end. */
#include "checks.h"

#include "sample.h"

#include <string.h>
#include <sys/param.h>

/* What a drain changes, and what HTCondor's own example tests beside it. */
#define ABOUT_ROOM "@(" IN_USE "|" NOT_IN_EMPTIED_AD "|Offline|*Slot|SlotType)"
#define NOT_IN_EMPTIED_AD "*Drain*|State|Activity|GPUs|AvailableGPUs|Child*|*LoadAvg"
#define ONLY_CORES "Cpus|TotalCpus|TotalSlotCpus|NumDynamicSlots"

/* The collector lets a constraint call the machine MY or TARGET. What the ad cannot tell may hold.
 */
static bool may_hold(struct advice *advice, const struct classad_expr *expr,
                     const struct classad *emptied, int64_t free)
{
    struct arena *scratch = &advice->inputs->slots.scratch;
    arena_reset(scratch);
    const struct classad machine = sample_in_use(advice, scratch, emptied, free);
    const struct classad_clauses clauses = classad_conjuncts(scratch, expr);
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_value value = value_of(advice, clauses.items[i], &machine, &machine);
        if (value.type != CLASSAD_UNKNOWN && !classad_is_true(value) &&
            !mentions(clauses.items[i], "@(" NOT_IN_EMPTIED_AD ")"))
            return false;
    }
    return true;
}

/* Returns the fewest free cores from which on it may hold, or NEVER. */
static int64_t cores_awaited(struct advice *advice, const struct classad_expr *expr, size_t machine)
{
    const struct classad *emptied = advice->inputs->slots.ads[machine];
    int64_t low = 0, high = advice->inputs->pool.machines[machine].total.cpus;
    if (!may_hold(advice, expr, emptied, high))
        return NEVER;
    while (low < high) {
        const int64_t free = low + (high - low) / 2;
        if (may_hold(advice, expr, emptied, free))
            high = free;
        else
            low = free + 1;
    }
    return low;
}

/* Of the machines that may be drained. */
struct reach {
    size_t drainable, whole;
    int64_t most;             /* free cores at which a drain ends */
    int64_t most_for_waiting; /* likewise, where the widest idle job could run; or -1 */
};

static struct reach measure(struct advice *advice, const struct classad_expr *requirements,
                            const struct classad_expr *whole, const struct classad_expr *cores)
{
    const struct inputs *inputs = advice->inputs;
    struct reach reach = {.most_for_waiting = -1};
    for (size_t i = 0; i < inputs->pool.machine_count; i++) {
        const struct machine *machine = &inputs->pool.machines[i];
        const int64_t cpus = machine->total.cpus, free[] = {cpus, cpus - 1, cpus / 2, 1, 0};
        bool drainable = false;
        for (size_t j = 0; !drainable && machine->type != SLOT_STATIC && j < COUNT_OF(free); j++)
            drainable = may_hold(advice, requirements, inputs->slots.ads[i], free[j]);
        if (!drainable)
            continue;
        reach.drainable++;
        const int64_t awaited = cores_awaited(advice, whole, i);
        if (awaited == NEVER)
            continue;
        reach.whole++;
        reach.most = cores == NULL ? 0 : MAX(reach.most, cores_awaited(advice, cores, i));
        if (cpus >= inputs->widest_idle && !mentions(whole, "*GPUs"))
            reach.most_for_waiting = MAX(reach.most_for_waiting, awaited);
    }
    return reach;
}

/* The fix asks for the widest job's cores, and keeps every clause that is about something else. */
static void check_size(struct advice *advice, const struct daemon *defrag,
                       const struct classad_expr *requirements, const struct classad_expr *whole)
{
    const struct inputs *inputs = advice->inputs;
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, whole);
    struct text cores = {.arena = advice->arena}, mended = cores;
    text_printf(&mended, "(Cpus >= %" PRId64 " || Cpus == TotalSlotCpus)", inputs->widest);
    for (size_t i = 0; i < clauses.count; i++)
        add_clause(mentions(clauses.items[i], "!(" ONLY_CORES ")") ||
                           !mentions(clauses.items[i], "@(" IN_USE ")")
                       ? &mended
                       : &cores,
                   clauses.items[i]);
    const struct reach reach =
        measure(advice, requirements, whole, parsed(advice, text_string(&cores)));
    struct remark said = {.level = LEVEL_ERROR};
    if (cores.length > 0 && inputs->widest > 1 && reach.drainable > 0)
        said.fix = knob_line(advice, defrag, KNOB_DEFRAG_WHOLE, text_string(&mended));
    if (reach.drainable == 0) {
        said.check = "defrag-selects-none";
        said.text = WORDS(advice, "No machine meets DEFRAG_REQUIREMENTS, %s, so none is drained.",
                          quoted(advice, requirements));
    } else if (reach.whole == 0) {
        said.check = "whole-machine-never";
        said.text = WORDS(advice,
                          "DEFRAG_WHOLE_MACHINE_EXPR, %s, is true of none of the %zu machines that "
                          "may be drained, even when they are empty. Every drain runs to the end.",
                          quoted(advice, whole), reach.drainable);
    } else if (!inputs->queue_seen) {
        not_checked(advice, defrag, "To size DEFRAG_WHOLE_MACHINE_EXPR, advise needs --jobs.");
        return;
    } else {
        const bool stops_short =
            reach.most_for_waiting > 0 && reach.most_for_waiting < inputs->widest_idle;
        if (!stops_short && (inputs->widest < 2 || reach.most <= inputs->widest))
            return;
        said.level = LEVEL_WARNING;
        said.check = stops_short ? "drain-stops-short" : "whole-machine-too-much";
        said.text = WORDS(advice,
                          "DEFRAG_WHOLE_MACHINE_EXPR, %s, ends a drain at up to %" PRId64
                          " free cores, but the widest job needs %" PRId64 ".",
                          quoted(advice, whole), stops_short ? reach.most_for_waiting : reach.most,
                          inputs->widest);
    }
    remark(advice, defrag, said);
}

/* Returns whether it tests something that no drain changes, and DEFRAG_REQUIREMENTS does not. */
static bool chooses_machines(struct advice *advice, const struct daemon *defrag,
                             const struct classad_expr *requirements,
                             const struct classad_expr *whole)
{
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, whole);
    struct text moved = {.arena = advice->arena};
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *clause = clauses.items[i];
        if (mentions(clause, "*") && !mentions(clause, ABOUT_ROOM) &&
            strcasestr(classad_unparse(advice->arena, requirements),
                       classad_unparse(advice->arena, clause)) == NULL)
            add_clause(&moved, clause);
    }
    if (moved.length > 0)
        remark(advice, defrag,
               (struct remark){
                   LEVEL_ERROR, "whole-machine-chooses",
                   WORDS(advice,
                         "DEFRAG_WHOLE_MACHINE_EXPR tests `%.200s`, but it only says when a drain "
                         "is done. A machine that fails the test is drained until it is empty, "
                         "again and again. DEFRAG_REQUIREMENTS chooses the machines.",
                         text_string(&moved)),
                   .fix = knob_line(
                       advice, defrag, KNOB_DEFRAG_REQUIREMENTS,
                       WORDS(advice, "($(DEFRAG_REQUIREMENTS:true)) && %s", text_string(&moved)))});
    return moved.length > 0;
}

/* One finding at a time, since each fix changes what the next check sees. */
void check_whole_machine(struct advice *advice, const struct daemon *defrag)
{
    const struct classad_expr *whole =
        knob_expr(advice, defrag, KNOB_DEFRAG_WHOLE, "Cpus == TotalSlotCpus");
    const struct classad_expr *requirements =
        knob_expr(advice, defrag, KNOB_DEFRAG_REQUIREMENTS, "true");
    /* At a rate of 0 these knobs are elbowroom's to set, unless the daemon is the site's own. */
    const bool unused =
        is_default(defrag, KNOB_DEFRAG_WHOLE) ||
        same_text(conf_get(defrag->conf, defrag->scope, "DEFRAG_NAME").text, "elbowroom");
    if (whole == NULL || requirements == NULL || (unused && !drains_by_itself(advice, defrag)))
        return;
    if (whole->kind == CLASSAD_OR || whole->kind == CLASSAD_CHOICE)
        remark(advice, defrag,
               (struct remark){
                   LEVEL_ERROR, "whole-machine-brackets",
                   "DEFRAG_WHOLE_MACHINE_EXPR needs brackets around it. condor_defrag appends `&& "
                   "PartitionableSlot`, which now binds to the last part alone. So busy slots "
                   "count as whole machines, and draining stops with no room made.",
                   .fix = knob_line(advice, defrag, KNOB_DEFRAG_WHOLE,
                                    "($(DEFRAG_WHOLE_MACHINE_EXPR))")});
    else if (!chooses_machines(advice, defrag, requirements, whole) &&
             advice->inputs->pool.machine_count > 0)
        check_size(advice, defrag, requirements, whole);
}
