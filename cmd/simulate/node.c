/* The startd's side: jobs start, end and are killed, and execute.conf turns some away. */
#include "booked.h"

#include "base/units.h"
#include "reservation/booked.h"
#include "reservation/start_rule.h"

#include <sys/param.h>

bool node_keeps_room(const struct node *node)
{
    return node->enforced->since != 0 && node->enforced->ended == 0;
}

/* Until when the ledger would count the machine as being cleared, if nothing changes. */
static int64_t clearing_until(const struct node *node)
{
    const struct machine *machine = node->machine;
    if (machine->draining)
        return NEVER;
    if (!node_keeps_room(node))
        return 0;
    return node->enforced->until;
}

void node_count_idle(struct world *world, struct node *node, int64_t now)
{
    ad_outdate(world, node, now);
    if (now <= node->counted)
        return;
    if (node->section != NULL)
        node_count_booked(node, now);
    const double cpus = (double)node->machine->free.cpus;
    const int64_t clearing = MIN(now, clearing_until(node)) - node->counted;
    world->idle_core_seconds += cpus * (double)(now - node->counted);
    world->clearing_core_seconds += cpus * (double)MAX(clearing, 0);
    const int64_t from = node->counted + MAX(clearing, 0);
    const int64_t kept = MIN(now, left_room_kept_until(node->machine, node->enforced, from)) - from;
    if (kept > 0)
        world->clearing_core_seconds +=
            (double)left_room_cpus(node->machine, node->enforced, from) * (double)kept;
    node->counted = now;
}

bool node_admits(const struct world *world, const struct node *node, const struct queue *queue,
                 bool negotiated, int64_t now)
{
    const struct applicant job = {queue->group->shape,
                                  queue->group->owner,
                                  queue_limit(world, queue),
                                  0,
                                  queue->demand.wide,
                                  queue->demand.bookings,
                                  queue->origin,
                                  NULL,
                                  negotiated};
    return !node->machine->draining && node->back_at == 0 &&
           start_refusal_by(node->machine, node->enforced, &job, now) == NULL;
}

const char *node_booking_of(const struct node *node, const struct queue *queue)
{
    const struct booked *booked = node->machine->booked;
    return booked != NULL && booked_admits(booked, queue->demand.bookings) ? booked->terms.booking
                                                                           : NULL;
}

void node_note_room(struct node *node, int64_t now)
{
    struct machine *machine = node->machine;
    if (!room_is_left(machine, node->enforced, now))
        machine->room_left = 0;
    else if (machine->room_left == 0)
        machine->room_left = now;
}

/* When the job leaves its slot. A drain evicts it the vacate time before its retirement ends,
 * unless execute.conf protects it. */
static int64_t leaves_at(const struct world *world, const struct node *node, size_t slot)
{
    const struct machine *machine = node->machine;
    if (!machine->draining || (!node->unmarked && !world->settings.evict))
        return node->slots[slot].ends;
    const int64_t evicted =
        machine->jobs[slot].started + world->knobs->retirement - world->knobs->vacate;
    return MIN(node->slots[slot].ends, MAX(evicted, machine->drain_started));
}

static void schedule(const struct world *world, struct node *node)
{
    size_t first = 0;
    int64_t earliest = NEVER;
    for (size_t i = 0; i < node->machine->job_count; i++) {
        const int64_t time = leaves_at(world, node, i);
        first = time < earliest ? i : first;
        earliest = MIN(time, earliest);
    }
    node->next_slot = first;
    node->next_event = earliest;
}

void node_start_job(struct world *world, struct node *node, struct queue *queue, int64_t now,
                    int64_t age)
{
    struct machine *machine = node->machine;
    const int64_t started = now - age;
    struct job *job = &machine->jobs[machine->job_count];
    struct slot *slot = &node->slots[machine->job_count++];
    node_count_idle(world, node, now);
    *job = (struct job){.owner = queue->group->owner,
                        .accounting_group = queue->demand.accounting_group,
                        .shape = queue->group->shape,
                        .origin = queue->origin,
                        .queued = queue_oldest(world, queue),
                        .started = started,
                        .limit = queue_limit(world, queue),
                        .wide = queue->demand.wide};
    *slot = (struct slot){
        .queue = queue, .claimed = started, .ends = started + queue_seconds(world, queue)};
    slot->submission = queue_take(world, queue);
    if (slot->submission != NO_JOB && job->wide)
        job->id = arena_printf(&world->arena, SCHEDD_NAME "#%zu.0", slot->submission + 1);
    job->bookings = node_booking_of(node, queue);
    if (job->id == NULL && !is_blank(queue->demand.bookings))
        job->id = arena_printf(&world->arena, SCHEDD_NAME "#0.%zu", world->named_jobs++);
    if (slot->submission != NO_JOB && world->first_started[slot->submission] == 0)
        world->first_started[slot->submission] = now;
    books_charge(queue->submitter, job->shape.cpus);
    machine->free = shape_minus(machine->free, job->shape);
    if (slot->ends < node->next_event) {
        node->next_event = slot->ends;
        node->next_slot = machine->job_count - 1;
    }
    /* No cycle of ours will end such a clearing. */
    if (node->unmarked && start_awaited(machine, node->enforced, PLACE_CLEARING, now) == 0)
        node->enforced->ended = now;
    node_note_room(node, now);
}

static void remember(struct world *world, const struct job *job, int64_t now)
{
    const size_t capacity = (size_t)world->settings.history_jobs;
    if (capacity > 0)
        world->history[world->finished++ % capacity] = (struct runtime){
            job->owner, job->accounting_group, job->shape.cpus, job->limit, now - job->started, now,
            job->origin};
}

/* Returns the queue whose next job the schedd would run under the same claim, or NULL. */
static struct queue *successor(const struct world *world, struct queue *queue, int64_t now)
{
    if (queue->group->endless)
        return queue;
    struct queue *oldest = NULL;
    for (size_t i = 0; i < world->waiting_count; i++) {
        struct queue *other = world->waiting[i];
        if (other->kin == queue->kin && other->count > 0 && queue_oldest(world, other) <= now &&
            (oldest == NULL || other->head < oldest->head))
            oldest = other;
    }
    return oldest;
}

static void end_job(struct world *world, struct node *node, size_t number, int64_t now)
{
    struct machine *machine = node->machine;
    const struct slot slot = node->slots[number];
    const struct job job = machine->jobs[number];
    const bool closes =
        machine->draining || (!node->unmarked && claim_closes(machine, node->enforced, &job, now));
    node_count_idle(world, node, now);
    machine->job_count--;
    machine->jobs[number] = machine->jobs[machine->job_count];
    node->slots[number] = node->slots[machine->job_count];
    machine->free = shape_plus(machine->free, job.shape);
    books_charge(slot.queue->submitter, -job.shape.cpus);
    node_note_room(node, now);
    if (now < slot.ends) {
        world->killed++;
        queue_put_back(world, slot.queue, slot.submission);
        return;
    }
    remember(world, &job, now);
    world->longest_run = MAX(world->longest_run, now - job.started);
    if (closes || now - slot.claimed >= world->knobs->claim_worklife)
        return;
    struct queue *next = successor(world, slot.queue, now);
    if (next != NULL) {
        node_start_job(world, node, next, now, 0);
        node->slots[machine->job_count - 1].claimed = slot.claimed;
    }
}

void node_advance(struct world *world, struct node *node, int64_t now)
{
    while (node->next_event <= now) {
        const int64_t time = node->next_event;
        end_job(world, node, node->next_slot, time);
        due_check(world, node, time);
        schedule(world, node);
        if (node->machine->draining && node->machine->job_count == 0)
            node_stop_drain(world, node, time);
    }
}

void node_drain(struct world *world, struct node *node, const char *reason, int64_t now)
{
    node_count_idle(world, node, now);
    node->machine->draining = true;
    node->machine->drain_reason = reason;
    node->machine->drain_id = "1";
    node->machine->drain_started = now;
    node_note_room(node, now);
    if (node->machine->job_count == 0)
        node_stop_drain(world, node, now);
    schedule(world, node);
    node_advance(world, node, now);
    ad_send(node);
}

void node_stop_drain(struct world *world, struct node *node, int64_t now)
{
    if (!node->machine->draining || node->drained_for_booking)
        return;
    node_count_idle(world, node, now);
    node->machine->draining = false;
    node->machine->drain_reason = node->machine->drain_id = NULL;
    node->machine->drain_stopped = now;
    if (node->unmarked)
        daemon_keep_room(world, node, now);
    node_note_room(node, now);
    ad_send(node);
    schedule(world, node);
}
