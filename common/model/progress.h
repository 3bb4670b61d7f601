/* How far a machine is from having room, in the resource that is short. */
#ifndef ELBOWROOM_MODEL_PROGRESS_H
#define ELBOWROOM_MODEL_PROGRESS_H

#include "model/shape.h"

struct room_progress {
    const char *resource; /* the one that lacks most, by its name in ads; blank if not known */
    int64_t free, needed;
};

struct room_progress progress_of(struct shape need, struct shape free);

/*
 * Returns how much of `need` is free, in the resource that lacks most: "3 of the 8 cores",
 * "40 GB of the 254 GB of memory" or "1 of the 2 GPUs". If none lacks, "all resources".
 */
const char *progress_text(struct arena *arena, struct shape need, struct shape free);
const char *progress_words(struct arena *arena, struct room_progress progress);

#endif
