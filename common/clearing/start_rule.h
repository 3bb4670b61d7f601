/*
 * The rules of execute.conf, in C: which jobs a partitionable slot admits, and which claims it
 * closes. tests/clearing/start_rule.bats holds the two to the same answers.
 */
#ifndef ELBOWROOM_CLEARING_START_RULE_H
#define ELBOWROOM_CLEARING_START_RULE_H

#include "model/pool.h"

/* A job that asks to start. */
struct applicant {
    struct shape shape; /* as the startd rounds it */
    const char *owner;
    int64_t limit;
    bool wide;
};

/* Throughout, `marks` may be others than the machine's own. */
bool start_admits(const struct machine *machine, const struct marks *marks,
                  const struct applicant *job, int64_t now);

/* Whether a claim of this size ends with its job, instead of passing to the schedd's next. */
bool claim_closes(const struct machine *machine, const struct marks *marks, struct shape claim,
                  int64_t now);

/* Whether a job of this shape may take room that is kept for `marked`: ElbowroomJobIsLarge. */
bool may_take(struct shape shape, struct shape marked);

/* Whether the job has started in room that was made under these marks: ElbowroomServed. */
bool took_room(const struct job *job, const struct marks *marks);

bool marks_reserve(const struct marks *marks);

/* Return the jobs that are to start under these marks, and those of them that have yet to. */
int64_t marks_awaited(const struct marks *marks);
int64_t start_awaited(const struct machine *machine, const struct marks *marks);

/* Whether room that the keep marks ask for is free: ElbowroomRoomLeft. */
bool room_is_left(const struct machine *machine, const struct marks *marks, int64_t now);

/* Returns when the machine gives that room back to small jobs, if nothing changes; or 0. */
int64_t left_room_kept_until(const struct machine *machine, const struct marks *marks, int64_t now);

/* Returns the free cores that small jobs cannot have until then. */
int64_t left_room_cpus(const struct machine *machine);

/* Returns what more jobs with GPUs may take of a slot that is reserved for jobs without. */
struct shape spare_for_gpu_jobs(const struct machine *machine, const struct marks *marks);

#endif
