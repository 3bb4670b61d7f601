/* When condor_defrag's drains end. */
#include "defrag_review.h"

#include <sys/param.h>

#define NEVER_WHOLE                                                                                \
    "Every drain runs to the end, and DEFRAG_MAX_WHOLE_MACHINES never stops the next."

/* Whether a drain frees memory and disk in step with cores, or is taken to have them already. */
enum freeing { FREES_ALL, FREES_CORES };

static bool true_in_drain(const struct review *review, const struct classad_expr *expr,
                          const struct classad *emptied, int64_t free, enum freeing freeing)
{
    struct inputs *inputs = review->advice->inputs;
    arena_reset(&inputs->slots.scratch);
    struct classad machine = sample_in_use(review->advice, &inputs->slots.scratch, emptied, free);
    classad_set(&machine, "Draining", "true");
    classad_set_string(&machine, "DrainReason", "Defrag");
    classad_set_integer(&machine, "LastDrainStartTime", inputs->pool.cycle.time);
    if (freeing == FREES_CORES) {
        classad_set_integer(&machine, "Memory", ad_quantity(&inputs->rules, emptied, "Memory", 0));
        classad_set_integer(&machine, "Disk", ad_quantity(&inputs->rules, emptied, "Disk", 0));
    }
    return true_of(review, expr, &machine);
}

/* Returns the fewest free cores at which it holds; all of them if it never does. */
static int64_t cores_awaited(const struct review *review, const struct classad_expr *expr,
                             const struct classad *emptied, enum freeing freeing)
{
    int64_t low = 1, high = cores_of(review, emptied);
    while (low < high) {
        const int64_t free = low + (high - low) / 2;
        if (true_in_drain(review, expr, emptied, free, freeing))
            high = free;
        else
            low = free + 1;
    }
    return low;
}

/* Returns DEFRAG_WHOLE_MACHINE_EXPR for `cpus` cores, with the other conditions that `example`
 * meets. */
static const char *resized(const struct review *review, const struct classad *example, int64_t cpus)
{
    struct advice *advice = review->advice;
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, review->whole);
    bool some_smaller = false;
    for (size_t i = 0; i < review->drainable_count; i++)
        some_smaller |= cores_of(review, review->drainable[i]) < cpus;
    const char *size = cpus <= 1
                           ? DEFAULT_WHOLE
                           : WORDS(advice,
                                   some_smaller ? "(Cpus >= %" PRId64 " || Cpus == TotalSlotCpus)"
                                                : "Cpus >= %" PRId64,
                                   cpus);
    struct text text = {.arena = advice->arena};
    text_add(&text, size);
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *clause = clauses.items[i];
        const bool counts_cores = mentions(clause, "@(" CORES_IN_USE ")");
        if ((counts_cores && !mentions(clause, "!(" ONLY_CORES ")")) ||
            !true_of(review, clause, example))
            continue;
        if (counts_cores && cores_awaited(review, clause, example, FREES_CORES) > cpus)
            text_printf(&text, " && (%s || (%s))", size, classad_unparse(advice->arena, clause));
        else
            add_clause(&text, clause);
    }
    return text_string(&text);
}

/* With no ads, only an expression about cores alone can be tried. */
static bool may_hold_at_some_size(const struct review *review)
{
    for (int64_t cpus = 1; cpus <= WIDEST_TRIED; cpus++) {
        const struct classad machine = sample_machine(review->advice, cpus);
        if (may_be_true_of(review, review->whole, &machine, cpus))
            return true;
    }
    return false;
}

void review_reach(struct review *review)
{
    struct advice *advice = review->advice;
    const bool seen = advice->inputs->pool.machine_count > 0;
    if (review->drainable_count == 0 || (!seen && may_hold_at_some_size(review)))
        return;
    const struct classad *largest = review->drainable[0];
    for (size_t i = 0; i < review->drainable_count; i++) {
        const struct classad *ad = review->drainable[i];
        const struct classad_value value = value_of(advice, review->whole, ad, ad);
        if (value.type == CLASSAD_UNKNOWN)
            not_checked(advice, review->daemon,
                        WORDS(advice, "DEFRAG_WHOLE_MACHINE_EXPR: %s.", value.why));
        if (value.type == CLASSAD_UNKNOWN || classad_is_true(value))
            return;
        largest = cores_of(review, ad) > cores_of(review, largest) ? ad : largest;
    }
    review_find(review, LEVEL_ERROR, "whole-machine-never",
                WORDS(advice,
                      "DEFRAG_WHOLE_MACHINE_EXPR asks for %s, which is true of %s. " NEVER_WHOLE,
                      quoted(advice, review->whole),
                      seen ? WORDS(advice,
                                   "none of the %zu machines that may be drained, even when they "
                                   "are empty; the largest has %" PRId64 " cores",
                                   review->drainable_count, cores_of(review, largest))
                           : WORDS(advice, "no empty machine of 1 to %d cores", WIDEST_TRIED)),
                resized(review, largest, advice->inputs->widest));
}

/* Returns a machine if the expression ends every drain short of the widest waiting job. */
static const struct classad *stops_short(const struct review *review,
                                         const struct classad_expr *expr)
{
    const int64_t needed = review->advice->inputs->widest_idle;
    const struct classad *example = NULL;
    for (size_t i = 0; needed > 1 && i < review->drainable_count; i++) {
        const struct classad *ad = review->drainable[i];
        if (cores_of(review, ad) < needed || !true_of(review, review->whole, ad))
            continue;
        if (!true_in_drain(review, expr, ad, needed - 1, FREES_ALL))
            return NULL;
        example = ad;
    }
    return review->advice->inputs->pool.machine_count > 0 ? example : NULL;
}

static const char *short_text(const struct review *review, enum knob knob,
                              const struct classad_expr *expr, const struct classad *example)
{
    return WORDS(review->advice,
                 "%s is %s, so a drain ends at %" PRId64
                 " free cores, but a waiting job needs %" PRId64 ". No drain makes room for it.",
                 knob_types[knob].name, quoted(review->advice, expr),
                 cores_awaited(review, expr, example, FREES_ALL),
                 review->advice->inputs->widest_idle);
}

void review_size(struct review *review)
{
    struct advice *advice = review->advice;
    const struct inputs *inputs = advice->inputs;
    if (!inputs->queue_seen || inputs->pool.machine_count == 0) {
        not_checked(
            advice, review->daemon,
            WORDS(advice,
                  "DEFRAG_WHOLE_MACHINE_EXPR may wait for more or fewer cores than the widest job "
                  "needs. To tell, advise needs %s.",
                  inputs->queue_seen ? "the machines (--machines)"
                  : inputs->pool.machine_count > 0
                      ? "the queue (--jobs)"
                      : "the machines and the queue (--machines, --jobs)"));
        return;
    }
    const struct classad *example = stops_short(review, review->whole);
    if (example != NULL) {
        review_find(review, LEVEL_WARNING, "drain-stops-short",
                    short_text(review, KNOB_DEFRAG_WHOLE, review->whole, example),
                    resized(review, example, inputs->widest_idle));
        return;
    }
    int64_t most = 0;
    size_t count = 0;
    for (size_t i = 0; inputs->widest > 1 && i < review->drainable_count; i++) {
        const struct classad *ad = review->drainable[i];
        const int64_t awaited = true_of(review, review->whole, ad)
                                    ? cores_awaited(review, review->whole, ad, FREES_CORES)
                                    : 0;
        count += awaited > inputs->widest;
        example = awaited > most ? ad : example;
        most = MAX(most, awaited);
    }
    if (count > 0)
        review_find(
            review, LEVEL_WARNING, "whole-machine-too-much",
            WORDS(advice,
                  "DEFRAG_WHOLE_MACHINE_EXPR is %s, so on %zu machine%s a drain goes on until up "
                  "to %" PRId64 " cores are free, but the widest job in the queue needs %" PRId64
                  ". It waits for %" PRId64 " more cores than it uses, and they all stand idle.",
                  quoted(advice, review->whole), count, plural((long long)count), most,
                  inputs->widest, most - inputs->widest),
            resized(review, example, inputs->widest));
}

/* Returns whether it fails on every machine that has become whole, up to its last job. */
static bool never_cancels(const struct review *review, const struct classad_expr *cancel)
{
    const struct classad_clauses clauses = classad_conjuncts(review->advice->arena, cancel);
    size_t early = 0, whole = 0, at_end = 0;
    for (size_t i = 0; i < review->drainable_count; i++) {
        const struct classad *ad = review->drainable[i];
        const int64_t cpus = cores_of(review, ad);
        const bool is_early = true_in_drain(review, review->whole, ad, cpus - 1, FREES_ALL);
        bool cancels = true;
        for (size_t j = 0; cancels && j < clauses.count; j++)
            cancels = may_be_true_of(review, clauses.items[j], ad, cpus - is_early);
        if (cancels && is_early)
            return false;
        early += is_early;
        whole += true_of(review, review->whole, ad);
        at_end += cancels;
    }
    return early > 0 || (whole > 0 && at_end == 0);
}

/* Returns the expression, in which each alternative that holds too early waits for a whole machine.
 */
static const char *later_cancel(const struct review *review, const struct classad_expr *cancel)
{
    struct advice *advice = review->advice;
    cancel = classad_unbracketed(cancel);
    if (cancel->kind != CLASSAD_OR)
        return WORDS(advice,
                     stops_short(review, cancel) != NULL ? "(%s) && ($(DEFRAG_WHOLE_MACHINE_EXPR))"
                                                         : "(%s)",
                     classad_unparse(advice->arena, cancel));
    struct text text = {.arena = advice->arena};
    for (size_t i = 0; i < cancel->count; i++)
        text_printf(&text, "%s%s", i > 0 ? " || " : "", later_cancel(review, cancel->operands[i]));
    return text_string(&text);
}

void review_cancel(struct review *review)
{
    struct advice *advice = review->advice;
    const struct macro whole = {.name = knob_types[KNOB_DEFRAG_WHOLE].name,
                                .value = classad_unparse(advice->arena, review->whole)};
    struct daemon mended = *review->daemon;
    mended.scope.assumed = review->whole_mended ? &whole : mended.scope.assumed;
    const struct classad_expr *cancel =
        is_default(&mended, KNOB_DEFRAG_CANCEL)
            ? NULL
            : knob_expr(advice, &mended, KNOB_DEFRAG_CANCEL, "false");
    if (cancel == NULL)
        return;
    const struct classad *example = stops_short(review, cancel);
    const char *value = NULL;
    if (example != NULL && number_or(advice, &mended, knob_types[KNOB_DEFRAG_RATE].name, 0) > 0) {
        review_find(review, LEVEL_WARNING, "drain-stops-short",
                    short_text(review, KNOB_DEFRAG_CANCEL, cancel, example), NULL);
        value = later_cancel(review, cancel);
    } else if (never_cancels(review, cancel)) {
        review_find(review, LEVEL_WARNING, "drain-never-cancelled",
                    WORDS(advice,
                          "DEFRAG_CANCEL_REQUIREMENTS is %s, which does not hold when a machine "
                          "has become whole (%s). "
                          "So each drain goes on until the machine's last job has ended.",
                          quoted(advice, cancel), quoted(advice, review->whole)),
                    NULL);
        value = "($(DEFRAG_CANCEL_REQUIREMENTS:false)) || \\\n    (DrainReason =!= undefined && "
                "($(DEFRAG_WHOLE_MACHINE_EXPR)))";
    }
    if (value != NULL)
        review->cancel_fix = knob_line(advice, review->daemon, KNOB_DEFRAG_CANCEL, value);
}
