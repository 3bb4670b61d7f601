/* Which users and accounting groups a name means. */
#ifndef ELBOWROOM_WHY_NAMES_H
#define ELBOWROOM_WHY_NAMES_H

#include "census.h"

/* Whether jobs of that owner and AccountingGroup are those of the listing's user or group. */
bool listing_has(const struct listing *listing, const char *owner, const char *accounting_group);

/* Whether `name` is the group, or lies below it. */
bool is_in_group(const char *name, const char *group);

/* Adds a listing for each user and group that the operand means. If there is none, says what it
 * could have meant, and fails. */
int resolve_name(struct inquiry *inquiry, size_t operand, const struct census *census,
                 const struct books *books, struct error *error);

#endif
