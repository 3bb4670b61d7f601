/*
 * A schedd of another pool advertises here as soon as it may flock here. Only its submitters' ads
 * say whose idle jobs it offers here now, and whether this is its own pool after all.
 */
#ifndef ELBOWROOM_SNAPSHOT_FLOCKING_H
#define ELBOWROOM_SNAPSHOT_FLOCKING_H

#include "queue.h"

#define OFFER_ATTRIBUTES "Name,ScheddName,IdleJobs,SubmitterTag,ScheddsAreSubmitters"

/* Start from flocking_start. */
struct flocking {
    struct ad_rules *rules;
    struct index homes;      /* SCHEDD, a newline and its CollectorHost */
    struct index strangers;  /* the schedds that spell their collector as no machine does */
    struct index locals;     /* those with a submitter that is at home here */
    struct index present;    /* the schedds with a submitter here, if only for running jobs */
    struct index offering;   /* those with idle jobs on offer */
    struct index submitters; /* SCHEDD, a newline and a submitter with such jobs, or none for all */
};

struct flocking flocking_start(struct ad_rules *rules, struct arena *arena);
void flocking_take_schedd(struct flocking *flocking, const struct classad *ad);
/* For a reading whose context is the flocking. */
int flocking_take_submitter(const struct classad *ad, void *context, struct error *error);

/* Once slots and schedds are read. Only a stranger can be a guest: its submitters' ads decide. */
void flocking_find_strangers(struct flocking *flocking, const struct slots *slots);

/* Whether the schedd may have any job here; and whether it may have idle ones on offer. */
bool schedd_is_present(const struct flocking *flocking, const char *schedd);
bool schedd_is_offering(const struct flocking *flocking, const char *schedd);

/* Takes out the groups that are not on offer. No job may be added afterwards. */
void keep_offered(const struct flocking *flocking, struct queue *queue);

#endif
