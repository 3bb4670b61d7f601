/* Where the negotiator puts small jobs: on every machine, or on those that wide jobs need most. */
#include "checks.h"

#include "model/startd.h"
#include "sample.h"

#include <math.h>

/* A machine with more MB than this for each core is for high-memory jobs. */
#define MUCH_MEMORY 8192
#define ONLY_BESIDE "|RemoteOwner|Rank)"

/*
 * Returns an expression that counts what a machine has and others lack. It need not ask whether
 * the job wants a GPU: if so, every machine that matches has one. `gap` parts its lines.
 */
static const char *scarce_things(struct advice *advice, const char *gap)
{
    struct text text = {.arena = advice->arena};
    text_printf(&text, "2 * (MY.TotalSlotGPUs > 0 =?= true) +%s", gap);
    if (advice->inputs->pool.machine_count == 0)
        text_printf(&text,
                    "(regexp(\"^(Cpus|Memory|Disk|Swap|GPUs| )*$\", MY.MachineResources, "
                    "\"i\") =?= false) +%s",
                    gap);
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < resource_count; i++) {
        if (!is_gpu_kind(i))
            text_printf(&text, "(MY.%s > 0 =?= true) +%s", resources[i].total, gap);
    }
    text_printf(&text,
                "((MY.TotalSlotMemory > %d * MY.TotalSlotCpus &&%s"
                "TARGET.RequestMemory <= %d * TARGET.RequestCpus) =?= true)",
                MUCH_MEMORY, gap, MUCH_MEMORY);
    return text_string(&text);
}

/*
 * Returns the rank to put in place of `old`. Each term outweighs all that follow it. The negotiator
 * rounds a rank to 24 bits, so the weights are small.
 */
static const char *better_rank(struct advice *advice, const struct classad_expr *old)
{
    return WORDS(advice,
                 "%s%s- 1000000 * (RemoteOwner =!= undefined) - \\\n    100000 * (%s) - Cpus",
                 mentions(old, "Rank") ? "10000000 * (MY.Rank ?: 0) " : "",
                 mentions(old, "Offline") ? "- 2000000 * (Offline =?= true) " : "",
                 scarce_things(advice, " \\\n    "));
}

/* Returns NAN if it has none. */
static double rank_for_small_job(struct advice *advice, const struct classad_expr *rank,
                                 const struct classad *machine)
{
    const struct classad job = sample_job(advice, 1);
    double value = 0;
    return classad_as_real(value_of(advice, rank, machine, &job), &value) ? value : NAN;
}

struct rank {
    enum knob knob;
    const struct classad_expr *expr;
    double for_empty;       /* above 0 if it prefers the emptier of two like machines */
    const char *fills;      /* a machine with something scarce that it prefers to one without */
    bool is_sites_own_wish; /* it says more than HTCondor's default, or than "the emptiest" */
};

static const char *scarce_one_preferred(struct advice *advice, const struct classad_expr *rank)
{
    const struct inputs *inputs = advice->inputs;
    const struct classad_expr *things = parsed(advice, scarce_things(advice, " "));
    const char *best_scarce = NULL;
    double best = -INFINITY, worst_plain = INFINITY;
    for (size_t i = 0; things != NULL && i < inputs->pool.machine_count; i++) {
        if (!slot_can_be_cleared(&inputs->pool.machines[i]))
            continue;
        const double value = rank_for_small_job(advice, rank, inputs->slots.ads[i]);
        if (rank_for_small_job(advice, things, inputs->slots.ads[i]) == 0) {
            worst_plain = fmin(worst_plain, value);
        } else if (value > best) {
            best = value;
            best_scarce = inputs->pool.machines[i].name;
        }
    }
    return best > worst_plain ? best_scarce : NULL;
}

static bool read_rank(struct advice *advice, const struct daemon *negotiator,
                      const struct classad *machine, struct rank *rank)
{
    if ((rank->expr = knob_expr(advice, negotiator, rank->knob, "0")) == NULL)
        return false;
    const int64_t cpus = ad_quantity(&advice->inputs->rules, machine, "Cpus", 1);
    const int64_t free[] = {cpus - 1, cpus / 2, 1};
    const struct classad empty = sample_in_use(advice, advice->arena, machine, cpus);
    for (size_t i = 0; rank->for_empty == 0 && i < COUNT_OF(free); i++) {
        const struct classad in_use = sample_in_use(advice, advice->arena, machine, free[i]);
        rank->for_empty = rank_for_small_job(advice, rank->expr, &empty) -
                          rank_for_small_job(advice, rank->expr, &in_use);
    }
    if (isnan(rank->for_empty) && mentions(rank->expr, "@(" IN_USE ")"))
        not_checked(advice, negotiator,
                    WORDS(advice, "%s needs attributes of the machine or job that were not seen.",
                          knob_types[rank->knob].name));
    rank->fills = scarce_one_preferred(advice, rank->expr);
    const bool only_spreads =
        rank->for_empty > 0 && (!mentions(rank->expr, "!(" CORES_IN_USE ONLY_BESIDE) ||
                                !mentions(rank->expr, "!(Memory" ONLY_BESIDE));
    rank->is_sites_own_wish = !is_default(negotiator, rank->knob) && !only_spreads;
    return true;
}

/*
 * Returns the line that makes it safe to fill one machine after another: "" if none is needed, and
 * NULL if it would overrule the site. NEGOTIATOR_POST_JOB_RANK only decides between equals.
 */
static const char *rank_line(struct advice *advice, const struct daemon *negotiator,
                             const struct rank *pre, const struct rank *post)
{
    if (!pre->is_sites_own_wish)
        return knob_line(advice, negotiator, pre->knob, better_rank(advice, pre->expr));
    if (isnan(pre->for_empty) || pre->for_empty > 0 || pre->fills != NULL)
        return NULL;
    if (pre->for_empty < 0 && mentions(pre->expr, "*GPUs"))
        return "";
    if (post->is_sites_own_wish ||
        (advice->inputs->pool.machine_count == 0 && mentions(pre->expr, "*")))
        return NULL;
    return knob_line(advice, negotiator, post->knob, better_rank(advice, post->expr));
}

/* Under a consumption policy a machine takes several jobs a pass, as with depth first. */
static bool has_consumption_policy(struct advice *advice)
{
    EACH_DAEMON (advice->inputs, startd) {
        if (startd->role == ROLE_STARTD &&
            (startd->from_ads ? classad_text(startd->ad, "ConsumptionCpus") != NULL
                              : number_or(advice, startd, "CONSUMPTION_POLICY", 0) != 0))
            return true;
    }
    return false;
}

/* Returns NULL if there are not two machines to choose between. */
static const struct classad *largest_machine(const struct inputs *inputs)
{
    const struct classad *largest = NULL;
    int64_t most = 1, count = 0;
    for (size_t i = 0; i < inputs->pool.machine_count; i++) {
        const struct machine *machine = &inputs->pool.machines[i];
        count += slot_can_be_cleared(machine);
        if (slot_can_be_cleared(machine) && machine->total.cpus > most) {
            most = machine->total.cpus;
            largest = inputs->slots.ads[i];
        }
    }
    return count > 1 ? largest : NULL;
}

void check_packing(struct advice *advice, const struct daemon *negotiator)
{
    const struct classad made_up = sample_machine(advice);
    const struct classad *machine =
        advice->inputs->pool.machine_count > 0 ? largest_machine(advice->inputs) : &made_up;
    struct rank pre = {.knob = KNOB_PRE_JOB_RANK}, post = {.knob = KNOB_POST_JOB_RANK};
    double depth_first = 0;
    if (machine == NULL || !knob_number(advice, negotiator, KNOB_DEPTH_FIRST, &depth_first) ||
        !read_rank(advice, negotiator, machine, &pre) ||
        !read_rank(advice, negotiator, machine, &post))
        return;
    const bool packs = depth_first != 0 || has_consumption_policy(advice);
    const struct rank *by_room = pre.for_empty != 0 ? &pre : &post;
    const struct rank *by_kind = mentions(pre.expr, "*") ? &pre : &post;
    struct remark said = {LEVEL_WARNING, .snippet = "recipes/fill-small-first.conf"};
    if (!packs || by_room->for_empty > 0) {
        said.text = WORDS(advice,
                          "%s %s, so small jobs spread over every machine, and a wide job finds no "
                          "room even in a half-empty pool.",
                          knob_types[packs ? by_room->knob : KNOB_DEPTH_FIRST].name,
                          packs ? "prefers the emptiest machine" : "is false");
    } else if (by_kind->fills != NULL) {
        said.check = "scarce-first";
        said.text = WORDS(advice,
                          "%s sends small jobs to %s while plain machines are free. They take the "
                          "cores that go with its GPUs, large memory or other scarce resource.",
                          knob_types[by_kind->knob].name, by_kind->fills);
    } else {
        return;
    }
    const char *rank = rank_line(advice, negotiator, &pre, &post);
    if (rank != NULL)
        said.fix =
            WORDS(advice, "%s%s",
                  packs ? "" : knob_line(advice, negotiator, KNOB_DEPTH_FIRST, "true"), rank);
    else
        said.text = WORDS(advice,
                          "%s No line is given, since it could overrule your own rank. Make that "
                          "prefer full machines, and avoid those with GPUs, as the recipe does.%s",
                          said.text, packs ? "" : " Then set NEGOTIATOR_DEPTH_FIRST = true.");
    remark(advice, negotiator, said);
}
