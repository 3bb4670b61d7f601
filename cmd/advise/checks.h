/* The checks. elbowroom-advise(1) lists what each can find. */
#ifndef ELBOWROOM_ADVISE_CHECKS_H
#define ELBOWROOM_ADVISE_CHECKS_H

#include "advice.h"

/* Makes every check, and leaves the remarks in the order of printing. */
void checks_run(struct advice *advice);

/* Returns the name of a finding that the line would add to that host's, or NULL. */
const char *finding_raised_by(const struct advice *advice, const struct conf *conf,
                              const struct macro *line);

/* Of one daemon each. */
void check_spelling(struct advice *advice, const struct daemon *host);
void check_values(struct advice *advice, const struct daemon *daemon);
void check_rate(struct advice *advice, const struct daemon *defrag);
void check_schedule(struct advice *advice, const struct daemon *defrag);
void check_steering(struct advice *advice, const struct daemon *defrag);
void check_whole_machine(struct advice *advice, const struct daemon *defrag);
void check_priority_preemption(struct advice *advice, const struct daemon *negotiator);
void check_packing(struct advice *advice, const struct daemon *negotiator);
void check_retirement(struct advice *advice, const struct daemon *startd);
void check_rank_preemption(struct advice *advice, const struct daemon *startd);
void check_start(struct advice *advice, const struct daemon *startd);
void check_claims(struct advice *advice, const struct daemon *startd);
void check_writers(struct advice *advice, const struct daemon *startd);
void check_offers(struct advice *advice, const struct daemon *schedd);
void check_slot_types(struct advice *advice, const struct daemon *startd);

/* Returns whether the startd may have slots of that type. Type 0 is what it has by default. */
bool is_backfill(struct advice *advice, const struct daemon *startd);
bool has_slot_type(struct advice *advice, const struct daemon *startd, int type);

/* Of the startd's slots of its `slot_type`. Returns false if that is not known. */
bool is_static(struct advice *advice, const struct daemon *startd);

/* Returns the lines that START would need if the startd had a partitionable slot, or "". */
const char *start_if_partitionable(const struct advice *advice, const struct daemon *startd);

bool method_needs(const struct advice *advice, enum method method, enum need need);

/* Of the pool. */
void check_static_machines(struct advice *advice);
void check_authorisation(struct advice *advice);
void check_methods(struct advice *advice); /* after all others */

#endif
