/* Questions about one machine that both the analysis and the planner ask. */
#ifndef ELBOWROOM_POLICY_ROOM_H
#define ELBOWROOM_POLICY_ROOM_H

#include "config/settings.h"

bool machine_is_stale(const struct machine *machine, int64_t now, const struct settings *settings);

/* Whether the marks tell of a clearing that has neither ended nor lapsed. */
bool marks_are_live(const struct marks *marks, int64_t now);

/* Whether a job of this shape may take room that is kept for `marked`. Disk does not count. */
bool may_take(struct shape shape, struct shape marked);

/* Whether the job has started in room that was made under these marks. */
bool took_room(const struct job *job, const struct marks *marks);

/* Whether the marks still await a job. Once the last has come, execute.conf reopens the machine. */
bool room_is_kept(const struct machine *machine, int64_t now);

/* Whether the job's leaving alone makes room for `need`, so that clearing it gains nothing. */
static inline bool is_as_large(const struct job *job, const struct machine *machine,
                               struct shape need)
{
    struct shape left = job->shape;
    /* Small jobs take free cores at once, but spare memory and disk stay spare. */
    if (job->wide) {
        left.memory_mb += machine->free.memory_mb;
        left.disk_kb += machine->free.disk_kb;
    }
    return shape_covers(left, need);
}

/* Returns what would be free once every job smaller than `need` had left. */
struct shape room_without_smaller(const struct machine *machine, struct shape need);

#endif
