/* Finished jobs, one ad at a time. */
#ifndef ELBOWROOM_ADS_HISTORY_H
#define ELBOWROOM_ADS_HISTORY_H

#include "ads/ads.h"
#include "ads/origin.h"
#include "classad/reader.h"

/* What history_reading needs of each ad, besides what `runtime_limit` refers to. */
#define HISTORY_ATTRIBUTES                                                                         \
    "Owner,AccountingGroup,RequestCpus,CpusProvisioned,JobStatus,JobUniverse,"                     \
    "LastRemoteWallClockTime,RemoteWallClockTime,CompletionDate,GlobalJobId," ORIGIN_ATTRIBUTES

struct history {
    struct ad_rules *rules;
    struct past_jobs *jobs;
    struct index owners; /* its arena holds the jobs too */
};

/* Returns a reading that appends each completed job to `history`. */
struct classad_reading history_reading(struct history *history);

#endif
