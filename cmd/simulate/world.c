/* Sets a simulation up: the machines and groups as snapshot would describe them. */
#include "booked.h"

#include "base/units.h"
#include "classad/eval.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#define ENDLESS_COUNT 1000 /* what the planner is told of an endless queue */

/* Like machines share a class; a group matches the classes that are large enough. */
struct setup {
    struct world *world;
    struct classad_evaluator evaluator;
    const struct classad_expr *wide, *priority, *machines;
    struct index sizes; /* numbers the classes */
    struct shape *class_sizes;
    struct index sets;
    struct class_set *class_sets;
    struct index kin;
    struct index owners; /* numbers the submitters */
};

void describe_machine(struct classad *ad, const struct machine *machine)
{
    const struct shape size = machine->total;
    classad_set_string(ad, "Name", machine->name);
    classad_set_string(ad, "Machine", machine->startd);
    classad_set_integer(ad, "TotalCpus", size.cpus);
    classad_set_integer(ad, "TotalSlotCpus", size.cpus);
    classad_set_integer(ad, "TotalMemory", size.memory_mb);
    classad_set_integer(ad, "TotalSlotMemory", size.memory_mb);
    classad_set_integer(ad, "TotalGPUs", size.gpus);
    classad_set_integer(ad, "TotalSlotGPUs", size.gpus);
}

static bool is_excluded(struct setup *setup, const struct machine *machine)
{
    struct classad ad = {.arena = &setup->world->cycle_arena};
    describe_machine(&ad, machine);
    return !classad_is_true(classad_eval(&setup->evaluator, setup->machines, &ad, NULL));
}

static int add_machine(struct setup *setup, size_t number, struct error *error)
{
    struct world *world = setup->world;
    const struct shape size = world->workload->machines[number];
    const int digits = snprintf(NULL, 0, "%zu", world->pool.machine_count);
    const char *startd = arena_printf(&world->arena, "node%0*zu", digits, number + 1);
    /* Bookings pick by class, and tell like machines apart. */
    const size_t class_number = world->trial->booking_count > 0
                                    ? index_add_bytes(&setup->sizes, &number, sizeof number)
                                    : index_add_bytes(&setup->sizes, &size, sizeof size);
    struct machine *machine = arena_alloc(&world->arena, 1, sizeof *machine);
    if (machine == NULL)
        return fail_memory(error);
    *machine = (struct machine){
        .name = arena_printf(&world->arena, "slot1@%s", startd),
        .startd = startd,
        .class_number = (int64_t)class_number,
        .total = size,
        .free = size,
        .jobs_protected = true,
        .has_elbowroom = true,
        .conf_version = CONF_VERSION,
        .keep_seconds = world->knobs->keep,
        .jobs = arena_alloc(&world->arena, (size_t)size.cpus, sizeof(struct job)),
    };
    machine->excluded = is_excluded(setup, machine);
    world->nodes[number] = (struct node){
        .machine = machine,
        .ad = &world->pool.machines[number],
        .slots = arena_alloc(&world->arena, (size_t)size.cpus, sizeof(struct slot)),
        .next_event = NEVER,
        .counted = world->trial->start,
    };
    world->pool.machines[number].jobs =
        arena_alloc(&world->arena, (size_t)size.cpus, sizeof(struct job));
    if (arena_check(&world->arena, error) < 0)
        return -1;
    ad_send(&world->nodes[number]);
    setup->class_sizes[class_number] = size;
    return 0;
}

static const struct class_set *classes_for(struct setup *setup, struct shape shape)
{
    const size_t word_count = howmany(setup->sizes.count, 64);
    uint64_t *words = arena_alloc(&setup->world->arena, word_count, sizeof *words);
    if (words == NULL)
        return NULL;
    for (size_t i = 0; i < setup->sizes.count; i++)
        words[i / 64] |= (uint64_t)shape_covers(setup->class_sizes[i], shape) << (i % 64);
    const size_t number = index_add_bytes(&setup->sets, words, word_count * sizeof *words);
    if (number == NOT_FOUND)
        return NULL;
    setup->class_sets[number] = (struct class_set){words, word_count};
    return &setup->class_sets[number];
}

void describe_job(struct classad *ad, const struct group *group)
{
    classad_set_string(ad, "Owner", group->owner);
    classad_set_integer(ad, "RequestCpus", group->shape.cpus);
    classad_set_integer(ad, "RequestMemory", group->shape.memory_mb);
    classad_set_integer(ad, "RequestGPUs", group->shape.gpus);
}

static void judge_group(struct setup *setup, const struct group *group, struct demand *demand)
{
    struct classad ad = {.arena = &setup->world->cycle_arena};
    describe_job(&ad, group);
    demand->wide =
        !group->endless && classad_is_true(classad_eval(&setup->evaluator, setup->wide, &ad, NULL));
    if (!classad_as_real(classad_eval(&setup->evaluator, setup->priority, &ad, NULL),
                         &demand->priority))
        demand->priority = 0;
}

static int add_queue(struct setup *setup, size_t number, struct error *error)
{
    struct world *world = setup->world;
    const struct group *group = &world->workload->groups[number];
    struct queue *queue = &world->queues[number];
    struct match *match = arena_alloc(&world->arena, 1, sizeof *match);
    const size_t owner = index_add(&setup->owners, group->owner);
    if (match == NULL || owner == NOT_FOUND)
        return fail_memory(error);
    queue->submitter = &world->submitters[owner];
    queue->submitter->name = group->owner;
    world->submitter_count = setup->owners.count;
    *match = (struct match){.shape = group->shape, .classes = classes_for(setup, group->shape)};
    queue->group = group;
    queue->limit = group->limit;
    queue->demand = (struct demand){.id = arena_printf(&world->arena, "group-%zu", number + 1),
                                    .schedd = SCHEDD_NAME,
                                    .owner = group->owner,
                                    .first_job = arena_printf(&world->arena, "%zu.0", number + 1),
                                    .shape = group->shape,
                                    .queued = world->trial->start - DAY,
                                    .matches = match,
                                    .match_count = 1};
    queue->origin.program = group->program;
    queue->demand.origins = &queue->origin;
    queue->demand.origin_count = 1;
    judge_group(setup, group, &queue->demand);
    queue->kin = index_add(&setup->kin,
                           arena_printf(&world->cycle_arena,
                                        "%" PRId64 " %" PRId64 " %" PRId64 " %s", group->shape.cpus,
                                        group->shape.memory_mb, group->shape.gpus, group->owner));
    if (group->endless && workload_fits(world->workload, group->shape)) {
        world->endless[world->endless_count++] = queue;
        queue->count = ENDLESS_COUNT;
        queue_draw(world, queue);
    }
    return arena_check(&world->arena, error);
}

static int populate(struct setup *setup, struct error *error)
{
    struct world *world = setup->world;
    const struct workload *workload = world->workload;
    if (classad_parse(&world->arena, world->settings.wide, &setup->wide, error) < 0 ||
        classad_parse(&world->arena, world->settings.priority, &setup->priority, error) < 0 ||
        classad_parse(&world->arena, world->settings.machines, &setup->machines, error) < 0)
        return -1;
    for (size_t i = 0; i < workload->machine_count + workload->group_count; i++) {
        if ((i < workload->machine_count
                 ? add_machine(setup, i, error)
                 : add_queue(setup, i - workload->machine_count, error)) < 0 ||
            arena_check(&world->cycle_arena, error) < 0)
            return -1;
        arena_reset(&world->cycle_arena);
        classad_evaluator_reset(&setup->evaluator);
    }
    for (size_t i = 0; i < workload->job_count; i++) {
        const struct demand *demand = &world->queues[workload->jobs[i].group].demand;
        if (demand->wide && shape_is_wider(demand->shape, world->widest))
            world->widest = demand->shape;
    }
    return sections_init(world, &setup->evaluator, error) < 0 ? -1 : books_init(world, error);
}

static void allocate(struct world *world)
{
    struct arena *arena = &world->arena;
    const size_t machines = world->workload->machine_count;
    const size_t groups = world->workload->group_count;
    const size_t jobs = world->workload->job_count;
    world->pool.machine_count = machines;
    world->pool.machines = arena_alloc(arena, machines, sizeof(struct machine));
    world->pool.schedds = arena_alloc(arena, 1, sizeof(struct schedd));
    world->nodes = arena_alloc(arena, machines, sizeof(struct node));
    world->scratch = arena_alloc(arena, machines, sizeof(struct node *));
    world->queues = arena_alloc(arena, groups, sizeof(struct queue));
    world->waiting = arena_alloc(arena, groups, sizeof(struct queue *));
    world->endless = arena_alloc(arena, groups, sizeof(struct queue *));
    world->offered = arena_alloc(arena, groups, sizeof(struct queue *));
    world->submitters = arena_alloc(arena, groups, sizeof(struct submitter));
    world->line = arena_alloc(arena, groups, sizeof(struct submitter *));
    world->demands = arena_alloc(arena, groups, sizeof(struct demand));
    world->next_job = arena_alloc(arena, jobs, sizeof(size_t));
    world->first_started = arena_alloc(arena, jobs, sizeof(int64_t));
    world->history =
        arena_alloc(arena, (size_t)world->settings.history_jobs, sizeof(struct runtime));
}

int world_init(struct world *world, const struct trial *trial, struct error *error)
{
    *world = (struct world){.trial = trial,
                            .workload = trial->workload,
                            .knobs = trial->knobs,
                            .settings = trial->knobs->settings,
                            .strings = {.arena = &world->arena},
                            .cpus = workload_cpus(trial->workload),
                            .drain_credit = 1};
    /* A dry run beside a peer takes this method so that it counts no drain as its own. */
    world->settings.method =
        trial->policy->method == METHOD_NONE ? METHOD_RESERVE : trial->policy->method;
    allocate(world);
    struct arena *arena = &world->arena;
    struct setup setup = {
        .world = world,
        .evaluator = {.now = trial->start},
        .sizes = {.arena = arena},
        .class_sizes = arena_alloc(arena, world->workload->machine_count, sizeof(struct shape)),
        .sets = {.arena = arena},
        .class_sets = arena_alloc(arena, world->workload->group_count, sizeof(struct class_set)),
        .kin = {.arena = arena},
        .owners = {.arena = arena}};
    if (arena_check(arena, error) < 0)
        return -1;
    world->pool.cycle = (struct cycle){.host = SCHEDD_NAME, .defrag = DAEMON_OFF};
    world->pool.schedds[world->pool.schedd_count++] =
        (struct schedd){.name = SCHEDD_NAME, .answered = true};
    const int status = populate(&setup, error);
    classad_evaluator_free(&setup.evaluator);
    return status;
}

void world_free(struct world *world)
{
    arena_free(&world->arena);
    arena_free(&world->estimates_arena);
    arena_free(&world->cycle_arena);
}
