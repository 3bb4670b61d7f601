/* Maintenance, and bookings of whole hosts: which hosts are taken, and when. */
#include "plan/book_host.h"

#include "config/window.h"

#include <inttypes.h>
#include <stdlib.h>

/* So many hosts stand for what any may be running by the time that it has to begin. */
#define SAMPLE_PER_HOST 10
#define SAMPLE_LIMIT 200

static struct entry *entry_named(struct roll *roll, const char *name)
{
    static struct entry nobodys;
    struct booker *booker = roll->booker;
    const size_t number = index_add(&roll->names, name);
    if (number == roll->count &&
        ARENA_PUSH(booker->given->arena, roll->entries, roll->count) != NULL) {
        const size_t node = index_find(&booker->names, name);
        roll->entries[number] =
            (struct entry){.name = name, .node = node != NOT_FOUND ? &booker->nodes[node] : NULL};
    }
    return number < roll->count ? &roll->entries[number] : &nobodys;
}

static void list_entries(struct roll *roll)
{
    const struct booker *booker = roll->booker;
    const struct holding *holding =
        &booker->holdings[roll->booking - booker->given->pool->bookings];
    EACH_MACHINE (booker->given, booker->machines, at) {
        if (!class_set_has(roll->booking->classes, booker->class_of[at - booker->machines]))
            continue;
        struct entry *entry = entry_named(roll, node_of(booker, at)->name);
        entry->picked = true;
        entry->clearing |= clearing_is_open(&at->clearing);
    }
    for (size_t i = 0; i < holding->machine_count; i++)
        entry_named(roll, node_of(booker, holding->machines[i])->name)->marked = true;
    for (size_t i = 0; i < holding->taken_count; i++)
        entry_named(roll, or_blank(holding->taken[i]->node))->taken = holding->taken[i];
}

static void release(const struct entry *entry, struct reason reason)
{
    EACH_NODE_SLOT (entry->node, at)
        let_go(*at, reason);
}

/* A host that is picked again so soon may only have seemed done, as while it was starting up. */
static void stop_for(struct roll *roll, const struct entry *entry)
{
    const struct booking_state state = {.node = entry->name,
                                        .code = "picked-again",
                                        .reason =
                                            "`machines` picks it again, soon after it was done",
                                        .wanted = 1,
                                        .needs_hand = true};
    if (roll->hand.code == NULL)
        roll->hand =
            REASON(roll->booker->given->arena, "needs-hand", "%s: %s", entry->name, state.reason);
    roll->out++;
    add_state(roll->booker, state, roll->whole);
}

/* Returns whether the host is one to take, when its turn comes. */
static bool go_on(struct roll *roll, const struct entry *entry, int64_t lead)
{
    const struct given *given = roll->booker->given;
    const struct taken_node *taken = entry->taken;
    const bool ran = taken != NULL && taken->ran != 0;
    const bool unfinished = ran && (taken->ended == 0 || !is_blank(taken->failure));
    const bool was_done = taken != NULL && taken->done != 0;
    if (!entry->picked && !unfinished && (host_is_present(entry) || was_done)) {
        roll->done += is_maintenance(roll->booking);
        if (taken != NULL && !was_done)
            note_in_file(roll->booker, taken, (struct reason){CODE_DONE, "it is done"}, true);
        if (entry->node != NULL)
            release(entry, (struct reason){CODE_DONE, "`machines` no longer picks it"});
        return false;
    }
    if (was_done && ran && given->now - taken->done <= given->settings->run_timeout) {
        stop_for(roll, entry);
        return false;
    }
    if (was_done || (taken == NULL && !entry->marked))
        return true;
    if (!ran && entry->node != NULL) {
        const bool gives_way = booking_before(roll->booker, roll->booking, entry->node->slots[0]);
        /* The window has been put off, or this is the next one. */
        const int64_t left = roll->booking->window.from - given->now;
        const struct booked *booked = machine_of(entry->node->slots[0])->booked;
        if (gives_way ||
            (booked != NULL && booked->terms.window.from != roll->booking->window.from &&
             left >
                 MAX(lead, node_summed(roll->booker, entry->node)->late) + booking_margin(given))) {
            if (taken != NULL)
                note_in_file(roll->booker, taken, (struct reason){CODE_FORGOTTEN, "it has to wait"},
                             true);
            return true;
        }
    }
    hold_host(roll, entry);
    return false;
}

/* A host may take a long job at any time before it is marked. */
static int64_t usual_lead(const struct roll *roll)
{
    const struct booker *booker = roll->booker;
    const size_t hosts = booker->names.count;
    const size_t sample = MIN(MIN(SAMPLE_PER_HOST * roll->count, SAMPLE_LIMIT), hosts);
    int64_t lead = 0;
    for (size_t i = 0; i < sample && roll->booking->window.from > booker->given->now; i++)
        lead = MAX(lead, node_summed(booker, &booker->nodes[i * hosts / sample])->late);
    return lead;
}

static int cheapest_first(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->clearing != b->clearing)
        return a->clearing ? 1 : -1;
    if (a->node->idle_core_hours != b->node->idle_core_hours)
        return a->node->idle_core_hours < b->node->idle_core_hours ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void wait_to_begin(struct roll *roll, const struct entry *entry, int64_t begins)
{
    roll->begins = roll->begins == 0 ? begins : MIN(roll->begins, begins);
    EACH_NODE_SLOT (entry->node, at) {
        if ((*at)->taken_at == 0 || begins < (*at)->taken_at)
            (*at)->taken_at = begins;
    }
    name_machine(roll->whole, entry->name, roll->booker->given->arena);
}

static void take_more(struct roll *roll, size_t count, int64_t lead)
{
    const struct given *given = roll->booker->given;
    const struct booking *booking = roll->booking;
    const int64_t most = hosts_at_once(booking, (int64_t)roll->count);
    int64_t promised = 0;
    roll->waiting = (int64_t)count;
    if (roll->out >= most || given->pool->cycle.paused)
        return;
    for (size_t i = 0; i < count; i++)
        node_summed(roll->booker, roll->entries[i].node);
    if (count > 1)
        qsort(roll->entries, count, sizeof *roll->entries, cheapest_first);
    for (size_t i = 0; i < count && roll->out + promised < most; i++) {
        struct entry *entry = &roll->entries[i];
        const int64_t begins =
            booking->window.from - MAX(lead, entry->node->late) - booking_margin(given);
        const struct reason obstacle = host_obstacle(roll, entry->node);
        const bool passes = begins > given->now && same_text(obstacle.code, "taken-first");
        if (obstacle.code != NULL && !passes) {
            roll->obstacle = roll->obstacle.code != NULL ? roll->obstacle : obstacle;
        } else if (begins > given->now) {
            promised++;
            wait_to_begin(roll, entry, begins);
        } else {
            entry->taken = NULL;
            roll->waiting--;
            hold_host(roll, entry);
        }
    }
}

static struct reason sum_up(const struct roll *roll)
{
    const struct given *given = roll->booker->given;
    struct arena *arena = given->arena;
    const char *progress =
        is_maintenance(roll->booking)
            ? arena_printf(arena, "%" PRId64 " done, %" PRId64 " taken, %" PRId64 " to go",
                           roll->done, roll->out, roll->waiting)
            : arena_printf(arena, "%" PRId64 " of %" PRId64 " hosts are ready", roll->whole->ready,
                           roll->whole->wanted);
    if (roll->hand.code != NULL)
        return REASON(arena, roll->hand.code, "%s; %s", progress, roll->hand.text);
    if (roll->obstacle.code != NULL)
        return REASON(arena, "cannot-be-met", "%s; %s", progress, roll->obstacle.text);
    if (roll->late)
        return REASON(arena, "late", "%s; not empty until about %s, because of %s", progress,
                      format_local(arena, roll->whole->expected), text_string(&roll->in_the_way));
    if (roll->out + roll->waiting == 0)
        return REASON(arena, roll->done > 0 ? CODE_DONE : "picks-none",
                      "`machines` picks no host%s", roll->done > 0 ? " any more" : "");
    if (roll->out == 0 && given->pool->cycle.paused)
        return REASON(arena, "paused", "%s; paused: nothing new starts", progress);
    if (roll->out == 0)
        return REASON(arena, CODE_TOO_EARLY, "%" PRId64 " host%s; emptying begins at about %s",
                      roll->waiting, plural(roll->waiting), format_local(arena, roll->begins));
    return (struct reason){
        roll->waiting == 0 && roll->whole->ready == roll->out ? "ready" : "under-way", progress};
}

void book_hosts(struct booker *booker, const struct booking *booking, struct booking_state *whole)
{
    struct roll roll = {.booker = booker,
                        .booking = booking,
                        .whole = whole,
                        .names = {.arena = booker->given->arena},
                        .in_the_way = {.arena = booker->given->arena}};
    list_entries(&roll);
    const int64_t lead = usual_lead(&roll);
    size_t waiting = 0;
    for (size_t i = 0; i < roll.count; i++) {
        if (go_on(&roll, &roll.entries[i], lead))
            roll.entries[waiting++] = roll.entries[i];
    }
    take_more(&roll, waiting, lead);
    whole->wanted = roll.done + roll.out + roll.waiting;
    const struct reason reason = sum_up(&roll);
    whole->done = roll.done;
    whole->expected = roll.out > 0 ? whole->expected : roll.begins;
    whole->needs_hand = roll.hand.code != NULL || roll.obstacle.code != NULL;
    whole->code = reason.code;
    whole->reason = reason.text;
}
