/* Says why no machine has the GPUs that a job's RequireGPUs asks for. */
#ifndef ELBOWROOM_SNAPSHOT_GPU_SHORTFALL_H
#define ELBOWROOM_SNAPSHOT_GPU_SHORTFALL_H

#include "probe.h"

/* For the probe's job, which asks for `count`. `models` are those of struct slots. */
const char *gpu_shortfall(struct probe *probe, int64_t count, const struct index *models);

#endif
