/*
 * busy-ledger DIR MACHINES EPOCH MINUTES: appends one-minute cycles of a made-up pool that gives
 * the ledger much to say. Of 10,000 machines of 32 cores, a tenth are always clearing, for one to
 * three hours each; 240,000 wide jobs start each day; and 501 sums of waiting jobs change in almost
 * every cycle. The same call gives the same ledger.
 */
#include "base/random.h"
#include "base/units.h"
#include "ledger/ledger.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#define CORES 32
#define WIDE_CORES 8
#define WIDE_RUN_MINUTES 240

struct moment {
    struct plan plan;
    struct arena *arena;
    int64_t machines, minute; /* since 1970 */
};

static int64_t draw(int64_t a, int64_t b, int64_t low, int64_t high)
{
    struct random random = {scramble((uint64_t)a) + (uint64_t)b};
    return random_between(&random, low, high);
}

static void *space_for(struct arena *arena, int64_t count, size_t size)
{
    void *items = arena_alloc(arena, (size_t)count, size);
    if (items == NULL)
        errx(1, "out of memory");
    return items;
}

/* A pool has one sum of waiting jobs for each 20 machines, and each of them is a demand here. */
static struct waiting demand_of(const struct moment *moment, int64_t number)
{
    number %= moment->machines / 20 + 1;
    return (struct waiting){
        .owner = arena_printf(moment->arena, "user%03lld", (long long)(number / 4)),
        .shape.of = {WIDE_CORES << number % 2, INT64_C(16384) << number / 2 % 2, 0, 0},
        .verdict = number % 50 == 49 ? VERDICT_NOWHERE
                   : number % 5 == 4 ? VERDICT_WAITING_TURN
                                     : VERDICT_BLOCKED,
        .reason = number % 50 == 49 ? "no machine satisfies TARGET.OpSysMajorVer == 7" : "",
        .count = 1 + llabs((moment->minute + number) % 900 - 450) / 10 +
                 draw(number, moment->minute, 0, 3),
        .queued = (moment->minute - 120 - (moment->minute + number) % 10) * MINUTE};
}

static void add_action(struct moment *moment, enum verb verb,
                       const struct clearing_record *clearing)
{
    const bool failed = draw(clearing->marks.since, moment->minute, 0, 999) == 0;
    moment->plan.actions[moment->plan.action_count++] = (struct action){
        .verb = verb,
        .machine = clearing->machine,
        .reservations[PLACE_CLEARING] = clearing->marks,
        .reason = "12 jobs of 8 cores and 16 GB wait, and this machine has room for one soonest",
        .outcome = failed && verb == VERB_RENEW ? OUTCOME_FAILED : OUTCOME_DONE,
        .detail = "condor_update_machine_ad: no answer within 30s"};
}

/* Each lane has one clearing after another, on ten machines in turn. */
static void add_clearing(struct moment *moment, int64_t lane, int64_t back)
{
    const int64_t length = draw(lane, 0, 60, 180), turn = (moment->minute + lane) / length - back;
    const int64_t age = moment->minute + lane - turn * length, luck = draw(lane, turn, 0, 99);
    if (age > length + RECENT_SECONDS / MINUTE)
        return;
    const struct waiting demand = demand_of(moment, draw(turn, lane, 0, 9999));
    struct clearing_record clearing = {
        .machine = arena_printf(moment->arena, "slot1@node%05" PRId64 ".cluster.example.org",
                                lane * 10 + turn % 10),
        .ours = true,
        .marks = {.demand = "submit1-5f3a9c20d1e4b786",
                  .owner = demand.owner,
                  .shape = demand.shape,
                  .method = METHOD_RESERVE,
                  .since = (moment->minute - age) * MINUTE},
        .idle_cpus = age < length ? age * WIDE_CORES / length : 0};
    clearing.marks.expected = clearing.marks.since + (length + luck - 50) * MINUTE;
    if (age >= length) {
        clearing.marks.ended = clearing.marks.since + length * MINUTE;
        clearing.marks.ending = luck < 85   ? ENDING_TAKEN
                                : luck < 96 ? ENDING_UNNEEDED
                                : luck < 99 ? ENDING_TIMED_OUT
                                            : ENDING_UNUSED;
        clearing.reason = age == length ? "the clearing has run its course" : "";
    }
    if (age <= length && (age % 5 == 0 || age == length))
        add_action(moment,
                   age == 0       ? VERB_RESERVE
                   : age < length ? VERB_RENEW
                                  : VERB_UNRESERVE,
                   &clearing);
    if (age > 0)
        moment->plan.clearings[moment->plan.clearing_count++] = clearing;
    moment->plan.totals.clearing_cpus += clearing.idle_cpus;
}

/* Half of the cores run wide jobs. Two minutes of starts are listed, so that each is repeated. */
static void add_starts(struct moment *moment)
{
    struct plan *plan = &moment->plan;
    const int64_t each_minute = moment->machines * CORES / 2 / WIDE_CORES / WIDE_RUN_MINUTES;
    plan->starts = space_for(moment->arena, 2 * each_minute, sizeof *plan->starts);
    for (int64_t job = (moment->minute - 2) * each_minute; job < moment->minute * each_minute;
         job++) {
        const struct waiting demand = demand_of(moment, draw(job, 0, 0, 9999));
        const int64_t started = job / each_minute * MINUTE + job % MINUTE;
        plan->starts[plan->start_count++].job =
            (struct job){.id = arena_printf(moment->arena, "submit1#%lld.0", (long long)job),
                         .owner = demand.owner,
                         .shape = demand.shape,
                         .queued = started - draw(job, 1, MINUTE, 5 * HOUR),
                         .started = started};
    }
}

static void fill_plan(struct moment *moment)
{
    struct plan *plan = &moment->plan;
    const int64_t lanes = moment->machines / 10, cores = moment->machines * CORES;
    plan->cycle = (struct cycle){.time = moment->minute * MINUTE, .host = "cm.example.org"};
    plan->totals =
        (struct totals){.method = METHOD_RESERVE,
                        .machines = moment->machines,
                        .cpus = cores,
                        .wide_cpus = cores * (300 + llabs(moment->minute % 1200 - 600) / 3) / 1000,
                        .stranded_cpus = cores * draw(moment->minute / 20, 2, 10, 20) / 1000,
                        .unwanted_cpus = cores * draw(moment->minute / 90, 3, 0, 5) / 1000,
                        .max_share = 0.5};
    plan->clearings = space_for(moment->arena, 2 * lanes, sizeof *plan->clearings);
    plan->actions = space_for(moment->arena, 2 * lanes, sizeof *plan->actions);
    for (int64_t i = 0; i < 2 * lanes; i++)
        add_clearing(moment, i / 2, i % 2);
    plan->totals.detailed = true;
    plan->totals.busy_cpus = cores * 995 / 1000 - plan->totals.clearing_cpus -
                             plan->totals.stranded_cpus - plan->totals.unwanted_cpus;
    plan->waiting = space_for(moment->arena, moment->machines / 20 + 1, sizeof *plan->waiting);
    for (int64_t i = 0; i <= moment->machines / 20; i++)
        plan->waiting[plan->waiting_count++] = demand_of(moment, i);
    add_starts(moment);
}

int main(int argc, char *argv[])
{
    if (argc != 5)
        errx(2, "usage: busy-ledger DIR MACHINES EPOCH MINUTES");
    struct error error;
    int64_t numbers[3];
    for (int i = 0; i < 3; i++) {
        if (parse_integer(argv[i + 2], 1, QUANTITY_MAX, &numbers[i], &error) < 0)
            errx(2, "%s", error.message);
    }
    struct ledger *ledger = ledger_open(argv[1], &error);
    struct arena arena = {0};
    int status = ledger == NULL ? -1 : 0;
    for (int64_t i = 0; status == 0 && i < numbers[2]; i++) {
        struct moment moment = {
            .arena = &arena, .machines = numbers[0], .minute = numbers[1] / MINUTE + i};
        fill_plan(&moment);
        status = ledger_append(ledger, &moment.plan, false, &error);
        arena_reset(&arena);
    }
    arena_free(&arena);
    ledger_close(ledger);
    if (status < 0)
        warnx("%s", error.message);
    return status < 0;
}
