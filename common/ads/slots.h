/* Gathers slot ads, which come in any order and are of different moments, into machines. */
#ifndef ELBOWROOM_ADS_SLOTS_H
#define ELBOWROOM_ADS_SLOTS_H

#include "ads/origin.h"
#include "classad/reader.h"

/* What is needed of a dynamic slot, besides its amounts and what the settings refer to. */
#define DYNAMIC_SLOT_ATTRIBUTES                                                                    \
    "Name,DynamicSlot,Activity,JobStart,RemoteOwner,RemoteUser,"                                   \
    "AccountingGroup,ConcurrencyLimits,GlobalJobId,RetirementTimeRemaining,"                       \
    "LastHeardFrom,EnteredCurrentState,CurrentRank,TotalClaimRunTime,TotalJobRunTime,"             \
    "OCU,SlotBrokenReason," ORIGIN_ATTRIBUTES

/* What takes up part of a machine. Until slots_finish, its retirement is as of `heard`. */
struct occupant {
    struct job job;
    uint64_t slot; /* the hash of its Name, or 0 */
    uint64_t id;   /* the hash of its GlobalJobId, or 0 */
    int64_t heard;
    const char *gpus;      /* its AssignedGPUs */
    bool endless;          /* a broken slot or an OCU, whose cores do not come back */
    struct occupant *next; /* on the same machine */
};

struct slot {
    const char *name;
    struct machine machine;   /* no name until its own ad has come */
    const struct classad *ad; /* as if nothing ran there, nor any drain or mark */
    const struct classad
        *present_ad; /* with its jobs; NULL if that is no different, or it is full */
    const struct gpus *gpus;
    int64_t occupant_count; /* by its own ad; 0 if that does not say */
    const char **lists;     /* its Child lists */
    /* Room for that many occupants, whose jobs take it over once they are settled. */
    struct occupant *room;
    size_t room_size, room_used;
    struct occupant *dynamic; /* by the ads of its dynamic slots */
};

struct slots {
    struct ad_rules *rules;
    struct arena *arena;
    struct classad_store *store;    /* for the ads; NULL to keep none */
    const struct classad *first_ad; /* the base of every later machine's */
    struct arena scratch;
    struct arena unsettled; /* the occupants, until slots_finish */
    struct index names, users, strings;
    struct slot **items; /* numbered as `names` */
    size_t count;
    bool for_bookings;     /* every job keeps its id, and every machine its host */
    int64_t newest;        /* the latest time in any ad */
    const char *unjudged;  /* about the first machine that the `machines` setting failed on */
    const char *uncounted; /* about the first custom resource that cannot be counted */
    const char *const *mark_attributes;
    struct index gpu_models;              /* in words */
    struct index small_sizes, wide_sizes; /* what `wide` has said, if it goes by size alone */

    struct starting_job *starting;
    size_t starting_count;

    /* After slots_finish: in the order of the pool's machines. */
    const struct classad **ads, **present_ads;
};

void slots_start(struct slots *slots, struct ad_rules *rules, struct classad_store *store,
                 struct arena *arena);
void slots_end(struct slots *slots);

/* An ad that is refused leaves no trace. Call slots_tidy_up after each. */
int slots_take_ad(struct slots *slots, const struct classad *ad, struct error *error);

/* Makes room for the next ad; fails if memory ran out during the last. */
int slots_tidy_up(struct slots *slots, struct error *error);

/* Returns a reading that takes each ad into `slots`, and stops at the first that is refused. */
struct classad_reading slots_reading(struct slots *slots);

/* Reads a saved file, which must hold a machine. */
int slots_read_path(struct slots *slots, const char *path, struct error *error);

/* Returns whether any ad was of a machine, which a dynamic slot is not. */
bool slots_have_machine(const struct slots *slots);

/* Tells what a running job's own ad says, which counts for more than its slot's. */
void slots_take_running_job(struct slots *slots, const struct classad *job);

/* Fills in the pool's machines as of cycle.time. */
int slots_finish(struct slots *slots, struct pool *pool, struct error *error);

#endif
