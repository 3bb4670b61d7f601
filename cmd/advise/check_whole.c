/*
 * DEFRAG_WHOLE_MACHINE_EXPR. Its faults are mended one after the other, and every finding gives the
 * final text, so that their lines can be pasted in any order.
 */
#include "checks.h"

#include "sample.h"

#include <strings.h>
#include <sys/param.h>

/* What a drain changes, and what the manual's own example tests beside it. */
#define ABOUT_ROOM                                                                                 \
    "@(Cpus|Memory|Disk|GPUs|AvailableGPUs|State|Activity|NumDynamicSlots|Child*|*Drain*|*"        \
    "LoadAvg|"                                                                                     \
    "Offline|PartitionableSlot|DynamicSlot|SlotType)"
#define DEFAULT_WHOLE (knob_types[KNOB_DEFRAG_WHOLE].by_default)
#define NEVER_WHOLE                                                                                \
    "Every drain runs to the end, and DEFRAG_MAX_WHOLE_MACHINES never stops the next."

struct review {
    struct advice *advice;
    const struct daemon *daemon;
    const struct classad_expr *whole; /* as mended so far */
    struct classad_clauses required;  /* of DEFRAG_REQUIREMENTS, likewise */
    const char *requirements;         /* its new text, or NULL */
    struct remark found[4];
    size_t count;
};

static void find(struct review *review, enum level level, const char *check, const char *text,
                 const char *mended)
{
    const struct classad_expr *whole = parsed(review->advice, mended);
    review->found[review->count++] = (struct remark){.level = level, .check = check, .text = text};
    review->whole = whole != NULL ? whole : review->whole;
}

/* The collector lets a constraint call the machine MY or TARGET. */
static bool true_of(const struct review *review, const struct classad_expr *expr,
                    const struct classad *machine)
{
    return holds(review->advice, expr, machine, machine);
}

/* The ads are of emptied machines, so they cannot answer what it asks about their room. */
static bool is_drainable(const struct review *review, size_t machine)
{
    const struct inputs *inputs = review->advice->inputs;
    for (size_t i = 0; i < review->required.count; i++) {
        const struct classad_expr *clause = review->required.items[i];
        if (!mentions(clause, ABOUT_ROOM) && !true_of(review, clause, inputs->slots.ads[machine]))
            return false;
    }
    return inputs->pool.machines[machine].type != SLOT_STATIC;
}

/* Returns false if they are malformed. */
static bool read_requirements(struct review *review, const char *text)
{
    const struct classad_expr *expr = parsed(review->advice, text);
    if (expr != NULL)
        review->required = classad_conjuncts(review->advice->arena, expr);
    return expr != NULL || is_blank(text);
}

static void review_brackets(struct review *review)
{
    struct advice *advice = review->advice;
    if (review->whole->kind == CLASSAD_OR || review->whole->kind == CLASSAD_CHOICE)
        find(review, LEVEL_ERROR, "whole-machine-brackets",
             WORDS(advice,
                   "DEFRAG_WHOLE_MACHINE_EXPR is %s, with no brackets around it. condor_defrag "
                   "appends `&& PartitionableSlot && ...`, which then binds to the last part "
                   "alone. Slots that are busy with a wide job can count as whole machines, and "
                   "draining stops at DEFRAG_MAX_WHOLE_MACHINES with no room made.",
                   quoted(advice, review->whole)),
             WORDS(advice, "(%s)", classad_unparse(advice->arena, review->whole)));
}

static bool is_required(const struct review *review, const struct classad_expr *clause)
{
    struct arena *arena = review->advice->arena;
    const struct classad_clauses required = review->required;
    for (size_t i = 0; i < required.count; i++) {
        if (strcasecmp(classad_unparse(arena, required.items[i]), classad_unparse(arena, clause)) ==
            0)
            return true;
    }
    return false;
}

static const char *machines_failing(struct advice *advice, size_t count)
{
    const size_t all = advice->inputs->pool.machine_count;
    if (all == 0)
        return "";
    return count == 0 ? " No machine that it drains fails the test today."
                      : WORDS(advice, " That happens to %zu of the %zu machines.", count, all);
}

static void review_choice(struct review *review)
{
    struct advice *advice = review->advice;
    const struct inputs *inputs = advice->inputs;
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, review->whole);
    struct text kept = {.arena = advice->arena}, moved = kept, requirements = kept;
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *clause = clauses.items[i];
        const bool chooses =
            mentions(clause, "*") && !mentions(clause, ABOUT_ROOM) && !is_required(review, clause);
        add_clause(chooses ? &moved : &kept, clause);
    }
    const struct classad_expr *choice = parsed(advice, text_string(&moved));
    if (choice == NULL)
        return;
    size_t hit = 0;
    for (size_t i = 0; i < inputs->pool.machine_count; i++)
        hit += is_drainable(review, i) && !true_of(review, choice, inputs->slots.ads[i]);
    find(review, hit > 0 || inputs->pool.machine_count == 0 ? LEVEL_ERROR : LEVEL_WARNING,
         "whole-machine-chooses",
         WORDS(advice,
               "DEFRAG_WHOLE_MACHINE_EXPR tests %s, but it only says when a drain is done. A "
               "machine that fails the test is drained all the same, never counts as whole, and "
               "so is drained until it is empty, again and again.%s Choosing machines is the job "
               "of DEFRAG_REQUIREMENTS.",
               quoted(advice, choice), machines_failing(advice, hit)),
         kept.length > 0 ? text_string(&kept) : DEFAULT_WHOLE);
    for (size_t i = 0; i < review->required.count; i++)
        add_clause(&requirements, review->required.items[i]);
    add_clause(&requirements, choice);
    review->requirements = text_string(&requirements);
    read_requirements(review, review->requirements);
}

static const char *room_for_widest(struct advice *advice)
{
    const int64_t widest = advice->inputs->widest;
    return widest > 1 ? WORDS(advice, "Cpus >= %" PRId64, widest) : DEFAULT_WHOLE;
}

/* With no ads, only an expression about cores alone can be tried. */
static void review_any_size(struct review *review)
{
    struct advice *advice = review->advice;
    if (mentions(review->whole, "!(Cpus|TotalCpus|TotalSlotCpus|Offline|PartitionableSlot)"))
        return;
    for (int64_t cpus = 1; cpus <= WIDEST_TRIED; cpus++) {
        const struct classad machine = sample_machine(advice, cpus, cpus);
        const struct classad_value value = value_of(advice, review->whole, &machine, &machine);
        if (value.type == CLASSAD_UNKNOWN || classad_is_true(value))
            return;
    }
    find(review, LEVEL_ERROR, "whole-machine-never",
         WORDS(advice,
               "DEFRAG_WHOLE_MACHINE_EXPR asks for %s, which is true of no empty machine of 1 to "
               "%d cores. " NEVER_WHOLE,
               quoted(advice, review->whole), WIDEST_TRIED),
         room_for_widest(advice));
}

static void review_reach(struct review *review)
{
    struct advice *advice = review->advice;
    const struct inputs *inputs = advice->inputs;
    size_t tried = 0;
    int64_t largest = 0;
    for (size_t i = 0; i < inputs->pool.machine_count; i++) {
        if (!is_drainable(review, i))
            continue;
        const struct classad *ad = inputs->slots.ads[i];
        const struct classad_value value = value_of(advice, review->whole, ad, ad);
        if (value.type == CLASSAD_UNKNOWN)
            not_checked(advice, review->daemon,
                        WORDS(advice, "DEFRAG_WHOLE_MACHINE_EXPR: %s.", value.why));
        if (value.type == CLASSAD_UNKNOWN || classad_is_true(value))
            return;
        tried++;
        largest = MAX(largest, inputs->pool.machines[i].total.cpus);
    }
    if (tried > 0)
        find(
            review, LEVEL_ERROR, "whole-machine-never",
            WORDS(advice,
                  "DEFRAG_WHOLE_MACHINE_EXPR asks for %s, which is true of none of the %zu "
                  "machines that may be drained, even when they are empty; the largest has %" PRId64
                  " cores. " NEVER_WHOLE,
                  quoted(advice, review->whole), tried, largest),
            room_for_widest(advice));
}

/* Returns the fewest free cores at which an emptied machine counts as whole. */
static int64_t cores_awaited(const struct review *review, const struct classad *emptied,
                             int64_t cpus)
{
    int64_t low = 1, high = cpus;
    while (low < high) {
        const int64_t free = low + (high - low) / 2;
        struct classad partly = {.arena = review->advice->arena, .base = emptied};
        classad_set_integer(&partly, "Cpus", free);
        classad_set_integer(&partly, "NumDynamicSlots", cpus - free);
        if (true_of(review, review->whole, &partly))
            high = free;
        else
            low = free + 1;
    }
    return low;
}

static void review_size(struct review *review)
{
    struct advice *advice = review->advice;
    const struct inputs *inputs = advice->inputs;
    if (!inputs->queue_seen || inputs->pool.machine_count == 0) {
        not_checked(advice, review->daemon,
                    WORDS(advice,
                          "DEFRAG_WHOLE_MACHINE_EXPR may wait for more cores than the widest job "
                          "needs. To tell, advise needs %s.",
                          inputs->queue_seen ? "the machines (--machines)"
                          : inputs->pool.machine_count > 0
                              ? "the queue (--jobs)"
                              : "the machines and the queue (--machines, --jobs)"));
        return;
    }
    int64_t most = 0;
    size_t count = 0;
    for (size_t i = 0; inputs->widest > 1 && i < inputs->pool.machine_count; i++) {
        if (!is_drainable(review, i) || !true_of(review, review->whole, inputs->slots.ads[i]))
            continue;
        const int64_t awaited =
            cores_awaited(review, inputs->slots.ads[i], inputs->pool.machines[i].total.cpus);
        count += awaited > inputs->widest;
        most = MAX(most, awaited);
    }
    if (count > 0)
        find(review, LEVEL_WARNING, "whole-machine-too-much",
             WORDS(advice,
                   "DEFRAG_WHOLE_MACHINE_EXPR is %s, so on %zu machine%s a drain goes on until up "
                   "to %" PRId64 " cores are free, but the widest job in the queue needs %" PRId64
                   ". It waits for %" PRId64 " more cores than it uses, and they all stand idle.",
                   quoted(advice, review->whole), count, plural((long long)count), most,
                   inputs->widest, most - inputs->widest),
             room_for_widest(advice));
}

/* At a rate of 0 the size is elbowroom's to set. A size of the site's own is meant to be used. */
static bool defrag_has_own_size(struct advice *advice, const struct daemon *defrag)
{
    const struct macro *whole =
        conf_find(defrag->conf, defrag->scope, knob_types[KNOB_DEFRAG_WHOLE].name);
    return number_or(advice, defrag, knob_types[KNOB_DEFRAG_RATE].name, 0) > 0 ||
           (whole != NULL && !same_text(whole->value, DEFAULT_WHOLE) &&
            !same_text(conf_get(defrag->conf, defrag->scope, "DEFRAG_NAME").text, "elbowroom"));
}

void check_whole_machine(struct advice *advice, const struct daemon *defrag)
{
    const char *requirements = knob_text(advice, defrag, KNOB_DEFRAG_REQUIREMENTS);
    struct review review = {.advice = advice,
                            .daemon = defrag,
                            .whole = knob_expr(advice, defrag, KNOB_DEFRAG_WHOLE, DEFAULT_WHOLE)};
    if (review.whole == NULL)
        return;
    review_brackets(&review);
    if (requirements != NULL && read_requirements(&review, requirements))
        review_choice(&review);
    if (advice->inputs->pool.machine_count > 0)
        review_reach(&review);
    else
        review_any_size(&review);
    if (defrag_has_own_size(advice, defrag))
        review_size(&review);
    struct text fix = {.arena = advice->arena};
    text_add(&fix, knob_line(advice, defrag, KNOB_DEFRAG_WHOLE,
                             classad_unparse(advice->arena, review.whole)));
    if (review.requirements != NULL)
        text_add(&fix, knob_line(advice, defrag, KNOB_DEFRAG_REQUIREMENTS, review.requirements));
    for (size_t i = 0; i < review.count; i++) {
        review.found[i].fix = text_string(&fix);
        remark(advice, defrag, review.found[i]);
    }
}
