#include "rooms.h"

#include "base/text.h"
#include "base/units.h"
#include "model/progress.h"
#include "reservation/clearing.h"

#include <sys/param.h>

static void add_room(struct room_list *rooms, struct room room, struct arena *arena)
{
    if (ARENA_PUSH(arena, rooms->items, rooms->count) != NULL)
        rooms->items[rooms->count - 1] = room;
}

/* Returns the clearing as the plan leaves it. An action may be about something else, or the next.
 */
static const struct clearing_record *record_of(const struct plan *plan,
                                               const struct clearing *clearing)
{
    for (size_t i = 0; i < plan->clearing_count; i++) {
        const struct clearing_record *at = &plan->clearings[i];
        if (at->ours && at->machine == clearing->machine->name)
            return at;
    }
    return NULL;
}

static bool goes_on(const struct clearing *clearing, const struct clearing_record *record)
{
    return record == NULL ||
           (record->marks.ended == 0 && same_text(record->marks.demand, clearing->marks.demand));
}

static const char *fate(const struct clearing_record *record, const struct settings *settings,
                        struct arena *arena)
{
    const char *who = settings->dry_run ? "if this were no dry run, a cycle" : "a cycle";
    return record->marks.ended != 0
               ? arena_printf(arena, "%s would end that now: %s", who, or_blank(record->reason))
               : arena_printf(arena, "%s would give that room to a job of %s", who,
                              or_blank(record->marks.owner));
}

static struct room room_under_way(const struct clearing *clearing, const struct plan *next,
                                  const struct settings *settings, struct arena *arena)
{
    const struct machine *machine = clearing->machine;
    const struct reservation *marks = &clearing->marks;
    const struct clearing_record *record = record_of(next, clearing);
    const bool planned = !machine->has_elbowroom && drain_is_coming(machine, marks);
    struct text text = {.arena = arena};
    if (planned)
        text_add(&text, "marked, but its drain has not begun");
    else
        text_printf(&text, "%s %s ago; %s needed are free",
                    clearing->drain == OURS ? "began to drain" : "reserved",
                    format_duration(arena, MAX(next->cycle.time - marks->since, 1)),
                    progress_text(arena, marks->shape, machine->free));
    if (!goes_on(clearing, record))
        text_printf(&text, "; %s", fate(record, settings, arena));
    return (struct room){machine->name, marks->demand, planned, text_string(&text)};
}

/* Returns the clearing's marks as the plan writes them, or NULL if it writes none. */
static const struct reservation *marks_written(const struct plan *plan,
                                               const struct machine *machine)
{
    for (const struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        if (at->machine == machine->name && !is_for_booking(at) &&
            action_writes(at, PLACE_CLEARING))
            return &at->reservations[PLACE_CLEARING];
    }
    return NULL;
}

struct room_list list_rooms(const struct pool *pool, const struct plan *next,
                            const struct settings *settings, struct arena *arena)
{
    struct room_list rooms = {0};
    const char *when = settings->dry_run ? "elbowroom is in a dry run, and changes nothing"
                                         : "the next cycle would begin it";
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const struct clearing clearing = clearing_of(at, &pool->cycle, settings);
        const bool holds = clearing.phase == PHASE_HOLDS;
        if (holds)
            add_room(&rooms, room_under_way(&clearing, next, settings, arena), arena);
        const struct reservation *marks = marks_written(next, at);
        if (marks != NULL && phase_of(at, marks, pool->cycle.time) == PHASE_HOLDS &&
            !(holds && goes_on(&clearing, record_of(next, &clearing))))
            add_room(&rooms, (struct room){at->name, marks->demand, true, when}, arena);
    }
    return rooms;
}

struct room_list rooms_for(struct room_list all, const char *demand, struct arena *arena)
{
    struct room_list rooms = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (same_text(all.items[i].demand, demand))
            add_room(&rooms, all.items[i], arena);
    }
    return rooms;
}

const struct room *first_room(struct room_list rooms, bool planned)
{
    for (size_t i = 0; i < rooms.count; i++) {
        if (rooms.items[i].planned == planned)
            return &rooms.items[i];
    }
    return NULL;
}
