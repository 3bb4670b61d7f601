/* A job's origin, from its ad or its slot's. */
#ifndef ELBOWROOM_ADS_ORIGIN_H
#define ELBOWROOM_ADS_ORIGIN_H

#include "ads/rules.h"
#include "base/index.h"

/* What ad_origin needs, besides GlobalJobId. */
#define ORIGIN_ATTRIBUTES "Cmd,JobBatchName"

/* The texts are those of `strings`. */
struct origin ad_origin(struct ad_rules *rules, const struct classad *ad, struct index *strings);

#endif
