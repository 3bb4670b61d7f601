/*
 * The three expressions by which condor_defrag picks machines and ends drains. Their faults are
 * mended one after the other, and every finding gives the final text of all three, so that the
 * findings' lines can be pasted in any order.
 */
#ifndef ELBOWROOM_ADVISE_DEFRAG_REVIEW_H
#define ELBOWROOM_ADVISE_DEFRAG_REVIEW_H

#include "sample.h"

#define DEFAULT_WHOLE (knob_types[KNOB_DEFRAG_WHOLE].by_default)
/* The attributes that can be tried on a made-up machine. */
#define ONLY_CORES "Cpus|TotalCpus|TotalSlotCpus|NumDynamicSlots|Offline|PartitionableSlot"

struct review {
    struct advice *advice;
    const struct daemon *daemon;
    const struct classad_expr *whole;          /* DEFRAG_WHOLE_MACHINE_EXPR, as mended so far */
    struct classad_clauses required;           /* of DEFRAG_REQUIREMENTS, likewise */
    const char *requirements_fix, *cancel_fix; /* lines to paste, or NULL */
    bool whole_mended;
    const struct classad **drainable; /* emptied; a made-up machine if none was seen */
    size_t drainable_count;
    struct remark found[8];
    size_t count;
};

/* `whole` is the new text of that expression, or NULL. */
void review_find(struct review *review, enum level level, const char *check, const char *text,
                 const char *whole);

/* The collector lets a constraint call the machine MY or TARGET. */
bool true_of(const struct review *review, const struct classad_expr *expr,
             const struct classad *machine);

/* As true_of with that many cores free; also true if the ad cannot tell. */
bool may_be_true_of(const struct review *review, const struct classad_expr *clause,
                    const struct classad *emptied, int64_t free);

int64_t cores_of(const struct review *review, const struct classad *emptied);

/* Whether drains end at all, and whether they end at the room that the jobs need. */
void review_reach(struct review *review);
void review_size(struct review *review);
void review_cancel(struct review *review);

#endif
