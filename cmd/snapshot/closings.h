/*
 * Finds when machines will stop matching one job, as with `time() + TARGET.MaxRuntime < ToDie`.
 * It asks the checks that read the clock again at a few later times, for the whole pool at once.
 */
#ifndef ELBOWROOM_SNAPSHOT_CLOSINGS_H
#define ELBOWROOM_SNAPSHOT_CLOSINGS_H

#include "accepts_until.h"
#include "match.h"

/* From five minutes to over two weeks, each a quarter later than the last. */
#define NEAR_SAMPLES 39

struct foresight {
    struct requirements_cache *cache;
    struct moment moments[NEAR_SAMPLES + FAR_SAMPLES]; /* the earliest first */
    struct index answers;                              /* each distinct list of closings */
};

void foresight_start(struct foresight *foresight, struct requirements_cache *cache);

/*
 * Adds the closings to what match_job has just found, the latest first. Each has the last of the
 * times at which those machines may still match. Adds none past `budget` steps, or if the
 * snapshot has too many different lists already.
 */
void find_closings(struct foresight *foresight, bool deferred, uint64_t budget,
                   struct matching *matching);

#endif
