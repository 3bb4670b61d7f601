/* Tries a site's expressions on machines and jobs made up for the purpose. */
#ifndef ELBOWROOM_ADVISE_SAMPLE_H
#define ELBOWROOM_ADVISE_SAMPLE_H

#include "advice.h"

#define SAMPLE_CORES INT64_C(64)

/* Returns NULL if it is malformed. */
const struct classad_expr *parsed(struct advice *advice, const char *text);

/* The result is good until the next call. */
struct classad_value value_of(struct advice *advice, const struct classad_expr *expr,
                              const struct classad *my, const struct classad *target);
bool holds(struct advice *advice, const struct classad_expr *expr, const struct classad *my,
           const struct classad *target);

/* Returns whether it refers to an attribute that the pattern, such as "@(Cpus|Child*)", matches. */
bool mentions(const struct classad_expr *expr, const char *pattern);

/* Returns the expression for a message, cut short if it is long. */
const char *quoted(struct advice *advice, const struct classad_expr *expr);

/* Appends " && (clause)", or only the clause to empty text. */
void add_clause(struct text *text, const struct classad_expr *clause);

/* A job that stays within what it asks for. */
struct classad sample_job(struct advice *advice, int64_t cpus);

/* An empty partitionable slot of SAMPLE_CORES. */
struct classad sample_machine(struct advice *advice);

/* What sample_in_use changes, as a pattern for `mentions`. */
#define CORES_IN_USE "Cpus|SlotWeight|NumDynamicSlots|TotalSlots|Child*|*LoadAvg"
#define IN_USE CORES_IN_USE "|Memory|Disk"

/* An empty machine with all but `free` of its cores taken, and that share of memory and disk. */
struct classad sample_in_use(struct advice *advice, struct arena *arena,
                             const struct classad *empty, int64_t free);

/* The daemon's own machine, or a made-up one with the attributes that its STARTD_ATTRS lists. */
struct classad sample_node(struct advice *advice, const struct daemon *daemon);

/* The slot of that node in which a 1-core job has just started. */
struct classad sample_claim(struct advice *advice, const struct daemon *startd);

#endif
