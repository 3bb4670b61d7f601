/* The START rule of execute.conf, in C: which jobs a machine admits while it keeps room. */
#ifndef ELBOWROOM_CLEARING_START_RULE_H
#define ELBOWROOM_CLEARING_START_RULE_H

#include "model/pool.h"

/* A job that asks to start. */
struct applicant {
    struct shape shape;
    const char *owner;
    int64_t limit;
    bool wide;
    bool reuses_claim;
};

/* `marks` may be others than the machine's own. `keep` is ELBOWROOM_KEEP_SECONDS. */
bool start_admits(const struct machine *machine, const struct marks *marks,
                  const struct applicant *job, int64_t keep, int64_t now);
int64_t start_awaited(const struct machine *machine, const struct marks *marks);

/* Returns the jobs that are to start under these marks. A drain makes room for one. */
int64_t marks_awaited(const struct marks *marks);

/* Whether a job of this shape may take room that is kept for `marked`. Disk does not count. */
bool may_take(struct shape shape, struct shape marked);

/* Whether the job has started in room that was made under these marks. */
bool took_room(const struct job *job, const struct marks *marks);

/* Whether the marks still await a job. Once the last has come, execute.conf reopens the machine. */
bool room_is_kept(const struct machine *machine, int64_t now);

#endif
