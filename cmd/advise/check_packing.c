/* Whether the negotiator spreads small jobs over every machine. */
#include "checks.h"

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
};

static struct sizes measure(const struct pool *pool)
{
    struct sizes sizes = {.smallest = QUANTITY_MAX};
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        if (machine->type == SLOT_STATIC)
            continue;
        sizes.count++;
        sizes.smallest = MIN(sizes.smallest, machine->total.cpus);
        if (machine->total.cpus > sizes.largest)
            sizes = (struct sizes){
                .count = sizes.count, .smallest = sizes.smallest, .largest = machine->total.cpus};
        if (machine->total.cpus < sizes.largest)
            continue;
        const bool in_use = machine->free.cpus < machine->total.cpus;
        sizes.big++;
        sizes.big_in_use += in_use;
        sizes.free_on_those += in_use ? machine->free.cpus : 0;
    }
    return sizes;
}

/* Returns above 0 if the rank prefers the emptier of two like machines, below 0 for the fuller. */
static double preference_for_empty(struct advice *advice, const struct classad_expr *rank,
                                   int64_t cpus)
{
    const struct classad job = sample_job(advice, 1);
    const struct classad empty = sample_machine(advice, cpus, cpus);
    const struct classad started = sample_machine(advice, cpus, cpus - 1);
    double of_empty = 0, of_started = 0;
    if (rank == NULL || !classad_as_real(value_of(advice, rank, &empty, &job), &of_empty) ||
        !classad_as_real(value_of(advice, rank, &started, &job), &of_started))
        return 0;
    return of_empty - of_started;
}

static int64_t power_of_ten_above(int64_t number)
{
    int64_t power = 10;
    while (power <= number)
        power *= 10;
    return power;
}

/* Each term outweighs all that follow it, on machines up to the largest. */
static const char *fitted_rank(struct advice *advice, struct sizes sizes)
{
    const int64_t largest = sizes.count > 0 ? MIN(sizes.largest, LARGEST_WEIGHED) : ASSUMED_LARGEST;
    const int64_t size_weight = power_of_ten_above(largest);
    const int64_t fill_weight = power_of_ten_above(size_weight * largest + largest);
    if (sizes.count > 0 && sizes.smallest == sizes.largest)
        return WORDS(advice, "%" PRId64 " * (RemoteOwner =?= undefined) - Cpus", size_weight);
    return WORDS(advice,
                 "%" PRId64 " * (RemoteOwner =?= undefined) + \\\n"
                 "    %" PRId64 " * (100 * (TotalSlotCpus - Cpus + TARGET.RequestCpus) <= \\\n"
                 "    %d * TotalSlotCpus) - %" PRId64 " * TotalSlotCpus - Cpus",
                 10 * fill_weight, fill_weight, FILL_PERCENT, size_weight);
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
    const int64_t cpus = MAX(sizes.largest, 8);
    enum knob decides = KNOB_PRE_JOB_RANK;
    double lean = preference_for_empty(advice, knob_expr(advice, negotiator, decides, "0"), cpus);
    if (lean == 0) {
        decides = KNOB_POST_JOB_RANK;
        lean = preference_for_empty(advice, knob_expr(advice, negotiator, decides, "0"), cpus);
    }
    /* Under a consumption policy a machine takes several jobs a pass all the same. */
    const bool packs =
        depth_first != 0 || number_or(advice, negotiator, "CONSUMPTION_POLICY", 0) != 0;
    if (packs && !(lean > 0))
        return;
    remark(
        advice, negotiator,
        (struct remark){
            .level = LEVEL_WARNING,
            .text = WORDS(
                advice,
                "%s, so small jobs spread over every machine, and a wide job finds no "
                "room even in a half-empty pool. %s",
                !packs ? "NEGOTIATOR_DEPTH_FIRST is false: a machine gets one job a pass"
                       : WORDS(advice, "%s prefers the emptiest machine", knob_types[decides].name),
                in_this_pool(advice, sizes)),
            .fix =
                WORDS(advice, "%s%s", knob_line(advice, negotiator, KNOB_DEPTH_FIRST, "true"),
                      knob_line(advice, negotiator, KNOB_PRE_JOB_RANK, fitted_rank(advice, sizes))),
            .snippet = "recipes/fill-small-first.conf"});
}
