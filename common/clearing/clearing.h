/*
 * A clearing: one machine making room for one demand. Its method, its phase and whose it is are
 * worked out here from the ad, and nowhere else. docs/methods.md describes the phases.
 */
#ifndef ELBOWROOM_CLEARING_CLEARING_H
#define ELBOWROOM_CLEARING_CLEARING_H

#include "clearing/start_rule.h"
#include "config/settings.h"
#include "model/plan.h"

enum phase {
    PHASE_NONE,
    PHASE_RESERVED,
    PHASE_LAPSED, /* a reservation whose lease has run out */
    PHASE_MARKED, /* its drain has yet to begin */
    PHASE_DRAINING,
    PHASE_DRAINED, /* its drain is over, or room came without one; the job has yet to start */
    PHASE_ENDED
};

enum whose { NOBODYS, OURS, OTHERS };

struct clearing {
    const struct machine *machine;
    struct marks marks; /* completed, with the method; as they will stand after the plan */
    enum phase phase;
    enum whose whose; /* OTHERS: another elbowroom host's */
    enum whose drain; /* need not belong to this clearing; NOBODYS if ours for another slot */
    int64_t taken;    /* jobs that have started in its room */
};

/* `marks` may be others than the machine's own. */
enum phase phase_of(const struct machine *machine, const struct marks *marks, int64_t now);

/* Whether it has begun, and has neither ended nor lapsed. */
bool phase_holds(enum phase phase);

/* Whether the marks still await a job. Once the last has come, execute.conf reopens the machine. */
bool room_is_kept(const struct machine *machine, int64_t now);

/* A drain of ours that lacks marks gets new ones, without a demand. */
struct clearing clearing_of(const struct machine *machine, const struct cycle *cycle,
                            const struct settings *settings);

/* Whether it is ours and has not been ended. */
bool clearing_is_open(const struct clearing *clearing);
bool clearing_has_room(const struct clearing *clearing);
/* Returns the jobs that it has yet to make room for: at least one. */
int64_t clearing_pending(const struct clearing *clearing);
/* Returns those of them whose room is not free for the taking yet. The others are `fits`. */
int64_t clearing_still_coming(const struct clearing *clearing);

/* Changes of state. Those that return a verb return the action that carries them out. */
enum verb clearing_begin(struct clearing *clearing, enum method method, const struct cycle *cycle);
void clearing_give(struct clearing *clearing, const struct demand *demand, int64_t now);
void clearing_set_ready(struct clearing *clearing, int64_t ready, int64_t now);
enum verb clearing_end(struct clearing *clearing, enum ending ending, int64_t now);

/* Whether the two are the marks of one clearing, at any two of its phases. */
bool marks_same_clearing(const struct marks *a, const struct marks *b);
/* Whether it began, became ready or ended after `from`. Times after `to` count for nothing. */
bool marks_changed_between(const struct marks *marks, int64_t from, int64_t to);

/* reserve.c */
/* Makes the marks those of a reservation that has ended by `now`, whatever they said. */
void reservation_end(struct marks *marks, int64_t now);
/* Returns why the slot would not obey a reservation, or no reason. */
struct reason reservation_ignored(const struct machine *machine);
/* Returns a job that has started although the reservation should have refused it, or NULL. */
const struct job *reservation_intruder(const struct clearing *clearing,
                                       const struct settings *settings);
#define CODE_NOT_HOLDING "not-holding"
#define CODE_TOO_EARLY "too-early"
#define CODE_RESERVED "reserved" /* a job waits for room that is kept for another */
bool lease_needs_renewal(const struct marks *marks, const struct settings *settings, int64_t now);

/* drain.c, for the methods drain and defrag */
#define DRAIN_REASON "elbowroom" /* how ours begins; and the DEFRAG_NAME of our daemon */
bool drain_is_ours(const struct machine *machine, const struct settings *settings);
/* A drain covers a whole startd. Returns the one slot for whose sake the latest counts. */
const struct machine *drained_slot(const struct machine *machine);
bool drain_has_begun(const struct machine *machine, const struct marks *marks);
/* Whether the machine's latest drain belongs to these marks. */
bool drain_is_marked(const struct machine *machine, const struct marks *marks);
/* Whether there was room when the drain stopped: what is free, and what has started since. */
bool drain_made_room(const struct clearing *clearing);
/* Returns the seconds for which a drain is sure to kill no job on the startd, less a lease. The
 * jobs of a backfill slot have agreed to it. */
int64_t seconds_until_eviction(const struct machine *machine, const struct settings *settings);

/* defrag.c */
/* Of machines' names, which travel in one argument. */
#define DEFRAG_LIST_BYTES ((size_t)48 * 1024)
/* Returns the DEFRAG_NAME, and what follows it, if condor_defrag drains the machine; or NULL. */
const char *defrag_draining(const struct machine *machine);
/* clearing_has_room and PHASE_MARKED, as the daemon evaluates them. */
extern const char defrag_has_room[], defrag_awaits_drain[];

#endif
