/* Whether the negotiator spreads small jobs over every machine. */
#include "checks.h"

#include "model/startd.h"

#include "rewrite.h"
#include "sample.h"

#include <sys/param.h>

#define FILL_PERCENT 80
#define ASSUMED_LARGEST 256
#define LARGEST_WEIGHED 100000 /* keeps the weights within a double's exact range */

struct sizes {
    size_t count;
    int64_t smallest, largest;
    size_t big, big_in_use; /* of the largest size, and those of them that are partly taken */
    int64_t free_on_those;
    size_t example; /* one of the largest */
};

static struct sizes measure(const struct pool *pool)
{
    struct sizes sizes = {.smallest = QUANTITY_MAX};
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        if (!slot_can_be_cleared(machine))
            continue;
        sizes.count++;
        sizes.smallest = MIN(sizes.smallest, machine->total.cpus);
        if (machine->total.cpus > sizes.largest)
            sizes = (struct sizes){
                .count = sizes.count, .smallest = sizes.smallest, .largest = machine->total.cpus};
        if (machine->total.cpus < sizes.largest)
            continue;
        const bool in_use = machine->free.cpus < machine->total.cpus;
        sizes.example = i;
        sizes.big++;
        sizes.big_in_use += in_use;
        sizes.free_on_those += in_use ? machine->free.cpus : 0;
    }
    return sizes;
}

/* Returns above 0 if the rank prefers the emptier of two like machines, below 0 for the fuller. */
static double preference_for_empty(struct advice *advice, const struct daemon *negotiator,
                                   enum knob knob, const struct classad *machine)
{
    const struct classad_expr *rank = knob_expr(advice, negotiator, knob, "0");
    const struct classad job = sample_job(advice, 1);
    const int64_t cpus = ad_quantity(&advice->inputs->rules, machine, "Cpus", 1);
    const int64_t free[] = {cpus, cpus - 1, cpus / 2, 1};
    double of_empty = 0, value = 0;
    for (size_t i = 0; rank != NULL && value == of_empty && i < COUNT_OF(free); i++) {
        const struct classad in_use = sample_in_use(advice, advice->arena, machine, free[i]);
        if (!classad_as_real(value_of(advice, rank, &in_use, &job), &value) &&
            mentions(rank, "@(" IN_USE ")"))
            not_checked(advice, negotiator,
                        WORDS(advice,
                              "%s needs attributes of the machine or job that were not seen.",
                              knob_types[knob].name));
        of_empty = i == 0 ? value : of_empty;
    }
    return of_empty - value;
}

static int64_t power_of_ten_above(int64_t number)
{
    int64_t power = 10;
    while (power <= number)
        power *= 10;
    return power;
}

/*
 * Each term outweighs all that follow it, on machines up to the largest. The first is `kept`, the
 * site's own preferences, unless that is NULL.
 */
static const char *fitted_rank(struct advice *advice, struct sizes sizes, const char *kept)
{
    const int64_t largest = sizes.count > 0 ? MIN(sizes.largest, LARGEST_WEIGHED) : ASSUMED_LARGEST;
    const int64_t size_weight = power_of_ten_above(largest);
    const int64_t fill_weight = power_of_ten_above(size_weight * largest + largest);
    const bool one_size = sizes.count > 0 && sizes.smallest == sizes.largest;
    const int64_t free_weight = one_size ? size_weight : 10 * fill_weight;
    struct text rank = {.arena = advice->arena};
    if (kept != NULL)
        text_printf(&rank, "%" PRId64 " * %s + \\\n    ", 10 * free_weight, kept);
    text_printf(&rank, "%" PRId64 " * (RemoteOwner =?= undefined)", free_weight);
    if (!one_size)
        text_printf(&rank,
                    " + \\\n    %" PRId64
                    " * (100 * (TotalSlotCpus - Cpus + TARGET.RequestCpus) <= \\\n"
                    "    %d * TotalSlotCpus) - %" PRId64 " * TotalSlotCpus",
                    fill_weight, FILL_PERCENT, size_weight);
    text_add(&rank, " - Cpus");
    return text_string(&rank);
}

/* Returns a rank with all machines taken to be equally full; NULL if nothing else is left of it. */
static const char *other_preferences(struct advice *advice, const struct classad_expr *rank)
{
    const struct classad one_core = sample_machine(advice, 1);
    const struct classad_expr *rest =
        with_constants(advice, classad_unbracketed(rank), "@(" IN_USE ")", &one_core);
    return mentions(rest, "!(RemoteOwner|Total*Cpus|Total*Memory|Total*Disk)")
               ? WORDS(advice, "(%s)", classad_unparse(advice->arena, rest))
               : NULL;
}

/* Under a consumption policy a machine takes several jobs a pass, as with depth first. */
static bool has_consumption_policy(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    for (size_t i = 0; i < inputs->daemon_count; i++) {
        const struct daemon *startd = &inputs->daemons[i];
        if (startd->role == ROLE_STARTD &&
            (startd->from_ads ? classad_text(startd->ad, "ConsumptionCpus") != NULL
                              : number_or(advice, startd, "CONSUMPTION_POLICY", 0) != 0))
            return true;
    }
    return false;
}

static const char *in_this_pool(struct advice *advice, struct sizes sizes)
{
    if (sizes.count == 0)
        return WORDS(advice, "The rank below fills small machines to %d%% first.", FILL_PERCENT);
    return WORDS(
        advice,
        "Here %zu small jobs are enough to leave no machine empty. Of the largest machines "
        "(%" PRId64 " cores), %zu of %zu run jobs now, and have %" PRId64 " cores free between "
        "them. %s",
        sizes.count, sizes.largest, sizes.big_in_use, sizes.big, sizes.free_on_those,
        sizes.smallest == sizes.largest
            ? "All are of one size, so the rank below fills the fullest first."
            : WORDS(advice,
                    "The rank below is weighted for machines of %" PRId64 " to %" PRId64
                    " cores, and fills the small ones to %d%% first.",
                    sizes.smallest, sizes.largest, FILL_PERCENT));
}

void check_packing(struct advice *advice, const struct daemon *negotiator)
{
    const struct pool *pool = &advice->inputs->pool;
    const struct sizes sizes = measure(pool);
    double depth_first = 0;
    if ((pool->machine_count > 0 && (sizes.count < 2 || sizes.largest < 2)) ||
        !knob_number(advice, negotiator, KNOB_DEPTH_FIRST, &depth_first))
        return;
    const struct classad made_up = sample_machine(advice, ASSUMED_LARGEST);
    const struct classad *machine =
        sizes.count > 0 ? advice->inputs->slots.ads[sizes.example] : &made_up;
    enum knob decides = KNOB_PRE_JOB_RANK;
    double preference = preference_for_empty(advice, negotiator, decides, machine);
    if (preference == 0) {
        decides = KNOB_POST_JOB_RANK;
        preference = preference_for_empty(advice, negotiator, decides, machine);
    }
    const bool packs = depth_first != 0 || has_consumption_policy(advice);
    if (packs && !(preference > 0))
        return;
    /* A rank of the site's own that does not spread jobs is left alone. */
    const char *rank = NULL;
    if (preference > 0)
        rank = fitted_rank(advice, sizes,
                           other_preferences(advice, knob_expr(advice, negotiator, decides, "0")));
    else if (decides == KNOB_PRE_JOB_RANK && is_default(negotiator, decides))
        rank = fitted_rank(advice, sizes, "MY.Rank");
    remark(
        advice, negotiator,
        (struct remark){
            .level = LEVEL_WARNING,
            .text = WORDS(
                advice,
                "%s, so small jobs spread over every machine, and a wide job finds no "
                "room even in a half-empty pool.%s%s For a full pool, `elbowroom simulate --sweep "
                "like_with_like=no,yes` shows whether like-with-like.conf pays.",
                !packs ? "NEGOTIATOR_DEPTH_FIRST is false: a machine gets one job a pass"
                       : WORDS(advice, "%s prefers the emptiest machine", knob_types[decides].name),
                rank != NULL ? " " : "", rank != NULL ? in_this_pool(advice, sizes) : ""),
            .fix = WORDS(advice, "%s%s",
                         packs ? "" : knob_line(advice, negotiator, KNOB_DEPTH_FIRST, "true"),
                         rank != NULL ? knob_line(advice, negotiator, decides, rank) : ""),
            .snippet = "recipes/fill-small-first.conf"});
}
