/* The checks. elbowroom-advise(1) lists what each can find. */
#ifndef ELBOWROOM_ADVISE_CHECKS_H
#define ELBOWROOM_ADVISE_CHECKS_H

#include "advice.h"

/* Makes every check, and leaves the remarks in the order of printing. */
void checks_run(struct advice *advice);

/* Of one daemon each. */
void check_spelling(struct advice *advice, const struct daemon *host);
void check_hosts_knobs(struct advice *advice, const struct daemon *host);
void check_values(struct advice *advice, const struct daemon *daemon);
void check_rate(struct advice *advice, const struct daemon *defrag);
void check_schedule(struct advice *advice, const struct daemon *defrag);
void check_steering(struct advice *advice, const struct daemon *defrag);
void check_whole_machine(struct advice *advice, const struct daemon *defrag);
void check_packing(struct advice *advice, const struct daemon *negotiator);
void check_retirement(struct advice *advice, const struct daemon *startd);
void check_start(struct advice *advice, const struct daemon *startd);
void check_worklife(struct advice *advice, const struct daemon *startd);
void check_writers(struct advice *advice, const struct daemon *startd);
void check_offers(struct advice *advice, const struct daemon *schedd);
void check_slots(struct advice *advice, const struct daemon *startd);

/* Returns whether the startd may have slots of that type. Type 0 is what it has by default. */
bool has_slot_type(struct advice *advice, const struct daemon *startd, int type);

/* Of the startd's slots of its `slot_type`. */
enum slot_type slot_kind(struct advice *advice, const struct daemon *startd);

void check_methods(struct advice *advice); /* after all others */

#endif
