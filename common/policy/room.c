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

bool took_room(const struct job *job, const struct marks *marks)
{
    return marks->shape.cpus > 0 && job->started > marks->since &&
           may_take(job->shape, marks->shape);
}

bool room_is_kept(const struct machine *machine, int64_t now)
{
    const struct marks *marks = &machine->marks;
    if (!marks_are_live(marks, now))
        return false;
    int64_t awaited = marks->until != 0 && marks->jobs > 1 ? marks->jobs : 1;
    for (size_t i = 0; i < machine->job_count; i++)
        awaited -= took_room(&machine->jobs[i], marks);
    return awaited > 0;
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
