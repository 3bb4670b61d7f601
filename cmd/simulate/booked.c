/* What snapshot, apply-drain and the node do for a booking. */
#include "booked.h"

#include "reservation/booked.h"
#include "reservation/marks.h"

#include <string.h>

void node_give(struct world *world, struct node *node, struct section *section, int64_t now)
{
    node_count_idle(world, node, now);
    if (node->section != NULL)
        node->section->holds--;
    node->section = section;
    if (section != NULL) {
        section->holds++;
        if (section->tally.began == 0)
            section->tally.began = now;
    } else if (node->drained_for_booking) {
        node->drained_for_booking = node->unmarked = false;
        node_stop_drain(world, node, now);
    }
}

/* Every window's opening is counted up to, so no stretch lies on both sides of one. */
void node_count_booked(const struct node *node, int64_t now)
{
    struct tally *tally = &node->section->tally;
    const int64_t cpus = node->drained_for_booking ? node->machine->free.cpus
                                                   : booked_idle_cpus(node->machine, node->counted);
    const double idle = (double)cpus * (double)(now - node->counted) / HOUR;
    tally->idle_core_hours += idle;
    tally->idle_before += now <= tally->window.from ? idle : 0;
}

static struct taken_node *find_taken(const struct world *world, const struct taken_node *like)
{
    const struct pool *pool = &world->pool;
    for (struct taken_node *at = pool->taken; at < pool->taken + pool->taken_count; at++) {
        if (same_text(at->booking, like->booking) && at->occasion == like->occasion &&
            (is_blank(like->node) || same_text(at->node, like->node)))
            return at;
    }
    return NULL;
}

static struct taken_node taken_for(const struct section *section, const struct node *node)
{
    return (struct taken_node){.booking = section->booking.name,
                               .occasion = section->booking.occasion,
                               .node = node_name(node->machine),
                               .startds = 1};
}

static void forget(struct world *world, const struct taken_node *like)
{
    struct pool *pool = &world->pool;
    for (struct taken_node *at; (at = find_taken(world, like)) != NULL;)
        memmove(at, at + 1, (size_t)(pool->taken + --pool->taken_count - at) * sizeof *at);
}

void work_begin(struct world *world, struct node *node, int64_t now)
{
    node->back_at = now + world->knobs->work_time;
    node->machine->service = SERVICE_OFFLINE;
    ad_send(node);
}

void work_end(struct world *world, struct node *node, int64_t now)
{
    struct section *section = node->section;
    const size_t number = (size_t)(node - world->nodes);
    node->back_at = 0;
    node->machine->service = SERVICE_NORMAL;
    ad_send(node);
    if (section == NULL)
        return;
    const struct taken_node like = taken_for(section, node);
    struct taken_node *taken = find_taken(world, &like);
    if (taken != NULL && taken->ran != 0)
        taken->ended = now;
    if (stays_out(&section->booking))
        return;
    section->picked.words[number / 64] &= ~(UINT64_C(1) << (number % 64));
    section->tally.done++;
}

void booked_snapshot(struct world *world, int64_t now)
{
    struct pool *pool = &world->pool;
    pool->booking_count = 0;
    EACH_SECTION (world, at) {
        if (section_is_written(world, at, now))
            pool->bookings[pool->booking_count++] = at->booking;
    }
    for (size_t i = 0; i < pool->demand_count; i++)
        pool->demands[i].bookings = pool->demands[i].wide ? pool->demands[i].bookings : NULL;
}

static void write_marks(struct world *world, struct node *node, const struct section *section,
                        const struct action *action)
{
    struct machine *machine = node->machine;
    node->booked = (struct booked){action->booked, action->reservations[PLACE_CLEARING]};
    node->booked.terms.booking = section->booking.name;
    node->booked.terms.admits = section->booking.admits;
    node->booked.terms.served = index_intern(&world->strings, or_blank(action->booked.served));
    marks_keep(&node->booked.marks, &world->strings);
    machine->booked = &node->booked;
    for (size_t i = 0; i < machine->job_count; i++)
        machine->jobs[i].bookings = node_booking_of(node, node->slots[i].queue);
}

static void keep_record(struct world *world, const struct node *node, const struct section *section,
                        const struct action *action, int64_t now)
{
    struct pool *pool = &world->pool;
    struct taken_node fresh = taken_for(section, node);
    struct taken_node *taken = find_taken(world, &fresh);
    fresh.since = action->reservations[PLACE_CLEARING].since;
    if (taken == NULL && action->verb != VERB_UNRESERVE &&
        (taken = ARENA_PUSH(&world->arena, pool->taken, pool->taken_count)) != NULL)
        *taken = fresh;
    if (taken == NULL)
        return;
    if (action->verb == VERB_RUN)
        taken->ran = now;
    else if (action->verb == VERB_UNRESERVE && same_text(action->code, CODE_DONE))
        taken->done = now;
    else if (action->verb == VERB_UNRESERVE)
        forget(world, &fresh);
}

void booked_apply(struct world *world, struct node *node, const struct action *action, int64_t now)
{
    struct section *section = section_named(world, action->booked.booking);
    /* apply-drain asks the host itself, whose ad may be late. */
    if (action->verb == VERB_RUN &&
        (node->machine->job_count > 0 || !is_closed(node->machine->booked, now)))
        return;
    if (!is_blank(action->taken.node))
        keep_record(world, node, section, action, now);
    node_give(world, node, action->verb == VERB_UNRESERVE ? NULL : section, now);
    if (action->verb == VERB_RUN)
        work_begin(world, node, now);
    else if (action->verb == VERB_UNRESERVE)
        node->machine->booked = NULL;
    else
        write_marks(world, node, section, action);
    ad_send(node);
}

void booked_forget(struct world *world, const struct plan *plan)
{
    for (const struct booking_state *at = plan->bookings; at < plan->bookings + plan->booking_count;
         at++) {
        if (same_text(at->code, CODE_FORGOTTEN))
            forget(world, &(struct taken_node){.booking = at->booking,
                                               .occasion = at->window.from,
                                               .node = at->node});
    }
}
