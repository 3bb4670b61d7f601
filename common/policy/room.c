#include "policy/room.h"

bool machine_is_stale(const struct machine *machine, int64_t now, const struct settings *settings)
{
    return machine->heard != 0 && now - machine->heard > settings->stale_after;
}

bool marks_are_live(const struct marks *marks, int64_t now)
{
    return marks->since != 0 && marks->ended == 0 && (marks->until == 0 || marks->until > now);
}

bool may_take(struct shape shape, struct shape marked)
{
    marked.disk_kb = 0;
    return shape_covers(shape, marked);
}

struct shape room_without_smaller(const struct machine *machine, struct shape need)
{
    struct shape room = machine->total;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (is_as_large(&machine->jobs[i], machine, need))
            room = shape_minus(room, machine->jobs[i].shape);
    }
    return room;
}
