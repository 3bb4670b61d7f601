/*
 * A slot's GPUs, one by one. Those that differ in more than their identity are of different kinds.
 * On a slot with several kinds, each is counted as a resource of its own, besides GPUs.
 */
#ifndef ELBOWROOM_ADS_GPUS_H
#define ELBOWROOM_ADS_GPUS_H

#include "ads/slots.h"
#include "base/text.h"

/* An emptied ad has this, with a kind's resource name after it: a list of one GPU of that kind. */
#define GPU_SAMPLE_PREFIX "SampleOf"

struct gpus {
    struct gpu {
        const char *attribute;   /* of its nested ad: the device "GPU-1f" has GPUs_GPU_1f */
        const char *id;          /* as a ClassAd string */
        const char *description; /* that ad, without what identifies the device */
        size_t kind;             /* its resource; NOT_FOUND if its kind is not counted */
        bool offline, free;
    } * items;
    size_t count;
};

/* Returns NULL if the ad describes none. Also notes their models in `slots`. */
const struct gpus *gpus_read(struct slots *slots, const struct classad *ad);

/* Makes an emptied ad show them all as free. */
void gpus_free_all(const struct gpus *gpus, struct classad *emptied);

/* Makes an overlay on that ad count only the free ones of each kind. */
void gpus_show_free(const struct gpus *gpus, struct classad *present);

/* Adds the kinds to the machine and its jobs. `assigned` has each job's AssignedGPUs, or NULL. */
void gpus_count_kinds(const struct gpus *gpus, struct machine *machine, const char *const *assigned,
                      struct arena *scratch);

/* Adds to a machine's start_terms how START counts each kind. */
void gpus_start_terms(const struct gpus *gpus, struct text *terms);

#endif
