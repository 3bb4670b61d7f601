/*
 * start-rule FILE: compares execute.conf, expanded into the ad in FILE, and the marks that
 * apply-drain writes with reservation/start_rule.c, on seeded random machines, reservations and
 * jobs.
 */
#include "check.h"

#include "ads/start_terms.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "classad/eval.h"
#include "classad/reader.h"
#include "reservation/booked.h"
#include "reservation/start_rule.h"

#include <sys/param.h>

#define NOW INT64_C(1800000000)
#define KEEP 210
#define CASES 30000
#define MOST_JOBS 3
#define FPGA RESOURCE_FIRST_CUSTOM
#define OLD_GPUS (FPGA + 1)
#define NEW_GPUS (FPGA + 2)
#define OWN_STEP 768 /* of memory, on a machine that rounds with the job as MY */

static struct random dice = {1};

#define PICK(...)                                                                                  \
    ((int64_t[]){                                                                                  \
        __VA_ARGS__}[random_next(&dice) % (sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t))])

/* So that the two do not agree only because a case never came up. */
static struct {
    int refused_by[PLACES], first_turn[2], behind_another, spare_gpu, closed, other_kind,
        own_rounding, by_origin;
    int out, booked_whole, booked_room, beside_booked, own_job, served, static_slot;
} seen;

/* What this case's machine has that needs start_terms; and whether the case is about backfill. */
static struct {
    bool two_kinds, own_rounding, backfill;
} site;

static struct shape some_shape(void)
{
    struct shape shape = {.cpus = PICK(1, 1, 2, 4, 8),
                          .memory_mb = PICK(128, 1000, 1024, 1024, 4096, 9000),
                          .gpus = site.two_kinds ? PICK(0, 1, 1, 2) : PICK(0, 0, 0, 1, 2),
                          .disk_kb = PICK(1024, 1500, 2048, 2048, 8192)};
    shape.of[FPGA] = PICK(0, 0, 0, 0, 0, 0, 1, 2);
    if (site.two_kinds) {
        shape.of[OLD_GPUS] = PICK(0, 0, 1, 2, 2) % (shape.gpus + 1);
        shape.of[NEW_GPUS] = shape.gpus - shape.of[OLD_GPUS];
    }
    return shape;
}

/* A request is for one kind of GPU, or for any. */
static struct shape some_request(void)
{
    struct shape shape = some_shape();
    if ((shape.of[OLD_GPUS] > 0 && shape.of[NEW_GPUS] > 0) || PICK(0, 0, 1) == 1)
        shape.of[OLD_GPUS] = shape.of[NEW_GPUS] = 0;
    return shape;
}

static double some_rank(void)
{
    return (double)PICK(0, 0, 0, 0, 0, 0, 0, -1, 1, 100) / 10;
}

static const char *some_owners(void)
{
    return (const char *[]){NULL, "ann", "an,bo", "bo,ann"}[PICK(0, 1, 2, 3)];
}

static const char *some_names(void)
{
    return (const char *[]){"ann 101", "bo,ann 0 /a", "ann 0 /a b,ann 101 /a,bo 0 /A",
                            "ann 101 /a b\",ann 100,ann"}[PICK(0, 1, 2, 3)];
}

static struct reservation some_reservation(enum place place)
{
    if (PICK(0, 1, 1) == 0)
        return (struct reservation){0};
    struct reservation marks = {.shape = some_request(),
                                .until = PICK(0, NOW, NOW + 1, NOW + 900, NOW + 900),
                                .jobs = PICK(0, 1, 2, 3),
                                .rank = some_rank()};
    if (place != PLACE_CLEARING) {
        marks.shape.disk_kb = 0;
        marks.closes = PICK(0, 1);
        return marks;
    }
    marks.since = PICK(0, NOW - 500, NOW - 500, NOW - 500);
    marks.method = (enum method)PICK(METHOD_NONE, METHOD_RESERVE, METHOD_RESERVE, METHOD_RESERVE,
                                     METHOD_DRAIN, METHOD_DEFRAG);
    marks.backfill_until = site.backfill ? NOW + 100 : PICK(0, NOW, NOW + 100);
    marks.backfill_owners = site.backfill ? some_names() : some_owners();
    marks.overrun_owners = some_owners();
    marks.spare_gpus = marks.shape.gpus == 0 ? PICK(0, 2) : 0;
    marks.owner = PICK(0, 1) == 0 ? "ann" : "Ann";
    marks.accounting_group = PICK(0, 0, 1) == 1 ? "g.ann" : NULL;
    if (PICK(0, 1) == 1)
        marks.lead = (struct shape){.cpus = 1, .memory_mb = 1024, .disk_kb = 1024};
    marks.shape = shape_plus(marks.shape, marks.lead);
    marks.ready = PICK(0, 0, NOW - 209, NOW - 210);
    marks.ended = PICK(0, 0, 0, 0, 0, NOW - 400);
    return marks;
}

/* After a restart, only the closure is left. */
static const struct booked *some_booking(struct booked *booked)
{
    if (PICK(0, 0, 1) == 0)
        return NULL;
    *booked = (struct booked){
        .terms = {.booking = "lab",
                  .admits =
                      PICK(0, 1, 1) == 1 ? "Course == \"physics\" && MY.RequestCpus > 0" : NULL,
                  .served = (const char *[]){NULL, "ap#1", "ap#10,ap#0,ap#2"}[PICK(0, 1, 2)],
                  .closed = {PICK(1, NOW, NOW + 1), PICK(0, 0, 0, NOW, NOW + 1, CLOSED_FOR_GOOD)}},
        .marks = {.until = PICK(0, NOW, NOW + 1, NOW + 900, NOW + 900),
                  .backfill_until = PICK(0, NOW, NOW + 100),
                  .backfill_owners = some_owners(),
                  .overrun_owners = some_owners()}};
    if (booked->terms.admits != NULL && PICK(0, 1, 1) == 1) {
        booked->terms.closed = (struct window){0};
        booked->marks.shape = some_shape();
        booked->marks.shape = (struct shape){.cpus = booked->marks.shape.cpus,
                                             .memory_mb = booked->marks.shape.memory_mb,
                                             .gpus = booked->marks.shape.gpus};
        booked->marks.jobs = PICK(1, 2, 3);
    }
    return booked;
}

static struct machine some_machine(struct job *jobs)
{
    struct machine machine = {.free = shape_times(some_shape(), PICK(1, 2, 3, 5)),
                              .keep_seconds = KEEP,
                              .drain_started = PICK(0, NOW - 501, NOW - 500),
                              .room_left = PICK(0, NOW - KEEP, NOW - KEEP + 1),
                              .jobs = jobs,
                              .job_count = (size_t)PICK(1, 2, MOST_JOBS)};
    machine.drain_stopped = machine.drain_started == 0 ? 0 : PICK(NOW - 500, NOW - 499);
    machine.total = machine.free;
    for (enum place place = 0; place < PLACES; place++)
        machine.reservations[place] = some_reservation(place);
    for (size_t i = 0; i < machine.job_count; i++) {
        jobs[i] = (struct job){.id = (const char *[MOST_JOBS]){"ap#0", "ap#1", "ap#2"}[i],
                               .shape = some_shape(),
                               .started = PICK(NOW - 501, NOW - 501, NOW - 500, NOW),
                               .rank = some_rank()};
        machine.total = shape_plus(machine.total, jobs[i].shape);
    }
    return machine;
}

static void set_lines(struct classad *ad, const char *lines)
{
    for (const char *line; (line = list_next(ad->arena, &lines, "\n")) != NULL;) {
        const size_t length = strcspn(line, " ");
        classad_set(ad, arena_strndup(ad->arena, line, length), line + length + strlen(" = "));
    }
}

static void set_unless_zero(struct classad *ad, const char *name, int64_t value)
{
    if (value != 0)
        classad_set_integer(ad, name, value);
}

/* Describes that many GPUs of each kind, and lists them as available. */
static void set_gpus(struct classad *ad, struct shape counts)
{
    struct text list = {.arena = ad->arena};
    for (size_t kind = OLD_GPUS; kind <= NEW_GPUS; kind++) {
        for (int64_t i = 0; i < counts.of[kind]; i++) {
            const char *id = arena_printf(ad->arena, "GPU_%zu_%d", kind, (int)i);
            classad_set(ad, arena_printf(ad->arena, "GPUs_%s", id),
                        arena_printf(ad->arena, "[Id = \"%s\"; Capability = %zu]", id, kind));
            text_printf(&list, "%sGPUs_%s", list.length > 0 ? "," : "", id);
        }
    }
    classad_set(ad, "AvailableGPUs", arena_printf(ad->arena, "{%s}", text_string(&list)));
}

/* Gives the startd what `site` says, and returns the start_terms that snapshot would find. */
static const char *equip(struct classad *startd, const struct machine *machine)
{
    struct ad_rules rules = {0};
    struct slots slots;
    struct arena *arena = startd->arena;
    struct classad own = {.arena = arena};
    slots_start(&slots, &rules, NULL, arena);
    if (site.own_rounding)
        classad_set(&own, ROUNDING_PREFIX "REQUESTMEMORY",
                    arena_printf(arena, "quantize(MY.RequestMemory, {%d})", OWN_STEP));
    struct shape all = machine->total;
    all.of[OLD_GPUS]++;
    all.of[NEW_GPUS]++;
    if (site.two_kinds)
        set_gpus(&own, all);
    for (uint32_t i = 0; i < own.count; i++)
        classad_put(startd, own.attributes[i].name, own.attributes[i].definition);
    const char *terms = start_terms_of(&slots, &own, gpus_read(&slots, &own));
    slots_end(&slots);
    classad_evaluator_free(&rules.evaluator);
    return terms;
}

static struct classad slot_ad(const struct classad *startd, const char *kind, struct shape shape)
{
    struct classad ad = {.arena = startd->arena, .base = startd};
    classad_set(&ad, kind, "true");
    for (size_t i = 0; i <= FPGA; i++)
        set_unless_zero(&ad, resources[i].name, shape.of[i]);
    if (site.two_kinds)
        set_gpus(&ad, shape);
    return ad;
}

static struct classad claim_ad(const struct classad *startd, const struct job *job,
                               const char *activity)
{
    struct classad ad = slot_ad(startd, "DynamicSlot", job->shape);
    classad_set_string(&ad, "State", "Claimed");
    classad_set_string(&ad, "Activity", activity);
    classad_set_string(&ad, "GlobalJobId", job->id);
    classad_set_integer(&ad, "JobStart", job->started);
    classad_set(&ad, "CurrentRank", arena_printf(ad.arena, "%g", job->rank));
    return ad;
}

/* Between two jobs a claim neither closes nor refuses, until no job can be on its way. */
static void check_claims(const struct classad *startd, const struct machine *machine,
                         const struct classad *applicant, struct classad_evaluator *evaluator)
{
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        const struct classad busy = claim_ad(startd, job, "Busy");
        struct classad idle = claim_ad(startd, job, "Idle");
        classad_set_integer(&idle, "EnteredCurrentActivity", NOW - 10);
        const bool closes = claim_closes(machine, machine->reservations, job, NOW);
        seen.closed += closes;
        CHECK_INT(classad_integer(evaluator, &busy, "CLAIM_WORKLIFE", -1), closes ? 0 : 1200);
        CHECK_INT(classad_integer(evaluator, &idle, "CLAIM_WORKLIFE", -1), 1200);
        classad_set_integer(&idle, "LastHeardFrom", NOW);
        CHECK(classad_is_true(classad_get(evaluator, "START", &idle, applicant)));
        CHECK(classad_is_true(classad_get(evaluator, "START", &busy, applicant)));
        classad_set_integer(&idle, "EnteredCurrentActivity", NOW - 11);
        CHECK_INT(classad_integer(evaluator, &idle, "CLAIM_WORKLIFE", -1), closes ? 0 : 1200);
        classad_set_integer(&idle, "EnteredCurrentActivity", NOW);
        classad_set_integer(&idle, "ElbowroomClosesClaimValue", 1);
        classad_set_integer(&idle, "ElbowroomClosesClaimTime", NOW - 30);
        CHECK_INT(classad_integer(evaluator, &idle, "CLAIM_WORKLIFE", -1), 1200);
        classad_set_integer(&idle, "ElbowroomClosesClaimTime", NOW - 31);
        CHECK_INT(classad_integer(evaluator, &idle, "CLAIM_WORKLIFE", -1), closes ? 0 : 1200);
        classad_set_integer(&idle, "ElbowroomClosesClaimValue", 0);
        CHECK_INT(classad_integer(evaluator, &idle, "CLAIM_WORKLIFE", -1), 1200);
    }
}

/* Only a booking of the whole host holds on a static slot. */
static void check_static(const struct classad *startd, struct machine machine,
                         const struct classad *applicant, const struct applicant *job,
                         struct classad_evaluator *evaluator)
{
    if (machine.booked != NULL && !is_whole(machine.booked))
        return;
    memset(machine.reservations, 0, sizeof machine.reservations);
    struct classad slot = slot_ad(startd, "IsStatic", machine.total);
    const bool refuses = booking_refuses(&machine, job, NOW);
    classad_set_string(&slot, "State", "Unclaimed");
    classad_set_string(&slot, "Activity", "Idle");
    CHECK_INT(classad_is_true(classad_get(evaluator, "START", &slot, applicant)), !refuses);
    seen.static_slot += refuses;
    classad_set_string(&slot, "State", "Claimed");
    CHECK(classad_is_true(classad_get(evaluator, "START", &slot, applicant)));
    classad_set_string(&slot, "Activity", "Busy");
    CHECK_INT(classad_integer(evaluator, &slot, "CLAIM_WORKLIFE", -1),
              claim_closes(&machine, machine.reservations, machine.jobs, NOW) ? 0 : 1200);
}

static void set_booking(struct classad *startd, const struct booked *booked, const char *terms)
{
    struct text marks = {.arena = startd->arena};
    booked_write(&marks, booked);
    booked_text(&marks, booked, terms);
    if (booked->terms.closed.until != 0)
        text_printf(&marks, "%s\n", closure_line(booked, startd->arena));
    set_lines(startd, text_string(&marks));
}

static void count_booking(const struct machine *machine, const struct applicant *job)
{
    const struct booked *booked = machine->booked;
    const bool refuses = booking_refuses(machine, job, NOW);
    if (!booked_holds(booked, NOW))
        return;
    seen.out += is_closed(booked, NOW) && booked->marks.until == 0;
    seen.booked_whole += refuses && is_whole(booked) && !is_closed(booked, NOW);
    seen.booked_room += refuses && !is_whole(booked);
    seen.own_job += !refuses && job->bookings != NULL;
    seen.served += booked_awaited(machine) < booked->marks.jobs;
    seen.beside_booked += !refuses && job->bookings == NULL && booked_awaited(machine) > 0 &&
                          booked->marks.backfill_until == 0;
}

static struct classad partitionable_ad(const struct classad *startd, const struct machine *machine,
                                       struct classad_evaluator *evaluator)
{
    static const char *const rolled_up[] = {"Cpus", "ElbowroomServed", "ElbowroomGpuJobCpus",
                                            "ElbowroomGpuJobMemory", "ElbowroomBookingServed"};
    struct classad ad = slot_ad(startd, "PartitionableSlot", machine->free);
    for (size_t name = 0; name < COUNT_OF(rolled_up); name++) {
        struct text list = {.arena = ad.arena};
        for (size_t i = 0; i < machine->job_count; i++) {
            const struct classad claim = claim_ad(startd, &machine->jobs[i], "Busy");
            text_printf(&list, "%s%s", i == 0 ? "{" : ",",
                        classad_value_text(ad.arena,
                                           classad_get(evaluator, rolled_up[name], &claim, NULL)));
        }
        text_add(&list, "}");
        classad_set(&ad, arena_printf(ad.arena, "Child%s", rolled_up[name]), text_string(&list));
    }
    classad_set_integer(&ad, "TotalSlotCpus", machine->total.cpus);
    classad_set_integer(&ad, "TotalSlotMemory", machine->total.memory_mb);
    set_unless_zero(&ad, "ElbowroomRoomLeftValue", machine->room_left != 0);
    set_unless_zero(&ad, "ElbowroomRoomLeftTime", machine->room_left);
    return ad;
}

static struct applicant some_applicant(struct classad *ad)
{
    struct applicant job = {
        some_request(), "ann", PICK(0, 0, 100, 101), some_rank(), false, NULL, {0}, NULL, false};
    job.origin.program = (const char *[]){NULL, "/a", "/a", "/A", "/a b"}[PICK(0, 1, 2, 3, 4)];
    job.origin.batch = (const char *[]){NULL, "b", "b\"", ""}[PICK(0, 1, 2, 3)];
    if (job.origin.program != NULL)
        classad_set_string(ad, "Cmd", job.origin.program);
    if (job.origin.batch != NULL)
        classad_set_string(ad, "JobBatchName", job.origin.batch);
    if (site.backfill && PICK(0, 1, 1, 1) == 1)
        job.shape = (struct shape){.cpus = 1, .memory_mb = 1024, .disk_kb = 1024};
    else if (site.two_kinds && PICK(0, 1) == 1)
        job.shape = (struct shape){.of = {1, 128, 1, 1024, [OLD_GPUS] = 1}};
    job.wide = job.shape.cpus > 1 || job.shape.memory_mb > 8192 || job.shape.gpus > 0;
    classad_set_string(ad, "Owner", job.owner);
    job.accounting_group = PICK(0, 0, 1) == 1 ? "g.ann" : NULL;
    if (job.accounting_group != NULL)
        classad_set_string(ad, "AccountingGroup", job.accounting_group);
    job.bookings = PICK(0, 0, 1) == 1 ? "lab" : NULL;
    if (job.bookings != NULL || PICK(0, 1) == 1)
        classad_set_string(ad, "Course", job.bookings != NULL ? "physics" : "art");
    classad_set(ad, "Liked", arena_printf(ad->arena, "%g", job.rank));
    const bool enforced = PICK(0, 1) == 1;
    set_unless_zero(ad, enforced ? "AllowedExecuteDuration" : "MaxRuntime", job.limit);
    set_unless_zero(ad, enforced ? "MaxRuntime" : "AllowedExecuteDuration", job.limit * PICK(0, 2));
    for (size_t i = 0; i <= FPGA; i++) {
        const int64_t step =
            i == RESOURCE_MEMORY && site.own_rounding ? OWN_STEP : resources[i].step;
        set_unless_zero(ad, resources[i].request, job.shape.of[i]);
        job.shape.of[i] = roundup(job.shape.of[i], step);
    }
    if (job.shape.of[OLD_GPUS] + job.shape.of[NEW_GPUS] > 0)
        classad_set(ad, "RequireGPUs",
                    arena_printf(ad->arena, "Capability == %d",
                                 job.shape.of[OLD_GPUS] > 0 ? OLD_GPUS : NEW_GPUS));
    else if (PICK(0, 1) == 1)
        classad_set(ad, "RequireGPUs", "Capability > 0");
    return job;
}

static void check_case(const struct classad *conf, struct classad_evaluator *evaluator,
                       struct arena *arena)
{
    struct job jobs[MOST_JOBS];
    site.two_kinds = PICK(0, 0, 1) == 1;
    site.backfill = PICK(0, 0, 0, 1) == 1;
    site.own_rounding = PICK(0, 0, 1) == 1;
    struct machine machine = some_machine(jobs);
    struct booked booked;
    machine.booked = some_booking(&booked);
    const struct reservation *all = machine.reservations;
    struct classad startd = {.arena = arena, .base = conf};
    struct text marks = {.arena = arena};
    const char *terms = equip(&startd, &machine);
    for (enum place place = 0; place < PLACES; place++)
        start_text(&marks, place, &all[place], terms);
    start_term_marks(&marks, terms);
    job_test_marks(
        &marks,
        &(struct settings){.wide = "RequestCpus > 1 || MY.RequestMemory > 8192 || RequestGPUs > 0",
                           .runtime_limit = "MaxRuntime"});
    set_lines(&startd, text_string(&marks));
    if (machine.booked != NULL)
        set_booking(&startd, machine.booked, terms);
    classad_set_string(&startd, "Course", "physics"); /* `for` must not look here */
    classad_set_integer(&startd, "ElbowroomLease", NOW + 900);
    classad_set(&startd, "Rank", "TARGET.Liked");
    set_unless_zero(&startd, "LastDrainStartTime", machine.drain_started);
    set_unless_zero(&startd, "LastDrainStopTime", machine.drain_stopped);
    struct classad ad = {.arena = arena};
    struct applicant job = some_applicant(&ad);
    check_claims(&startd, &machine, &ad, evaluator);
    check_static(&startd, machine, &ad, &job, evaluator);
    /* A job that does not fit is refused by the slot's Requirements, whatever START says. */
    if (!shape_covers(machine.free, job.shape))
        return;
    struct classad slot = partitionable_ad(&startd, &machine, evaluator);
    const struct reservation *by_startd = start_refusal_by(&machine, all, &job, NOW);
    job.negotiated = PICK(0, 1) == 1;
    set_unless_zero(&slot, "LastHeardFrom", job.negotiated ? NOW : 0);
    const struct reservation *by = start_refusal_by(&machine, all, &job, NOW);
    CHECK_INT(classad_is_true(classad_get(evaluator, "START", &slot, &ad)), by == NULL);
    count_booking(&machine, &job);
    if (by != NULL && by_startd == NULL)
        seen.first_turn[by != all]++;
    if (by != NULL && by != &booked.marks)
        seen.refused_by[by - all]++;
    seen.behind_another +=
        by == &all[PLACE_KEEP2] && start_awaited(&machine, all, PLACE_KEEP, NOW) > 0;
    struct applicant nameless = job;
    nameless.origin = (struct origin){0};
    seen.by_origin += by != start_refusal_by(&machine, all, &nameless, NOW);
    seen.own_rounding += site.own_rounding && by != NULL;
    seen.other_kind += by == NULL && job.shape.of[OLD_GPUS] > 0 && all->shape.of[NEW_GPUS] > 0 &&
                       start_awaited(&machine, all, PLACE_CLEARING, NOW) > 0;
    seen.spare_gpu += by == NULL && job.shape.gpus > 0 &&
                      start_awaited(&machine, all, PLACE_CLEARING, NOW) > 0 &&
                      shape_covers(spare_for_gpu_jobs(&machine, all, NOW), job.shape);
}

static int check_conf(const struct classad *conf, void *context, struct error *error)
{
    (void)context;
    (void)error;
    struct classad_evaluator evaluator = {.now = NOW};
    struct arena arena = {0};
    for (int i = 0; i < CASES && checks_failed == 0; i++) {
        check_case(conf, &evaluator, &arena);
        if (checks_failed > 0)
            fprintf(stderr, "in case %d\n", i);
        classad_evaluator_reset(&evaluator);
        arena_reset(&arena);
    }
    for (enum place place = 0; place < PLACES; place++)
        CHECK(seen.refused_by[place] > 0);
    CHECK(seen.behind_another > 0 && seen.spare_gpu > 0 && seen.closed > 0);
    CHECK(seen.other_kind > 0 && seen.own_rounding > 0);
    CHECK(seen.out > 0 && seen.booked_whole > 0 && seen.booked_room > 0 && seen.static_slot > 0);
    CHECK(seen.beside_booked > 0 && seen.own_job > 0 && seen.served > 0);
    CHECK(seen.by_origin > 0 && seen.first_turn[0] > 0 && seen.first_turn[1] > 0);
    classad_evaluator_free(&evaluator);
    arena_free(&arena);
    return 0;
}

int main(int count, char **words)
{
    struct classad_reading reading = {.each = check_conf};
    struct error error;
    CHECK(resource_add("fpga", &error) == FPGA);
    CHECK(resource_add(GPU_KIND_PREFIX "1", &error) == OLD_GPUS);
    CHECK(resource_add(GPU_KIND_PREFIX "2", &error) == NEW_GPUS);
    if (CHECK(count == 2) && !CHECK(classad_read_path(&reading, words[1], &error) == 0))
        fprintf(stderr, "%s\n", error.message);
    return check_status();
}
