/* Which machines condor_defrag drains. */
#include "checks.h"

#include "defrag_review.h"

#include <strings.h>

/* What a drain changes, and what the manual's own example tests beside it. */
#define ABOUT_ROOM                                                                                 \
    "@(" IN_USE "|" NOT_IN_EMPTIED_AD "|Offline|PartitionableSlot|DynamicSlot|SlotType)"
#define NOT_IN_EMPTIED_AD "*Drain*|State|Activity|GPUs|AvailableGPUs|Child*|*LoadAvg"

void review_find(struct review *review, enum level level, const char *check, const char *text,
                 const char *whole)
{
    const struct classad_expr *mended = whole != NULL ? parsed(review->advice, whole) : NULL;
    review->found[review->count++] = (struct remark){.level = level, .check = check, .text = text};
    review->whole = mended != NULL ? mended : review->whole;
    review->whole_mended |= mended != NULL;
}

bool true_of(const struct review *review, const struct classad_expr *expr,
             const struct classad *machine)
{
    return holds(review->advice, expr, machine, machine);
}

bool may_be_true_of(const struct review *review, const struct classad_expr *clause,
                    const struct classad *emptied, int64_t free)
{
    struct inputs *inputs = review->advice->inputs;
    if (mentions(clause,
                 inputs->pool.machine_count > 0 ? "@(" NOT_IN_EMPTIED_AD ")" : "!(" ONLY_CORES ")"))
        return true;
    arena_reset(&inputs->slots.scratch);
    const struct classad machine =
        sample_in_use(review->advice, &inputs->slots.scratch, emptied, free);
    const struct classad_value value = value_of(review->advice, clause, &machine, &machine);
    return value.type == CLASSAD_UNKNOWN || classad_is_true(value);
}

int64_t cores_of(const struct review *review, const struct classad *emptied)
{
    return ad_quantity(&review->advice->inputs->rules, emptied, "Cpus", 1);
}

/* Keeps the drainable machines that can meet the clause, unless none can: then returns false. */
static bool narrow(struct review *review, const struct classad_expr *clause)
{
    size_t kept = 0;
    for (size_t i = 0; i < review->drainable_count; i++) {
        const struct classad *ad = review->drainable[i];
        const int64_t cpus = cores_of(review, ad), free[] = {0, 1, cpus / 2, cpus - 1};
        bool meets = true_of(review, clause, ad);
        for (size_t j = 0; !meets && j < COUNT_OF(free); j++)
            meets = may_be_true_of(review, clause, ad, free[j]);
        if (meets)
            review->drainable[kept++] = ad;
    }
    review->drainable_count = kept > 0 ? kept : review->drainable_count;
    return kept > 0 || review->drainable_count == 0;
}

struct absence {
    const struct classad *ad;
    const struct classad_expr *name;
};

static void note_absence(const struct classad_expr *node, void *context)
{
    struct absence *absence = context;
    if (node->kind == CLASSAD_REFERENCE && classad_find(absence->ad, &node->name) == NULL)
        absence->name = node;
}

/*
 * Narrows the drainable machines by each clause, and adds it to `text`. Returns the first that no
 * machine meets, or NULL. If that is for lack of an attribute, it still binds those that have it.
 */
static const struct classad_expr *require(struct review *review, struct classad_clauses clauses,
                                          struct text *text)
{
    struct advice *advice = review->advice;
    const struct classad_expr *unmet = NULL;
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *clause = clauses.items[i];
        if (advice->inputs->pool.machine_count > 0 && !narrow(review, clause)) {
            struct absence absence = {.ad = review->drainable[0]};
            classad_walk(clause, note_absence, &absence);
            unmet = unmet != NULL ? unmet : clause;
            clause = absence.name == NULL
                         ? NULL
                         : parsed(advice, WORDS(advice, "%s =?= undefined || (%s)",
                                                classad_unparse(advice->arena, absence.name),
                                                classad_unparse(advice->arena, clause)));
            if (clause == NULL || !narrow(review, clause))
                continue;
        }
        add_clause(text, clause);
    }
    return unmet;
}

static void review_brackets(struct review *review)
{
    struct advice *advice = review->advice;
    if (review->whole->kind == CLASSAD_OR || review->whole->kind == CLASSAD_CHOICE)
        review_find(
            review, LEVEL_ERROR, "whole-machine-brackets",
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

/* Returns the clauses that belong in DEFRAG_REQUIREMENTS, or NULL. */
static const struct classad_expr *review_choice(struct review *review)
{
    struct advice *advice = review->advice;
    const struct inputs *inputs = advice->inputs;
    const struct classad_clauses clauses = classad_conjuncts(advice->arena, review->whole);
    struct text kept = {.arena = advice->arena}, moved = kept;
    for (size_t i = 0; i < clauses.count; i++) {
        const struct classad_expr *clause = clauses.items[i];
        const bool chooses =
            mentions(clause, "*") && !mentions(clause, ABOUT_ROOM) && !is_required(review, clause);
        add_clause(chooses ? &moved : &kept, clause);
    }
    const struct classad_expr *choice = parsed(advice, text_string(&moved));
    if (choice == NULL)
        return NULL;
    size_t hit = 0;
    for (size_t i = 0; i < review->drainable_count; i++)
        hit += !true_of(review, choice, review->drainable[i]);
    review_find(
        review, hit > 0 || inputs->pool.machine_count == 0 ? LEVEL_ERROR : LEVEL_WARNING,
        "whole-machine-chooses",
        WORDS(advice,
              "DEFRAG_WHOLE_MACHINE_EXPR tests %s, but it only says when a drain is done. A "
              "machine that fails the test is drained all the same, never counts as whole, and "
              "so is drained until it is empty, again and again.%s Choosing machines is the job "
              "of DEFRAG_REQUIREMENTS.",
              quoted(advice, choice), machines_failing(advice, hit)),
        kept.length > 0 ? text_string(&kept) : DEFAULT_WHOLE);
    return choice;
}

static void review_requirements(struct review *review, const char *text, bool own_knobs)
{
    struct advice *advice = review->advice;
    const struct classad_expr *expr = parsed(advice, is_blank(text) ? "true" : text);
    struct text mended = {.arena = advice->arena};
    if (expr == NULL)
        return;
    if (!is_blank(text))
        review->required = classad_conjuncts(advice->arena, expr);
    const struct classad_expr *unmet = require(review, review->required, &mended);
    if (unmet != NULL && own_knobs)
        review_find(
            review, LEVEL_ERROR, "defrag-selects-none",
            WORDS(advice,
                  "DEFRAG_REQUIREMENTS asks for %s, which leaves no machine, so condor_defrag "
                  "drains nothing. If machines should meet that, mend them and do not paste this.",
                  quoted(advice, unmet)),
            NULL);
    const struct classad_expr *choice = review_choice(review);
    if (choice != NULL)
        require(review, classad_conjuncts(advice->arena, choice), &mended);
    if (choice != NULL || (unmet != NULL && own_knobs))
        review->requirements_fix =
            knob_line(advice, review->daemon, KNOB_DEFRAG_REQUIREMENTS,
                      mended.length > 0 ? text_string(&mended) : "PartitionableSlot");
}

/* At a rate of 0 these knobs are elbowroom's to set. A site that sets one means it to be used. */
static bool has_own_knobs(struct advice *advice, const struct daemon *defrag)
{
    return number_or(advice, defrag, knob_types[KNOB_DEFRAG_RATE].name, 0) > 0 ||
           (!(is_default(defrag, KNOB_DEFRAG_WHOLE) &&
              is_default(defrag, KNOB_DEFRAG_REQUIREMENTS) &&
              is_default(defrag, KNOB_DEFRAG_CANCEL)) &&
            !same_text(conf_get(defrag->conf, defrag->scope, "DEFRAG_NAME").text, "elbowroom"));
}

void check_whole_machine(struct advice *advice, const struct daemon *defrag)
{
    const struct inputs *inputs = advice->inputs;
    const char *requirements = knob_text(advice, defrag, KNOB_DEFRAG_REQUIREMENTS);
    const struct classad made_up = sample_machine(advice, WIDEST_TRIED);
    struct review review = {.advice = advice,
                            .daemon = defrag,
                            .whole = knob_expr(advice, defrag, KNOB_DEFRAG_WHOLE, DEFAULT_WHOLE),
                            .drainable = arena_alloc(advice->arena, inputs->pool.machine_count + 1,
                                                     sizeof(const struct classad *))};
    if (review.whole == NULL || review.drainable == NULL)
        return;
    for (size_t i = 0; i < inputs->pool.machine_count; i++) {
        if (inputs->pool.machines[i].type != SLOT_STATIC)
            review.drainable[review.drainable_count++] = inputs->slots.ads[i];
    }
    if (inputs->pool.machine_count == 0)
        review.drainable[review.drainable_count++] = &made_up;
    const bool own_knobs = has_own_knobs(advice, defrag);
    review_brackets(&review);
    if (requirements != NULL)
        review_requirements(&review, requirements, own_knobs);
    review_reach(&review);
    if (own_knobs) {
        review_size(&review);
        review_cancel(&review);
    }
    const char *fix =
        WORDS(advice, "%s%s%s",
              review.whole_mended ? knob_line(advice, defrag, KNOB_DEFRAG_WHOLE,
                                              classad_unparse(advice->arena, review.whole))
                                  : "",
              or_blank(review.requirements_fix), or_blank(review.cancel_fix));
    for (size_t i = 0; i < review.count; i++) {
        review.found[i].fix = fix;
        remark(advice, defrag, review.found[i]);
    }
}
