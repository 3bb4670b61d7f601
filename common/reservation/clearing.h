/*
 * A clearing: the reservation by which a machine gathers room for one request. Its method, its
 * phase and whose it is are worked out here from the ad, and nowhere else.
 */
#ifndef ELBOWROOM_RESERVATION_CLEARING_H
#define ELBOWROOM_RESERVATION_CLEARING_H

#include "config/settings.h"
#include "model/plan.h"
#include "reservation/start_rule.h"

enum phase {
    PHASE_NONE,
    PHASE_HOLDS,
    PHASE_LAPSED, /* its lease has run out, and no drain holds the machine either */
    PHASE_ENDED
};

enum whose { NOBODYS, OURS, OTHERS };

struct clearing {
    const struct machine *machine;
    struct reservation marks; /* completed, with the method; as they will stand after the plan */
    enum phase phase;
    enum whose whose; /* OTHERS: another elbowroom host's */
    enum whose drain; /* need not belong to this clearing; NOBODYS if ours for another slot */
    int64_t taken;    /* jobs that have started in its room */
    bool given_back;  /* by a booking, in this plan */
};

/* The marks of the machine's latest clearing. */
static inline const struct reservation *marks_of(const struct machine *machine)
{
    return &machine->reservations[PLACE_CLEARING];
}

/* `marks` may be others than the machine's own. */
enum phase phase_of(const struct machine *machine, const struct reservation *marks, int64_t now);

/* Whether the machine has a clearing, anybody's, that has neither ended nor lapsed. */
bool is_clearing(const struct machine *machine, int64_t now);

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

/* These two return the action that carries the change out. */
enum verb clearing_begin(struct clearing *clearing, enum method method, const struct cycle *cycle);
enum verb clearing_end(struct clearing *clearing, enum ending ending, int64_t now);

/* Makes the marks those of a clearing that has ended by `now`, whatever they said. */
void marks_end(struct reservation *marks, int64_t now);
/* Whether the two are the marks of one clearing, at any two of its phases. */
bool marks_same_clearing(const struct reservation *a, const struct reservation *b);
/* Whether it began, became ready or ended after `from`. Times after `to` count for nothing. */
bool marks_changed_between(const struct reservation *marks, int64_t from, int64_t to);

/* reserve.c: the machine's START enforces a reservation. */
/* Returns why that will not do on this slot, for a clearing by this method; or no reason. */
struct reason reservation_ignored(const struct machine *machine, enum method method,
                                  const struct settings *settings);
/* Whether the settings' method cannot be used there until execute.conf is installed. */
bool lacks_execute_conf(const struct machine *machine, const struct settings *settings);
/* Whether it has the execute.conf of another release, which counts as none. */
bool has_other_conf(const struct machine *machine);
/* Returns a job that has started although the clearing should have refused it, or NULL. */
const struct job *reservation_intruder(const struct clearing *clearing,
                                       const struct settings *settings);
#define CODE_NO_EXECUTE_CONF "no-execute-conf"
#define CODE_NOT_HOLDING "not-holding"
#define CODE_REFUSED "refused-for-now" /* by a machine with room, which would take it if empty */
#define CODE_RESERVED "reserved"       /* a job waits for room that is kept for another */
bool lease_needs_renewal(const struct reservation *marks, const struct settings *settings,
                         int64_t now);

/* drain.c: a drain does too, with the methods drain and defrag. */
#define DRAIN_REASON "elbowroom" /* how ours begins; and the DEFRAG_NAME of our daemon */
/* Returns the method of the settings, or METHOD_RESERVE where a drain could harm a job. */
enum method method_on(const struct machine *machine, const struct settings *settings);
bool drain_is_ours(const struct machine *machine, const struct settings *settings);
/* A drain covers a whole startd. Whether this is the one slot for which the latest counts. */
bool is_drained_slot(const struct machine *machine);
/* Whether the machine's latest drain belongs to these marks. */
bool drain_is_marked(const struct machine *machine, const struct reservation *marks);
/* Whether a clearing whose drain has yet to begin goes on without one, by its START alone. */
bool drain_is_given_up(const struct clearing *clearing, const struct settings *settings,
                       const struct cycle *cycle);
/* Whether its drain should have begun by now. */
bool drain_is_overdue(const struct clearing *clearing, const struct settings *settings,
                      int64_t now);
/* Whether there was room when the drain stopped: what is free, and what has started since. */
bool drain_made_room(const struct clearing *clearing);
/* Of a partitionable slot: execute.conf says of each of its jobs that a drain would not evict it.
 */
#define JOBS_PROTECTED "member(false, ChildElbowroomProtected) =?= false"

/* defrag.c: condor_defrag begins and ends that drain. */
/* Of machines' names, which travel in one argument. */
#define DEFRAG_LIST_BYTES ((size_t)48 * 1024)
/* Return the DEFRAG_NAME, and what follows it, if the drain is condor_defrag's; or NULL. */
const char *defrag_named_in(const char *drain_reason);
const char *defrag_draining(const struct machine *machine);
/* Whether elbowroom switches the condor_defrag of that name. */
bool defrag_is_ours(const char *name, const struct settings *settings);

#endif
