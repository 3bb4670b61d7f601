/*
 * A schedd of another pool advertises here as soon as it may flock here. Only its submitters' ads
 * say whose idle jobs it offers here now.
 */
#ifndef ELBOWROOM_SNAPSHOT_FLOCKING_H
#define ELBOWROOM_SNAPSHOT_FLOCKING_H

#include "queue.h"

#define OFFER_ATTRIBUTES "Name,ScheddName,IdleJobs"

/* Start from flocking_start. */
struct flocking {
    struct ad_rules *rules;
    struct index homes;      /* SCHEDD, a newline and its CollectorHost */
    struct index guests;     /* the schedds of other pools */
    struct index present;    /* the schedds with a submitter here, if only for running jobs */
    struct index offering;   /* those with idle jobs on offer */
    struct index submitters; /* SCHEDD, a newline and a submitter with such jobs */
};

struct flocking flocking_start(struct ad_rules *rules, struct arena *arena);
void flocking_take_schedd(struct flocking *flocking, const struct classad *ad);
/* For a reading whose context is the flocking. */
int flocking_take_submitter(const struct classad *ad, void *context, struct error *error);

/* Once all is read. Until then, and if the ads do not name their collector, no schedd is a guest.
 */
void flocking_find_guests(struct flocking *flocking, const struct slots *slots);

/* Whether the schedd may have any job here; and whether it may have idle ones on offer. */
bool schedd_is_present(const struct flocking *flocking, const char *schedd);
bool schedd_is_offering(const struct flocking *flocking, const char *schedd);

/* Takes out the groups that are not on offer. No job may be added afterwards. */
void keep_offered(const struct flocking *flocking, struct queue *queue);

#endif
