/*
 * start-rule FILE: compares execute.conf, expanded into the ad in FILE, with clearing/start_rule.c
 * on seeded random machines, marks and jobs.
 */
#include "check.h"

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "classad/reader.h"
#include "reservation/marks.h"
#include "reservation/start_rule.h"

#include <sys/param.h>

#define NOW INT64_C(1800000000)
#define KEEP 210
#define CASES 20000
#define MOST_JOBS 3

static struct random dice = {1};

#define PICK(...)                                                                                  \
    ((int64_t[]){                                                                                  \
        __VA_ARGS__}[random_next(&dice) % (sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t))])

static struct shape some_shape(void)
{
    return (struct shape){.cpus = PICK(1, 1, 2, 4, 8),
                          .memory_mb = PICK(128, 1000, 1024, 1024, 4096, 9000),
                          .gpus = PICK(0, 0, 0, 0, 1),
                          .disk_kb = PICK(1024, 1500, 2048, 2048, 8192)};
}

static const char *some_owners(void)
{
    return (const char *[]){NULL, "ann", "an,bo", "bo,ann"}[PICK(0, 1, 2, 3)];
}

static struct reservation some_marks(void)
{
    if (PICK(0, 1, 1, 1) == 0)
        return (struct reservation){0};
    return (struct reservation){.shape = some_shape(),
                          .since = PICK(0, NOW - 500, NOW - 500, NOW - 500),
                          .until = PICK(0, 0, NOW, NOW + 1, NOW + 900),
                          .backfill_until = PICK(0, NOW, NOW + 100),
                          .backfill_owners = some_owners(),
                          .overrun_owners = some_owners(),
                          .jobs = PICK(0, 1, 2, 3),
                          .ended = PICK(0, 0, 0, 0, NOW - 401, NOW - 400)};
}

static struct machine some_machine(struct job *jobs)
{
    struct machine machine = {.free = shape_times(some_shape(), PICK(1, 2, 3, 5)),
                              .keep_seconds = KEEP,
                              .drain_stopped = PICK(0, 0, NOW - KEEP, NOW - KEEP + 1),
                              .marks = some_marks(),
                              .keep = {.shape = some_shape(),
                                       .jobs = PICK(0, 1, 2, 3),
                                       .closes = PICK(0, 1),
                                       .until = PICK(0, NOW, NOW + 1, NOW + 900)},
                              .room_left = PICK(0, NOW - KEEP, NOW - KEEP + 1),
                              .jobs = jobs,
                              .job_count = (size_t)PICK(1, 2, MOST_JOBS)};
    machine.keep.shape.disk_kb = 0;
    machine.drain_started = machine.drain_stopped == 0 ? 0 : NOW - 400;
    for (size_t i = 0; i < MOST_JOBS; i++)
        jobs[i] = (struct job){.shape = some_shape(), .started = PICK(NOW - 501, NOW - 500, NOW)};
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

static struct classad slot_ad(const struct classad *startd, const char *kind, struct shape shape)
{
    struct classad ad = {.arena = startd->arena, .base = startd};
    classad_set(&ad, kind, "true");
    for (size_t i = 0; i < resource_count; i++)
        set_unless_zero(&ad, resources[i].name, shape.of[i]);
    return ad;
}

/* Returns the partitionable slot's ad, after checking what each dynamic one says. */
static struct classad check_claims(const struct classad *startd, const struct machine *machine,
                                   struct classad_evaluator *evaluator)
{
    struct text served = {.arena = startd->arena};
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++) {
        struct classad ad = slot_ad(startd, "DynamicSlot", job->shape);
        classad_set_string(&ad, "State", "Claimed");
        classad_set_integer(&ad, "JobStart", job->started);
        const int64_t is_served = classad_integer(evaluator, &ad, "ElbowroomServed", -1);
        CHECK_INT(is_served, took_room(job, &machine->marks));
        CHECK_INT(classad_integer(evaluator, &ad, "CLAIM_WORKLIFE", -1),
                  claim_closes(machine, &machine->marks, job->shape, NOW) ? 0 : 1200);
        text_printf(&served, "%s%d", job == machine->jobs ? "{" : ",", (int)is_served);
    }
    text_add(&served, "}");
    struct classad ad = slot_ad(startd, "PartitionableSlot", machine->free);
    classad_set(&ad, "ChildElbowroomServed", text_string(&served));
    set_unless_zero(&ad, "ElbowroomRoomLeftValue", machine->room_left != 0);
    set_unless_zero(&ad, "ElbowroomRoomLeftTime", machine->room_left);
    return ad;
}

/* Returns whether the job is admitted. */
static bool check_case(const struct classad *conf, struct classad_evaluator *evaluator,
                       struct arena *arena)
{
    struct job jobs[MOST_JOBS];
    const struct machine machine = some_machine(jobs);
    struct classad startd = {.arena = arena, .base = conf};
    set_lines(&startd, marks_text(arena, &machine.marks));
    set_lines(&startd, keep_text(arena, &machine.keep));
    set_unless_zero(&startd, "LastDrainStartTime", machine.drain_started);
    set_unless_zero(&startd, "LastDrainStopTime", machine.drain_stopped);
    const struct classad slot = check_claims(&startd, &machine, evaluator);

    struct applicant job = {.shape = some_shape(), .owner = "ann", .limit = PICK(0, 0, 100, 101)};
    struct classad ad = {.arena = arena};
    job.wide = job.shape.cpus > 1 || job.shape.memory_mb > 8192 || job.shape.gpus > 0;
    classad_set_string(&ad, "Owner", job.owner);
    set_unless_zero(&ad, "MaxRuntime", job.limit);
    for (size_t i = 0; i < resource_count; i++) {
        set_unless_zero(&ad, resources[i].request, job.shape.of[i]);
        job.shape.of[i] = roundup(job.shape.of[i], resources[i].step);
    }
    const bool admitted = classad_is_true(classad_get(evaluator, "START", &slot, &ad));
    /* A job that does not fit is refused by the slot's Requirements, whatever START says. */
    if (shape_covers(machine.free, job.shape))
        CHECK_INT(admitted, start_admits(&machine, &machine.marks, &job, NOW));
    return admitted || !shape_covers(machine.free, job.shape);
}

static int check_conf(const struct classad *conf, void *context, struct error *error)
{
    (void)context;
    (void)error;
    struct classad_evaluator evaluator = {.now = NOW};
    struct arena arena = {0};
    int refused = 0;
    for (int i = 0; i < CASES && checks_failed == 0; i++) {
        refused += !check_case(conf, &evaluator, &arena);
        if (checks_failed > 0)
            fprintf(stderr, "in case %d\n", i);
        classad_evaluator_reset(&evaluator);
        arena_reset(&arena);
    }
    CHECK(refused > CASES / 20 && refused < CASES / 2);
    classad_evaluator_free(&evaluator);
    arena_free(&arena);
    return 0;
}

int main(int count, char **words)
{
    struct classad_reading reading = {.each = check_conf};
    struct error error;
    if (count == 2 && classad_read_path(&reading, words[1], &error) < 0)
        fprintf(stderr, "%s\n", error.message);
    return check_status();
}
