/* What each section picks in the simulated pool, and whether its windows find it ready. */
#include "booked.h"

#include "ads/admissions.h"
#include "config/bookings.h"
#include "reservation/booked.h"

#include <string.h>
#include <sys/param.h>

static size_t bytes_of(const struct class_set *set)
{
    return set->word_count * sizeof *set->words;
}

/* The made-up ad lacks most attributes, so a machine is left out only if the answer is no. */
static int pick(struct world *world, struct section *section, struct classad_evaluator *evaluator,
                struct error *error)
{
    const size_t words = howmany(world->pool.machine_count, 64);
    const struct classad_expr *machines = NULL;
    section->all = (struct class_set){arena_alloc(&world->arena, words, sizeof(uint64_t)), words};
    section->picked =
        (struct class_set){arena_alloc(&world->arena, words, sizeof(uint64_t)), words};
    if (classad_parse(&world->arena, section->booking.machines, &machines, error) < 0)
        return -1;
    for (size_t i = 0; i < world->pool.machine_count && !world->arena.failed; i++) {
        struct classad ad = {.arena = &world->cycle_arena};
        describe_machine(&ad, world->nodes[i].machine);
        const struct classad_value value = classad_eval(evaluator, machines, &ad, NULL);
        section->tally.guessed |= value.type == CLASSAD_UNDEFINED;
        if (classad_is_true(value) || value.type == CLASSAD_UNDEFINED)
            section->all.words[i / 64] |= UINT64_C(1) << (i % 64);
        if (arena_check(&world->cycle_arena, error) < 0)
            return -1;
        arena_reset(&world->cycle_arena);
        classad_evaluator_reset(evaluator);
    }
    return arena_check(&world->arena, error);
}

static int next_window(const struct world *world, struct section *section, int64_t now,
                       struct error *error)
{
    struct booking *booking = &section->booking;
    if (booking_set_window(booking, now, error) < 0)
        return -1;
    memcpy(section->picked.words, section->all.words, bytes_of(&section->all));
    booking->classes = &section->picked;
    section->over = window_is_over(booking->window, now);
    section->tally = (struct tally){.booking = booking->name,
                                    .window = booking->window,
                                    .guessed = section->tally.guessed,
                                    .wanted = booking->jobs};
    for (size_t i = 0; i < world->pool.machine_count && booking->jobs == 0; i++)
        section->tally.wanted += class_set_has(&section->all, (int64_t)i);
    return 0;
}

int sections_init(struct world *world, struct classad_evaluator *evaluator, struct error *error)
{
    const size_t count = world->trial->booking_count;
    struct admissions admissions = {0};
    world->sections = arena_alloc(&world->arena, count, sizeof *world->sections);
    world->pool.bookings = arena_alloc(&world->arena, count, sizeof *world->pool.bookings);
    if (arena_check(&world->arena, error) < 0)
        return -1;
    for (; world->section_count < count; world->section_count++) {
        struct section *section = &world->sections[world->section_count];
        section->booking = world->trial->bookings[world->section_count];
        if (pick(world, section, evaluator, error) < 0 ||
            next_window(world, section, world->trial->start, error) < 0)
            return fail_in(error, "[%s]", section->booking.name);
        if (!is_maintenance(&section->booking))
            admissions_add(&admissions, &section->booking, &world->arena);
    }
    for (size_t i = 0; i < world->workload->group_count && admissions.count > 0; i++) {
        struct classad ad = {.arena = &world->cycle_arena};
        describe_job(&ad, world->queues[i].group);
        world->queues[i].demand.bookings =
            admitted_by(&admissions, NULL, evaluator, &ad, &world->arena);
        classad_evaluator_reset(evaluator);
    }
    return arena_check(&world->cycle_arena, error);
}

struct section *section_named(const struct world *world, const char *name)
{
    EACH_SECTION (world, at) {
        if (same_text(at->booking.name, name))
            return at;
    }
    return NULL;
}

bool section_is_written(const struct world *world, const struct section *section, int64_t now)
{
    return !section->over && section->booking.window.from - now <= world->knobs->notice;
}

int64_t sections_next_event(const struct world *world, int64_t now)
{
    int64_t next = NEVER;
    EACH_SECTION (world, at) {
        const struct window window = at->booking.window;
        if (window.from > now || window.until > now)
            next = MIN(next, window.from > now ? window.from : window.until);
    }
    return next;
}

int64_t rooms_in(const struct booking *booking, const struct machine *machine, struct shape room)
{
    return shape_count(room, booked_size(booking, machine->total));
}

/* Of hosts or of rooms. The booking's own jobs are not in its way. */
static int64_t ready_on(const struct section *section, const struct node *node)
{
    const struct machine *machine = node->machine;
    struct shape room = machine->free;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (list_has(node->slots[i].queue->demand.bookings, ",", section->booking.name))
            room = shape_plus(room, machine->jobs[i].shape);
    }
    if (section->booking.jobs == 0)
        return room.cpus == machine->total.cpus &&
               class_set_has(&section->picked, machine->class_number);
    return MIN(rooms_in(&section->booking, machine, room),
               machine->booked != NULL ? machine->booked->marks.jobs : NEVER);
}

/* Where no program does the work, somebody is taken to do it as soon as the host is empty. */
static bool is_for_hand(const struct section *section, const struct node *node, int64_t now)
{
    return is_maintenance(&section->booking) && !stays_out(&section->booking) &&
           node->back_at == 0 &&
           (node->drained_for_booking ||
            (is_blank(section->booking.run) && is_closed(node->machine->booked, now)));
}

static void watch_open(struct world *world, struct section *section, int64_t now)
{
    struct tally *tally = &section->tally;
    int64_t ready = tally->done;
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        if (node->section != section)
            continue;
        if (now == tally->window.from)
            node_count_idle(world, node, now);
        const int64_t here = ready_on(section, node);
        ready += here;
        if (here > 0 && is_for_hand(section, node, now))
            work_begin(world, node, now);
    }
    if (tally->ready == 0 && tally->wanted > 0 &&
        ready >= MIN(tally->wanted, hosts_at_once(&section->booking, tally->wanted)))
        tally->ready = now;
    if (tally->finished == 0 && tally->wanted > 0 &&
        (is_maintenance(&section->booking) && !stays_out(&section->booking)
             ? tally->done
             : ready) >= tally->wanted)
        tally->finished = now;
}

static void hand_in(struct world *world, const struct section *section)
{
    struct result *result = world->result;
    if (ARENA_PUSH(world->trial->arena, result->tallies, result->tally_count) != NULL)
        result->tallies[result->tally_count - 1] = section->tally;
}

static int end_window(struct world *world, struct section *section, int64_t now,
                      struct error *error)
{
    for (struct node *node = world->nodes; node < world->nodes + world->pool.machine_count;
         node++) {
        if (node->section == section)
            node_give(world, node, NULL, now);
    }
    hand_in(world, section);
    return next_window(world, section, now, error);
}

int sections_watch(struct world *world, int64_t now, struct error *error)
{
    for (size_t i = 0; i < world->pool.machine_count && world->section_count > 0; i++) {
        if (world->nodes[i].back_at != 0 && world->nodes[i].back_at <= now)
            work_end(world, &world->nodes[i], now);
    }
    EACH_SECTION (world, at) {
        if (at->over || at->booking.window.from > now)
            continue;
        if (!window_is_over(at->booking.window, now))
            watch_open(world, at, now);
        else if (end_window(world, at, now, error) < 0)
            return -1;
    }
    return 0;
}

bool sections_are_over(const struct world *world)
{
    EACH_SECTION (world, at) {
        const bool done =
            at->booking.window.until == 0 && at->holds == 0 && at->tally.done == at->tally.wanted;
        if (!at->over && !done)
            return false;
    }
    return world->section_count > 0;
}

void sections_finish(struct world *world, int64_t end)
{
    EACH_SECTION (world, at) {
        if (!at->over && at->booking.window.from < end)
            hand_in(world, at);
    }
}
